//! The lines of an edit, as the hashes by which a repository's history is searched for them.

use tracewheel_store::tables::{FileEdit, LineHashes};
use tracewheel_store::{Operation, Time};

use crate::meaning::{Change, Edit};

pub(super) fn line_hashes(row: &FileEdit, edit: &Edit, started_at: Option<Time>) -> LineHashes {
    let replaces_all = edit.change != Change::Update || edit.removed.is_none();
    LineHashes {
        root_session_id: row.root_session_id.clone(),
        turn_id: row.turn_id.clone(),
        seq: row.seq,
        started_at,
        path: row.path.clone(),
        operation: row.operation,
        is_whole: row.operation == Operation::Delete || (replaces_all && edit.added.is_some()),
        added: edit.added.as_ref().map(|lines| lines.hashes.clone()).unwrap_or_default(),
        removed: edit.removed.as_ref().map(|lines| lines.hashes.clone()).unwrap_or_default(),
    }
}
