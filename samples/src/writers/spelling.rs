//! The times, diffs and words that every agent's log spells alike.

use chrono::{DateTime, SecondsFormat, Utc};

use crate::script::Millis;

pub(super) const SUMMARY: &str = "The work so far is on the branch. What remains is the latest request.";

pub(super) fn time(at: Millis) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(at).unwrap_or_default()
}

pub(super) fn timestamp(at: Millis) -> String {
    time(at).to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// The lines of a diff that replaces `old` with `new`.
pub(super) fn diff_lines(old: &str, new: &str) -> Vec<String> {
    let removed = old.lines().map(|line| format!("-{line}"));
    removed.chain(new.lines().map(|line| format!("+{line}"))).collect()
}
