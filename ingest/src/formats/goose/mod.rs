//! Goose's database of sessions. Its messages have the conversation, and its ledger has each request's tokens.

mod calls;
mod conversation;
mod database;
#[cfg(test)]
mod tests;
mod wire;

use std::path::PathBuf;

use tracewheel_store::Channel;

use self::database::DATABASE;
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::{Adapter, Format, Shows};

pub(super) static DECLARED: Agent = Agent {
    folders: || data_folders().iter().map(|data| data.join("sessions/sessions.db")).collect(),
    places: &[Whereabouts {
        agent: "Goose",
        folders: "`~/.local/share/goose/sessions/sessions.db`; on Windows, \
            `%APPDATA%\\Block\\goose\\data\\sessions\\sessions.db`",
        variables: &["GOOSE_PATH_ROOT", "XDG_DATA_HOME"],
    }],
    is_side_entry: |_, names| matches!(names, [name, "goose", "share", _] if name != "sessions"),
    ..Agent::of(&[&DATABASE, &SESSION_FILE])
};

static SESSION_FILE: Format = Format {
    name: "Goose session file",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| !shape.is_array && shape.has("working_dir") && shape.has("message_count"),
    adapter: Adapter::Refused(
        "it omits the ledger of tokens; ingest sessions.db, into which Goose has imported its early files",
    ),
};

/// On macOS it keeps to the folders of Linux.
fn data_folders() -> Vec<PathBuf> {
    match roots("GOOSE_PATH_ROOT", &[]).pop() {
        Some(root) => vec![root.join("data")],
        None if cfg!(windows) => dirs::config_dir().iter().map(|roaming| roaming.join("Block/goose/data")).collect(),
        None => roots("XDG_DATA_HOME", &[".local/share"]).iter().map(|root| root.join("goose")).collect(),
    }
}
