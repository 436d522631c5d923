//! Reads one export request, in JSON or in protobuf.

use tracewheel_store::Channel;

use super::dialects::state;
use super::{protobuf, wire_json};
use crate::formats::holds::Holds;
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::{Collector, Signal};

const REQUEST_FIELDS: [&str; 6] =
    ["resourceSpans", "resourceLogs", "resourceMetrics", "resource_spans", "resource_logs", "resource_metrics"];

pub(crate) static FORMAT: Format = Format {
    name: "OTLP",
    channel: Channel::Otlp,
    shows: Shows::NOTHING,
    holds: Holds::real(
        "Cache counts in some [dialects](telemetry.md#opentelemetry); arguments and results unless content is \
        captured. From Claude Code, failed edits and malformed calls, so such a session stays out of the failure, \
        retry and invalid-call metrics",
    ),
    recognises: |shape, _| !shape.is_array && REQUEST_FIELDS.iter().any(|field| shape.has(field)),
    adapter: Adapter::Documents(read_request),
};

/// The Collector writes one request a line.
fn read_request(json: &str, out: &mut Collector) -> Result<(), Unreadable> {
    if !REQUEST_FIELDS.iter().any(|field| json.contains(field)) {
        serde_json::from_str::<serde::de::IgnoredAny>(json)?;
        return Err(Unreadable::Bad("the record is no OTLP request".into()));
    }
    Ok(read_json(json, out)?)
}

pub(crate) fn read_json(json: &str, out: &mut Collector) -> serde_json::Result<()> {
    wire_json::items(json).map(|items| state(items, out))
}

pub(crate) fn read_protobuf(signal: Signal, body: &[u8], out: &mut Collector) -> Result<(), prost::DecodeError> {
    let items = match signal {
        Signal::Traces => protobuf::traces(body),
        Signal::Logs => protobuf::logs(body),
    };
    items.map(|items| state(items, out))
}
