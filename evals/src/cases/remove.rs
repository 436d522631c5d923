//! Takes cases out of the set, and puts them back.

use std::path::Path;

use tracewheel_analytics::{Answer, record};

use super::label::named;
use super::status::table_of;
use crate::Result;
use crate::error::usage;
use crate::set::{EvalSet, RemovedLine};

/// An id that names no case keeps all in. The summary's `lines` are what [`restore`] takes, in their order.
pub fn remove(path: &Path, ids: &[String]) -> Result<Answer> {
    if ids.is_empty() {
        return Err(usage("name the cases to remove by their ids"));
    }
    EvalSet::change(path, |set| {
        let removed = named(set, ids)?;
        let mut lines = removed.iter().map(|case| set.remove(&case.id)).collect::<Result<Vec<_>>>()?;
        lines.sort_by_key(|line| line.number);
        let summary = record! {
            "set": path.display().to_string(), "removed": removed.len(), "cases": set.cases().len(), "lines": lines,
        };
        Ok(Answer { summary, ..table_of(&removed) })
    })
}

pub fn restore(path: &Path, removed: &RemovedLine) -> Result<Answer> {
    EvalSet::change(path, |set| {
        let case = set.put_back(removed).map_err(|reason| usage(format!("the case cannot be put back: {reason}")))?;
        let summary = record! {"set": path.display().to_string(), "cases": set.cases().len()};
        Ok(Answer { summary, ..table_of(&[case]) })
    })
}
