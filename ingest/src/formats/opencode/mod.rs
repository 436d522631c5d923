//! OpenCode's database, and `opencode export`, which prints one session of it.

mod calls;
mod conversation;
mod database;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;
mod whole;
mod wire;

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use tracewheel_store::Channel;

use self::conversation::Conversation;
use self::database::DATABASE;
pub(super) use self::database::read as read_database;
use self::parse::parse_or_skip;
use self::wire::{Message, Session};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::json::{Shape, Str};
use super::paths::is_database;
use super::{Adapter, Format, Shows, Unreadable};
use crate::read::Collector;

const SQLITE_ENDINGS: [&str; 3] = ["-wal", "-shm", "-journal"];
/// What it keeps beside its database. The names are common ones, so they count only there.
const OWN_FILES: [&str; 9] =
    ["auth.json", "bin", "log", "mcp-auth.json", "plans", "repos", "snapshot", "tool-output", "worktree"];

pub(super) static DECLARED: Agent = Agent {
    // It uses this folder on every system.
    folders: || roots("XDG_DATA_HOME", &[".local/share"]).iter().map(|root| root.join("opencode")).collect(),
    places: &[Whereabouts { agent: "OpenCode", folders: "`~/.local/share/opencode`", variables: &["XDG_DATA_HOME"] }],
    is_side_entry: |path, names| match names {
        // Its sessions are reported, and stand for their messages and parts.
        [name, "storage", "opencode", _] => name != "session",
        [name, "opencode", above, _] if OWN_FILES.contains(&name) => {
            above == "share" || path.with_file_name("opencode.db").exists()
        }
        [name, ..] => SQLITE_ENDINGS.iter().filter_map(|ending| name.strip_suffix(ending)).any(is_database),
    },
    ..Agent::of(&[&DATABASE, &EXPORT, &RUN_JSON, &OLD_STORAGE])
};

static EXPORT: Format = Format {
    name: "OpenCode export",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("As for the database"),
    recognises: |shape, _| shape.has("messages") && shape.get::<Shape>("info").is_some_and(|info| is_session(&info)),
    adapter: Adapter::Document(read_export),
};

static RUN_JSON: Format = Format {
    name: "opencode run --format json",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| {
        let is_part =
            shape.is("type", &["step_start", "step_finish", "tool_use", "text", "reasoning"]) && shape.has("part");
        shape.has("sessionID") && (is_part || shape.is("type", &["error"]))
    },
    adapter: Adapter::Refused(
        "it omits prompts, models and sub-agents; ingest ~/.local/share/opencode, or what `opencode export` prints",
    ),
};

static OLD_STORAGE: Format = Format {
    name: "OpenCode storage folder",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::UNREAD,
    recognises: |shape, _| is_session(shape) && shape.has("projectID"),
    adapter: Adapter::Refused(
        "a session file has no messages; ingest the opencode.db beside `storage`, or what `opencode export` prints",
    ),
};

fn is_session(shape: &Shape) -> bool {
    !shape.is_array && shape.get::<Str>("id").is_some_and(|id| id.starts_with("ses_"))
}

#[derive(Deserialize)]
struct Export<'a> {
    info: Session,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

/// Left unparsed, so that a bad message or part costs only itself.
#[derive(Deserialize)]
struct Exported<'a> {
    /// OpenCode 2 prints the message itself, with its parts inside.
    #[serde(borrow)]
    info: Option<&'a RawValue>,
    #[serde(default, borrow)]
    parts: Vec<&'a RawValue>,
}

fn read_export(text: &str, _: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let export: Export = serde_json::from_str(text)?;
    let mut conversation = Conversation::new(export.info, out);
    for exported in export.messages {
        let Some(Exported { info, parts }) = parse_or_skip(exported.get(), out) else { continue };
        let Some(mut message) = parse_or_skip::<Message>(info.unwrap_or(exported).get(), out) else { continue };
        message.parts.extend(parts.iter().filter_map(|part| parse_or_skip(part.get(), out)));
        let kind = std::mem::take(&mut message.kind);
        if info.is_some() {
            conversation.message(&message, out);
        } else if !whole::IGNORED_TYPES.contains(&&*kind) {
            conversation.message(&whole::restate(&kind, message), out);
        }
    }
    Ok(())
}
