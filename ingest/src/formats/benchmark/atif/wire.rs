//! The fields of ATIF that are read. What a producer adds is in the `extra` objects.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::json::{Parts, Raw, Shape, Str};
use crate::formats::reported::Reported;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Trajectory<'a> {
    pub(super) session_id: Option<Str<'a>>,
    pub(super) trajectory_id: Option<Str<'a>>,
    pub(super) agent: Agent<'a>,
    /// Parsed one by one, so that a bad step costs only itself.
    pub(super) steps: Vec<&'a RawValue>,
    pub(super) continued_trajectory_ref: Option<Str<'a>>,
    pub(super) subagent_trajectories: Option<Vec<Trajectory<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Agent<'a> {
    pub(super) name: Option<Str<'a>>,
    pub(super) version: Option<Str<'a>>,
    pub(super) model_name: Option<Str<'a>>,
    pub(super) extra: Extra<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Step<'a> {
    pub(super) step_id: u64,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) source: Str<'a>,
    pub(super) model_name: Option<Str<'a>>,
    /// A word, or a number.
    pub(super) reasoning_effort: Raw<'a>,
    pub(super) message: Parts<'a>,
    pub(super) reasoning_content: Option<Str<'a>>,
    tool_calls: Option<Vec<ToolCall<'a>>>,
    observation: Option<Observation<'a>>,
    pub(super) metrics: Option<Metrics<'a>>,
    /// 0 for a step that the agent took without asking its model.
    pub(super) llm_call_count: Option<u64>,
    pub(super) is_copied_context: Option<bool>,
    pub(super) extra: Extra<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct ToolCall<'a> {
    pub(super) tool_call_id: Option<Str<'a>>,
    pub(super) function_name: Str<'a>,
    /// An object, or from some producers its JSON in a string.
    pub(super) arguments: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Observation<'a> {
    results: Vec<Observed<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Observed<'a> {
    pub(super) source_call_id: Option<Str<'a>>,
    pub(super) content: Parts<'a>,
    pub(super) subagent_trajectory_ref: Option<Vec<Reference>>,
    pub(super) extra: Extra<'a>,
}

#[derive(Deserialize)]
pub(super) struct Reference {
    pub(super) session_id: Option<String>,
    pub(super) trajectory_id: Option<String>,
    pub(super) trajectory_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Metrics<'a> {
    pub(super) prompt_tokens: Reported,
    pub(super) completion_tokens: Reported,
    pub(super) cached_tokens: Reported,
    pub(super) extra: Extra<'a>,
}

#[derive(Default, Deserialize)]
#[serde(transparent, bound(deserialize = "'de: 'a"))]
pub(super) struct Extra<'a>(Option<Shape<'a>>);

impl<'a> Extra<'a> {
    /// The value at a path of fields, if it has this type.
    pub(super) fn get<T: Deserialize<'a>>(&self, path: &[&str]) -> Option<T> {
        let (first, rest) = path.split_first()?;
        let fields = self.0.as_ref()?;
        if rest.is_empty() { fields.get(first) } else { Self(fields.get(first)).get(rest) }
    }
}

impl<'a> Step<'a> {
    pub(super) fn calls(&self) -> &[ToolCall<'a>] {
        self.tool_calls.as_deref().unwrap_or_default()
    }

    pub(super) fn results(&self) -> &[Observed<'a>] {
        self.observation.as_ref().map_or(&[], |observation| &observation.results)
    }
}
