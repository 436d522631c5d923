//! Erases sessions from evidence, and knows them again by hashes alone.
//!
//! A fork's log repeats the session that it came from, so the records have tombstones too, of the
//! two kinds by which `copies` knows a copy.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use serde::de::IgnoredAny;
use tracewheel_store::tables::{Evidence, Tombstone};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::derived::Derived;
use crate::evidence::{Head, Log, Record, Stored};
use crate::{Logs, hash_all};

/// Starts what a fork says in place of a forgotten session's id. The id's tombstone follows.
const ALIAS: &str = "~forgotten-";

#[derive(Clone, Debug, Default)]
pub struct Tombstones(crate::HashSet<u64>);

fn of_user(user: &str) -> u64 {
    hash_all(["user", user])
}

/// Of a session's id or its alias, or of a tie.
fn of_link(id: &str) -> u64 {
    let aliased = id.strip_prefix(ALIAS).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    aliased.unwrap_or_else(|| hash_all(["link", id]))
}

/// Of a record that a log repeats from the session with this tombstone.
fn of_key(session: u64, record: &Record) -> u64 {
    let (family, key) = record.identity();
    xxh3_64_with_seed(&session.to_le_bytes(), hash_all([family, key]))
}

/// Whose session it is, by its heads in the order of their channels.
fn user_of<'a>(heads: &[&'a Head]) -> Option<&'a str> {
    let labelled = heads.iter().find_map(|head| head.labels.user.as_deref());
    let logged = || heads.iter().find_map(|head| head.user.as_deref());
    labelled.or_else(logged).or_else(|| heads.first().copied()?.login())
}

impl FromIterator<Tombstone> for Tombstones {
    fn from_iter<I: IntoIterator<Item = Tombstone>>(rows: I) -> Self {
        Self(rows.into_iter().map(|row| row.hash).collect())
    }
}

