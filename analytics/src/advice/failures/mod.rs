//! Errors that come back in a project. A red test, a type error and a conflict are ordinary work, and no such error.

mod fault;
mod harmless;
mod lint;
mod remedy;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::HashMap;

use itertools::Itertools;
use tracewheel_store::{Kind as CallKind, Status};

use super::part::{Step, Thread};
use super::pattern::{Hit, Hits, Kind, Need, Pattern, append, hit_count, note};
use crate::LogText;
use fault::{Fault, Sort, faults};
use remedy::{Later, is_retry, remedy, was_misplaced};

/// How many of the next calls are searched for what worked.
const FOLLOWING_CALLS: usize = 20;
/// Past so many calls, the work before a retry is mostly about other things.
const MENDING_CALLS: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Failures {
    hits: Hits<(Sort, String)>,
    /// When each file of a project was last read or written.
    files: HashMap<Option<String>, HashMap<String, Option<i64>>>,
}

impl Failures {
    pub(super) fn add(&mut self, thread: &Thread, log_text: LogText) {
        self.note_files(thread);
        let found: Vec<Vec<Fault>> = thread.steps.iter().map(|step| faults(step, thread, log_text)).collect();
        let steps: Vec<Later> =
            thread.steps.iter().zip(&found).map(|(step, faults)| (step, faults.as_slice())).collect();
        let failed = steps.iter().filter(|(_, faults)| !faults.is_empty());
        let failures = failed.counts_by(|(step, _)| step.call.response_number);
        let calls = thread.steps.iter().counts_by(|step| step.call.response_number);
        let costs = thread.costs();
        let cost = |step: &Step| costs.get(step.call.model_call_id.as_deref()?).copied();

        for (place, &(step, faults)) in steps.iter().enumerate().filter(|(_, (_, faults))| !faults.is_empty()) {
            let call = &step.call;
            let follows = |later: &Later| {
                later.0.call.turn_id == call.turn_id && later.0.call.response_number > call.response_number
            };
            let later: Vec<Later> = steps[place + 1..].iter().take(FOLLOWING_CALLS).copied().filter(follows).collect();
            // Failures of one response are mended together, so they share what that costs.
            let (usd, sharing) = match later.iter().take(MENDING_CALLS).position(|(next, _)| is_retry(step, next)) {
                Some(retry) => {
                    let responses = later[..=retry].iter().unique_by(|(next, _)| next.call.response_number);
                    (responses.map(|&(next, _)| cost(next)).sum::<Option<f64>>(), failures[&call.response_number])
                }
                None => (cost(step), calls[&call.response_number]),
            };
            for fault in faults.iter().filter(|fault| fault.sort != Sort::Folder || was_misplaced(step, &later)) {
                let hit = Hit {
                    usd: usd.map(|usd| usd / (sharing * faults.len()) as f64),
                    detail: fault.detail.clone(),
                    remedy: remedy(fault, step, &later, thread),
                    ..thread.hit(call)
                };
                note(&mut self.hits, (fault.sort, fault.name.clone()), hit);
            }
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        append(&mut self.hits, later.hits);
        for (project, own) in later.files {
            let files = self.files.entry(project).or_default();
            for (path, at_ms) in own {
                let last = files.entry(path).or_default();
                *last = (*last).max(at_ms);
            }
        }
    }

    /// How many things it holds.
    pub(super) fn size(&self) -> usize {
        hit_count(&self.hits) + self.files.values().map(HashMap::len).sum::<usize>()
    }

    fn note_files(&mut self, thread: &Thread) {
        let files = self.files.entry(thread.root.project.clone()).or_default();
        for Step { call, .. } in &thread.steps {
            let has_file =
                call.status == Status::Ok && matches!(call.kind, CallKind::Read | CallKind::Edit | CallKind::Write);
            if let Some(path) = thread.relative(&call.target).filter(|_| has_file) {
                // A folder is there when a file in it is.
                for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
                    let last = files.entry(path[..end].to_owned()).or_default();
                    *last = (*last).max(call.started_at.map(|at| at.0));
                }
            }
        }
    }

    pub(super) fn patterns(self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for ((project, (sort, name)), hits) in self.hits {
            // A file that was used after it had been missed was made later, or is on some branches only.
            let last_used = self.files.get(&project).and_then(|files| files.get(&name));
            let first_missed = hits.iter().map(|hit| hit.at_ms).min().flatten();
            let exists = sort == Sort::Path && last_used.is_some_and(|used| *used >= first_missed);
            let need = match sort {
                Sort::Path | Sort::Tool | Sort::Unread | Sort::TooLarge => Need::Calls,
                Sort::Hook => Need::Text,
                Sort::Lint => Need::CheckText,
                _ => Need::CommandText,
            };
            let proposal = if exists { None } else { wording::proposal(sort, &name, &hits) };
            let pattern = Pattern::new(Kind::Failure, sort.into(), project, &name, hits);
            patterns.push(Pattern { need, cause: Some(wording::cause(sort)), proposal, ..pattern });
        }
        patterns
    }
}
