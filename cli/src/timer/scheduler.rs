//! What one scheduler needs in order to run a script every day.

use std::path::PathBuf;

/// Every file has it, so that a file of the user's own is never replaced or deleted.
pub(crate) const MARK: &str = "Written by `tracewheel setup`.";

/// A program and its arguments.
pub(crate) type Words = Vec<String>;

pub(crate) struct Scheduler {
    /// It changes nothing, and succeeds where this scheduler is running for the user.
    pub(super) probe: Words,
    /// Each file's place and text.
    pub(crate) files: Vec<(PathBuf, String)>,
    pub(crate) start: Vec<Words>,
    pub(super) stop: Vec<Words>,
    /// These follow the deleting of the files. They fail where there is nothing to forget.
    pub(super) forget: Vec<Words>,
    /// The files that the scheduler itself makes for this timer.
    pub(super) leftovers: Vec<PathBuf>,
    /// The command that shows what the runs printed.
    pub(crate) log: Words,
}

pub(super) fn words(parts: &[&str]) -> Words {
    parts.iter().map(|part| (*part).to_owned()).collect()
}
