//! Sets of evidence, which merge in any order.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use serde::{Deserialize, Serialize};
use tracewheel_store::tables::Evidence;
use tracewheel_store::{Channel, Time};

use super::{Body, Head, Labels, Record, Spool, Verdict};
use crate::{Rules, meaning};

/// One session as seen through one channel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    pub(crate) head: Head,
    /// Once settled: one per identity, in the order that they happened.
    pub(crate) records: Vec<Record>,
}

/// The `record` column of the evidence table.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stored<H, R> {
    Head(H),
    Record(R),
}

impl Record {
    /// Whether a person would call a repeat of this record a copy.
    pub(crate) fn is_countable(&self) -> bool {
        matches!(self.body, Body::Prompt(_) | Body::Response(_) | Body::Call(_))
    }
}

/// Evidence on its way to the store.
#[derive(Default)]
pub struct Logs {
    pub(crate) by_session: BTreeMap<(String, Channel), Log>,
    /// The prompts, responses and calls that came in more than one file of a session.
    pub(crate) repeats: u64,
    pub(crate) spool: Spool,
    /// The stored sessions that these logs give to another user, each with the user that it had.
    moved: BTreeMap<String, String>,
    /// The log that stored rows are being added to.
    restoring: Option<(String, Channel)>,
}

impl Logs {
    /// A trial that left no log. Its empty verdict makes it a session.
    pub fn of_silent_trial(id: &str, started_at: Time, labels: Labels) -> Self {
        let (started_at, verdict) = (Some(started_at), Some(Verdict::default()));
        let mut head = Head { id: id.to_owned(), started_at, verdict, labels, ..Head::default() };
        crate::mask::mask_in_place(head.texts_mut());
        let mut logs = Self::default();
        logs.insert(Log { head, records: Vec::new() });
        logs
    }

    /// The same evidence, for a merge that may have to be made again.
    pub fn duplicate(&self) -> Self {
        Self { by_session: self.by_session.clone(), repeats: self.repeats, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.by_session.is_empty()
    }

    pub(crate) fn insert(&mut self, mut log: Log) -> u64 {
        match self.by_session.entry((log.head.id.clone(), log.head.channel)) {
            Entry::Vacant(place) => {
                place.insert(log);
                0
            }
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                known.yield_to(&log);
                log.yield_to(known);
                known.head.merge(log.head);
                known.records.extend(log.records);
                known.settle()
            }
        }
    }

    /// Adds the logs of another file.
    pub fn extend(&mut self, other: Self) {
        self.repeats += other.repeats;
        for log in other.by_session.into_values() {
            self.repeats += self.insert(log);
        }
    }

    /// Puts what the store already had beneath these logs.
    pub fn rebase(&mut self, mut stored: Self) {
        for (key, log) in std::mem::take(&mut self.by_session) {
            let before = stored.by_session.get(&key).filter(|old| old.head.parent.is_none());
            let before = before.and_then(|old| old.head.owner());
            if let Some((before, _)) = before.zip(log.head.labels.user.as_deref()).filter(|(old, new)| old != new) {
                self.moved.insert(key.0, before.to_owned());
            }
            stored.insert(log);
        }
        self.by_session = stored.by_session;
    }

    /// The stored sessions that [`Self::rebase`] gave to another user, each with the user that it had.
    pub fn moved(&self) -> &BTreeMap<String, String> {
        &self.moved
    }

    pub fn session_ids(&self) -> impl Iterator<Item = &String> {
        self.by_session.keys().map(|(id, _)| id)
    }

    /// Adds a row of the evidence table. Rows must come in their stored order.
    pub fn restore(&mut self, row: Evidence) -> serde_json::Result<()> {
        self.restore_parsed(serde_json::from_str(&row.record)?, row.text)
    }

    pub(crate) fn restore_parsed(
        &mut self,
        stored: Stored<Head, Record>,
        text: Option<String>,
    ) -> serde_json::Result<()> {
        match stored {
            Stored::Head(head) => {
                self.restoring = Some((head.id.clone(), head.channel));
                self.insert(Log { head, records: Vec::new() });
            }
            Stored::Record(record) => {
                let log = self.restoring.as_ref().and_then(|key| self.by_session.get_mut(key));
                let log = log.ok_or_else(|| serde::de::Error::custom("a record comes before its log's head"))?;
                log.records.push(Record { text: text.map(|text| self.spool.restore(text)), ..record });
            }
        }
        Ok(())
    }

    /// Applies today's rules to every record whose text was kept. The others keep the meaning that
    /// they were given when they were read.
    pub fn reinterpret(&mut self, rules: &Rules) -> io::Result<()> {
        // Masking comes first, so that no name is cut from a secret.
        self.mask_again()?;
        let mut records = self.by_session.values_mut().flat_map(|log| &mut log.records);
        records.try_for_each(|record| meaning::reinterpret(record, rules))
    }

    /// The hashes of the session ids that these logs have or point to.
    pub fn links(&self) -> impl Iterator<Item = u64> {
        self.by_session.values().flat_map(|log| log.head.links()).map(|id| crate::hash(id))
    }

    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.records().filter_map(Record::fingerprint)
    }

    /// The first and last time of a record. A copy keeps its time, so it can only be stored within it.
    pub fn span(&self) -> Option<(Time, Time)> {
        itertools::Itertools::minmax(self.records().filter_map(|record| record.mark.at)).into_option()
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Record> {
        self.by_session.values().flat_map(|log| &log.records)
    }
}
