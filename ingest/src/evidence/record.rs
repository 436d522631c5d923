//! One thing that happened in a session.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tracewheel_store::{EventKind, MessageRole, TaskType, Time};

use super::ending::Ending;
use super::{Text, is_default};
use crate::meaning::{Intent, Parts, Scores, Signals, pull_requests};

/// Starts a key that an adapter made up, or an id too plain to be unique outside its session. Such
/// a record is a copy only where one log says that it repeats another.
pub(crate) const LOCAL_KEY: char = '~';

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The same in every copy of the log, however far it had grown. A call and its reply share one.
    pub(crate) key: String,
    pub(crate) mark: Mark,
    /// Higher for a record read from a longer log, or by a newer reader.
    pub(crate) revision: u64,
    pub(crate) body: Body,
    /// The bytes that the model wrote for it, whether or not its text is kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) written_bytes: Option<u32>,
    #[serde(skip)]
    pub(crate) text: Option<Text>,
}

/// When a record was made, and its place among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// The latest time that the log had reached, so that a clock set back does not reorder it.
    pub(crate) clock: Option<Time>,
    pub(crate) position: u64,
    pub(crate) at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Prompt(Prompt),
    Response(Box<Response>),
    /// Text that is only kept for replay.
    Message(MessageRole),
    /// Text from the agent itself, which shows that the slash command before it ran locally.
    Notice,
    Call(Box<Call>),
    Reply(Box<Reply>),
    Event(Event),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Prompt {
    pub(crate) kind: PromptKind,
    /// None for a bare follow-up, which keeps the type before it.
    pub(crate) task_type: Option<TaskType>,
    /// None where the log has no text.
    pub(crate) is_correction: Option<bool>,
    /// None where the log has no text, and in evidence of format 1, which has only `task_type` and `is_correction`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) scores: Option<Scores>,
    /// None where the task is not in the prompt's text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) parts: Option<Parts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PromptKind {
    Typed,
    /// A slash command, which may never reach the model.
    Command,
    /// Typed while a turn ran. It joins that turn.
    MidTurn,
}

/// Who answered, as the log spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Author {
    pub(crate) model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) effort: Option<String>,
    pub(crate) agent_version: Option<String>,
}

/// Token counts, with the meanings of the `model_calls` columns. None is "not reported".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Usage {
    // The output comes first, because of two versions of a response the larger wins.
    pub(crate) output: Option<i64>,
    pub(crate) input: Option<i64>,
    pub(crate) cache_read: Option<i64>,
    pub(crate) cache_write: Option<i64>,
    pub(crate) cache_write_1h: Option<i64>,
    pub(crate) reasoning: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Response {
    pub(crate) usage: Usage,
    pub(crate) is_output_final: bool,
    pub(crate) author: Arc<Author>,
    /// What its calls name it by, where that is not its key.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) batch: Option<String>,
    /// A hash of the log's id for its turn. Two responses with one key are no copies if these differ.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) turn: Option<u64>,
    /// It was served in fast mode, at a higher price.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_fast: bool,
    /// How long the agent says that it worked, without waits, from when it was last idle to this response.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) worked_ms: Option<u32>,
    /// Set where this is no response, but the tokens of several that the log gives only as a sum.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) covers: Option<Covers>,
}

/// The responses that a total is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Covers {
    /// The responses of its session in the turn where the total stands.
    Turn,
    /// All responses of its session, wherever the total stands.
    Session,
    /// The responses from this time up to where the total stands, with the sub-agents'.
    Since(Time),
}

/// A call as the model asked for it. The record's text is its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Call {
    /// An MCP tool is spelled `mcp__<server>__<tool>`.
    pub(crate) tool: String,
    /// The key or `batch` of the response that asked for it.
    pub(crate) batch: String,
    pub(crate) author: Arc<Author>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) cwd: Option<String>,
    /// The log's id, where that is not the key.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) native_id: Option<String>,
    /// The agent was set to run calls without asking a person.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) skips_approval: bool,
    /// The format does not say how such a call ends, so the lack of a result is no sign that it never ran.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) omits_result: bool,
    /// Filled in by the collector.
    pub(crate) intent: Intent,
}

