//! The fields of Droid's files that are read.

use serde::Deserialize;

use crate::evidence::Usage;
use crate::formats::json::Str;
use crate::formats::message_blocks::Blocks;
use crate::formats::reported::Reported;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Option<Str<'a>>,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) message: Option<Message<'a>>,
    pub(super) turn_id: Option<Str<'a>>,
    /// Why a turn ended.
    pub(super) reason: Option<Str<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    pub(super) id: String,
    pub(super) version: Option<u64>,
    pub(super) cwd: Option<String>,
    /// The session that it was forked from.
    pub(super) parent: Option<String>,
    pub(super) calling_session_id: Option<String>,
    pub(super) calling_tool_use_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Message<'a> {
    pub(super) role: Str<'a>,
    pub(super) content: Blocks<'a>,
    pub(super) visibility: Option<Str<'a>>,
    pub(super) model_id: Option<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    pub(super) model: Option<String>,
    pub(super) reasoning_effort: Option<String>,
    pub(super) token_usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counts {
    input_tokens: Reported,
    output_tokens: Reported,
    cache_read_tokens: Reported,
    cache_creation_tokens: Reported,
    thinking_tokens: Reported,
}

impl Counts {
    /// The output includes the thinking. None until a request has been counted.
    pub(super) fn usage(&self) -> Option<Usage> {
        let logged = Usage {
            input: self.input_tokens.count(),
            output: self.output_tokens.count(),
            cache_read: self.cache_read_tokens.count(),
            cache_write: self.cache_creation_tokens.count(),
            cache_write_1h: None,
            reasoning: self.thinking_tokens.count(),
        };
        Some(logged.with_cache_in_input()).filter(|usage| usage.input > Some(0))
    }
}
