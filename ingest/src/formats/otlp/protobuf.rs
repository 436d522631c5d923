//! Requests in protobuf.

use std::rc::Rc;

use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::LogsData;
use opentelemetry_proto::tonic::metrics::v1::MetricsData;
use opentelemetry_proto::tonic::trace::v1::TracesData;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use prost::{DecodeError, Message};
use serde_json::Value;

use super::item::{Attributes, Item, add_span};

/// For a file, where nothing names the signal. The three messages differ in the types of their fields.
pub(super) fn any_signal(body: &[u8]) -> Result<Vec<Item>, DecodeError> {
    traces(body).or_else(|error| logs(body).or_else(|_| MetricsData::decode(body).map(|_| Vec::new()).or(Err(error))))
}

pub(super) fn traces(body: &[u8]) -> Result<Vec<Item>, DecodeError> {
    let mut items = Vec::new();
    for group in TracesData::decode(body)?.resource_spans {
        let resource = Rc::new(attributes(group.resource.unwrap_or_default().attributes));
        for scoped in group.scope_spans {
            let scope: Rc<str> = scoped.scope.unwrap_or_default().name.into();
            for span in scoped.spans {
                let events = span.events.into_iter().map(|event| Item {
                    name: event.name,
                    start: event.time_unix_nano,
                    attributes: attributes(event.attributes),
                    ..Item::default()
                });
                let failure = span.status.filter(|status| status.code() == StatusCode::Error);
                let item = Item {
                    resource: resource.clone(),
                    scope: scope.clone(),
                    name: span.name,
                    trace: hex::encode(span.trace_id),
                    span: hex::encode(span.span_id),
                    parent: hex::encode(span.parent_span_id),
                    start: span.start_time_unix_nano,
                    end: span.end_time_unix_nano,
                    attributes: attributes(span.attributes),
                    error: failure.map(|status| status.message),
                    ..Item::default()
                };
                add_span(item, events.collect(), &mut items);
            }
        }
    }
    Ok(items)
}

pub(super) fn logs(body: &[u8]) -> Result<Vec<Item>, DecodeError> {
    let mut items = Vec::new();
    for group in LogsData::decode(body)?.resource_logs {
        let resource = Rc::new(attributes(group.resource.unwrap_or_default().attributes));
        for scoped in group.scope_logs {
            let scope: Rc<str> = scoped.scope.unwrap_or_default().name.into();
            items.extend(scoped.log_records.into_iter().map(|record| {
                let at = if record.time_unix_nano > 0 { record.time_unix_nano } else { record.observed_time_unix_nano };
                Item {
                    resource: resource.clone(),
                    scope: scope.clone(),
                    name: record.event_name,
                    trace: hex::encode(record.trace_id),
                    span: hex::encode(record.span_id),
                    start: at,
                    end: at,
                    attributes: attributes(record.attributes),
                    body: record.body.map(plain).unwrap_or_default(),
                    ..Item::default()
                }
            }));
        }
    }
    Ok(items)
}

fn attributes(pairs: Vec<KeyValue>) -> Attributes {
    Attributes(pairs.into_iter().map(|pair| (pair.key, pair.value.map(plain).unwrap_or_default())).collect())
}

fn plain(any: AnyValue) -> Value {
    match any.value {
        Some(any_value::Value::StringValue(text)) => text.into(),
        Some(any_value::Value::BoolValue(flag)) => flag.into(),
        Some(any_value::Value::IntValue(number)) => number.into(),
        Some(any_value::Value::DoubleValue(number)) => number.into(),
        Some(any_value::Value::ArrayValue(list)) => list.values.into_iter().map(plain).collect(),
        Some(any_value::Value::KvlistValue(pairs)) => attributes(pairs.values).0.into(),
        _ => Value::Null,
    }
}
