//! Puts each response's tokens on the first text or call that it gave. One that gave neither keeps its own row.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::Record;

pub(super) const IS_USAGE: &str = "is_usage";
/// How many rows a response waits for its first step, while other sessions' rows come between.
const REACH: usize = 256;

#[derive(Default)]
pub(super) struct Usage {
    /// The latest rows. A response that has been merged leaves a gap.
    held: VecDeque<Option<Record>>,
    /// How many came before them.
    passed: usize,
    /// The number of each session's last row, if that is a response's usage.
    waiting: HashMap<Value, usize>,
}

impl Usage {
    /// Takes the next row, and may give an earlier one that nothing can change any more.
    pub(super) fn add(&mut self, mut row: Record) -> Option<Record> {
        let is_usage = row.shift_remove(IS_USAGE).is_some_and(|flag| flag == true);
        let is_part = !is_usage && (row["step"] == "response" || row["step"] == "call");
        let number = self.waiting.remove(&row["session_id"]).filter(|_| is_part);
        let response = number.and_then(|number| self.held.get_mut(number.checked_sub(self.passed)?)?.take());
        for (name, value) in response.into_iter().flatten() {
            if ["model", "input_tokens", "output_tokens"].contains(&&*name) {
                row.insert(name, value);
            }
        }
        if is_usage {
            self.waiting.insert(row["session_id"].clone(), self.passed + self.held.len());
        }
        self.held.push_back(Some(row));
        if self.held.len() <= REACH {
            return None;
        }
        self.passed += 1;
        self.held.pop_front().flatten()
    }

    /// The rows that are left at the end.
    pub(super) fn rest(&mut self) -> Vec<Record> {
        self.held.drain(..).flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::record;

    #[test]
    fn tokens_are_shown_once_however_far_their_step_is() {
        let usage = record! { "session_id": "main", "step": "response", "input_tokens": 7, "is_usage": true };
        let call = |session: &str| record! { "session_id": session, "step": "call", "input_tokens": Value::Null };
        for (between, holder) in [(0, "call"), (REACH - 1, "call"), (REACH, "response")] {
            let rows = [usage.clone()].into_iter().chain(vec![call("other"); between]).chain([call("main")]);
            let mut folding = Usage::default();
            let mut steps = rows.filter_map(|row| folding.add(row)).collect_vec();
            steps.extend(folding.rest());

            let counted = steps.iter().filter(|step| step["input_tokens"] == 7).exactly_one().ok().unwrap();
            assert_eq!([&counted["session_id"], &counted["step"]], ["main", holder], "{between}");
            assert_eq!(steps.iter().filter(|step| step["step"] == "call").count(), between + 1);
        }
    }
}
