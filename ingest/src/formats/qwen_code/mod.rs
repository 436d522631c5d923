//! Qwen Code's sessions: Claude Code's envelope around Gemini's messages, with telemetry events between them.
//!
//! The events repeat the main session's usage and calls, and alone tell of sub-agents and side requests. So the
//! main session is taken from its messages, and the events add only what those lack.

mod calls;
mod conversation;
mod telemetry;
#[cfg(test)]
mod tests;
mod wire;

use tracewheel_store::{Channel, SessionRole};

use self::conversation::Conversation;
use self::wire::{AGENT, Row};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::json::Shape;
use super::side_sessions::below;
use super::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::evidence::{Head, session_id};
use crate::read::Collector;

const SHOWS: Shows = Shows { interrupts: false, ..Shows::ALL };

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let roots = [roots("QWEN_RUNTIME_DIR", &[]), roots("QWEN_HOME", &[".qwen"])].concat();
        roots.iter().map(|root| root.join("projects")).collect()
    },
    places: &[Whereabouts {
        agent: "Qwen Code",
        folders: "`~/.qwen/projects`",
        variables: &["QWEN_HOME", "QWEN_RUNTIME_DIR"],
    }],
    is_side_entry: |path, names| match names {
        [name, ".qwen", ..] => name != "projects",
        [name, _, "projects", ".qwen"] => !matches!(name, "chats" | "subagents"),
        [name, "chats", _, "projects"] => name.ends_with(".json") && path.iter().any(|above| above == ".qwen"),
        _ => false,
    },
    is_companion: |name, _| name.ends_with(".jsonl.stream"),
    ..Agent::of(&[&SUBAGENT, &SESSION, &STDOUT])
};

static SESSION: Format = Format {
    name: "Qwen Code session",
    channel: Channel::File,
    shows: SHOWS,
    holds: Holds::real("Interrupts; the output of a sub-agent's calls; a command's running time"),
    recognises: |shape, _| is_row(shape),
    adapter: Adapter::Lines(|_| Box::<Log>::default()),
};

/// The parent's events tell of the same work under other ids, so this is a lesser channel.
static SUBAGENT: Format = Format {
    name: "Qwen Code sub-agent transcript",
    channel: Channel::Transcript,
    shows: SHOWS,
    holds: Holds { model: false, ..Holds::sampled("It counts only where its parent's session is absent") },
    recognises: |shape, _| is_row(shape) && shape.has("agentId") && shape.get::<bool>("isSidechain") == Some(true),
    adapter: Adapter::Lines(|_| Box::new(Log { is_subagent: true, conversation: None })),
};

static STDOUT: Format = Format {
    name: "qwen --output-format",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| shape.has("qwen_code_version") && shape.has("session_id"),
    adapter: Adapter::Refused("it omits prompts and times; ingest the same run's session from ~/.qwen/projects"),
};

fn is_row(shape: &Shape) -> bool {
    let has_parts = || shape.get::<Shape>("message").is_some_and(|message| message.has("parts"));
    !shape.is_array && shape.has("sessionId") && shape.has("uuid") && (shape.has("systemPayload") || has_parts())
}

#[derive(Clone, Default)]
struct Log {
    is_subagent: bool,
    conversation: Option<Conversation>,
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Row = serde_json::from_str(line)?;
        let main = Head::new(AGENT, &row.session_id);
        let thread = out.thread(match row.agent_id.as_deref().filter(|_| self.is_subagent) {
            Some(agent) => below(&main, agent, SessionRole::Subagent),
            None => main,
        });
        let head = out.head(thread);
        for (known, seen) in [(&mut head.cwd, &row.cwd), (&mut head.branch, &row.git_branch)] {
            *known = known.take().or_else(|| seen.as_deref().map(str::to_owned));
        }
        head.copies_from.extend(row.forked_from.as_ref().map(|fork| session_id(AGENT, &fork.session_id)));

        self.conversation.take_if(|conversation| conversation.thread != thread);
        self.conversation.get_or_insert_with(|| Conversation::new(thread)).row(&row, out)
    }
}
