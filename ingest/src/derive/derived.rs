//! The rows that deriving gives, and where each record ended up.

use tracewheel_store::Time;
use tracewheel_store::tables::{
    Event, FileEdit, Fingerprint, LineHashes, Link, ModelCall, Outcome, Session, ToolCall, Turn,
};

use super::spot::Spot;

/// The rows of some whole session groups.
#[derive(Debug, Default)]
pub struct Derived {
    pub sessions: Vec<Session>,
    pub turns: Vec<Turn>,
    pub model_calls: Vec<ModelCall>,
    pub tool_calls: Vec<ToolCall>,
    pub file_edits: Vec<FileEdit>,
    pub line_hashes: Vec<LineHashes>,
    pub events: Vec<Event>,
    pub outcomes: Vec<Outcome>,
    pub links: Vec<Link>,
    pub fingerprints: Vec<Fingerprint>,
    /// The prompts, responses and calls that were seen again and counted once.
    pub copies: u64,
    /// Where each log's records ended up, in the order of the logs.
    pub(super) placed: Vec<Placed>,
}

#[derive(Debug)]
pub(super) struct Placed {
    pub(super) index: usize,
    /// The session that a telemetry log is part of, which need not be the log's own.
    pub(super) session: Option<String>,
    pub(super) root: String,
    pub(super) spots: Vec<Option<Spot>>,
}

impl Derived {
    /// The first and last time at which a row began, which need not be that of any record.
    pub fn span(&self) -> Option<(Time, Time)> {
        let sessions = self.sessions.iter().map(|row| row.started_at);
        let turns = self.turns.iter().map(|row| row.started_at);
        let responses = self.model_calls.iter().map(|row| row.started_at);
        let calls = self.tool_calls.iter().map(|row| row.started_at);
        itertools::Itertools::minmax(sessions.chain(turns).chain(responses).chain(calls).flatten()).into_option()
    }

    /// Frees the rows, and leaves what the evidence table is made from.
    pub fn without_rows(self) -> Self {
        Self { placed: self.placed, ..Self::default() }
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.sessions.extend(other.sessions);
        self.turns.extend(other.turns);
        self.model_calls.extend(other.model_calls);
        self.tool_calls.extend(other.tool_calls);
        self.file_edits.extend(other.file_edits);
        self.line_hashes.extend(other.line_hashes);
        self.events.extend(other.events);
        self.outcomes.extend(other.outcomes);
        self.links.extend(other.links);
        self.fingerprints.extend(other.fingerprints);
        self.placed.extend(other.placed);
        self.copies += other.copies;
        self
    }
}
