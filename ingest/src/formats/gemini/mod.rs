//! Gemini CLI's sessions: one document that is rewritten, or in later versions lines that are appended.
//!
//! The lines describe what the model should see next, so they also take messages back (`$rewindTo`,
//! `$patch`, `$set.messages`). Those messages still ran and were paid for, and they stay.

mod calls;
mod conversation;
#[cfg(test)]
mod tests;
mod wire;

use std::io::Read;
use std::path::{Path, PathBuf};

use tracewheel_store::{Channel, SessionRole};

pub(super) use self::calls::command_output;
use self::conversation::Conversation;
use self::wire::{AGENT, Header};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::ids::is_uuid;
use super::json::{Shape, Str, rfc3339};
use super::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::evidence::Head;
use crate::read::{Collector, open};

const PATH_BYTES: u64 = 4 << 10;

/// What it keeps in `.gemini` besides its logs. The names are common ones, so they count only there.
const OWN_FILES: [&str; 14] = [
    ".env",
    "GEMINI.md",
    "commands",
    "extensions",
    "google_accounts.json",
    "history",
    "installation_id",
    "mcp-oauth-tokens.json",
    "oauth_creds.json",
    "projects.json",
    "settings.json",
    "skills",
    "state.json",
    "trustedFolders.json",
];

pub(super) static DECLARED: Agent = Agent {
    // The macOS sandbox may not write to the first, so its runs log to the second.
    folders: || {
        roots("GEMINI_CLI_HOME", &[""])
            .iter()
            .flat_map(|root| [root.join(".gemini/tmp"), root.join(".cache/.gemini/tmp")])
            .collect()
    },
    places: &[Whereabouts {
        agent: "Gemini CLI",
        folders: "`~/.gemini/tmp`, `~/.cache/.gemini/tmp`",
        variables: &["GEMINI_CLI_HOME"],
    }],
    is_side_entry: |_, names| match names {
        [".project_root", ..] => true,
        [name, ".gemini", ..] => OWN_FILES.contains(&name),
        [name, _, "tmp", ".gemini"] => !matches!(name, "chats" | "otel"),
        _ => false,
    },
    ..Agent::of(&[&DOCUMENT, &LINES, &STDOUT])
};

static DOCUMENT: Format = Format {
    name: "Gemini CLI session (JSON)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("Version, effort, cache writes; the project, in old documents"),
    recognises: |shape, _| is_header(shape) && shape.has("messages"),
    adapter: Adapter::Document(read_document),
};

static LINES: Format = Format {
    name: "Gemini CLI session (JSONL)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("Version, effort, cache writes"),
    recognises: |shape, _| is_header(shape) && !shape.has("messages"),
    adapter: Adapter::Lines(|path| Box::new(Session { path: path.to_owned(), conversation: None })),
};

static STDOUT: Format = Format {
    name: "gemini --output-format",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| {
        let is_summary = shape.has("response") && shape.get::<Shape>("stats").is_some_and(|stats| stats.has("models"));
        is_summary
            || (shape.is("type", &["init"]) && shape.has("session_id") && shape.has("model"))
            || (shape.is("type", &["tool_use"]) && shape.has("tool_id") && shape.has("parameters"))
    },
    adapter: Adapter::Refused(
        "it omits exit codes, sub-agents and each response's tokens; ingest the same run's session from ~/.gemini/tmp",
    ),
};

fn is_header(shape: &Shape) -> bool {
    !shape.is_array && shape.has("sessionId") && shape.has("projectHash")
}

fn read_document(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    start(&serde_json::from_str(text)?, path, out).map(drop)
}

struct Session {
    path: PathBuf,
    conversation: Option<Conversation>,
}

impl LineAdapter for Session {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let shape: Shape = serde_json::from_str(line)?;
        if is_header(&shape) {
            self.conversation = Some(start(&serde_json::from_str(line)?, &self.path, out)?);
            return Ok(());
        }
        let conversation =
            self.conversation.as_mut().ok_or_else(|| Unreadable::Bad("the record comes before the header".into()))?;
        if shape.has("$set") {
            let update: Header = shape.get("$set").ok_or_else(|| Unreadable::Bad("`$set` is malformed".into()))?;
            conversation.update(&update, out);
        } else if shape.has("$patch") || shape.has("$rewindTo") {
            conversation.end_replay();
        } else {
            conversation.message(&serde_json::from_str(line)?, out)?;
        }
        Ok(())
    }
}

fn start(header: &Header, path: &Path, out: &mut Collector) -> Result<Conversation, Unreadable> {
    let native = header.session_id.as_deref().ok_or_else(|| Unreadable::Bad("the header has no `sessionId`".into()))?;
    let first_folder = header.directories.iter().flatten().next().map(|Str(folder)| folder.to_string());
    let mut head = Head {
        cwd: project_root(path).or(first_folder),
        started_at: header.start_time.as_deref().and_then(rfc3339),
        ..Head::new(AGENT, native)
    };
    if header.kind.as_deref() == Some("subagent") {
        head.role = SessionRole::Subagent;
        // Only the folder names the parent. Outside one, the id may be the parent's own.
        let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        match folder.filter(|name| is_uuid(name) && *name != native) {
            Some(parent) => head.parent = Some(parent.to_owned()),
            None => {
                let own = format!("{}/{}", head.id, head.started_at.unwrap_or_default().0);
                head.parent = Some(std::mem::replace(&mut head.id, own));
            }
        }
    }
    out.restart_marks(0);
    let mut conversation = Conversation::new(out.thread(head));
    conversation.update(header, out);
    Ok(conversation)
}

/// The working folder, which the agent notes beside `chats` and not in the log.
fn project_root(log: &Path) -> Option<String> {
    let note = log.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.with_file_name(".project_root");
    let mut folder = String::new();
    note.is_file().then(|| open(&note))?.ok()?.take(PATH_BYTES).read_to_string(&mut folder).ok()?;
    Some(folder.trim().to_owned()).filter(|folder| !folder.is_empty())
}
