//! What is kept of a shell command, to judge its result by.

use serde::{Deserialize, Serialize};

use crate::evidence::is_default;

/// What is needed to read a command's exit code.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Command {
    /// Each program with its subcommand and the names of its options.
    pub(crate) programs: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) check: Option<Check>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) continues_after_check: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) answers_by_exit: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) commits: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) sleeps: bool,
    /// It reads, searches or edits a file by name.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) opens_files: bool,
    /// Its edits all come before whatever else it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) edits_first: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) pushes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) opens_pull_request: bool,
    /// A pipe can hide that one of its programs failed.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) pipes_failure: bool,
    /// It ends by printing its checks' exit code.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) echoes_exit: bool,
    /// How many lines of its last check's output a `head` lets through.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) head_lines: Option<u32>,
    /// A remote in its output is that of the folder that it started in.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) shows_remote: bool,
}

/// How a check's result reaches the log, the clearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Check {
    /// If it fails, the command does.
    SetsExit,
    /// Its exit code is hidden, as by a pipe into `tail`, but it would pass in silence and fail aloud.
    Trimmed,
    Hidden,
}

impl Command {
    /// For a tool that is itself a check.
    pub(crate) fn check() -> Self {
        Self { check: Some(Check::SetsExit), ..Self::default() }
    }

    pub(crate) fn runs_hooks(&self) -> bool {
        self.commits || self.pushes
    }
}
