//! Times that cannot be true, from a clock that was never set or ran far ahead. They become unknown.

use std::ops::Range;

use chrono::Utc;
use tracewheel_store::Time;

use super::Log;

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

    /// Returns whether the order of the records may have changed.
    pub(crate) fn apply(&self, log: &mut Log) -> bool {
        let forget = |time: &mut Option<Time>| time.take_if(|time| self.excludes(*time)).is_some();
        forget(&mut log.head.started_at);
        log.head.verdict.iter_mut().for_each(|verdict| _ = forget(&mut verdict.at));
        let (mut clock, mut has_changed) = (None, false);
        for mark in log.records.iter_mut().map(|record| &mut record.mark) {
            // One time in the future has set the clock of every record after it.
            let had_wrong_clock = forget(&mut mark.clock);
            has_changed |= forget(&mut mark.at) || had_wrong_clock;
            clock = clock.max(mark.clock).max(mark.at);
            if had_wrong_clock {
                mark.clock = clock;
            }
        }
        has_changed
    }
}
