//! One line of an event log. `docs/reference/events.schema.json` describes the same fields and words.

use itertools::Itertools;
use serde_json::Value;
use tracewheel_store::{ErrorClass, EventKind, Time};

use crate::evidence::{Ending, PromptKind, Reply, Usage};
use crate::formats::Unreadable;
use crate::formats::field::{AnyText, Tags, field, word};
use crate::formats::json::{Count, count};
use crate::meaning::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Session,
    Prompt(PromptKind),
    ModelCall,
    ToolCall,
    ToolResult,
    Event(EventKind),
    Outcome,
}

pub(super) const KINDS: &[(&str, Kind)] = &[
    ("session", Kind::Session),
    ("prompt", Kind::Prompt(PromptKind::Typed)),
    ("steer", Kind::Prompt(PromptKind::MidTurn)),
    ("model_call", Kind::ModelCall),
    ("tool_call", Kind::ToolCall),
    ("tool_result", Kind::ToolResult),
    ("compaction", Kind::Event(EventKind::Compaction)),
    ("interrupt", Kind::Event(EventKind::Interrupt)),
    ("api_error", Kind::Event(EventKind::ApiError)),
    ("skill_load", Kind::Event(EventKind::SkillLoad)),
    ("outcome", Kind::Outcome),
];

pub(super) const STATUSES: &[(&str, Ending)] = &[
    ("ok", Ending::Done),
    ("success", Ending::Done),
    ("failed", Ending::Error),
    ("error", Ending::Error),
    ("timeout", Ending::Fault(Fault::Failed(ErrorClass::Timeout))),
    ("denied", Ending::Fault(Fault::Denied)),
    ("cancelled", Ending::Fault(Fault::Cancelled)),
    ("canceled", Ending::Fault(Fault::Cancelled)),
    ("unknown", Ending::Unknown),
];

/// Declares each field once, so that its name in errors and in the schema's test is the name that is read.
macro_rules! fields {
    ($($name:ident: $type:ty,)+) => {
        pub(super) struct Line {
            /// Equal for two lines that say the same, however their JSON is laid out.
            pub(super) digest: u64,
            $(pub(super) $name: Option<$type>,)+
        }

        #[cfg(test)]
        pub(super) const FIELDS: &[&str] = &[$(stringify!($name),)+];

        impl Line {
            pub(super) fn parse(text: &str) -> Result<Self, Unreadable> {
                let Value::Object(mut object) = serde_json::from_str(text)? else {
                    return Err(Unreadable::Bad("the line is not a JSON object: write one event a line".into()));
                };
                let digest = digest(&object);
                Ok(Self { digest, $($name: field(stringify!($name), object.swap_remove(stringify!($name)))?,)+ })
            }
        }
    };
}

fields! {
    session_id: String,
    timestamp: Time,
    kind: String,
    id: String,
    text: AnyText,

    agent: String,
    agent_version: String,
    model: String,
    effort: String,
    user_id: String,
    project: String,
    branch: String,
    commit_sha: String,
    cwd: String,
    tags: Tags,
    parent_session_id: String,
    parent_call_id: String,
    run_id: String,
    dataset: String,
    case_id: String,
    trial: String,

    input_tokens: Count,
    cache_read_tokens: Count,
    cache_write_tokens: Count,
    output_tokens: Count,
    reasoning_tokens: Count,

    tool: String,
    arguments: AnyText,
    model_call_id: String,
    status: String,
    output: AnyText,
    error: String,
    error_class: String,
    exit_code: i64,
    duration_ms: Count,

    detail: String,
    passed: bool,
    score: f64,
}

fn digest(object: &serde_json::Map<String, Value>) -> u64 {
    object.iter().map(|(name, value)| crate::hash_all([name.as_str(), &value.to_string()])).fold(0, u64::wrapping_add)
}

/// Takes `ToolCall`, `tool-call` and `TOOL_CALL` for `tool_call`.
pub(super) fn choose<T: Copy>(name: &str, logged: &str, words: &[(&str, T)]) -> Result<T, Unreadable> {
    let logged = word(logged);
    let letters = |word: &str| word.replace('_', "");
    let found = words.iter().find(|(word, _)| letters(word) == letters(&logged));
    found.map(|(_, meaning)| *meaning).ok_or_else(|| {
        let known = words.iter().map(|(word, _)| word).join(", ");
        Unreadable::Bad(format!("`{name}` is `{logged:.40}`, but must be one of {known}"))
    })
}

pub(super) fn required<T>(name: &str, value: Option<T>) -> Result<T, Unreadable> {
    value.ok_or_else(|| Unreadable::Bad(format!("the event has no `{name}`")))
}

impl Line {
    /// Providers disagree on whether a total holds its parts, so one that cannot is refused rather than guessed at.
    pub(super) fn usage(&self) -> Result<Usage, Unreadable> {
        let usage = Usage {
            input: count(self.input_tokens),
            cache_read: count(self.cache_read_tokens),
            cache_write: count(self.cache_write_tokens),
            output: count(self.output_tokens),
            reasoning: count(self.reasoning_tokens),
            cache_write_1h: None,
        };
        if usage.input.is_some_and(|input| input < usage.cached()) {
            let cause = "`input_tokens` must include `cache_read_tokens` and `cache_write_tokens`, but is less";
            return Err(Unreadable::Bad(cause.into()));
        }
        if usage.output.is_some() && usage.output < usage.reasoning {
            return Err(Unreadable::Bad("`output_tokens` must include `reasoning_tokens`, but is less".into()));
        }
        Ok(usage)
    }

    /// None for a line that says nothing of a result.
    pub(super) fn reply(&self) -> Result<Option<Reply>, Unreadable> {
        let status = self.status.as_deref().map(|status| choose("status", status, STATUSES)).transpose()?;
        let fault = self.error_class.as_deref().map(|class| Fault::try_from(word(class))).transpose();
        let fault = fault.map_err(|cause| Unreadable::Bad(format!("`error_class`: {cause}")))?;
        let ending = match (status, fault) {
            (Some(ending @ Ending::Fault(_)), _) => ending,
            // The team's rules may still know the text.
            (_, Some(Fault::Failed(ErrorClass::Other))) => Ending::Error,
            (_, Some(fault)) => Ending::Fault(fault),
            (Some(ending), None) => ending,
            _ if self.error.is_some() => Ending::Error,
            _ if self.exit_code.is_some() => Ending::Done,
            _ if text(&self.output).is_some_and(|output| !output.is_empty()) || self.duration_ms.is_some() => {
                Ending::Unknown
            }
            _ => return Ok(None),
        };
        Ok(Some(Reply {
            ending,
            exit_code: self.exit_code,
            is_native_error: status.filter(|status| *status != Ending::Unknown).map(|status| status != Ending::Done),
            duration_ms: count(self.duration_ms),
            ..Reply::default()
        }))
    }

    /// The error comes first, because a failure is classed by its first words.
    pub(super) fn result_text(&self) -> Option<String> {
        let parts: Vec<&str> = self.error.as_deref().into_iter().chain(text(&self.output)).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

pub(super) fn text(field: &Option<AnyText>) -> Option<&str> {
    field.as_ref().map(|text| &*text.0)
}
