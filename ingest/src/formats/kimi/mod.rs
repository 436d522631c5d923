//! The logs of Kimi CLI and of its successor, Kimi Code. Their envelopes differ, and their steps and tools are alike.

mod cli;
mod code;
mod context;
mod journal;
mod place;
mod results;
mod run;
mod talk;
#[cfg(test)]
mod tests;
mod wire;

use std::path::Path;

use super::agent::{Agent, Whereabouts, roots};

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let roots = [roots("KIMI_SHARE_DIR", &[".kimi"]), roots("KIMI_CODE_HOME", &[".kimi-code"])].concat();
        roots.iter().map(|root| root.join("sessions")).collect()
    },
    places: &[
        Whereabouts { agent: "Kimi CLI", folders: "`~/.kimi/sessions`", variables: &["KIMI_SHARE_DIR"] },
        Whereabouts { agent: "Kimi Code", folders: "`~/.kimi-code/sessions`", variables: &["KIMI_CODE_HOME"] },
    ],
    partners: |path, names| match names {
        [name, _, "agents", _] if name.starts_with("wire.jsonl") => vec![place::Place::of(path).state_file()],
        _ => Vec::new(),
    },
    is_side_entry,
    ..Agent::of(&[&code::CODE, &cli::WIRE, &context::CONTEXT])
};

/// The names of what a session's folder holds are common ones, so they count only beside a log.
fn is_side_entry(path: &Path, names: [&str; 4]) -> bool {
    let is_beside = |logs: &[&str]| logs.iter().any(|log| path.with_file_name(log).is_file());
    match names {
        [name, ".kimi" | ".kimi-code", ..] => name != "sessions",
        [name, ..] if name.contains(".jsonl") || matches!(name, "agents" | "subagents") => false,
        [_, _, "agents" | "subagents", _] => is_beside(&["wire.jsonl", "context.jsonl"]),
        [_, _, _, "sessions"] => is_beside(&["wire.jsonl", "context.jsonl", "agents/main/wire.jsonl"]),
        _ => false,
    }
}
