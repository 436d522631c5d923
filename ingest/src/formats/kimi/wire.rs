//! The fields of Kimi CLI's records that are read, and the pieces that Kimi Code shares with them.

use serde::Deserialize;

use crate::formats::Unreadable;
use crate::formats::json::{Parts, Raw, Str};
use crate::formats::reported::Reported;
use crate::formats::split_usage::SplitUsage;

/// Both agents only add to a format while the first number of its version stays.
pub(super) fn check_version(version: Option<&str>) -> Result<(), Unreadable> {
    Unreadable::if_newer(version.and_then(|version| version.split('.').next()?.parse().ok()), 1)
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Line<'a> {
    pub(super) protocol_version: Option<Str<'a>>,
    /// In seconds.
    pub(super) timestamp: Option<f64>,
    pub(super) message: Option<Envelope<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Envelope<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    payload: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Payload<'a> {
    pub(super) user_input: Parts<'a>,
    pub(super) text: Option<Str<'a>>,
    pub(super) think: Option<Str<'a>>,
    pub(super) id: Str<'a>,
    pub(super) function: Function<'a>,
    pub(super) arguments_part: Option<Str<'a>>,
    pub(super) tool_call_id: Str<'a>,
    pub(super) return_value: Option<Returned<'a>>,
    pub(super) token_usage: Option<SplitUsage>,
    pub(super) status_code: Reported,
    pub(super) request_id: Str<'a>,
    #[serde(alias = "task_tool_call_id")]
    pub(super) parent_tool_call_id: Option<Str<'a>>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) event: Option<Envelope<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Function<'a> {
    pub(super) name: Str<'a>,
    /// JSON text, which in a wire log can be only its start.
    pub(super) arguments: Option<Str<'a>>,
}

/// What the model said or thought.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Words<'a> {
    pub(super) text: Option<Str<'a>>,
    pub(super) think: Option<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Returned<'a> {
    #[serde(alias = "isError")]
    pub(super) is_error: Option<bool>,
    /// The agent's own words about the output.
    pub(super) message: Option<Str<'a>>,
    pub(super) output: Parts<'a>,
    pub(super) display: Raw<'a>,
}

impl<'a> Envelope<'a> {
    pub(super) fn payload(&self) -> serde_json::Result<Payload<'a>> {
        serde_json::from_str(self.payload.map_or("{}", |payload| payload.get()))
    }
}
