//! Times that cannot be true, from a clock that was never set or ran far ahead. The evidence keeps
//! them, and every other table treats them as unknown.

use std::ops::Range;

use chrono::Utc;
use tracewheel_store::Time;

/// The start of 2020, before which there was no coding agent.
const EARLIEST_MS: i64 = 1_577_836_800_000;
/// More than a wrong time zone can add.
const AHEAD_MS: i64 = 2 * 86_400_000;

#[derive(Clone, Debug)]
pub(crate) struct PossibleTimes(Range<i64>);

impl PossibleTimes {
    pub(crate) fn now() -> Self {
        Self(EARLIEST_MS..Utc::now().timestamp_millis() + AHEAD_MS)
    }

    pub(crate) fn excludes(&self, time: Time) -> bool {
        !self.0.contains(&time.0)
    }
}
