//! The parts of Codex's records that are read.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::evidence::Usage;
use crate::formats::json::{Parts, Raw, Str};
use crate::formats::reported::Reported;

pub(crate) const AGENT: &str = "codex";

/// Record types that say nothing about the work, or repeat what other records say.
pub(super) const IGNORED_TYPES: &[&str] = &[
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "realtime_item",
    "retained_context",
    "security_risk_score",
    "world_state",
];
/// Response items that say nothing about the work, or repeat what other records say.
pub(super) const IGNORED_ITEMS: &[&str] = &[
    "additional_tools",
    "agent_message",
    "compaction",
    "compaction_summary",
    "compaction_trigger",
    "configuration_update",
    "context_compaction",
    "ghost_snapshot",
    "other",
];

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Line<'a> {
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) ordinal: Option<u64>,
    #[serde(rename = "type")]
    pub(super) kind: Option<Str<'a>>,
    pub(super) payload: Option<Payload<'a>>,
    /// Marks the fillers of the first generation.
    pub(super) record_type: Raw<'a>,
}

/// The fields of every payload that is read. Those whose type depends on the payload's stay raw.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Payload<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Option<Str<'a>>,
    pub(super) turn_id: Option<Str<'a>>,
    pub(super) cwd: Option<Str<'a>>,
    pub(super) model: Option<Str<'a>>,
    #[serde(alias = "reasoning_effort")]
    pub(super) effort: Option<Str<'a>>,

    // The session's header.
    pub(super) session_id: Option<Str<'a>>,
    pub(super) parent_thread_id: Option<Str<'a>>,
    pub(super) forked_from_id: Option<Str<'a>>,
    pub(super) subagent_history_start_ordinal: Option<u64>,
    pub(super) cli_version: Option<Str<'a>>,
    pub(super) source: Raw<'a>,
    pub(super) git: Option<Git<'a>>,

    // Messages.
    pub(super) role: Option<Str<'a>>,
    pub(super) content: Parts<'a>,
    pub(super) summary: Raw<'a>,
    pub(super) message: Raw<'a>,
    pub(super) goal: Raw<'a>,

    // Calls.
    pub(super) call_id: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    pub(super) namespace: Option<Str<'a>>,
    #[serde(alias = "input")]
    pub(super) arguments: Raw<'a>,
    pub(super) action: Raw<'a>,
    pub(super) output: Parts<'a>,

    // What ran, in an event or in the item of an `item_completed`.
    pub(super) item: Option<Box<Payload<'a>>>,
    pub(super) status: Raw<'a>,
    pub(super) command: Raw<'a>,
    pub(super) exit_code: Option<i64>,
    pub(super) aggregated_output: Raw<'a>,
    pub(super) duration: Raw<'a>,
    pub(super) changes: Raw<'a>,
    pub(super) success: Option<bool>,
    pub(super) server: Option<Str<'a>>,
    pub(super) tool: Raw<'a>,
    pub(super) invocation: Option<Box<Payload<'a>>>,
    pub(super) result: Raw<'a>,
    pub(super) error: Raw<'a>,
    pub(super) reason: Raw<'a>,

    // Usage.
    pub(super) response_id: Option<Str<'a>>,
    pub(super) usage: Option<Tokens>,
    pub(super) info: Option<TokenInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Git<'a> {
    pub(super) commit_hash: Option<Str<'a>>,
    pub(super) branch: Option<Str<'a>>,
    pub(super) repository_url: Option<Str<'a>>,
}

/// What a person set with `/goal`.
#[derive(Deserialize)]
pub(super) struct Goal {
    pub(super) objective: String,
    pub(super) status: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TokenInfo {
    pub(super) total_token_usage: Option<Tokens>,
    pub(super) last_token_usage: Option<Tokens>,
}

/// Input includes both cache counts, and output includes reasoning, as in the store.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    input_tokens: Reported,
    cached_input_tokens: Reported,
    cache_write_input_tokens: Reported,
    output_tokens: Reported,
    reasoning_output_tokens: Reported,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.input_tokens.count(),
            cache_read: tokens.cached_input_tokens.count(),
            cache_write: tokens.cache_write_input_tokens.count(),
            cache_write_1h: None,
            output: tokens.output_tokens.count(),
            reasoning: tokens.reasoning_output_tokens.count(),
        }
    }
}

pub(super) type Changes<'a> = BTreeMap<String, FileChange<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct FileChange<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) content: Option<Str<'a>>,
    pub(super) unified_diff: Option<Str<'a>>,
    pub(super) move_path: Option<Str<'a>>,
}

/// An MCP result or error. Events wrap it in `Ok` or `Err`.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct McpResult<'a> {
    #[serde(rename = "Ok")]
    pub(super) ok: Option<Box<McpResult<'a>>>,
    #[serde(alias = "Err")]
    pub(super) message: Option<Str<'a>>,
    #[serde(rename = "isError")]
    pub(super) is_error: Option<bool>,
    pub(super) content: Parts<'a>,
}
