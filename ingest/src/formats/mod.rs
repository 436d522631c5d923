//! One adapter a format. An adapter turns bytes into statements to a `Collector`: it says what the
//! log says, and leaves what a call means to `meaning`.
//!
//! A log may be read again after it has grown, so an adapter must give each record a key that does
//! not depend on what follows it, and must state no key for a part of a log that it would not state
//! for the whole.

mod agent;
mod amp;
mod benchmark;
mod chat;
mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod editors;
mod events;
mod field;
mod gemini;
mod goose;
mod holds;
mod ids;
mod injected;
mod inspect;
mod json;
mod kimi;
mod local;
mod loose;
mod manual;
mod mcp;
mod message_blocks;
mod opencode;
mod openhands;
pub(crate) mod otlp;
mod paths;
mod pi;
mod qwen_code;
mod reported;
#[cfg(test)]
mod scratch;
mod side_sessions;
mod slash;
mod split_usage;
mod swe_agent;
#[cfg(test)]
mod tally;
#[cfg(test)]
mod tests;
mod unreadable;

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use self::agent::Agent;
pub(crate) use self::agent::{Adapter, Format, LineAdapter, Shows};
pub(crate) use self::benchmark::{is_side_file, is_unfinished_trial, tie_to_trial};
pub(crate) use self::claude_code::PLAN_OPENING;
pub(crate) use self::inspect::without_nan;
use self::json::Shape;
pub use self::local::{LocalAgent, agent_variables, local_agents};
pub use self::manual::source_tables;
pub(crate) use self::paths::is_database;
pub(crate) use self::unreadable::Unreadable;
use crate::read::{Archive, Collector};

/// A file is read by the first format that recognises it.
static AGENTS: &[&Agent] = &[
    &codex::DECLARED,
    &cline::DECLARED,
    &amp::DECLARED,
    &droid::DECLARED,
    &goose::DECLARED,
    &copilot::DECLARED,
    &cursor::DECLARED,
    &pi::DECLARED,
    &kimi::DECLARED,
    &qwen_code::DECLARED,
    &claude_code::DECLARED,
    &benchmark::DECLARED,
    &inspect::DECLARED,
    &openhands::DECLARED,
    &swe_agent::DECLARED,
    &gemini::DECLARED,
    &opencode::DECLARED,
    &otlp::DECLARED,
    &events::DECLARED,
    &chat::DECLARED,
];

fn formats() -> impl Iterator<Item = &'static Format> {
    AGENTS.iter().flat_map(|agent| agent.formats).copied()
}

pub(crate) fn detect(json: &str, path: &Path) -> Option<&'static Format> {
    let shape = Shape::of(json)?;
    formats().find(|format| (format.recognises)(&shape, path))
}

/// Returns whether any format took the database for its own.
pub(crate) fn read_database(database: &Connection, path: &Path, out: &mut Collector) -> rusqlite::Result<bool> {
    for format in formats() {
        if let Adapter::Database(read) = format.adapter
            && read(database, path, out)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns whether any format took the archive for its own.
pub(crate) fn read_archive(archive: &mut Archive, path: &Path, out: &mut Collector) -> bool {
    for format in formats() {
        if let Adapter::Archive(recognises, read) = format.adapter
            && recognises(archive)
        {
            out.start(format);
            read(archive, path, out);
            return true;
        }
    }
    false
}

/// The formats that can be read.
pub fn format_names() -> Vec<&'static str> {
    formats().filter(|format| !matches!(format.adapter, Adapter::Refused(_))).map(|format| format.name).collect()
}

/// What the format of this name records.
pub(crate) fn shown_by(name: Option<&str>) -> Shows {
    formats().find(|format| Some(format.name) == name).map_or(Shows::NOTHING, |format| format.shows)
}

/// The folders where this machine's agents keep their logs, whether they exist or not.
pub fn local_agent_folders() -> Vec<PathBuf> {
    AGENTS.iter().flat_map(|agent| (agent.folders)()).collect()
}

/// Whether a file or a whole folder is an agent's and holds no log. The path is absolute.
pub(crate) fn is_side_entry(path: &Path) -> bool {
    let names = last_names(path);
    AGENTS.iter().any(|agent| (agent.is_side_entry)(path, names))
}

/// The files that are read with this one, whether they exist or not. The path is absolute.
pub(crate) fn partners_of(path: &Path) -> Vec<PathBuf> {
    let names = last_names(path);
    AGENTS.iter().flat_map(|agent| (agent.partners)(path, names)).collect()
}

fn last_names(path: &Path) -> [&str; 4] {
    let mut names = path.iter().rev().map(|name| name.to_str().unwrap_or_default());
    std::array::from_fn(|_| names.next().unwrap_or_default())
}

/// Whether an agent keeps this file beside its logs. The path is below the folder that was given.
pub(crate) fn is_companion(path: &Path) -> bool {
    let (name, folder) = (paths::name(path), paths::name(paths::folder(path)));
    name.ends_with(".DS_Store") || AGENTS.iter().any(|agent| (agent.is_companion)(&name, &folder))
}
