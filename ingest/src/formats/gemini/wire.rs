//! The fields of Gemini CLI's records that are read.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::json::{Content, Present, Raw, Str};
use crate::formats::reported::Reported;

pub(super) const AGENT: &str = "gemini-cli";

/// A whole document, a header line, or the body of a `$set`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Header<'a> {
    #[serde(borrow)]
    pub(super) session_id: Option<Str<'a>>,
    pub(super) start_time: Option<Str<'a>>,
    pub(super) last_updated: Option<Str<'a>>,
    pub(super) kind: Option<Str<'a>>,
    pub(super) directories: Option<Vec<Str<'a>>>,
    #[serde(borrow)]
    pub(super) messages: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message<'a> {
    #[serde(borrow)]
    pub(super) id: Str<'a>,
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) timestamp: Option<Str<'a>>,
    #[serde(default, borrow)]
    pub(super) content: Parts<'a>,
    /// What was typed, where `content` has files or a command's template spliced in.
    #[serde(default, borrow)]
    pub(super) display_content: Parts<'a>,
    pub(super) model: Option<Str<'a>>,
    pub(super) tokens: Option<Tokens>,
    pub(super) thoughts: Option<Vec<Thought<'a>>>,
    pub(super) tool_calls: Option<Vec<ToolCall<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    pub(super) input: Reported,
    pub(super) output: Reported,
    pub(super) cached: Reported,
    pub(super) thoughts: Reported,
    pub(super) tool: Reported,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Thought<'a> {
    #[serde(borrow)]
    pub(super) subject: Str<'a>,
    pub(super) description: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ToolCall<'a> {
    #[serde(borrow)]
    pub(super) id: Option<Str<'a>>,
    pub(super) name: Str<'a>,
    pub(super) display_name: Option<Str<'a>>,
    /// Parsed, so that an indented document and its JSONL copy give the same text.
    pub(super) args: Option<serde_json::Value>,
    pub(super) status: Str<'a>,
    /// When the status was reached.
    pub(super) timestamp: Option<Str<'a>>,
    #[serde(borrow)]
    pub(super) result: Parts<'a>,
    pub(super) agent_id: Option<Str<'a>>,
}

pub(super) type Parts<'a> = Content<'a, Part<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Part<'a> {
    #[serde(borrow)]
    text: Option<Str<'a>>,
    thought: Option<bool>,
    pub(super) inline_data: Present,
    pub(super) function_response: Option<FunctionResponse<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FunctionResponse<'a> {
    #[serde(borrow)]
    pub(super) id: Option<Str<'a>>,
    #[serde(borrow)]
    pub(super) response: Raw<'a>,
}

/// The pieces of text, less the model's thoughts.
pub(super) fn texts<'p>(parts: &'p Parts) -> Vec<&'p str> {
    match parts {
        Content::Text(text) => vec![text],
        Content::Blocks(blocks) => {
            blocks.iter().filter(|part| part.thought != Some(true)).filter_map(|part| part.text.as_deref()).collect()
        }
    }
}

pub(super) fn images(parts: &Parts) -> usize {
    parts.blocks().iter().filter(|part| part.inline_data.is_some()).count()
}
