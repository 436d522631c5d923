//! Claude Code's transcripts, and its `--output-format stream-json`, which wraps the same messages.

mod conversation;
mod git;
mod handover;
mod heads;
mod place;
mod responses;
mod rows;
#[cfg(test)]
mod tests;
mod transcript;
pub(super) mod user_text;
mod wire;

use tracewheel_store::Channel;

pub(super) use self::conversation::{converted_result, exit_code};
pub(crate) use self::handover::PLAN_OPENING;
pub(super) use self::heads::AGENT;
use self::transcript::Transcript;
use self::wire::{IGNORED_TYPES, READ_TYPES};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::{Holds, Times};
use super::json::Shape;
use super::{Adapter, Format, Shows};

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        roots("CLAUDE_CONFIG_DIR", &[".claude", ".config/claude"]).iter().map(|root| root.join("projects")).collect()
    },
    places: &[Whereabouts {
        agent: "Claude Code",
        folders: "`~/.claude/projects`, `~/.config/claude/projects`",
        variables: &["CLAUDE_CONFIG_DIR"],
    }],
    is_companion: |name, folder| {
        [".meta.json", ".jsonl.record", "sessions-index.json"].iter().any(|ending| name.ends_with(ending))
            || folder == "tool-results"
            || (folder == "memory" && name.ends_with(".md"))
    },
    ..Agent::of(&[&STREAM, &TRANSCRIPT])
};

static TRANSCRIPT: Format = Format {
    name: "Claude Code transcript",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "Final output counts and exit codes in older versions; a refusal in the user's own words in 2.0.5",
    ),
    recognises: |shape, _| {
        let has_id = ["sessionId", "leafUuid", "messageId"].iter().any(|field| shape.has(field));
        // Qwen Code has the same envelope around another body.
        let has_parts = shape.get::<Shape>("message").is_some_and(|message| message.has("parts"));
        let is_qwens = has_parts || shape.has("systemPayload");
        has_id && !is_qwens && (shape.is("type", READ_TYPES) || shape.is("type", IGNORED_TYPES))
    },
    adapter: Adapter::Lines(|path| Box::new(Transcript::new(path, false))),
};

static STREAM: Format = Format {
    name: "Claude Code stream-json",
    channel: Channel::Stdout,
    shows: Shows { compactions: true, ..Shows::CALLS },
    holds: Holds { times: Times::Partly, ..Holds::real("Final output counts; prompts that the stream does not echo") },
    recognises: |shape, _| {
        let is_row =
            shape.is("type", &["user", "assistant"]) && shape.has("message") && shape.has("parent_tool_use_id");
        // Cursor's stream opens with the same record, less the tools.
        let is_cursors = shape.has("apiKeySource") && !shape.has("tools");
        shape.has("session_id")
            && !shape.has("sessionId")
            && !is_cursors
            && (is_row || (shape.is("type", &["system"]) && shape.has("subtype")))
    },
    adapter: Adapter::Lines(|path| Box::new(Transcript::new(path, true))),
};
