//! The lines that a turn wrote in one file, and how often it has rewritten each.

use std::iter::repeat_n;

use tracewheel_store::Operation;

use crate::meaning::{Change, Edit};
use crate::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct OwnLines {
    lines: HashMap<u32, Written>,
    /// Every line of a new file is the turn's own, also where an edit shows only a part of one.
    creation: Option<Written>,
}

#[derive(Clone, Copy)]
struct Written {
    response: i64,
    rewrites: i64,
}

/// What an edit did to the turn's earlier work.
#[derive(Clone, Copy)]
pub(super) struct Replaced {
    pub(super) lines: i64,
    /// How often the turn has rewritten that passage, this edit included.
    pub(super) rewrites: i64,
}

impl OwnLines {
    /// Returns nothing where the call does not show the lines.
    pub(super) fn apply(&mut self, edit: &Edit, operation: Operation, response: i64) -> Option<Replaced> {
        if operation == Operation::Create {
            self.creation = Some(Written { response, rewrites: 0 });
        }
        let added = edit.added.iter().flat_map(|lines| &lines.hashes).copied();
        let (own, others) = match (&edit.removed, &edit.added) {
            (Some(removed), _) if edit.change == Change::Update => {
                let own: Vec<Written> = removed.hashes.iter().filter_map(|line| self.lines.remove(line)).collect();
                let others = removed.hashes.len() - own.len();
                (own, others)
            }
            (None, None) => return None,
            // The whole file is replaced or gone.
            _ => {
                let kept: HashSet<u32> = added.clone().collect();
                let own: Vec<Written> =
                    self.lines.extract_if(|line, _| !kept.contains(line)).map(|(_, written)| written).collect();
                (own, 0)
            }
        };

        // The edits of one response are one attempt.
        let count = |written: &Written| written.rewrites + i64::from(written.response != response);
        let of_others = repeat_n(self.creation.as_ref().map_or(0, count), others);
        let mut counts: Vec<i64> = own.iter().map(count).chain(of_others).collect();
        // The median, since a line such as `return nil` is found in passages that have nothing else in common.
        counts.sort_unstable();
        let rewrites = counts.get(counts.len() / 2).copied().unwrap_or(0);
        for line in added {
            self.lines.entry(line).or_insert(Written { response, rewrites });
        }
        Some(Replaced { lines: own.len() as i64, rewrites })
    }
}
