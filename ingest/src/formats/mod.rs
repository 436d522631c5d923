//! One adapter a format. An adapter turns bytes into statements to a [`Collector`]: it says what the
//! log says, and leaves what a call means to `meaning`.
//!
//! A log may be read again after it has grown, so an adapter must give each record a key that does
//! not depend on what follows it, and must state no key for a part of a log that it would not state
//! for the whole.

mod benchmark;
mod chat;
mod claude_code;
mod codex;
mod events;
mod field;
mod gemini;
mod ids;
mod injected;
mod json;
mod opencode;
pub(crate) mod otlp;
mod reported;
#[cfg(test)]
mod scratch;
mod side_files;
#[cfg(test)]
mod tally;

use std::path::Path;

use tracewheel_store::Channel;

pub(crate) use self::benchmark::{is_side_file, is_unfinished_trial, tie_to_trial};
use self::json::Shape;
pub(crate) use self::opencode::read_database;
pub(crate) use self::side_files::{is_database, is_side_entry};
use crate::read::Collector;

pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) channel: Channel,
    /// Whether a line, or a whole document, is of this format.
    recognises: fn(&Shape, &Path) -> bool,
    pub(crate) adapter: Adapter,
}

pub(crate) enum Adapter {
    Lines(fn(&Path) -> Box<dyn LineAdapter>),
    Document(fn(&str, &Path, &mut Collector) -> Result<(), Unreadable>),
    /// A SQLite file, which is told by its tables; see [`read_database`].
    Database,
    /// A file that is one document, or has one on each line.
    Documents(ReadDocument),
    /// Recognised, but not read, for this reason.
    Refused(&'static str),
}

pub(crate) trait LineAdapter {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable>;

    /// States what was still open at the end of the file.
    fn finish(self: Box<Self>, _out: &mut Collector) {}
}

type ReadDocument = fn(&str, &mut Collector) -> Result<(), Unreadable>;

impl LineAdapter for ReadDocument {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        self(line, out)
    }
}

/// Why a line or a document was left out.
#[derive(Debug)]
pub(crate) enum Unreadable {
    Json(serde_json::Error),
    /// The cause, which must not quote the log's text.
    Bad(String),
    UnknownType(String),
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}

/// The first that recognises a file reads it.
static FORMATS: &[&Format] = &[
    &codex::ROLLOUT,
    &codex::EXEC_JSON,
    &claude_code::STREAM,
    &claude_code::TRANSCRIPT,
    &benchmark::ATIF,
    &benchmark::HARBOR_RESULT,
    &benchmark::MINI_SWE_AGENT,
    &benchmark::SWE_BENCH_REPORT,
    &gemini::DOCUMENT,
    &gemini::LINES,
    &gemini::STDOUT,
    &opencode::DATABASE,
    &opencode::EXPORT,
    &opencode::RUN_JSON,
    &opencode::OLD_STORAGE,
    &otlp::FORMAT,
    &events::EVENTS,
    &chat::CHAT,
];

pub(crate) fn detect(json: &str, path: &Path) -> Option<&'static Format> {
    let shape = Shape::of(json)?;
    FORMATS.iter().copied().find(|format| (format.recognises)(&shape, path))
}

/// The formats that can be read.
pub fn format_names() -> Vec<&'static str> {
    FORMATS.iter().filter(|format| !matches!(format.adapter, Adapter::Refused(_))).map(|format| format.name).collect()
}

/// Whether an agent keeps this file beside its logs. The path is below the folder that was given.
pub(crate) fn is_companion(path: &Path) -> bool {
    const ENDINGS: [&str; 4] = [".meta.json", ".jsonl.record", "sessions-index.json", ".DS_Store"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || folder == "tool-results"
        || (folder == "memory" && name.ends_with(".md"))
}
