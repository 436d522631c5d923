use crate::column::table;
use crate::{MessageRole, Time};

table! {
    /// One masked record of a log, copies included. Every other table of a segment derives from
    /// these rows, and `messages` is a view of those with a `role`.
    Evidence in "evidence" {
        /// The session whose log holds the record.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// The record as JSON, less its text. A log's head comes first, then its records.
        record: String,
        /// The turn that the text belongs to.
        turn_id: Option<String>,
        /// The call that the text belongs to.
        call_id: Option<String>,
        /// Orders all rows of a root session and its sub-agents.
        seq: Option<i64>,
        /// When it was written.
        started_at: Option<Time>,
        /// Null for a record that has no text or is not counted.
        role: Option<MessageRole>,
        /// Masked, and cut to its head and tail where it is long.
        text: Option<String>,
    }
}

table! {
    /// One name by which a new log can belong with stored ones.
    Link in "links" {
        /// A stored root session.
        root_session_id: String,
        /// Equal for root sessions that share history, and so must be derived together.
        cluster: u64,
        /// The hash of a session id that the root session has or points to.
        link: u64,
    }
}

table! {
    /// One record of which a new log can hold a copy.
    Fingerprint in "fingerprints" {
        /// The stored root session that has the record.
        root_session_id: String,
        /// Equal for a record and its copies in other sessions.
        fingerprint: u64,
    }
}

table! {
    /// One user, session or record that was forgotten, and is kept out from then on.
    Tombstone in "tombstones" {
        /// The hash of what identifies it.
        hash: u64,
    }
}

table! {
    /// One file that `ingest` has looked at, as it was when last read.
    Source in "sources" {
        /// Where it was.
        path: String,
        /// Its size.
        size_bytes: i64,
        /// Changes when the file, the labels or the reader do.
        stamp: u64,
        /// Null for a file that is no log.
        format: Option<String>,
        /// The agent that wrote it.
        agent: Option<String>,
        /// The agent's last version in it.
        agent_version: Option<String>,
        /// The lines or documents read.
        records: i64,
        /// Those in which invalid Unicode was replaced with U+FFFD.
        repaired_records: i64,
        /// The times that cannot be true, and are treated as unknown.
        impossible_times: i64,
        /// The images left out of the text.
        dropped_images: i64,
        /// The sessions that it has records of. Empty for requests.
        session_ids: Vec<String>,
    }
}

table! {
    /// One file that was skipped, or the records of one file that were skipped for one cause.
    Skip in "skips" {
        /// The file.
        path: String,
        /// The first lines affected, at most 20. Empty for a whole file.
        lines: Vec<String>,
        /// The kind of fault.
        reason: String,
        /// The cause.
        detail: String,
        /// How many records; 1 for a whole file.
        count: i64,
    }
}
