//! Something that happens again and again in a project, and what to do about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::phrase::Phrase;
use super::text::{mentions, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Kind {
    Correction,
    Failure,
    Permission,
    Context,
}

/// Where a proposal goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    Instructions,
    AllowList,
    /// It is for people to do.
    Team,
}

/// What a session must have done for a pattern to be able to show in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Calls,
    Text,
    CommandText,
    CheckText,
}

/// A root session, with its sub-agents.
#[derive(Debug, Default)]
pub(super) struct Session {
    pub(super) id: String,
    pub(super) project: Option<String>,
    pub(super) user: Option<String>,
    pub(super) agent: String,
    pub(super) started_ms: Option<i64>,
    pub(super) has_text: bool,
    pub(super) has_calls: bool,
    pub(super) has_commands: bool,
    pub(super) has_checks: bool,
}

impl Session {
    pub(super) fn meets(&self, need: Need) -> bool {
        match need {
            Need::Calls => self.has_calls,
            Need::Text => self.has_text,
            Need::CommandText => self.has_text && self.has_commands,
            Need::CheckText => self.has_text && self.has_checks,
        }
    }
}

/// What worked after a failure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Remedy {
    /// A command, after which the same try succeeded.
    First(String),
    /// Another command or path.
    Instead(String),
}

/// One time that it happened.
#[derive(Clone, Debug, Default)]
pub(super) struct Hit {
    pub(super) session: Arc<Session>,
    /// The turn whose work it was.
    pub(super) turn_id: Option<String>,
    /// The call, turn or session that shows it.
    pub(super) id: String,
    pub(super) at_ms: Option<i64>,
    pub(super) usd: Option<f64>,
    pub(super) wait_ms: i64,
    /// A short line from the log.
    pub(super) detail: String,
    pub(super) remedy: Option<Remedy>,
}

/// By project, and by what tells a finder's patterns apart.
pub(super) type Hits<Key> = BTreeMap<(Option<String>, Key), Vec<Hit>>;

pub(super) fn note<Key: Ord>(hits: &mut Hits<Key>, key: Key, hit: Hit) {
    hits.entry((hit.session.project.clone(), key)).or_default().push(hit);
}

/// Puts those of later sessions after them.
pub(super) fn append<Key: Ord>(hits: &mut Hits<Key>, later: Hits<Key>) {
    for (key, own) in later {
        hits.entry(key).or_default().extend(own);
    }
}

pub(super) fn hit_count<Key>(hits: &Hits<Key>) -> usize {
    hits.values().map(Vec::len).sum()
}

pub(super) fn session_count<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> usize {
    hits.into_iter().map(|hit| hit.session.id.as_str()).unique().count()
}

/// Each value with the sessions that have it, the most first. Of equals, the earliest is first, which later logs cannot change.
pub(super) fn by_sessions<'a, T: Ord>(hits: &'a [Hit], value: impl Fn(&'a Hit) -> Option<T>) -> Vec<(T, usize)> {
    let mut groups: BTreeMap<T, Vec<&'a Hit>> = BTreeMap::new();
    for hit in hits {
        if let Some(value) = value(hit) {
            groups.entry(value).or_default().push(hit);
        }
    }
    let mut counted = Vec::new();
    for (value, hits) in groups {
        counted.push((Reverse(session_count(hits.iter().copied())), hits.iter().map(|hit| hit.at_ms).min(), value));
    }
    counted.sort();
    counted.into_iter().map(|(Reverse(sessions), _, value)| (value, sessions)).collect()
}

/// Whether a line of an instructions file, as [`plain`] gives it, says what a proposal says.
pub(super) type Says = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A line that has one term of each group.
pub(super) fn naming(groups: &[&[&str]]) -> Says {
    let groups: Vec<Vec<String>> = groups.iter().map(|terms| terms.iter().map(|term| plain(term)).collect()).collect();
    Box::new(move |line: &str| {
        !groups.is_empty() && groups.iter().all(|terms| terms.iter().any(|term| mentions(line, term)))
    })
}

pub(super) struct Proposal {
    pub(super) title: Phrase,
    pub(super) text: Phrase,
    pub(super) target: Target,
    pub(super) says: Says,
}

impl Proposal {
    /// A line for the instructions file. `terms` are as for [`naming`].
    pub(super) fn line(title: impl Into<Phrase>, text: impl Into<Phrase>, terms: &[&[&str]]) -> Self {
        Self { title: title.into(), text: text.into(), target: Target::Instructions, says: naming(terms) }
    }

    pub(super) fn to(self, target: Target) -> Self {
        Self { target, ..self }
    }
}

pub(super) struct Pattern {
    pub(super) id: String,
    pub(super) kind: Kind,
    /// A finer kind, such as `lint`.
    pub(super) sort: &'static str,
    pub(super) project: Option<String>,
    pub(super) need: Need,
    /// The cause that it suggests for a bad case.
    pub(super) cause: Option<&'static str>,
    /// None while nothing can be advised. An adopted pattern is still counted then.
    pub(super) proposal: Option<Proposal>,
    pub(super) hits: Vec<Hit>,
}

impl Pattern {
    /// The id depends on no count, so it is the same in every week and under every filter.
    pub(super) fn new(kind: Kind, sort: &'static str, project: Option<String>, key: &str, hits: Vec<Hit>) -> Self {
        let name = [sort, project.as_deref().unwrap_or_default(), key].join("\0");
        let id = format!("{:010x}", xxh3_64(name.as_bytes()) >> 24);
        Self { id, kind, sort, project, need: Need::Calls, cause: None, proposal: None, hits }
    }
}
