//! Reads JSON whose fields come and go between versions. What has another type counts as absent.

use std::borrow::Cow;

use serde_json::Value;
use tracewheel_store::Time;

use super::field::Field;
use super::reported::Reported;

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub(super) fn owned(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Many programs write the empty string for an unset field.
pub(super) fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub(super) fn time(value: &Value) -> Option<Time> {
    Time::from_json(value.clone())
}

/// A count of tokens or of milliseconds.
pub(super) fn count(value: &Value) -> Option<i64> {
    Reported::from(value.clone()).count()
}

/// A string as it is, and anything else but null as JSON. A call's arguments are logged in either way.
pub(super) fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.into()),
        other => Some(other.to_string().into()),
    }
}

/// The value that a string spells in JSON, or else the value itself.
pub(super) fn structure_of(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}
