//! The edits that a session takes back of its own accord.

use itertools::Itertools;
use tracewheel_store::Waste;
use tracewheel_store::tables::ToolCall;

use super::step::{Step, file_key};
use crate::HashMap;
use crate::meaning::{Change, Edit};

/// A file, what an edit took out of it, and what it put in.
type Swap = (u64, u64, u64);

struct Made {
    row: usize,
    seq: i64,
    only_adds: bool,
    /// The row of the edit that this one took back.
    undid: Option<usize>,
}

#[derive(Default)]
pub(super) struct Edits {
    made: HashMap<Swap, Made>,
    /// The `seq` of the latest check.
    checked_at: i64,
}

impl Edits {
    /// `ran_at` is the `seq` of the latest call that may have run anything but a check.
    pub(super) fn add(&mut self, Step { call, intent, .. }: Step, ran_at: i64, earlier: &mut [ToolCall]) {
        if call.check_result.is_some() {
            self.checked_at = call.seq;
        }
        // A call that edits several files is not undone by taking back one.
        let [edit] = intent.edits.as_slice() else { return };
        let Some((file, old, new)) = swap(edit) else { return };
        let mut undid = None;
        if let Some(made) = self.made.remove(&(file, new, old)) {
            // Lines that are added, run and removed are a probe, as a debugging print is.
            let is_probe = made.only_adds && made.seq < ran_at.max(self.checked_at);
            match made.undid {
                // A fix that is taken out and put back shows that a test fails without it.
                Some(first) => earlier[first].waste = None,
                None if is_probe => {}
                None => {
                    earlier[made.row].waste = Some(Waste::Undone);
                    undid = Some(made.row);
                }
            }
        }
        let only_adds = edit.removed.as_ref().is_some_and(|lines| lines.hashes.is_empty());
        self.made.insert((file, old, new), Made { row: earlier.len(), seq: call.seq, only_adds, undid });
    }
}

/// Lines that are only added, and then only removed, may have been moved. So there the whole texts must match.
fn swap(edit: &Edit) -> Option<Swap> {
    let (removed, added) = edit.removed.as_ref().zip(edit.added.as_ref()).filter(|_| edit.change == Change::Update)?;
    let of_lines = |hashes: &[u32]| {
        let bytes = hashes.iter().sorted_unstable().flat_map(|hash| hash.to_le_bytes()).collect_vec();
        xxhash_rust::xxh3::xxh3_64(&bytes)
    };
    let (old, new) = if removed.hashes.is_empty() || added.hashes.is_empty() {
        edit.texts.map(|(old, new)| (u64::from(old), u64::from(new)))?
    } else {
        (of_lines(&removed.hashes), of_lines(&added.hashes))
    };
    (old != new).then(|| (file_key(&edit.path), old, new))
}
