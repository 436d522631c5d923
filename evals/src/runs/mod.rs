//! Eval runs, read case by case. A run joins its eval set where `sessions.case_id` is a case's id.

mod calls;
mod conduct;
mod diff;
mod glob;
mod grid;
mod notes;
mod plan;
mod quadrants;
mod score;
mod stamps;
mod trial;
mod trials;

pub use calls::Call;
pub use conduct::{Conduct, Traces};
pub use diff::diff;
pub use grid::grid;
pub use plan::{Plan, Recorded, RunOptions};
pub use quadrants::quadrants;
pub use score::score;
pub use stamps::add_case_stamps;
pub use trial::Finished;
pub use trials::{Trial, Trials};

pub use crate::scratch::{Ending, Job, WorkOptions};

/// The source of the verdicts that a case's check gave.
pub const RUN_SOURCE: &str = "run";
