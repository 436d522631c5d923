//! What a session saw of files and did to them, in order.

use std::sync::LazyLock;

use regex::Regex;
use tracewheel_analytics::Record;
use tracewheel_store::FileText;

use crate::cases::Reading;
use crate::cases::fields::{is, text, texts};
use crate::cases::replay::{Episode, time_of};
use crate::cases::strings::pattern;

/// Git commands after which any file may have another text.
#[rustfmt::skip]
const MOVES: [&str; 12] = [
    "am", "apply", "checkout", "cherry-pick", "merge", "pull", "rebase", "reset", "restore", "revert", "stash",
    "switch",
];
const NEW_BRANCH: [&str; 2] = ["-b", "-c"];

/// The operands of a command that removes or renames files, which is logged as no edit.
static REMOVAL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(?:rm|mv) ([^;&|"\\\n]*)"#));

pub(super) struct Touch {
    pub(super) step: usize,
    pub(super) time: Option<i64>,
    /// As the log has it, which is absolute where the working folder is known.
    pub(super) path: String,
    /// None for a change that the log does not show.
    pub(super) text: Option<FileText>,
}

impl Touch {
    pub(super) fn is_read(&self) -> bool {
        matches!(self.text, Some(FileText::Lines { .. } | FileText::Whole(_)))
    }
}

/// Those of the session up to the episode's end.
pub(super) fn touches(episode: &Episode, reading: &dyn Reading) -> Vec<Touch> {
    let cwd = episode.replay.about("cwd");
    let calls =
        episode.steps[..episode.corrections.end].iter().enumerate().filter(|(_, call)| is(call, "step", "call"));
    let mut touches = Vec::new();
    for (step, call) in calls {
        let touch = |(path, text)| Touch { step, time: time_of(call), path, text };
        touches.extend(of_call(call, cwd, reading).into_iter().map(touch));
    }
    touches
}

fn of_call(call: &Record, cwd: Option<&str>, reading: &dyn Reading) -> Vec<(String, Option<FileText>)> {
    let (arguments, is_ok) = (text(call, "text").unwrap_or_default(), is(call, "status", "ok"));
    if is_ok && is(call, "kind", "read") {
        let shown = text(call, "result").and_then(|result| reading.shown_text(arguments, result));
        return text(call, "target")
            .zip(shown)
            .map(|(path, shown)| (path.to_owned(), Some(shown)))
            .into_iter()
            .collect();
    }
    let paths = texts(call, "paths");
    let changes = if is_ok && !paths.is_empty() { reading.changed_text(arguments) } else { Vec::new() };
    let mut found = Vec::new();
    for path in &paths {
        let ends_with = |end: &str| path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        let own = changes.iter().filter(|(spelled, _)| paths.len() == 1 || ends_with(spelled.trim_start_matches("./")));
        let mut own: Vec<_> = own.map(|(_, change)| Some(change.clone())).collect();
        own.extend(own.is_empty().then_some(None));
        found.extend(own.into_iter().map(|change| ((*path).to_owned(), change)));
    }
    let removes = |command: &&str| command.split(' ').take(2).any(|word| word == "rm" || word == "mv");
    if has_run(call) && texts(call, "commands").iter().any(removes) {
        let operands = REMOVAL.captures_iter(arguments).filter_map(|removal| removal.get(1));
        for word in operands.flat_map(|operands| operands.as_str().split_whitespace()) {
            let word = word.trim_matches('\'').trim_start_matches("./");
            let folder = cwd.filter(|_| !word.starts_with('/'));
            found.push((folder.map_or_else(|| word.to_owned(), |folder| format!("{folder}/{word}")), None));
        }
    }
    found
}

fn has_run(call: &Record) -> bool {
    !is(call, "status", "denied") && !is(call, "status", "cancelled")
}

/// Whether a step had git change the working folder's files.
pub(super) fn moves_tree(step: &Record) -> bool {
    let moves = |command: &&str| match command.split(' ').collect::<Vec<_>>()[..] {
        ["git", "checkout" | "switch", option, ..] if NEW_BRANCH.contains(&option) => false,
        ["git", "stash", "list" | "show", ..] => false,
        ["git", verb, ..] => MOVES.contains(&verb),
        _ => false,
    };
    has_run(step) && texts(step, "commands").iter().any(moves)
}
