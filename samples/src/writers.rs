//! Spells a script as an agent's own log. Writers add ids and wording, and decide nothing else.

mod claude_code;
mod codex;

use std::io;
use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::Value;

use crate::dice::Dice;
use crate::examples::write_file;
use crate::roster::Agent;
use crate::script::{Millis, Script, Setting};

const SUMMARY: &str = "The work so far is on the branch. What remains is the latest request.";

pub(crate) struct Logs {
    /// The session's id, then its sequel's if it has one.
    pub(crate) session_ids: Vec<String>,
    /// Each file's relative path and records.
    files: Vec<(PathBuf, Vec<Value>)>,
}

impl Logs {
    pub(crate) fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, records) in &self.files {
            let mut bytes: Vec<u8> = Vec::new();
            for record in records {
                serde_json::to_writer(&mut bytes, record)?;
                bytes.push(b'\n');
            }
            write_file(&folder.join(path), &bytes)?;
        }
        Ok(())
    }
}

pub(crate) fn render(setting: &Setting, script: &Script, ids: Dice) -> Logs {
    match setting.model.agent {
        Agent::ClaudeCode => claude_code::render(setting, script, ids),
        Agent::Codex => codex::render(setting, &script.steps, ids),
    }
}

fn time(at: Millis) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(at).unwrap_or_default()
}

fn timestamp(at: Millis) -> String {
    time(at).to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// The lines of a diff that replaces `old` with `new`.
fn diff_lines(old: &str, new: &str) -> Vec<String> {
    let removed = old.lines().map(|line| format!("-{line}"));
    removed.chain(new.lines().map(|line| format!("+{line}"))).collect()
}
