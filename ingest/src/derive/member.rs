//! One log of a session group, while its rows are made.

use tracewheel_store::Time;

use super::spot::Spot;
use crate::evidence::{Log, Record};

/// A log on its way to rows.
pub(super) struct Member<'a> {
    /// Its place among all logs.
    pub(super) index: usize,
    pub(super) log: &'a mut Log,
    pub(super) root: String,
    /// By record: whether it is this session's own, and from the channel that is used.
    pub(super) counts: Vec<bool>,
    pub(super) spots: Vec<Option<Spot>>,
}

impl Member<'_> {
    pub(super) fn counted(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.log.records.iter().enumerate().filter(|(index, _)| self.counts[*index])
    }

    pub(super) fn times(&self) -> impl Iterator<Item = Time> {
        self.counted().filter_map(|(_, record)| record.time())
    }
}
