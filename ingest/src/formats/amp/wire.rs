//! The fields of a thread and of a stream that are read.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::evidence::Usage;
use crate::formats::json::Str;
use crate::formats::message_blocks::Blocks;
use crate::formats::reported::Reported;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document<'a> {
    pub(super) id: String,
    /// The number of changes so far, and no version of the format.
    pub(super) v: Option<u64>,
    pub(super) created: Option<i64>,
    #[serde(default)]
    pub(super) env: Value,
    #[serde(default)]
    pub(super) meta: Value,
    #[serde(default)]
    pub(super) usage_ledger: Value,
    #[serde(borrow)]
    pub(super) messages: Vec<&'a RawValue>,
}

/// A line of the stream.
#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) subtype: Option<Str<'a>>,
    pub(super) session_id: String,
    pub(super) cwd: Option<String>,
    /// The call whose sub-agent this is from.
    pub(super) parent_tool_use_id: Option<String>,
    pub(super) message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Message<'a> {
    pub(super) role: Str<'a>,
    #[serde(default)]
    pub(super) message_id: Value,
    pub(super) content: Blocks<'a>,
    pub(super) usage: Option<Counts>,
    #[serde(default)]
    pub(super) meta: Value,
    #[serde(default)]
    pub(super) state: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counts {
    pub(super) model: Option<String>,
    /// When the response ended.
    pub(super) timestamp: Option<String>,
    #[serde(alias = "input_tokens")]
    input_tokens: Reported,
    #[serde(alias = "output_tokens")]
    output_tokens: Reported,
    #[serde(alias = "cache_read_input_tokens")]
    cache_read_input_tokens: Reported,
    #[serde(alias = "cache_creation_input_tokens")]
    cache_creation_input_tokens: Reported,
}

impl Counts {
    pub(super) fn usage(&self) -> Usage {
        Usage {
            input: self.input_tokens.count(),
            output: self.output_tokens.count(),
            cache_read: self.cache_read_input_tokens.count(),
            cache_write: self.cache_creation_input_tokens.count(),
            ..Usage::default()
        }
        .with_cache_in_input()
    }
}
