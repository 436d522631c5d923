//! Reads the fields of an answer's row.

use serde_json::Value;
use tracewheel_analytics::Record;

pub(super) fn text<'a>(row: &'a Record, field: &str) -> Option<&'a str> {
    row.get(field)?.as_str()
}

pub(super) fn value(row: &Record, field: &str) -> Value {
    row.get(field).cloned().unwrap_or_default()
}
