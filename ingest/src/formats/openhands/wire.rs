//! The fields of OpenHands' events that are read. Most have another type in each generation or tool.

use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::Time;

use crate::formats::field::Field;
use crate::formats::json::{Shape, Str};

pub(super) const AGENT: &str = "openhands";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    /// A number in 0.x, and a UUID in the SDK.
    pub(super) id: Value,
    timestamp: String,
    pub(super) source: String,
    /// In 0.x, these two are names. In the SDK they are objects.
    pub(super) action: Value,
    pub(super) observation: Value,

    // The fields of 0.x.
    pub(super) args: Value,
    pub(super) content: Value,
    pub(super) extras: Value,
    pub(super) cause: Value,
    pub(super) tool_call_metadata: Value,
    pub(super) llm_metrics: Value,

    // The fields of the SDK.
    pub(super) kind: Option<String>,
    pub(super) system_prompt: Value,
    pub(super) llm_message: Value,
    pub(super) llm_response_id: Option<String>,
    pub(super) sender: Option<String>,
    pub(super) thought: Value,
    pub(super) reasoning_content: Value,
    pub(super) tool_name: Option<String>,
    pub(super) tool_call: Value,
    pub(super) tool_call_id: Option<String>,
    pub(super) action_id: Value,
    pub(super) error: Value,
    pub(super) rejection_reason: Value,
    pub(super) code: Value,
    pub(super) detail: Value,
}

/// Whether this is an event, or a list that starts with one.
pub(super) fn is_event(shape: &Shape) -> bool {
    let is_of_sdk = || shape.get::<Str>("kind").is_some_and(|kind| kind.ends_with("Event") || &*kind == "Condensation");
    let is_old = || (shape.has("action") && shape.has("args")) || (shape.has("observation") && shape.has("extras"));
    ["id", "timestamp", "source"].iter().all(|field| shape.has(field)) && (is_of_sdk() || is_old())
}

impl Event {
    /// The same in every copy of it, and in no other event.
    pub(super) fn key(&self) -> String {
        self.id.as_str().map_or_else(|| format!("{}#{}", self.timestamp, self.id), str::to_owned)
    }

    pub(super) fn time(&self) -> Option<Time> {
        Time::from_json(self.timestamp.as_str().into())
    }
}

/// A string, a block, or a list of blocks.
pub(super) fn text(content: &Value) -> String {
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    blocks.iter().filter_map(|block| block.as_str().or(block["text"].as_str())).collect::<Vec<_>>().join("\n")
}

pub(super) fn images(content: &Value) -> usize {
    content.as_array().into_iter().flatten().filter(|block| block["type"] == "image").count()
}

pub(super) fn owned(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
