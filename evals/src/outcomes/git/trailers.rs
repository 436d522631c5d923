//! The commits whose message names a session.

use std::collections::HashMap;

use itertools::Itertools;

use super::history::{Commit, History, Id};
use crate::outcomes::Sessions;

/// A trailer that names a record, and how the subject of the commit that holds the record begins.
/// That commit's own trailers name the sessions.
const RECORDS: [(&str, &str); 1] = [("Entire-Checkpoint", "Checkpoint: ")];
/// A shorter id could be an ordinary word, unless its trailer says that it is a session's.
const LONG_ID: usize = 16;
const UUID_LENGTH: usize = 36;

#[derive(Clone, Copy)]
pub(super) struct Naming {
    pub(super) commit: Id,
    /// A record also lists the sessions that were merely open at the time.
    pub(super) is_by_record: bool,
}

/// By the session's position among the roots.
pub(super) fn namings(history: &History, sessions: &Sessions) -> HashMap<usize, Vec<Naming>> {
    let mut records: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    for commit in &history.commits {
        for (key, start) in RECORDS {
            if let Some(record) = commit.subject().strip_prefix(start) {
                records.entry((key, record.trim())).or_default().extend(named_in(commit, sessions));
            }
        }
    }
    let mut all: HashMap<usize, Vec<Naming>> = HashMap::new();
    for (id, commit) in history.commits.iter().enumerate() {
        let direct = named_in(commit, sessions).into_iter().map(|session| (session, false));
        let recorded = trailers(commit).filter_map(|trailer| records.get(&trailer)).flatten();
        for (session, is_by_record) in direct.chain(recorded.map(|&session| (session, true))).unique_by(|one| one.0) {
            all.entry(session).or_default().push(Naming { commit: id, is_by_record });
        }
    }
    all
}

/// A squash has its commits' trailers in the middle of its message, and perhaps indented.
fn trailers(commit: &Commit) -> impl Iterator<Item = (&str, &str)> {
    let pairs = commit.message.lines().skip(1).filter_map(|line| line.trim().split_once(": "));
    pairs.filter(|(key, _)| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
}

fn named_in(commit: &Commit, sessions: &Sessions) -> Vec<usize> {
    let mut ids: Vec<&str> = Vec::new();
    for (key, value) in trailers(commit) {
        ids.extend(key.to_lowercase().contains("session").then_some(value));
        let words = value.split(|sign: char| !(sign.is_ascii_alphanumeric() || sign == '-' || sign == '_'));
        for word in words.filter(|word| word.len() >= LONG_ID) {
            // Some tools put a date before the id.
            ids.extend([word, &word[word.len().saturating_sub(UUID_LENGTH)..]]);
        }
    }
    ids.into_iter().filter_map(|id| sessions.position_of(id)).collect()
}
