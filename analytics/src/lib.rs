//! Runs the queries on DataFusion, and says how far their numbers can be trusted.
//!
//! [`Facts`] derives the stored facts from a batch of whole sessions. A [`View`] is the store as of
//! one commit; each of its questions gives an [`Answer`].
//!
//! This crate knows nothing of log formats or HTTP.

mod activity;
mod advice;
mod aggregate;
pub mod alerts;
mod anomalies;
mod answer;
mod cache;
mod calendar;
mod cluster;
mod context;
mod csv;
pub mod detector;
mod divided;
mod error;
mod facts;
mod guardrails;
mod health;
mod kept;
mod log_text;
mod memory;
mod metric;
mod network;
mod open;
mod pieces;
mod portion;
mod prices;
mod regressions;
mod replay;
mod report;
mod runs;
mod scope;
mod sessions;
mod setbacks;
mod settings;
mod slice;
mod spend;
mod sql;
mod summed;
mod tables;
mod task;
#[cfg(test)]
mod tests;
mod troubles;
mod view;
mod words;

pub use advice::{
    ADVICE_LISTED, ADVICE_LOG, AdviceLog, AdviceOptions, Decision as AdviceLogEntry, EXAMPLES_LISTED, InstructionLine,
    Instructions, Wording,
};
pub use anomalies::ANOMALIES_LISTED;
pub use answer::{Answer, Record};
pub use calendar::{Week, span as time_span};
pub use chrono_tz::Tz;
pub use cluster::Cluster;
pub use csv::as_text;
pub use error::{Error, Result};
pub use facts::{Facts, TableRows};
pub use guardrails::Guardrails;
pub use kept::Kept;
pub use log_text::LogText;
pub use memory::Memory;
pub use metric::{Metric, rate_interval};
pub use pieces::{Notation, Pieces};
pub use prices::Prices;
pub use regressions::{
    Accepted, Arrival, Cause, Explanation, Figures, Finding, Scan, ScanRequest, TestedLimit, paired_ratio,
};
pub use replay::Steps;
pub use report::{Brief, Part as ReportPart, Section, Subject as ReportSubject, wrapped};
pub use scope::Scope;
pub use sessions::SESSIONS_LISTED;
pub use settings::{QueryFile, Settings, Thresholds, parse_zone};
pub use slice::{Slice, dimension_names};
pub use spend::SPEND_GROUPS;
pub use sql::SqlLimits;
pub use tables::{INSTRUCTION_VERSIONS, InstructionVersion};
pub use view::View;
pub use words::signed;
