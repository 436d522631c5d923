//! From evidence to the public tables. The rows depend only on the set of logs and the rules.
//!
//! Sessions that share history form a *cluster*, which is always derived as a whole: only then can
//! a copy be told from its original.

mod calls;
mod channels;
mod clusters;
mod copies;
mod evidence;
mod family;
mod forget;
mod output;
mod own_lines;
mod plans;
mod project;
mod pushback;
mod rows;
mod stitch;
mod subagents;
mod times;
mod trials;
mod tries;
mod turns;
mod waits;
mod waste;

use itertools::Itertools;
use rayon::prelude::*;
use tracewheel_store::Time;
use tracewheel_store::tables::{Event, FileEdit, Fingerprint, Link, ModelCall, Outcome, Session, ToolCall, Turn};

pub use forget::Tombstones;
pub(crate) use plans::PLAN_HANDOVER_MS;

use crate::evidence::{Head, Log, Record};
use crate::{Logs, Rules};

/// Fewer are not worth another thread, whose cache does not have them.
const CLUSTERS_A_THREAD: usize = 32;

/// The rows of some whole clusters.
#[derive(Debug, Default)]
pub struct Derived {
    pub sessions: Vec<Session>,
    pub turns: Vec<Turn>,
    pub model_calls: Vec<ModelCall>,
    pub tool_calls: Vec<ToolCall>,
    pub file_edits: Vec<FileEdit>,
    pub events: Vec<Event>,
    pub outcomes: Vec<Outcome>,
    pub links: Vec<Link>,
    pub fingerprints: Vec<Fingerprint>,
    /// The prompts, responses and calls that were seen again and counted once.
    pub copies: u64,
    /// Where each log's records ended up, in the order of the logs.
    placed: Vec<Placed>,
}

impl Derived {
    /// The first and last time at which a row began, which need not be that of any record.
    pub fn span(&self) -> Option<(Time, Time)> {
        let sessions = self.sessions.iter().map(|row| row.started_at);
        let turns = self.turns.iter().map(|row| row.started_at);
        let responses = self.model_calls.iter().map(|row| row.started_at);
        let calls = self.tool_calls.iter().map(|row| row.started_at);
        itertools::Itertools::minmax(sessions.chain(turns).chain(responses).chain(calls).flatten()).into_option()
    }
}

/// A log on its way to rows.
struct Member<'a> {
    /// Its place among all logs.
    index: usize,
    log: &'a mut Log,
    root: String,
    /// By record: whether it is this session's own, and from the channel that is used.
    counts: Vec<bool>,
    spots: Vec<Option<Spot>>,
}

#[derive(Debug)]
struct Placed {
    index: usize,
    /// Where that is not the log's own id.
    session: Option<String>,
    root: String,
    spots: Vec<Option<Spot>>,
}

/// Where a counted record is in its session.
#[derive(Clone, Copy, Debug)]
struct Spot {
    seq: i64,
    turn: Option<Id>,
    call: Option<Id>,
}

/// The store's id for a record. It stays the same as the session grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Id(u64);

impl Id {
    fn of(head: &Head, family: &str, key: &str) -> Self {
        Self(crate::hash_all([head.id.as_str(), family, key]))
    }

    fn text(self) -> String {
        format!("{:016x}", self.0)
    }
}

pub fn derive(logs: &mut Logs, rules: &Rules) -> Derived {
    let repeats = logs.repeats;
    let clusters = clusters::of(logs.by_session.values_mut().collect());
    let mut derived = clusters
        .into_par_iter()
        .with_min_len(CLUSTERS_A_THREAD)
        .map(|cluster| derive_cluster(cluster, rules))
        .reduce(Derived::default, Derived::join);
    derived.copies += repeats;
    derived.placed.sort_unstable_by_key(|placed| placed.index);
    derived
}

fn derive_cluster(mut members: Vec<Member>, rules: &Rules) -> Derived {
    let mut derived = Derived::default();
    let stitched = stitch::Stitched::apply(&mut members);
    let joined = trials::Joined::apply(&mut members);
    let hidden = times::Hidden::apply(&mut members);
    let cluster = members.iter().map(|member| crate::hash(&member.root)).min().unwrap_or_default();
    let links = members.iter().flat_map(|member| member.log.head.links().map(|id| (&member.root, crate::hash(id))));
    derived.links = links.unique().map(|(root, link)| Link { root_session_id: root.clone(), cluster, link }).collect();

    members.sort_by(|a, b| a.root.cmp(&b.root));
    members.chunk_by_mut(|a, b| a.root == b.root).for_each(channels::choose);
    copies::remove(&mut members);
    plans::approve(&mut members);
    for family in members.chunk_by_mut(|a, b| a.root == b.root) {
        family::add_rows(family, rules, &mut derived);
    }
    hidden.restore(&mut members);
    joined.restore(&mut members);
    let mut sessions = stitched.restore(&mut members);
    for member in members {
        let fingerprints = member.log.records.iter().filter_map(Record::fingerprint);
        derived
            .fingerprints
            .extend(fingerprints.map(|fingerprint| Fingerprint { root_session_id: member.root.clone(), fingerprint }));
        let uncounted = member.log.records.iter().zip(&member.counts).filter(|(_, counts)| !**counts);
        derived.copies += uncounted.filter(|(record, _)| record.is_countable()).count() as u64;
        let session = sessions.remove(&member.index);
        derived.placed.push(Placed { index: member.index, session, root: member.root, spots: member.spots });
    }
    derived
}

impl Derived {
    fn join(mut self, other: Self) -> Self {
        self.sessions.extend(other.sessions);
        self.turns.extend(other.turns);
        self.model_calls.extend(other.model_calls);
        self.tool_calls.extend(other.tool_calls);
        self.file_edits.extend(other.file_edits);
        self.events.extend(other.events);
        self.outcomes.extend(other.outcomes);
        self.links.extend(other.links);
        self.fingerprints.extend(other.fingerprints);
        self.placed.extend(other.placed);
        self.copies += other.copies;
        self
    }
}

impl Member<'_> {
    fn counted(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.log.records.iter().enumerate().filter(|(index, _)| self.counts[*index])
    }

    fn times(&self) -> impl Iterator<Item = Time> {
        self.counted().filter_map(|(_, record)| record.time())
    }
}

/// The most frequent value; of equals, the first.
fn most_common<T: Eq + std::hash::Hash + Clone>(values: impl Iterator<Item = T> + Clone) -> Option<T> {
    let counts = values.clone().counts();
    values.min_by_key(|value| std::cmp::Reverse(counts[value]))
}
