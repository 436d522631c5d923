//! The fields of OpenCode's sessions, messages and parts that are read.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::Time;

use crate::formats::json::time_of;
use crate::formats::reported::Reported;

pub(super) const AGENT: &str = "opencode";

/// Milliseconds since the epoch. An absurd one is no time, and would overflow a difference.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "f64")]
pub(super) struct Millis(pub(super) Option<Time>);

impl From<f64> for Millis {
    fn from(millis: f64) -> Self {
        Self(time_of(millis as i64))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Span {
    #[serde(alias = "start")]
    pub(super) created: Option<Millis>,
    #[serde(alias = "end")]
    pub(super) completed: Option<Millis>,
    pub(super) updated: Option<Millis>,
    /// When a call's arguments had all arrived.
    pub(super) ran: Option<Millis>,
}

impl Span {
    pub(super) fn start(&self) -> Option<Time> {
        self.ran.or(self.created)?.0
    }

    pub(super) fn end(&self) -> Option<Time> {
        self.completed?.0
    }
}

#[derive(Deserialize)]
pub(super) struct Session {
    pub(super) id: String,
    #[serde(rename = "parentID")]
    pub(super) parent_id: Option<String>,
    pub(super) directory: Option<String>,
    /// Where OpenCode 2's export has the `directory`.
    #[serde(default)]
    pub(super) location: Value,
    #[serde(skip)]
    pub(super) forked_from: Option<String>,
    pub(super) version: Option<String>,
    #[serde(default)]
    pub(super) time: Span,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    pub(super) role: String,
    pub(super) time: Span,
    #[serde(rename = "modelID")]
    pub(super) model_id: Option<String>,
    #[serde(rename = "providerID")]
    pub(super) provider_id: Option<String>,
    pub(super) model: Model,
    pub(super) variant: Option<String>,
    pub(super) path: Folders,
    pub(super) mode: Option<String>,
    pub(super) tokens: Option<Tokens>,
    pub(super) error: Value,
    pub(super) finish: Option<String>,

    // Only OpenCode 2's messages have the rest.
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) text: Option<String>,
    pub(super) files: Option<Vec<File>>,
    /// A skill's name.
    pub(super) name: Option<String>,
    /// Only a compaction has a status and a reason.
    pub(super) status: Option<String>,
    pub(super) reason: Option<String>,
    /// How the run ended, in a message of the type `idle`.
    pub(super) outcome: Option<String>,
    #[serde(rename = "content")]
    pub(super) parts: Vec<Part>,
}

#[derive(Deserialize)]
pub(super) struct File {
    #[serde(default)]
    pub(super) mime: String,
}

#[derive(Default, Deserialize)]
pub(super) struct Model {
    pub(super) id: Option<String>,
    pub(super) variant: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Folders {
    pub(super) cwd: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    pub(super) total: Reported,
    pub(super) input: Reported,
    pub(super) output: Reported,
    pub(super) reasoning: Reported,
    pub(super) cache: Cache,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Cache {
    pub(super) read: Reported,
    pub(super) write: Reported,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Part {
    #[serde(rename = "type")]
    pub(super) kind: String,
    #[serde(alias = "prompt")]
    pub(super) text: String,
    pub(super) synthetic: bool,
    pub(super) ignored: bool,
    pub(super) mime: String,
    pub(super) auto: Option<bool>,
    pub(super) time: Span,
    pub(super) tokens: Option<Tokens>,
    pub(super) error: Value,
    pub(super) tool: Option<String>,
    #[serde(rename = "callID")]
    pub(super) call_id: Option<String>,
    /// In `session_message`, these are the tool and the call's id.
    pub(super) name: Option<String>,
    pub(super) id: Option<String>,
    pub(super) state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub(super) status: String,
    /// Parsed, so that an indented export and the database give the same text.
    pub(super) input: Option<Value>,
    pub(super) output: Option<String>,
    pub(super) content: Vec<Value>,
    pub(super) error: Value,
    /// Each tool has its own fields here, and they can repeat whole files.
    pub(super) metadata: Option<Box<RawValue>>,
    pub(super) attachments: Vec<IgnoredAny>,
    pub(super) time: Option<Span>,
}
