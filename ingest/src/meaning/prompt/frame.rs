//! Finds the part of a prompt that says what the person wants.

use std::borrow::Cow;
use std::iter::successors;

use super::tables::TABLES;
use super::words::head;

/// How far an editor's or a harness's preamble may run.
const PREAMBLE_BYTES: usize = 32 << 10;
const OPENING_BYTES: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Form {
    Prose,
    Command,
    Plan,
    Issue,
}

/// The prompt's form, and the text that is read.
pub(super) fn framed(prompt: &str) -> (Form, Cow<'_, str>) {
    let text = own_words(prompt);
    if let Some(plan) = TABLES.plan_openings.iter().find_map(|opening| text.strip_prefix(opening.as_str())) {
        (Form::Plan, title(plan).into())
    } else if let Some(issue) = after(text, OPENING_BYTES, &TABLES.issue_openings) {
        (Form::Issue, title(issue).into())
    } else if let Some(command) = command(text) {
        (Form::Command, command.into())
    } else {
        (Form::Prose, text.into())
    }
}

/// What the person typed. None for a slash command, a plan or an issue.
pub fn typed_words(prompt: &str) -> Option<&str> {
    match framed(prompt) {
        (Form::Prose, Cow::Borrowed(text)) if !text.is_empty() => Some(text),
        _ => None,
    }
}

/// All of a task as a person wrote it. A command's text is in no log, and a plan is the agent's own.
pub(super) fn task_text(prompt: &str) -> Option<&str> {
    typed_words(prompt).or_else(|| after(own_words(prompt), OPENING_BYTES, &TABLES.issue_openings))
}

fn after<'a>(text: &'a str, within: usize, openings: &[String]) -> Option<&'a str> {
    openings.iter().find_map(|opening| Some(&text[place(head(text, within), opening)? + opening.len()..]))
}

/// Nearly every search finds nothing, which `contains` tells faster than `find`.
fn place(text: &str, mark: &str) -> Option<usize> {
    if text.contains(mark) { text.find(mark) } else { None }
}

/// The prompt without what the person's tools put around it.
pub fn own_words(prompt: &str) -> &str {
    let mut text = after(prompt, PREAMBLE_BYTES, &TABLES.request_openings).unwrap_or(prompt).trim();
    // An element with nothing after it holds the request itself, unless it is the system's.
    while let Some(rest) = past_element(text).filter(|rest| !rest.is_empty() || text.starts_with("<system")) {
        text = rest;
    }
    for ending in &TABLES.request_endings {
        text = &text[..place(head(text, PREAMBLE_BYTES), ending).unwrap_or(text.len())];
    }
    let mut tags = head(text, OPENING_BYTES).match_indices("\n<").map(|(at, _)| at);
    let appendix = tags.find(|at| successors(Some(&text[at + 1..]), |rest| past_element(rest)).any(str::is_empty));
    text[..appendix.unwrap_or(text.len())].trim()
}

/// What follows the harness's element that `text` starts with.
fn past_element(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-')).next()?;
    let is_harness =
        name.contains(['_', '-']) || TABLES.harness_elements.iter().any(|known| known.eq_ignore_ascii_case(name));
    if !is_harness || TABLES.issue_openings.iter().any(|opening| text.starts_with(opening.as_str())) {
        return None;
    }
    text.split_once(format!("</{name}>").as_str()).map(|(_, rest)| rest.trim_start())
}

/// A plan or an issue mentions every kind of work in its body, so only its title counts.
fn title(document: &str) -> &str {
    let mut lines = head(document, OPENING_BYTES).lines().map(str::trim);
    lines.find(|line| line.contains(char::is_alphabetic) && !line.ends_with(':')).unwrap_or_default()
}

/// Reads `/team:fix-issue 12` as "fix issue,12". `None` when the text is no slash command.
fn command(text: &str) -> Option<String> {
    let command = text.strip_prefix('/')?;
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    if name.is_empty() || name.contains(['/', '.']) {
        return None;
    }
    let words = name.rsplit(':').next()?.replace(['-', '_'], " ");
    Some(format!("{words},{arguments}"))
}
