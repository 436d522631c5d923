//! GitHub Copilot: the events of its CLI, VS Code's chats, and the transcript in which VS Code retells a chat as
//! such events.

mod chat;
mod events;

use super::agent::{Agent, Whereabouts, roots};
use super::editors;
use super::paths::in_each;

const EXTENSION: &str = "GitHub.copilot-chat";
const UUID_BYTES: usize = 36;

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let mut folders: Vec<_> =
            roots("COPILOT_HOME", &[".copilot"]).iter().map(|root| root.join("session-state")).collect();
        for user in editors::user_folders() {
            let workspaces = user.join("workspaceStorage");
            folders.extend(in_each(&workspaces, "chatSessions"));
            folders.extend(in_each(&workspaces, EXTENSION).iter().map(|own| own.join("transcripts")));
            folders.push(user.join("globalStorage").join("emptyWindowChatSessions"));
        }
        folders
    },
    places: &[
        Whereabouts { agent: "Copilot CLI", folders: "`~/.copilot/session-state`", variables: &["COPILOT_HOME"] },
        Whereabouts {
            agent: "Copilot in VS Code",
            folders: "`EDITOR/workspaceStorage/*/chatSessions`, \
                `EDITOR/workspaceStorage/*/GitHub.copilot-chat/transcripts`, \
                `EDITOR/globalStorage/emptyWindowChatSessions`",
            variables: &[],
        },
    ],
    is_side_entry: |_, names| match names {
        [name, ".copilot", ..] => name != "session-state",
        [name, id, "session-state", _] => id.len() == UUID_BYTES && !name.starts_with("events.jsonl"),
        [name, _, "workspaceStorage", _] => !matches!(name, "chatSessions" | EXTENSION),
        [name, EXTENSION, ..] => name != "transcripts",
        _ => false,
    },
    ..Agent::of(&[&events::TRANSCRIPT, &events::CLI, &chat::JOURNAL, &chat::DOCUMENT])
};
