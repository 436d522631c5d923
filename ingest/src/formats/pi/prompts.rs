//! Who wrote a message in the user's role.

use crate::formats::injected::typed_words;

const HEARTBEATS: [&str; 2] = ["[OpenClaw heartbeat poll]", "Read HEARTBEAT.md if it exists"];
/// How OpenClaw's own messages begin, in the versions that do not give their `provenance`.
const OPENINGS: [&str; 7] = [
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "A new session was started via /new",
    "OpenClaw runtime context",
    "Pre-compaction memory flush",
    "[Inter-session message]",
    "[System Message]",
    "[cron:",
];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

#[derive(Debug, PartialEq)]
pub(super) enum Said<'a> {
    Typed(&'a str),
    /// The name of the skill that `/skill:` was expanded to, and the words after it.
    Skill(&'a str, &'a str),
    /// What one of OpenClaw's sub-agents is to do.
    Task,
    /// OpenClaw's timer, which wakes the agent whether or not a person is there.
    Heartbeat,
    Injected,
}

pub(super) fn classify(text: &str) -> Said<'_> {
    let words = std::iter::successors(Some(text.trim()), |rest| after_wrapping(rest).map(str::trim_start));
    let words = words.last().unwrap_or_default();
    let opens_with = |openings: &[&str]| openings.iter().any(|opening| words.starts_with(opening));
    if let Some((name, rest)) = skill(words) {
        Said::Skill(name, rest)
    } else if opens_with(&["[Subagent Context]"]) {
        Said::Task
    } else if opens_with(&HEARTBEATS) {
        Said::Heartbeat
    } else {
        typed_words(words).filter(|_| !opens_with(&OPENINGS)).map_or(Said::Injected, Said::Typed)
    }
}

fn skill(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once('"')?;
    Some((name, rest.split_once("\n</skill>")?.1.trim()))
}

/// What follows one of the things that OpenClaw puts before a person's words: the time, an event, or the sender.
fn after_wrapping(text: &str) -> Option<&str> {
    if let Some((stamp, words)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        let is_time = stamp.split_once(" 20").is_some_and(|(day, _)| WEEKDAYS.contains(&day));
        return is_time.then_some(words);
    }
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    if line.starts_with("System: [") || line.starts_with("System (untrusted): [") {
        return Some(rest);
    }
    let block = rest.strip_prefix("```json").filter(|_| line.contains("(untrusted") && line.ends_with("):"))?;
    Some(block.split_once("\n```")?.1)
}
