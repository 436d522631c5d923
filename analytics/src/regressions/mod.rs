//! What got worse, and why: the weekly scan, the comparison of two slices, ratios, and the choice of a model.
//!
//! `sums` asks the store for any metric's sums by session. `plan` decides which segments to read together, and `reading`
//! lays their sums out by period for the [`detector`](crate::detector). `fold` takes the periods in order, and `explain`
//! looks closer at what regressed.
//! `compare`, `ratios` and `decision` hold two slices against each other with the same estimator.

mod arrivals;
mod baseline;
mod causes;
mod caveat;
mod checkpoints;
mod choice;
mod compare;
mod confounders;
mod cost;
mod decision;
mod explain;
mod finding;
mod fold;
mod history;
mod likeness;
mod observed;
mod observer;
mod part;
mod passes;
mod plan;
mod questions;
mod ratios;
mod reader;
mod reading;
mod row;
mod scan;
mod sentence;
mod series;
mod sides;
mod source;
mod sums;
mod unlisted;

pub(crate) use baseline::ModelUse;
pub use finding::{Arrival, Cause, Explanation, Figures, Finding};
pub(crate) use history::ALL_MODELS;
pub use history::Accepted;
pub(crate) use questions::Questions;
pub use ratios::paired_ratio;
pub use scan::{Scan, ScanRequest, TestedLimit};
