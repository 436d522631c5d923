//! What the detector remembers of one model in one series, or of all models together.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::block::Block;
use super::drift::{Excess, Surprise};

pub(crate) const BASELINE_PERIODS: usize = 4;
/// The most periods that are pooled before they are held against the baseline.
pub(crate) const LONGEST_POOL: usize = 4;

#[derive(Default)]
pub(super) struct Line {
    /// Oldest first. Those of a lasting regression are flagged, and stay out of every baseline.
    pub(super) past: Vec<Past>,
    pub(super) flag: Option<Flag>,
    pub(super) sessions: usize,
    pub(super) last_worked: Option<u32>,
    pub(super) last_accepted: Option<u32>,
}

pub(super) struct Past {
    pub(super) period: u32,
    is_flagged: bool,
    pub(super) surprise: Option<Surprise>,
    /// Absent while the period is known by its step alone.
    pub(super) rows: Option<Vec<Block>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Flag {
    pub(super) since: u32,
    /// The period that raised it, which is later where it took a pool.
    pub(super) raised: u32,
    pub(super) is_against_reference: bool,
}

/// What one period changes in one line that worked in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) series: usize,
    pub(crate) model: Option<u32>,
    pub(super) sessions: usize,
    pub(super) flag: Option<Flag>,
    pub(super) surprise: Option<Surprise>,
}

impl Line {
    /// The first period of its regression. A new model has no level of its own to keep, so its periods
    /// count as ordinary even while it is flagged.
    fn flagged_since(&self) -> Option<u32> {
        self.flag.filter(|flag| !flag.is_against_reference).map(|flag| flag.since)
    }

    pub(super) fn advance(&mut self, period: u32, step: &Step) {
        (self.flag, self.last_worked) = (step.flag, Some(period));
        self.sessions += step.sessions;
        self.past.push(Past { period, is_flagged: false, surprise: step.surprise, rows: None });
        match self.flagged_since() {
            Some(since) => self.past.iter_mut().for_each(|past| past.is_flagged = past.period >= since),
            None => self.past.retain(|past| !past.is_flagged),
        }
        let ordinary = self.past.partition_point(|past| !past.is_flagged);
        let (flagged, pooled) = (self.past.len() - ordinary, LONGEST_POOL - 1);
        self.past.drain(ordinary..ordinary + flagged.saturating_sub(pooled));
        self.past.drain(..ordinary.saturating_sub(BASELINE_PERIODS + pooled));
    }

    /// The earlier periods that are pooled with `period` to make `length` of them. A pool never reaches back
    /// past the start of a regression.
    pub(super) fn pooled(&self, period: u32, length: usize) -> &[Past] {
        let first = (period + 1).saturating_sub(length as u32).max(self.flagged_since().unwrap_or(0));
        &self.past[self.past.partition_point(|past| past.period < first)..]
    }

    /// The latest ordinary periods before `end`.
    pub(super) fn baseline(&self, end: u32) -> &[Past] {
        let count = self.past.partition_point(|past| !past.is_flagged && past.period < end);
        &self.past[count.saturating_sub(BASELINE_PERIODS)..count]
    }

    pub(super) fn excess(&self) -> Excess {
        Excess::of(&self.past.iter().filter(|past| !past.is_flagged).filter_map(|past| past.surprise).collect_vec())
    }

    /// The periods whose rows its next test needs and it has yet to be given. The baseline of a regression stands still.
    pub(super) fn lacks(&self) -> impl Iterator<Item = u32> {
        let first = self.flagged_since().and_then(|since| self.baseline(since).first()).map_or(0, |past| past.period);
        self.past.iter().filter(move |past| past.period >= first && past.rows.is_none()).map(|past| past.period)
    }
}
