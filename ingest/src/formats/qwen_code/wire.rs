//! The fields of Qwen Code's records that are read.

use serde::Deserialize;

use crate::evidence::Usage;
use crate::formats::json::{Present, Raw, Str};
use crate::formats::reported::Reported;

pub(super) const AGENT: &str = "qwen-code";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Row<'a> {
    pub(super) uuid: Str<'a>,
    pub(super) session_id: Str<'a>,
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) subtype: Option<Str<'a>>,
    pub(super) provenance: Option<Str<'a>>,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) cwd: Option<Str<'a>>,
    pub(super) git_branch: Option<Str<'a>>,
    pub(super) version: Option<Str<'a>>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) forked_from: Option<Fork<'a>>,
    pub(super) model: Option<Str<'a>>,
    pub(super) message: Option<Message<'a>>,
    pub(super) usage_metadata: Option<Counts>,
    pub(super) execution_context: Option<Context<'a>>,
    pub(super) tool_call_result: Option<CallResult<'a>>,
    /// Each subtype has fields of its own here.
    pub(super) system_payload: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Fork<'a> {
    pub(super) session_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Context<'a> {
    pub(super) approval_mode: Option<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Message<'a> {
    parts: Vec<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Part<'a> {
    pub(super) text: Option<Str<'a>>,
    pub(super) thought: Option<bool>,
    pub(super) inline_data: Present,
    pub(super) function_call: Option<Function<'a>>,
    pub(super) function_response: Option<Function<'a>>,
}

/// A call, or its result.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Function<'a> {
    pub(super) id: Option<Str<'a>>,
    pub(super) name: Str<'a>,
    pub(super) args: Raw<'a>,
    pub(super) response: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct CallResult<'a> {
    pub(super) status: Option<Str<'a>>,
    pub(super) result_display: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Payload<'a> {
    pub(super) ui_event: Raw<'a>,
    pub(super) display_text: Option<Str<'a>>,
    pub(super) raw_command: Option<Str<'a>>,
    pub(super) sent_to_model: Option<bool>,
}

/// A telemetry event. That of a response also has the fields of [`Counts`].
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Event<'a> {
    #[serde(rename = "event.name")]
    pub(super) name: Str<'a>,
    pub(super) prompt_id: Str<'a>,
    pub(super) model: Option<Str<'a>>,
    pub(super) status_code: Reported,
    pub(super) response_text: Option<Str<'a>>,
    pub(super) call_id: Option<Str<'a>>,
    pub(super) function_name: Str<'a>,
    pub(super) function_args: Raw<'a>,
    pub(super) status: Str<'a>,
    pub(super) decision: Option<Str<'a>>,
    pub(super) error: Option<Str<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counts {
    #[serde(alias = "input_token_count")]
    prompt_token_count: Reported,
    #[serde(alias = "output_token_count")]
    candidates_token_count: Reported,
    #[serde(alias = "cached_content_token_count")]
    cached_content_token_count: Reported,
    #[serde(alias = "thoughts_token_count")]
    thoughts_token_count: Reported,
    #[serde(alias = "total_token_count")]
    total_token_count: Reported,
}

impl<'a> Row<'a> {
    pub(super) fn parts(&self) -> &[Part<'a>] {
        self.message.as_ref().map(|message| message.parts.as_slice()).unwrap_or_default()
    }

    pub(super) fn text(&self, is_thought: bool) -> String {
        let parts = self.parts().iter().filter(|part| part.thought.unwrap_or(false) == is_thought);
        parts.filter_map(|part| part.text.as_deref()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn images(&self) -> usize {
        self.parts().iter().filter(|part| part.inline_data.is_some()).count()
    }
}

impl Counts {
    /// The output includes thoughts with most providers. With Google's it does not, as the total shows.
    pub(super) fn usage(self) -> Usage {
        let (input, visible) = (self.prompt_token_count.count(), self.candidates_token_count.count());
        let reasoning = self.thoughts_token_count.count();
        let with_thoughts = visible.map(|visible| visible + reasoning.unwrap_or(0));
        let total = input.zip(with_thoughts).map(|(input, output)| input + output);
        let output = if total.is_some() && total == self.total_token_count.count() { with_thoughts } else { visible };
        // An event has zeros where the provider gave no counts, and no request is empty.
        if input == Some(0) {
            return Usage::default();
        }
        Usage { input, output, reasoning, cache_read: self.cached_content_token_count.count(), ..Usage::default() }
    }
}
