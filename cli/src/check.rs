//! `--check`: an exit status of its own for a regression, so that CI can tell it from a failure.

use std::fmt;

use anyhow::{Result, anyhow};
use tracewheel_engine::Answer;

pub(crate) const EXIT_STATUS: u8 = 3;

#[derive(Debug)]
pub(crate) struct Found(pub(crate) String);

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "check failed: {}", self.0)
    }
}

impl std::error::Error for Found {}

/// A finding outranks a failure to print it.
pub(crate) fn after(printed: Result<()>, is_check: bool, answer: &Answer) -> Result<()> {
    let is_absent = |side: &&str| answer.rows.iter().all(|row| row[*side].is_null());
    match answer.summary.get("unacknowledged").or(answer.summary.get("regressed")).and_then(|count| count.as_u64()) {
        Some(count @ 1..) if is_check => Err(Found(format!("{count} regressed")).into()),
        _ if is_check && answer.summary.contains_key("from") && ["before", "after"].iter().any(is_absent) => {
            Err(anyhow!("a slice has no work, so nothing was checked"))
        }
        _ if is_check
            && answer.summary.get("has_work").map_or(answer.rows.is_empty(), |has_work| has_work == false) =>
        {
            Err(anyhow!("there is no work to test, so nothing was checked"))
        }
        _ => printed,
    }
}
