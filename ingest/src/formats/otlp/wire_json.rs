//! Requests in JSON.
//!
//! The generated types refuse a whole batch over one odd value, and real exporters send many: null
//! bodies, empty ids, integers past 64 bits. Here an odd value costs only itself.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::item::{Attributes, Item, add_span};

type List<T> = Option<Vec<T>>;

/// The Collector also reads keys in snake case.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    #[serde(alias = "resource_spans")]
    resource_spans: List<Group>,
    #[serde(alias = "resource_logs")]
    resource_logs: List<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    resource: Option<Entry>,
    #[serde(rename = "scopeSpans", alias = "scope_spans", alias = "scopeLogs", alias = "scope_logs")]
    scopes: List<Scoped>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scoped {
    scope: Option<Entry>,
    spans: List<Entry>,
    #[serde(rename = "logRecords", alias = "log_records")]
    records: List<Entry>,
}

/// A resource, a scope, a span, a span's event or a log record.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(alias = "eventName", alias = "event_name")]
    name: Value,
    #[serde(alias = "trace_id")]
    trace_id: Value,
    #[serde(alias = "span_id")]
    span_id: Value,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Value,
    #[serde(alias = "start_time_unix_nano", alias = "timeUnixNano", alias = "time_unix_nano")]
    start_time_unix_nano: Value,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Value,
    #[serde(alias = "observed_time_unix_nano")]
    observed_time_unix_nano: Value,
    attributes: Value,
    body: Value,
    status: Value,
    events: List<Entry>,
}

/// The spans and log records of a request. One of metrics has none.
pub(super) fn items(json: &str) -> serde_json::Result<Vec<Item>> {
    // Serde would also take an array for a struct.
    if json.trim_start().starts_with('[') {
        return Err(serde::de::Error::custom("an OTLP request is an object, not an array"));
    }
    let request: Request = serde_json::from_str(json)?;
    let mut items = Vec::new();
    for group in [request.resource_spans, request.resource_logs].into_iter().flatten().flatten() {
        let resource = Rc::new(attributes(group.resource.unwrap_or_default().attributes));
        for scoped in group.scopes.into_iter().flatten() {
            let scope: Rc<str> = scoped.scope.unwrap_or_default().name.as_str().unwrap_or_default().into();
            let placed = |entry: Entry| Item { resource: resource.clone(), scope: scope.clone(), ..item(entry) };
            items.extend(scoped.records.into_iter().flatten().map(placed));
            for mut span in scoped.spans.into_iter().flatten() {
                let events = span.events.take().into_iter().flatten().map(item).collect();
                add_span(placed(span), events, &mut items);
            }
        }
    }
    Ok(items)
}

fn item(entry: Entry) -> Item {
    let nanos = |time: &Value| time.as_u64().or_else(|| time.as_str()?.parse().ok()).filter(|nanos| *nanos > 0);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let start = nanos(&entry.start_time_unix_nano).or(nanos(&entry.observed_time_unix_nano)).unwrap_or(0);
    let has_failed = entry.status["code"] == 2 || entry.status["code"] == "STATUS_CODE_ERROR";
    Item {
        name: text(&entry.name),
        trace: text(&entry.trace_id).to_ascii_lowercase(),
        span: text(&entry.span_id).to_ascii_lowercase(),
        parent: text(&entry.parent_span_id).to_ascii_lowercase(),
        start,
        end: nanos(&entry.end_time_unix_nano).unwrap_or(start),
        attributes: attributes(entry.attributes),
        body: plain(entry.body),
        error: has_failed.then(|| text(&entry.status["message"])),
        ..Item::default()
    }
}

fn elements(list: Value) -> impl Iterator<Item = Value> {
    if let Value::Array(elements) = list { elements } else { Vec::new() }.into_iter()
}

fn take(object: &mut Value, field: &str) -> Value {
    object.get_mut(field).map(Value::take).unwrap_or_default()
}

fn attributes(pairs: Value) -> Attributes {
    let pair = |mut pair: Value| Some((pair["key"].as_str()?.to_owned(), plain(take(&mut pair, "value"))));
    Attributes(elements(pairs).filter_map(pair).collect())
}

/// An `AnyValue` without its tag.
fn plain(any: Value) -> Value {
    let Value::Object(fields) = any else { return Value::Null };
    let Some((tag, mut value)) = fields.into_iter().find(|(_, value)| !value.is_null()) else { return Value::Null };
    match (tag.trim_end_matches("Value").trim_end_matches("_value"), &value) {
        ("string", Value::String(_)) | ("bool", Value::Bool(_)) | ("int" | "double", Value::Number(_)) => value,
        ("int" | "double", Value::String(digits)) => digits.parse().map(Value::Number).unwrap_or_default(),
        ("array", _) => elements(take(&mut value, "values")).map(plain).collect(),
        ("kvlist", _) => attributes(take(&mut value, "values")).0.into(),
        _ => Value::Null,
    }
}
