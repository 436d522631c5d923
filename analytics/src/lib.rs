//! Runs the queries on DataFusion, and says how far their numbers can be trusted.
//!
//! [`Facts`] derives the stored facts from a batch of whole sessions. A [`View`] is the store as of
//! one commit; each of its questions gives an [`Answer`].
//!
//! This crate knows nothing of log formats or HTTP.

mod aggregate;
mod anomalies;
mod answer;
mod calendar;
mod cluster;
mod context;
mod csv;
pub mod detector;
mod error;
mod facts;
mod guardrails;
mod health;
mod memory;
mod metric;
mod network;
mod open;
mod prices;
mod ratios;
mod regressions;
mod replay;
mod runs;
mod scope;
mod sessions;
mod settings;
mod slice;
mod sql;
mod tables;
#[cfg(test)]
mod tests;
mod troubles;
mod view;

pub use anomalies::ANOMALIES_LISTED;
pub use answer::{Answer, Record};
pub use calendar::{Week, span as time_span};
pub use chrono_tz::Tz;
pub use cluster::Cluster;
pub use csv::as_text;
pub use error::{Error, Result};
pub use facts::{Facts, TableRows};
pub use guardrails::Guardrails;
pub use memory::Memory;
pub use metric::{Metric, rate_interval};
pub use prices::Prices;
pub use ratios::paired_ratio;
pub use regressions::Accepted;
pub use scope::Scope;
pub use sessions::SESSIONS_LISTED;
pub use settings::{QueryFile, Settings, Thresholds, parse_zone};
pub use slice::{Slice, dimension_names};
pub use sql::SqlLimits;
pub use view::View;
