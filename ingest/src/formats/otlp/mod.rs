//! OpenTelemetry's traces and logs, from files or from the server. One file here reads one dialect.
//!
//! Spans and records come late, twice, and split over requests in any way. So each is stated alone:
//! its keys, marks and head depend on nothing else in the request. What takes several of them is
//! done in `derive::stitch`.

mod binary;
mod claude_code;
mod codex;
mod dialects;
mod event;
mod gemini_cli;
mod genai;
mod item;
mod langfuse;
mod messages;
mod openinference;
mod openllmetry;
mod protobuf;
mod request;
mod session;
mod span;
#[cfg(test)]
mod tests;
mod vercel;
mod wire_json;

pub(crate) use self::binary::{Framing, SNIFF_BYTES};
pub(crate) use self::request::{FORMAT, read_json, read_protobuf};
use super::agent::Agent;

pub(super) static DECLARED: Agent = Agent::of(&[&FORMAT]);
