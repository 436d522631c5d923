use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray};
use arrow::datatypes::{DataType, UInt32Type};

use crate::column::table;
use crate::{Column, Operation, Time};

table! {
    /// The lines of one row of `file_edits`. A hash confirms a guess of its line, so no query or export has this table.
    LineHashes in "line_hashes" {
        /// The root session that made the edit.
        root_session_id: String,
        /// The call's turn.
        turn_id: Option<String>,
        /// The call's `seq`.
        seq: i64,
        /// When the call was asked for.
        started_at: Option<Time>,
        /// The file, as in `file_edits`.
        path: String,
        /// What the call did to it.
        operation: Operation,
        /// Whether `added` is all that the file now holds, old lines included.
        is_whole: bool,
        /// The lines with at least four letters or digits. Empty where the call does not show them.
        added: Vec<u32>,
        /// The same for the lines that it took out.
        removed: Vec<u32>,
    }
}

table! {
    /// One turn with edits that `outcomes git` has traced to a repository.
    TurnKept in "turn_kept" {
        /// The turn.
        turn_id: String,
        /// Its root session.
        root_session_id: String,
        /// The new lines that it left in the repository's files. Lines with fewer than four letters or digits do not count.
        lines_written: i64,
        /// Those that reached the main branch. Null while `is_kept` is.
        lines_landed: Option<i64>,
        /// Those that were still there 30 days later. Null until the clone reaches that day.
        lines_retained: Option<i64>,
        /// True if its work landed and was not reverted; false if it was abandoned, replaced first or reverted; null while unknown.
        is_kept: Option<bool>,
        /// Whether its session is too new to be called abandoned. Of such work, mostly what landed is known.
        is_recent: bool,
    }
}

impl LineHashes {
    /// Stored evidence has these hashes, so this must never change. Indentation does not count.
    pub fn hash(line: &str) -> u32 {
        xxhash_rust::xxh3::xxh3_64(line.trim().as_bytes()) as u32
    }
}

impl Column for Vec<u32> {
    fn data_type() -> DataType {
        DataType::new_list(DataType::UInt32, true)
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        let lists = values.map(|list| list.map(|list| list.iter().copied().map(Some)));
        Arc::new(ListArray::from_iter_primitive::<UInt32Type, _, _>(lists))
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        let items = array.as_list_opt::<i32>()?.value(row);
        Some(items.as_primitive_opt::<UInt32Type>()?.values().to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::LineHashes;

    #[test]
    fn a_line_has_the_hash_that_the_first_release_stored() {
        assert_eq!(LineHashes::hash("    total = price * count\r"), 3_231_485_762);
    }
}