impl Tombstones {
    pub fn rows(&self) -> Vec<Tombstone> {
        self.0.iter().sorted().map(|&hash| Tombstone { hash }).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_user(&self, user: &str) -> bool {
        self.0.contains(&of_user(user))
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.0.contains(&of_link(id))
    }

    pub fn add_user(&mut self, user: &str) {
        self.0.insert(of_user(user));
    }

    /// Whether a row of the evidence table is the head of a forgotten user's log.
    pub fn has_user_of(&self, row: &Evidence) -> bool {
        row.started_at.is_none()
            && matches!(
                serde_json::from_str::<Stored<Head, IgnoredAny>>(&row.record),
                Ok(Stored::Head(head)) if user_of(&[&head]).is_some_and(|user| self.has_user(user))
            )
    }

    /// Adds some root sessions with their sub-agents and their own records. `logs` are whole session groups,
    /// and `derived` was made from them.
    pub fn add_roots(&mut self, roots: &HashSet<String>, logs: &Logs, derived: &Derived) {
        let placed = logs.by_session.values().zip(&derived.placed);
        let (erased, kept): (Vec<_>, Vec<_>) = placed.partition(|(_, placed)| roots.contains(&placed.root));
        let counted = kept.iter().flat_map(|(log, placed)| log.records.iter().zip(&placed.spots));
        let counted = counted.filter(|(_, spot)| spot.is_some()).map(|(record, _)| record);
        let kept_records: HashSet<_> = counted.map(Record::identity).collect();
        let kept_ties: HashSet<_> = kept.iter().flat_map(|(log, _)| &log.head.ties).collect();
        let present: HashSet<_> = logs.by_session.values().map(|log| &log.head.id).collect();

        self.0.extend(roots.iter().map(|root| of_link(root)));
        for (Log { head, records }, placed) in erased {
            let ties = head.ties.iter().filter(|tie| !kept_ties.contains(tie));
            self.0.extend(ties.chain([&head.id]).map(|id| of_link(id)));
            // Another copy of an absent original names that original, not this session.
            let absent = head.copies_from.iter().filter(|id| !present.contains(id));
            let sessions = absent.chain([&head.id]).map(|id| of_link(id)).collect_vec();
            for (record, spot) in records.iter().zip(&placed.spots) {
                // What it only copied from a session that stays is not forgotten.
                if spot.is_some() || !kept_records.contains(&record.identity()) {
                    self.0.extend(sessions.iter().map(|session| of_key(*session, record)).chain(record.fingerprint()));
                }
            }
        }
    }

    /// Takes all that is forgotten out of the logs. Returns the ids of the sessions that went.
    pub fn erase(&self, logs: &mut Logs) -> HashSet<String> {
        if self.is_empty() {
            return HashSet::new();
        }
        let gone = self.sessions_in(logs);
        let mut originals: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for Log { head, .. } in logs.by_session.values() {
            originals.entry(head.id.clone()).or_default().extend(head.copies_from.iter().cloned());
        }
        logs.by_session.retain(|_, log| !gone.contains(&log.head.id));
        for Log { head, records } in logs.by_session.values_mut() {
            let ancestors = reached(&head.copies_from, |id| originals.get(id));
            let ancestors = ancestors.iter().map(|id| of_link(id)).collect_vec();
            records.retain(|record| {
                let mut marks = ancestors.iter().map(|session| of_key(*session, record)).chain(record.fingerprint());
                !marks.any(|mark| self.0.contains(&mark))
            });
            // A fork of an erased fork still repeats what that one did.
            let named = reached(&head.copies_from, |id| originals.get(id).filter(|_| gone.contains(id)));
            let is_erased = |id: &String| gone.contains(id) || self.has_session(id);
            let name = |id: String| if is_erased(&id) { format!("{ALIAS}{:016x}", of_link(&id)) } else { id };
            head.copies_from = named.into_iter().map(name).collect();
        }
        gone
    }

    /// The forgotten sessions, those of forgotten users, and whatever works for them or is a part of them.
    fn sessions_in(&self, logs: &Logs) -> HashSet<String> {
        let sessions = logs.by_session.values().map(|log| &log.head).into_group_map_by(|head| head.id.as_str());
        let mut gone = HashSet::new();
        let mut links = HashSet::new();
        loop {
            let found_before = gone.len();
            for (&id, heads) in &sessions {
                let above = || heads.iter().flat_map(|head| head.parent.iter().chain(&head.root));
                let is_top = above().all(|id| !sessions.contains_key(id.as_str()));
                let ties = || heads.iter().flat_map(|head| &head.ties);
                let part_of = ties().filter(|_| heads.iter().all(|head| head.is_fragment));
                let mut own_links = above().chain(part_of).map(String::as_str).chain([id]);
                let is_linked = own_links.any(|link| links.contains(link) || self.has_session(link));
                if is_linked || is_top && user_of(heads).is_some_and(|user| self.has_user(user)) {
                    gone.insert(id.to_owned());
                    links.extend(ties().map(String::as_str).chain([id]));
                }
            }
            if gone.len() == found_before {
                return gone;
            }
        }
    }
}

/// Some ids, and all that `next` leads to from them.
fn reached<'a>(start: &BTreeSet<String>, next: impl Fn(&str) -> Option<&'a BTreeSet<String>>) -> BTreeSet<String> {
    let mut seen = start.clone();
    let mut ahead: Vec<&String> = start.iter().filter_map(|id| next(id)).flatten().collect();
    while let Some(id) = ahead.pop() {
        if seen.insert(id.clone()) {
            ahead.extend(next(id).into_iter().flatten());
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forgetting_a_shared_login_spares_the_sessions_that_show_no_user() {
        let mut logs = Logs::default();
        let sessions =
            [("named", Some("ubuntu"), "/srv"), ("nobodys", None, "/home/ubuntu/a"), ("own", None, "/home/ana/a")];
        for (id, user, cwd) in sessions {
            let (user, cwd) = (user.map(str::to_owned), Some(cwd.to_owned()));
            logs.insert(Log { head: Head { id: id.to_owned(), user, cwd, ..Head::default() }, records: Vec::new() });
        }
        let mut tombstones = Tombstones::default();
        tombstones.add_user("ubuntu");
        tombstones.add_user("ana");
        tombstones.erase(&mut logs);
        assert_eq!(logs.session_ids().collect_vec(), ["nobodys"]);
    }
}
