//! The settings that files are read with, and what a reading gives.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use tracewheel_store::tables::{Skip, Source};

use super::repository::Repositories;
use crate::{Labels, LogFile, Logs, Rules};

/// Raise this with any change to an adapter: files are then read again, and their records win over stored ones.
pub(super) const READER_VERSION: u64 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextMode {
    /// Keep prompts, arguments and outputs, masked.
    #[default]
    Full,
    /// Keep only what the metrics need.
    None,
}

/// How files are read. One reader serves all threads.
#[derive(Default)]
pub struct Reader {
    pub(super) rules: Rules,
    pub(super) labels: Labels,
    pub(super) text: TextMode,
    pub(super) repositories: Repositories,
    pub(super) tails: Option<Arc<dyn LiveLogs>>,
}

/// What keeps the place of each live log, and so must be the one to read it.
pub(super) trait LiveLogs: Send + Sync + RefUnwindSafe {
    /// All of a file. None unless it is a live log.
    fn read_if_live(&self, reader: &Reader, file: &LogFile) -> Option<FileRead>;
}

/// All that came of one file.
pub struct FileRead {
    pub logs: Logs,
    pub source: Source,
    pub skips: Vec<Skip>,
}

impl Reader {
    pub fn new(rules: Rules, labels: Labels, text: TextMode) -> Self {
        Self { rules, labels, text, ..Self::default() }
    }

    /// Equal to a file's stored stamp if reading it again would add nothing.
    pub fn stamp(&self, file: &LogFile) -> u64 {
        crate::hash(&format!("{READER_VERSION} {} {:?} {:?}", file.version, self.labels, self.text))
    }
}
