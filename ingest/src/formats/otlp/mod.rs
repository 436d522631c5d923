//! OpenTelemetry's traces and logs, from files or from the server. One file here reads one dialect.
//!
//! Spans and records come late, twice, and split over requests in any way. So each is stated alone:
//! its keys, marks and head depend on nothing else in the request. What takes several of them is
//! done in `derive::stitch`.

mod binary;
mod claude_code;
mod codex;
mod event;
mod gemini_cli;
mod genai;
mod item;
mod langfuse;
mod messages;
mod openinference;
mod openllmetry;
mod protobuf;
mod span;
#[cfg(test)]
mod tests;
mod vercel;
mod wire_json;

use tracewheel_store::Channel;

pub(crate) use self::binary::{Framing, SNIFF_BYTES};
use self::item::Item;
use super::agent::Agent;
use super::{Adapter, Format, Unreadable};
use crate::evidence::Head;
use crate::formats::Shows;
use crate::read::{Collector, Signal, Thread};

const REQUEST_FIELDS: [&str; 6] =
    ["resourceSpans", "resourceLogs", "resourceMetrics", "resource_spans", "resource_logs", "resource_metrics"];

pub(super) static DECLARED: Agent = Agent::of(&[&FORMAT]);

pub(crate) static FORMAT: Format = Format {
    name: "OTLP",
    channel: Channel::Otlp,
    shows: Shows::NOTHING,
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

fn state(items: Vec<Item>, out: &mut Collector) {
    // Otherwise, of two versions of a record, the one from the longer file would win.
    out.set_extent(0);
    for mut item in items {
        // The three CLIs say everything in log records, and repeat it in spans under other names.
        let stated = if claude_code::is_sender(&item) {
            claude_code::read(&item, out)
        } else if codex::is_sender(&item) {
            codex::read(&item, out)
        } else if gemini_cli::is_sender(&item) {
            gemini_cli::read(&item, out)
        } else {
            if item.trace.is_empty() || item.span.is_empty() {
                let made_up = format!("{:x}", item.digest());
                (item.trace, item.span) = (made_up.clone(), made_up);
            }
            read_framework(&item, out);
            Ok(())
        };
        if let Err(unreadable) = stated {
            out.skip_unreadable(&unreadable);
        }
    }
}

fn read_framework(item: &Item, out: &mut Collector) {
    if !item.is_span {
        return genai::read_event(item, out);
    }
    // Several dialects add the GenAI names to their own, so those come last.
    let dialects = [langfuse::read, openinference::read, vercel::read, openllmetry::read, genai::read];
    span::state(item, dialects.iter().find_map(|read| read(item)).unwrap_or(span::Step::Other), out);
}

/// Opens a session, or adds to its head by the rule that joins the heads of separate requests.
fn open(item: &Item, head: Head, out: &mut Collector) -> Thread {
    let resource = |names| item.resource.word(names).map(str::to_owned);
    let head = Head {
        repository: resource(&["vcs.repository.url.full", "vcs.repository.name"]),
        branch: resource(&["vcs.ref.head.name"]),
        ..head
    };
    let thread = out.thread(Head { id: head.id.clone(), ..Head::default() });
    out.head(thread).merge(head);
    thread
}
