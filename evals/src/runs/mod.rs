//! Eval runs, read case by case. A run joins its eval set where `sessions.case_id` is a case's id.

mod calls;
mod checkout;
mod diff;
mod frame;
mod grid;
mod notes;
mod plan;
mod process;
mod quadrants;
mod score;
mod trial;

pub use calls::Call;
pub use diff::diff;
pub use frame::{Trial, Trials};
pub use grid::grid;
pub use plan::{Job, Plan, RunOptions};
pub use quadrants::quadrants;
pub use score::score;
pub use trial::{Ending, Finished};

/// The source of the verdicts that a case's check gave.
pub const RUN_SOURCE: &str = "run";
