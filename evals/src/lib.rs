//! What became of the agents' work.
//!
//! [`outcomes`] turns a review system's sheets and a repository's history into verdicts on sessions.
//! [`cases`] finds the turns worth keeping, and keeps them in an eval [`set`].
//! [`verify`] shows that their checks tell work from none.
//! [`runs`] runs an eval set and compares runs. [`judge`] has a model judge sessions.
//!
//! This crate knows nothing of log formats or routes. What is to be stored, it hands to its caller.

pub mod cases;
mod error;
pub mod instructions;
pub mod judge;
pub mod outcomes;
pub mod runs;
mod scratch;
pub mod set;
pub mod verify;

pub use error::{Error, Result};
