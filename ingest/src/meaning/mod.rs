//! What a call means, decided once for all formats, from rule tables.
//!
//! A call's arguments give its [`Intent`] and its output gives [`Signals`]. Neither needs the other,
//! and [`judge`] needs no text, so a call and its result can arrive apart and the text need not be kept.

mod agent_words;
mod arguments;
mod checkouts;
mod contents;
mod edit_shapes;
mod edits;
mod errors;
mod expectations;
pub(crate) mod garbled;
mod instructions;
mod intent;
mod listing;
mod names;
mod paths;
mod people;
mod projects;
mod prompt;
pub(crate) mod pull_requests;
mod search;
mod shell;
mod signals;
#[cfg(test)]
mod tests;
mod tools;
mod unflagged;
mod verdict;
mod wording;

use std::io;

pub(crate) use agent_words::names_missing_tool;
pub use arguments::check_command;
pub use contents::{changed_text, shown_text};
pub(crate) use edits::{Change, Edit};
pub(crate) use errors::Fault;
pub use instructions::{SHARED_INSTRUCTIONS, instructions_file, instructions_hash};
pub(crate) use intent::{Intent, Shown};
pub(crate) use names::{home_user, model_name, names_no_model};
pub(crate) use paths::{is_windows, relative, resolve};
pub(crate) use people::{asks_for_approval, asks_person, submits_plan};
pub(crate) use projects::{Whereabouts, project_name};
pub(crate) use prompt::{Context, Parts, Scores};
pub use prompt::{blame, is_correction, own_words, refusal_reason, task_type, typed_words};
pub use shell::command_outline;
pub(crate) use signals::Signals;
pub(crate) use tools::mcp_server;
pub(crate) use unflagged::{is_known_error, reads_as_error, shows_failure};
pub(crate) use verdict::{Judgement, judge, judge_unlogged};
pub use wording::{command_line, hook_message};

use crate::Rules;
use crate::evidence::{Body, Prompt, PromptKind, Record};

pub(crate) fn prompt(kind: PromptKind, text: Option<&str>) -> Prompt {
    let scores = text.map(Scores::of);
    Prompt {
        kind,
        task_type: scores.and_then(|scores| scores.own_task_type()),
        is_correction: scores.map(|scores| scores.pushback(Context::default()).is_some()),
        scores,
        parts: text.and_then(Parts::of),
    }
}

/// Gives a stored record the meaning that today's rules find in its text. Sizes and hashes stay, as
/// they describe the text before it was masked and cut.
pub(crate) fn reinterpret(record: &mut Record, rules: &Rules) -> io::Result<()> {
    let is_whole = record.text.as_ref().is_some_and(|text| !text.is_cut());
    let text = record.text.as_ref().map(|text| text.load()).transpose()?;
    match (&mut record.body, text.as_deref()) {
        (Body::Prompt(old), Some(text)) => *old = prompt(old.kind, Some(text)),
        (Body::Call(call), Some(text)) if is_whole => {
            let intent = Intent::of(&call.tool, Some(text), call.cwd.as_deref(), rules);
            call.intent = Intent { arguments_hash: call.intent.arguments_hash, ..intent };
        }
        (Body::Call(call), _) => call.intent.kind = tools::given_kind(&call.tool, rules).unwrap_or(call.intent.kind),
        (Body::Reply(reply), Some(text)) => {
            let signals = Signals::of(text, reply.ending, reply.exit_code, true, rules);
            reply.signals = reply.signals.take().map(|old| Signals {
                hash: old.hash,
                bytes: old.bytes,
                lines: old.lines,
                is_cut: old.is_cut,
                ..signals
            });
        }
        _ => {}
    }
    Ok(())
}
