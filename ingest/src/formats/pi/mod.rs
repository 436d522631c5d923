//! The sessions of pi, and of OpenClaw, which is built on it. A session is a tree of entries, and all branches count.

mod calls;
mod conversation;
mod database;
mod index;
mod prompts;
mod refusals;
mod results;
mod session;
#[cfg(test)]
mod tests;
mod wire;

use std::path::{Path, PathBuf};

use super::agent::{Agent, Whereabouts, roots};
use super::paths::in_each;

const DATABASE_NAME: &str = "openclaw-agent.sqlite";
/// Parts of the names of traces, snapshots, locks and backups among OpenClaw's sessions.
const NO_SESSIONS: [&str; 6] = [".trajectory", ".checkpoint.", ".lock", ".tmp", "sessions.json.", "skills-prompts"];

pub(super) static DECLARED: Agent = Agent {
    folders,
    places: &[
        Whereabouts {
            agent: "pi",
            folders: "`~/.pi/agent/sessions`",
            variables: &["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
        },
        Whereabouts {
            agent: "OpenClaw",
            folders: "`~/.openclaw/agents/*/sessions`, `~/.openclaw/agents/*/agent/openclaw-agent.sqlite`",
            variables: &["OPENCLAW_HOME", "OPENCLAW_STATE_DIR"],
        },
    ],
    is_side_entry,
    ..Agent::of(&[&session::OPENCLAW, &session::PI, &index::INDEX, &database::DATABASE])
};

fn folders() -> Vec<PathBuf> {
    let mut folders = roots("PI_CODING_AGENT_SESSION_DIR", &[]);
    folders.extend(roots("PI_CODING_AGENT_DIR", &[".pi/agent"]).iter().map(|root| root.join("sessions")));
    let mut states = roots("OPENCLAW_STATE_DIR", &[]);
    if states.is_empty() {
        states.extend(roots("OPENCLAW_HOME", &[""]).iter().map(|home| home.join(".openclaw")));
    }
    for agents in states.iter().map(|state| state.join("agents")) {
        folders.extend(in_each(&agents, "sessions"));
        folders.extend(in_each(&agents, &format!("agent/{DATABASE_NAME}")));
    }
    folders
}

fn is_side_entry(path: &Path, names: [&str; 4]) -> bool {
    match names {
        [name, "agent", ".pi", _] => name != "sessions",
        ["subagent-artifacts", _, "sessions", _] => true,
        [name, ".openclaw", ..] => name != "agents",
        [name, _, "agents", ".openclaw"] => !matches!(name, "sessions" | "agent"),
        [name, "agent", _, "agents"] => name != DATABASE_NAME && path.iter().any(|above| above == ".openclaw"),
        [name, "sessions", _, "agents"] => name.starts_with('.') || NO_SESSIONS.iter().any(|part| name.contains(part)),
        _ => false,
    }
}
