//! Reads the fields of an answer's row.

use serde_json::Value;
use tracewheel_analytics::Record;

pub(super) fn text<'a>(row: &'a Record, field: &str) -> Option<&'a str> {
    row.get(field)?.as_str()
}

pub(super) fn texts<'a>(row: &'a Record, field: &str) -> Vec<&'a str> {
    row.get(field).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

pub(super) fn is(row: &Record, field: &str, wanted: &str) -> bool {
    text(row, field) == Some(wanted)
}

pub(super) fn holds(row: &Record, field: &str) -> bool {
    row.get(field).is_some_and(|value| *value == true)
}

pub(super) fn value(row: &Record, field: &str) -> Value {
    row.get(field).cloned().unwrap_or_default()
}