/// A call's result as the log reports it. The record's text is its output.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    pub(crate) ending: Ending,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) exit_code: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_native_error: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) duration_ms: Option<i64>,
    /// The id of the session that the call started.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) spawned: Option<String>,
    /// How many calls that session made, by its own report.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) spawned_calls: Option<u32>,
    /// Filled in by the collector; None where the log has no output.
    pub(crate) signals: Option<Signals>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Event {
    pub(crate) kind: EventKind,
    pub(crate) detail: Option<String>,
    /// The size of what it put into the context.
    pub(crate) bytes: Option<i64>,
}

impl Call {
    pub(crate) fn opens_pull_request(&self) -> bool {
        self.intent.command.as_ref().is_some_and(|command| command.opens_pull_request)
            || pull_requests::is_opening_tool(&self.tool)
    }
}

impl Usage {
    /// The input that was read from the cache or written to it.
    pub(crate) fn cached(self) -> i64 {
        self.cache_read.unwrap_or(0) + self.cache_write.unwrap_or(0)
    }

    /// Makes the input whole, for a log that counts only its uncached part, as Anthropic does.
    pub(crate) fn with_cache_in_input(self) -> Self {
        Self { input: self.input.map(|uncached| uncached + self.cached()), ..self }
    }
}

impl Response {
    /// A response whose output count is final, if it has one.
    pub(crate) fn new(usage: Usage, author: Arc<Author>) -> Self {
        Self { usage, is_output_final: usage.output.is_some(), author, ..Self::default() }
    }
}

impl Reply {
    /// A result with the agent's own error flag.
    pub(crate) fn flagged(is_error: bool) -> Self {
        let ending = if is_error { Ending::Error } else { Ending::Done };
        Self { ending, is_native_error: Some(is_error), ..Self::default() }
    }

    pub(crate) fn ended(ending: Ending) -> Self {
        Self { ending, ..Self::default() }
    }

    pub(crate) fn exited(code: i64) -> Self {
        Self { ending: Ending::Done, exit_code: Some(code), ..Self::default() }
    }
}

impl Body {
    /// The sort of record. Keys are unique within one sort.
    pub(crate) fn family(&self) -> &'static str {
        match self {
            Self::Prompt(_) => "prompt",
            Self::Response(_) => "response",
            Self::Message(_) | Self::Notice => "message",
            Self::Call(_) => "call",
            Self::Reply(_) => "reply",
            Self::Event(_) => "event",
        }
    }

    /// Whether it is a total that belongs to no one turn.
    pub(crate) fn spans_turns(&self) -> bool {
        matches!(self, Self::Response(response) if response.covers.is_some_and(|covers| covers != Covers::Turn))
    }

    pub(crate) fn is_written_by_model(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Message(MessageRole::Assistant | MessageRole::Reasoning))
    }

    /// The tools, paths, commands and details that were taken from the log's text.
    pub(crate) fn names_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Call(call) => call.intent.names_mut().chain(&mut call.cwd).chain([&mut call.tool]).collect(),
            Self::Reply(reply) => {
                let signals = reply.signals.iter_mut();
                signals.flat_map(|signals| [&mut signals.remote, &mut signals.pull_request]).flatten().collect()
            }
            Self::Event(event) => event.detail.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Record {
    pub(crate) fn identity(&self) -> (&'static str, &str) {
        (self.body.family(), &self.key)
    }

    pub(crate) fn native_id(&self) -> Option<&str> {
        (!self.key.starts_with(LOCAL_KEY)).then_some(&self.key)
    }

    pub(crate) fn time(&self) -> Option<Time> {
        self.mark.at.or(self.mark.clock)
    }

    /// Equal for a record and its copy in another session: the same id and the same original time.
    pub(crate) fn fingerprint(&self) -> Option<u64> {
        let identity = crate::hash_all([self.body.family(), self.native_id()?]);
        Some(xxhash_rust::xxh3::xxh3_64_with_seed(&self.mark.at?.0.to_le_bytes(), identity))
    }
}
