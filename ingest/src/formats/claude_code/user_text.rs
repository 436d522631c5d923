//! Tells a person's words from the rest of what Claude Code writes as `user` text, much of it unflagged.

use std::borrow::Cow;

use crate::evidence::PromptKind;
use crate::formats::json::between;

/// How the summary starts that replaces a compacted history.
pub(crate) const SUMMARY: &str = "This session is being continued from a previous conversation";
/// Starts of the agent's own output.
const NOTICES: &[&str] = &[
    "<local-command-stdout>",
    "<local-command-stderr>",
    "<task-notification>",
    "<agent-notification>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<bash-notification>",
    "<teammate-message",
    "<user-memory-input>",
    "Another Claude session sent a message",
    "<cross-session-message",
    "Operation stopped by hook:",
];
/// Starts of context for the model, which old versions do not flag.
const CONTEXT: &[&str] = &[
    // Unlike the output of other commands, this does not mean that the model has nothing to do.
    "<local-command-stdout>Goal set",
    "Stop hook feedback:",
    "<local-command-caveat>",
    "<user-prompt-submit-hook>",
    "Caveat: The messages below were generated",
    SUMMARY,
];
/// Elements that can stand before the typed text, in the same record.
const WRAPPERS: [(&str, &str); 5] = [
    ("<ci-monitor-event>", "</ci-monitor-event>"),
    ("<ide_opened_file>", "</ide_opened_file>"),
    ("<ide_selection>", "</ide_selection>"),
    ("<ide_diagnostics>", "</ide_diagnostics>"),
    ("<system-reminder>", "</system-reminder>"),
];

pub(crate) enum UserText<'a> {
    Prompt(PromptKind, Cow<'a, str>),
    /// A refused call also ends the turn with this text.
    Interrupt {
        is_refusal: bool,
    },
    Skill(&'a str),
    Notice,
    Context,
}

pub(crate) fn classify(text: &str) -> UserText<'_> {
    let mut text = text.trim();
    while let Some((_, rest)) = WRAPPERS.iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close)) {
        text = rest.trim_start();
    }
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if let Some(rest) = text.strip_prefix("[Request interrupted by user") {
        UserText::Interrupt { is_refusal: rest.starts_with(" for tool use") }
    } else if let Some(folder) = text.strip_prefix("Base directory for this skill:") {
        UserText::Skill(folder.lines().next().unwrap_or_default().trim().rsplit(['/', '\\']).next().unwrap_or_default())
    } else if text.is_empty() || starts_with_any(CONTEXT) {
        UserText::Context
    } else if starts_with_any(NOTICES) {
        UserText::Notice
    } else if let Some(name) =
        between(text, "<command-name>", "</command-name>").filter(|_| text.starts_with("<command-"))
    {
        let arguments = between(text, "<command-args>", "</command-args>").unwrap_or_default();
        let command = format!("/{} {arguments}", name.trim_start_matches('/'));
        UserText::Prompt(PromptKind::Command, command.trim_end().to_owned().into())
    } else {
        UserText::Prompt(PromptKind::Typed, text.into())
    }
}
