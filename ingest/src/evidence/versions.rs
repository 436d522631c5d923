//! Which of several readings of one record holds. The choice ignores the order in which they came.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use itertools::Itertools;
use tracewheel_store::Channel;

use super::{Body, Ending, Head, Log, Record, Text};
use crate::HashSet;

/// The reader's version stands above the length of the log in a record's revision.
const VERSION_SHIFT: u32 = 48;
const LONGEST_EXTENT: u64 = (1 << VERSION_SHIFT) - 1;
/// An agent whose logs an earlier reader took for another's, and that other. A store may still hold those readings.
const MISTAKES: [(&str, &str); 2] = [("qwen-code", "claude-code"), ("cursor", "claude-code")];

pub(crate) fn revision(reader_version: u64, extent: u64) -> u64 {
    reader_version << VERSION_SHIFT | extent.min(LONGEST_EXTENT)
}

impl Record {
    fn reader_version(&self) -> u64 {
        self.revision >> VERSION_SHIFT
    }

    /// The larger usage wins, and a result beats none.
    pub(crate) fn completeness(&self) -> (Option<i64>, bool) {
        match &self.body {
            Body::Response(response) => (response.usage.output, response.is_output_final),
            Body::Reply(reply) => (Some(i64::from(reply.ending > Ending::Background)), reply.signals.is_some()),
            Body::Call(call) => (None, call.intent.arguments_hash.is_some()),
            _ => (None, false),
        }
    }

    /// A total order on the versions of one record. A newer reader's count holds even if it is lower,
    /// but no reader can take a result away, since that only means that it saw a shorter copy of the log.
    pub(crate) fn compare_versions(&self, other: &Self) -> Ordering {
        let rank = |record: &Self| {
            let result = (!matches!(record.body, Body::Response(_))).then(|| record.completeness());
            (result, record.reader_version(), record.completeness(), record.text.is_some(), record.revision)
        };
        let text = |record: &Self| record.text.as_ref().map(Text::digest);
        rank(self).cmp(&rank(other)).then_with(|| self.body.cmp(&other.body)).then_with(|| text(self).cmp(&text(other)))
    }

    /// Takes the content of a better version, and keeps its own place.
    pub(crate) fn improve(&mut self, other: Self) {
        if other.compare_versions(self).is_gt() {
            *self = Self { mark: self.mark, ..other };
        }
    }
}

impl Log {
    /// Forgets all but its labels, if the other log of the same session shows it to be such a mistake.
    pub(super) fn yield_to(&mut self, other: &Self) {
        let agents = other.head.agent.as_deref().zip(self.head.agent.as_deref());
        if MISTAKES.iter().any(|mistake| Some(*mistake) == agents) {
            let Head { id, channel, labels, .. } = std::mem::take(self).head;
            self.head = Head { id, channel, labels, ..Head::default() };
        }
    }

    /// Merges the versions of each record, and returns how many prompts, responses and calls were repeats.
    pub(crate) fn settle(&mut self) -> u64 {
        self.drop_misread();
        let mut repeats = 0;
        self.records.sort_unstable_by(|a, b| a.identity().cmp(&b.identity()).then_with(|| b.compare_versions(a)));
        self.records.dedup_by(|worse, best| {
            if worse.identity() != best.identity() {
                return false;
            }
            // A newer reader that keeps no text must not take away the text that is stored.
            if best.text.is_none() && best.completeness() == worse.completeness() {
                best.text = worse.text.take();
            }
            // A reply that a cut log left unfinished says nothing of when the whole one came.
            if !matches!(best.body, Body::Reply(_)) || best.compare_versions(worse).is_eq() {
                let at = best.mark.at.into_iter().chain(worse.mark.at).min();
                if best.reader_version() == worse.reader_version() {
                    best.mark = best.mark.min(worse.mark);
                }
                best.mark.at = at;
                repeats += u64::from(best.is_countable() && best.reader_version() == worse.reader_version());
            }
            true
        });
        // Records of one line keep the order prompt, response, text, call, reply.
        self.records.sort_by(|a, b| a.mark.cmp(&b.mark).then_with(|| a.body.cmp(&b.body)));
        repeats
    }

    /// Drops what an older reader made of a line that the newest reads as something else, or as nothing.
    /// That is certain where the key is the same, or where both read the same file: one of the same
    /// length, with a record in common. A push can bring a file in parts, so only the part seen counts.
    /// All OTLP requests have the same length, so there it takes a record of the same kind and time.
    fn drop_misread(&mut self) {
        let versions = self.records.iter().map(Record::reader_version).minmax().into_option();
        let Some((_, newest)) = versions.filter(|(old, new)| old < new) else { return };
        let (new, old): (Vec<&Record>, Vec<&Record>) =
            self.records.iter().partition(|record| record.reader_version() == newest);
        let identities: HashSet<_> = new.iter().map(|record| record.identity()).collect();
        let keys: HashSet<&str> = new.iter().map(|record| &*record.key).collect();
        let extents: HashSet<u64> = new.iter().map(|record| record.revision & LONGEST_EXTENT).collect();
        let span = new.iter().filter_map(|record| record.mark.at).minmax().into_option();
        let shared = old.iter().filter(|record| identities.contains(&record.identity())).map(|record| record.revision);
        let read_again: HashSet<u64> =
            shared.filter(|revision| extents.contains(&(revision & LONGEST_EXTENT))).collect();
        let places: BTreeSet<_> = new.iter().map(|record| (record.body.family(), record.mark)).collect();
        // Parts come in order, so older records before the first are lines passed over, or another file's.
        let start = new.iter().map(|record| record.mark.position).min();
        let has_earlier_file = old
            .iter()
            .any(|record| record.mark.at < span.map(|(first, _)| first) && Some(record.mark.position) >= start);

        let is_read_again = |record: &Record| {
            let Some(((first, last), at)) = span.zip(record.mark.at) else { return false };
            if self.head.channel == Channel::Otlp {
                return places.contains(&(record.body.family(), record.mark));
            }
            at <= last && (at >= first || !has_earlier_file) && read_again.contains(&record.revision)
        };
        let is_misread = |record: &Record| {
            let is_no_prompt = matches!(record.body, Body::Prompt(_)) && keys.contains(&*record.key);
            !identities.contains(&record.identity()) && (is_no_prompt || is_read_again(record))
        };
        let mut misread = self.records.iter().map(is_misread).collect_vec().into_iter();
        self.records.retain(|_| misread.next() != Some(true));
    }
}
