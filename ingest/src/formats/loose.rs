//! Reads the editors' JSON, whose fields come and go between builds. What has another type counts as absent.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;
use tracewheel_store::Time;

use super::field::Field;
use super::reported::Reported;

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The editors write the empty string for an unset field.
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

/// A call's arguments, which are logged as an object, as its JSON text, or as free text such as a patch.
pub(super) fn arguments(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.into()),
        other => Some(other.to_string().into()),
    }
}

/// The usual spelling of `mcp_<server>_<tool>`, and any other name as it is. Nothing shows where a server's
/// name ends, so it is taken to be one word.
pub(super) fn tool_name(logged: &str) -> String {
    match logged.strip_prefix("mcp_").and_then(|rest| rest.split_once('_')) {
        Some((server, tool)) if !server.is_empty() => format!("mcp__{server}__{tool}"),
        _ => logged.to_owned(),
    }
}

/// The name of the file, or of a folder so many levels above it, without its endings.
pub(super) fn name_at(path: &Path, levels: usize) -> String {
    let name = path.iter().rev().nth(levels).unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}
