//! Benchmark runs, where a trial's outcome and its trajectory are separate files.
//!
//! Neither file names the other, and either can be read first or alone. So both take the session's id
//! from the names of the folders that they are in, and their heads merge like those of any two logs.
//!
//! All keys are local. Harnesses number their calls from 1 and start trials side by side, so the same
//! id at the same time is no sign of a copy.

mod atif;
mod harbor;
mod mini_swe_agent;
mod resolved;
mod side_files;
mod swe_bench;
#[cfg(test)]
mod tests;

pub(super) use self::atif::ATIF;
pub(super) use self::harbor::HARBOR_RESULT;
pub(super) use self::mini_swe_agent::MINI_SWE_AGENT;
pub(super) use self::resolved::Resolved;
pub(crate) use self::side_files::{is_side_file, is_unfinished_trial, tie_to_trial};
pub(super) use self::swe_bench::{SWE_BENCH_REPORT, instance_head};
use super::agent::Agent;

pub(super) static DECLARED: Agent = Agent::of(&[&ATIF, &HARBOR_RESULT, &MINI_SWE_AGENT, &SWE_BENCH_REPORT]);
