//! The fields of a task's files that are read.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::evidence::Usage;
use crate::formats::json::{Present, Str};
use crate::formats::message_blocks::Blocks;
use crate::formats::reported::Reported;

pub(super) const REQUEST: &str = "api_req_started";
pub(super) const FEEDBACK: &str = "user_feedback";
pub(super) const RESUMPTIONS: [&str; 2] = ["resume_task", "resume_completed_task"];

/// One thing that the panel showed. It has the time at which it began to appear.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Entry<'a> {
    pub(super) ts: i64,
    say: Option<Str<'a>>,
    pub(super) ask: Option<Str<'a>>,
    text: Option<Str<'a>>,
    pub(super) partial: Option<bool>,
    pub(super) images: Option<Vec<IgnoredAny>>,
    pub(super) model_info: Option<ModelInfo>,
    /// The place of the last message that the history then had.
    pub(super) conversation_history_index: Option<i64>,
    /// The first and last message that the model is no longer sent.
    pub(super) conversation_history_deleted_range: Option<(i64, i64)>,
}

impl Entry<'_> {
    pub(super) fn kind(&self) -> &str {
        self.say.as_deref().or(self.ask.as_deref()).unwrap_or_default()
    }

    pub(super) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Whether a person spoke here, or the task was stopped and opened again.
    pub(super) fn is_break(&self) -> bool {
        self.kind() == FEEDBACK || RESUMPTIONS.contains(&self.kind())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ModelInfo {
    pub(super) ts: i64,
    #[serde(alias = "modelId")]
    pub(super) model_id: Option<String>,
    #[serde(alias = "providerId")]
    pub(super) model_provider_id: Option<String>,
}

/// The text of a request's entry, which gains the usage when the response ends.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Request {
    /// The message that was sent. Later versions of Roo Code and Kilo Code leave it out.
    pub(super) request: Option<String>,
    tokens_in: Reported,
    tokens_out: Reported,
    cache_reads: Reported,
    cache_writes: Reported,
    pub(super) cost: Present,
    pub(super) cancel_reason: Option<String>,
    pub(super) api_protocol: Present,
}

impl Request {
    /// An input that is smaller than the cache cannot include it. All are zero where the provider gave no counts.
    pub(super) fn usage(&self, may_include_cache: bool) -> Usage {
        let (cache_read, cache_write) = (self.cache_reads.count(), self.cache_writes.count());
        let cached = cache_read.unwrap_or(0) + cache_write.unwrap_or(0);
        let whole = |logged: i64| if may_include_cache && logged >= cached { logged } else { logged + cached };
        let (input, output) = (self.tokens_in.count().map(whole), self.tokens_out.count());
        let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
        if input == Some(0) { Usage::default() } else { usage }
    }
}

/// A message of the history, as the model was sent it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Message<'a> {
    role: Str<'a>,
    pub(super) content: Blocks<'a>,
    pub(super) ts: Option<i64>,
    is_summary: Option<bool>,
}

impl Message<'_> {
    pub(super) fn is_from(&self, role: &str) -> bool {
        &*self.role == role && self.is_summary != Some(true)
    }
}

/// Cline's record of what a task ran with. Each list has an item for each change.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    pub(super) model_usage: Vec<ModelInfo>,
    pub(super) environment_history: Vec<Environment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Environment {
    pub(super) ts: i64,
    pub(super) cline_version: Option<String>,
}

/// Roo Code's entry in its list of tasks.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Listing {
    pub(super) parent_task_id: Option<String>,
    pub(super) workspace: Option<String>,
}
