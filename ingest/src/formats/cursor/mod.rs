//! Cursor: the editor's database, the stream that its CLI prints, and the transcripts that both write.
//!
//! All three name a session by the same id, and each is a channel of its own, so the fullest one counts.

mod bubbles;
mod calls;
mod database;
mod stored_call;
mod stream;
#[cfg(test)]
mod tests;
mod transcript;

use std::path::Path;

use super::agent::{Agent, Whereabouts, roots};
use super::editors;
use super::paths::in_each;

const TRANSCRIPTS: &str = "agent-transcripts";
const DATABASE: &str = "state.vscdb";

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let homes = roots("CURSOR_DATA_DIR", &[".cursor"]);
        let transcripts = homes.iter().flat_map(|home| in_each(&home.join("projects"), TRANSCRIPTS));
        let users = editors::user_folders().into_iter().filter(|user| is_cursors(user));
        transcripts.chain(users.map(|user| user.join("globalStorage").join(DATABASE))).collect()
    },
    places: &[Whereabouts {
        agent: "Cursor",
        folders: "`~/.cursor/projects/*/agent-transcripts`, and Cursor's `EDITOR/globalStorage/state.vscdb`",
        variables: &["CURSOR_DATA_DIR"],
    }],
    is_side_entry: |_, names| match names {
        [name, ".cursor", ..] => name != "projects",
        [name, _, "projects", ".cursor"] => name != TRANSCRIPTS,
        [name, "globalStorage", ..] => {
            matches!(name, "state.vscdb.backup" | "state.vscdb.options.json" | "storage.json")
        }
        _ => false,
    },
    ..Agent::of(&[&stream::STREAM, &transcript::TRANSCRIPT, &database::DATABASE])
};

/// Every other editor has a database of the same name, with no chats in it. The folder is
/// `Cursor/User`, `.cursor-server/data/User` or, for a portable one, `cursor/data/user-data/User`.
fn is_cursors(user: &Path) -> bool {
    user.iter().rev().take(4).any(|name| name.to_string_lossy().to_lowercase().contains("cursor"))
}
