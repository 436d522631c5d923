//! The fields of the entries that are read.

use serde::Deserialize;

use crate::evidence::Usage;
use crate::formats::json::{Content, Parts, Raw, Str};
use crate::formats::split_usage::SplitUsage;

pub(super) const PI_AGENT: &str = "pi";
pub(super) const OPENCLAW_AGENT: &str = "openclaw";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Entry<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Option<Str<'a>>,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) version: Option<u64>,
    pub(super) cwd: Option<Str<'a>>,
    /// The path of the log that this one was forked from.
    #[serde(alias = "branchedFrom")]
    pub(super) parent_session: Option<Str<'a>>,
    pub(super) thinking_level: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    pub(super) custom_type: Option<Str<'a>>,
    pub(super) content: Option<Parts<'a>>,
    pub(super) summary: Option<Str<'a>>,
    pub(super) from_hook: Option<bool>,
    pub(super) model: Option<Str<'a>>,
    pub(super) usage: Option<SplitUsage>,
    pub(super) message: Option<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Message<'a> {
    pub(super) role: Str<'a>,
    content: Content<'a, Block<'a>>,
    /// When it was typed or asked for. Unlike the entry's id and time, it survives every migration and rewriting.
    pub(super) timestamp: Raw<'a>,
    pub(super) provenance: Raw<'a>,
    pub(super) api: Option<Str<'a>>,
    pub(super) provider: Option<Str<'a>>,
    pub(super) model: Option<Str<'a>>,
    pub(super) response_model: Option<Str<'a>>,
    usage: Option<SplitUsage>,
    pub(super) stop_reason: Option<Str<'a>>,
    pub(super) error_message: Option<Str<'a>>,
    pub(super) tool_call_id: Option<Str<'a>>,
    pub(super) tool_name: Option<Str<'a>>,
    pub(super) is_error: Option<bool>,
    pub(super) duration_ms: Raw<'a>,
    /// Each tool has fields of its own here.
    pub(super) details: Raw<'a>,
    pub(super) custom_type: Option<Str<'a>>,
    pub(super) command: Option<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Block<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    text: Option<Str<'a>>,
    thinking: Option<Str<'a>>,
    pub(super) id: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    pub(super) arguments: Raw<'a>,
}

/// A call that one of OpenClaw's scripts made, with its result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct InnerCall<'a> {
    pub(super) parent_tool_call_id: Option<Str<'a>>,
    pub(super) tool_call_id: Str<'a>,
    pub(super) tool_name: Str<'a>,
    pub(super) input: Raw<'a>,
    pub(super) result: Option<Message<'a>>,
    pub(super) is_error: Option<bool>,
    pub(super) started_at: Option<i64>,
}

impl<'a> Message<'a> {
    pub(super) fn text(&self) -> String {
        match &self.content {
            Content::Text(text) => text.to_string(),
            Content::Blocks(blocks) => {
                blocks.iter().filter_map(|block| block.text.as_deref()).collect::<Vec<_>>().join("\n")
            }
        }
    }

    pub(super) fn thinking(&self) -> String {
        self.content.blocks().iter().filter_map(|block| block.thinking.as_deref()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn calls(&self) -> Vec<&Block<'a>> {
        self.content.blocks().iter().filter(|block| &*block.kind == "toolCall").collect()
    }

    pub(super) fn images(&self) -> usize {
        self.content.blocks().iter().filter(|block| &*block.kind == "image").count()
    }

    pub(super) fn usage(&self) -> Usage {
        self.usage.map(SplitUsage::usage).unwrap_or_default()
    }
}
