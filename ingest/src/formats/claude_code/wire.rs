//! The parts of Claude Code's records that are read.

use serde::Deserialize;

use crate::formats::json::{Content, Parts, Present, Raw, Str};
use crate::formats::reported::Reported;

/// Record types that say nothing about the work, or repeat what other records say.
pub(super) const IGNORED_TYPES: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "queue-operation",
    "relocated",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
    // Only in `stream-json`.
    "control_request",
    "control_response",
    "rate_limit_event",
    "result",
    "stream_event",
    "tool_progress",
    "tool_use_summary",
];
pub(super) const READ_TYPES: &[&str] = &["user", "assistant", "system", "progress", "attachment", "pr-link"];

#[derive(Deserialize)]
pub(super) struct Typed<'a> {
    #[serde(rename = "type", borrow)]
    pub(super) kind: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) subtype: Option<Str<'a>>,
    pub(super) uuid: Option<Str<'a>>,
    pub(super) parent_uuid: Option<Str<'a>>,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) session_id: Option<Str<'a>>,
    pub(super) request_session_id: Option<Str<'a>>,
    pub(super) forked_from: Raw<'a>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) is_sidechain: Option<bool>,
    pub(super) cwd: Option<Str<'a>>,
    pub(super) git_branch: Option<Str<'a>>,
    pub(super) pr_url: Raw<'a>,
    pub(super) pr_repository: Raw<'a>,
    pub(super) pr_number: Raw<'a>,
    pub(super) version: Option<Str<'a>>,
    pub(super) effort: Raw<'a>,
    pub(super) request_id: Option<Str<'a>>,
    pub(super) message: Option<Message<'a>>,

    pub(super) is_meta: Option<bool>,
    pub(super) is_compact_summary: Option<bool>,
    pub(super) prompt_source: Raw<'a>,
    pub(super) permission_mode: Raw<'a>,
    pub(super) origin: Raw<'a>,

    #[serde(alias = "tool_use_result")]
    pub(super) tool_use_result: Raw<'a>,
    pub(super) tool_denial_kind: Present,
    pub(super) tool_input_invalid: Option<bool>,

    pub(super) is_api_error_message: Option<bool>,
    #[serde(alias = "error_status")]
    pub(super) api_error_status: Raw<'a>,
    pub(super) error: Raw<'a>,
    #[serde(alias = "compact_metadata")]
    pub(super) compact_metadata: Raw<'a>,
    pub(super) attachment: Raw<'a>,
    pub(super) content: Raw<'a>,
    pub(super) duration_ms: Raw<'a>,
    pub(super) data: Option<Progress<'a>>,
    #[serde(rename = "parentToolUseID", alias = "parent_tool_use_id")]
    pub(super) parent_tool_use_id: Option<Str<'a>>,

    #[serde(rename = "session_id")]
    pub(super) stream_session_id: Option<Str<'a>>,
    #[serde(rename = "claude_code_version")]
    pub(super) stream_version: Option<Str<'a>>,
    #[serde(rename = "isSynthetic")]
    pub(super) is_synthetic: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Message<'a> {
    pub(super) id: Option<Str<'a>>,
    pub(super) model: Option<Str<'a>>,
    pub(super) content: Content<'a, Block<'a>>,
    pub(super) stop_reason: Present,
    pub(super) usage: Option<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Block<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    #[serde(alias = "thinking")]
    pub(super) text: Option<Str<'a>>,
    #[serde(alias = "tool_use_id")]
    pub(super) id: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    pub(super) input: Raw<'a>,
    pub(super) content: Parts<'a>,
    pub(super) is_error: Option<bool>,
    /// Reasoning in encrypted form.
    #[serde(alias = "data")]
    pub(super) signature: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Usage<'a> {
    pub(super) input_tokens: Reported,
    pub(super) cache_read_input_tokens: Reported,
    pub(super) cache_creation_input_tokens: Reported,
    pub(super) cache_creation: Option<UsageDetail>,
    pub(super) output_tokens: Reported,
    pub(super) output_tokens_details: Option<UsageDetail>,
    pub(super) speed: Raw<'a>,
    /// The requests that the server made for this one, each with the fields above and the two below.
    pub(super) iterations: Raw<'a>,
    #[serde(rename = "type")]
    pub(super) kind: Raw<'a>,
    pub(super) model: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct UsageDetail {
    pub(super) ephemeral_1h_input_tokens: Reported,
    pub(super) thinking_tokens: Reported,
}

/// The `data` of a progress record. That of a sub-agent embeds one of its rows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Progress<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) message: Raw<'a>,
    pub(super) elapsed_time_seconds: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Attachment<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) command_mode: Option<Str<'a>>,
    pub(super) prompt: Parts<'a>,
    pub(super) added_names: Vec<Str<'a>>,
}

/// The small objects that a row can hold, of which one field each is read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Detail<'a> {
    pub(super) kind: Option<Str<'a>>,
    pub(super) trigger: Option<Str<'a>>,
    pub(super) session_id: Option<Str<'a>>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) background_task_id: Present,
    pub(super) interrupted: Option<bool>,
    pub(super) return_code_interpretation: Present,
    pub(super) status: Raw<'a>,
    pub(super) total_tool_use_count: Reported,
    pub(super) duration_ms: Reported,
    pub(super) duration_seconds: Raw<'a>,
}
