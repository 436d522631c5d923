//! What a session has been shown in one turn, and whether a call only asks for it again.

use std::collections::VecDeque;

use itertools::Itertools;
use tracewheel_store::tables::ToolCall;
use tracewheel_store::{CheckResult, Kind, Waste};

use super::changes::Changes;
use super::step::{Step, file_key};
use crate::HashMap;
use crate::meaning::{Change, Shown};

/// The latest stretches of a file, and absent words of a scope, that are kept. It bounds the work for a call.
const KEPT: usize = 64;
/// Lines that the model wrote have no numbers, so after this many calls it may need to see them.
const WRITTEN_CALLS: i64 = 10;

/// When the session learnt something.
#[derive(Clone, Copy)]
struct Moment {
    seq: i64,
    response: i64,
}

impl Moment {
    fn of(call: &ToolCall) -> Self {
        Self { seq: call.seq, response: call.response_number }
    }

    /// A model has not seen the results of the calls that it asks for together.
    fn is_known_to(self, call: &ToolCall, changed_at: i64) -> bool {
        self.seq >= changed_at && self.response < call.response_number
    }
}

struct Stretch {
    first: i64,
    last: i64,
    at: Moment,
    /// The `call_number` of the last call that is expected to know it.
    until: i64,
}

/// A kind, a target, a result and, where they matter, the arguments.
type Answer = (Kind, u64, Option<u64>, Option<u64>);

#[derive(Default)]
pub(super) struct Seen {
    answers: HashMap<Answer, Moment>,
    stretches: HashMap<u64, VecDeque<Stretch>>,
    /// By scope: the words that a search did not find.
    absent: HashMap<u32, VecDeque<(String, Moment)>>,
    /// By source: the filters of its latest run.
    runs: HashMap<u32, (u32, Moment)>,
    /// The latest run of tests, if it failed.
    failed_tests: Option<Moment>,
    too_large: HashMap<u64, Moment>,
}

impl Seen {
    /// How a call that succeeded repeats what the session had been shown, if it does.
    pub(super) fn repeated_by(&self, step: Step, changes: &Changes) -> Option<Waste> {
        let call = step.call;
        let knows = |answer: Answer| {
            self.answers.get(&answer).is_some_and(|at| at.is_known_to(call, changed_at(call, changes)))
        };
        match call.kind {
            Kind::Read => {
                let is_same = answer(call).is_some_and(knows) || (call.is_unchanged_read && knows(any_read(call)));
                (is_same || self.has_lines(step, changes)).then_some(Waste::Reread)
            }
            Kind::Search | Kind::List => {
                (answer(call).is_some_and(knows) || self.lacks_pattern(step, changes)).then_some(Waste::AnsweredSearch)
            }
            Kind::Shell => self.has_run(step, changes).then_some(Waste::Rerun),
            _ => None,
        }
    }

    /// After a command only an equal result proves a repeat, so line numbers count until then.
    fn has_lines(&self, Step { call, intent, signals, .. }: Step, changes: &Changes) -> bool {
        let file = file_key(&call.target);
        let (Some(first), Some(last), Some(stretches)) = (call.first_line, call.last_line, self.stretches.get(&file))
        else {
            return false;
        };
        let ends_empty = intent.shown == Shown::Numbered && signals.is_some_and(|signals| signals.listing.ends_empty);
        let last = last - i64::from(last > first && ends_empty);
        let changed_at = changes.of_file(file).max(changes.unseen);
        let known =
            stretches.iter().filter(|one| one.at.is_known_to(call, changed_at) && call.call_number <= one.until);
        let first_new = known
            .sorted_unstable_by_key(|one| one.first)
            .fold(first, |next, one| if one.first <= next { next.max(one.last + 1) } else { next });
        first_new > last
    }

    fn lacks_pattern(&self, Step { call, intent, .. }: Step, changes: &Changes) -> bool {
        let Some(absent) = intent.search.as_ref().and_then(|search| self.absent.get(&search.scope)) else {
            return false;
        };
        let is_absent = |choice: &str| {
            absent
                .iter()
                .any(|(word, at)| choice.contains(word.as_str()) && at.is_known_to(call, changes.of_anything()))
        };
        call.is_empty_result == Some(true) && choices(&call.target).is_some_and(|mut choices| choices.all(is_absent))
    }

    fn has_run(&self, Step { call, intent, .. }: Step, changes: &Changes) -> bool {
        let (gist, is_known) = (&intent.gist, |at: Moment| at.is_known_to(call, changes.of_anything()));
        let Some(source) = gist.source else { return false };
        let is_other_slice =
            self.runs.get(&source).is_some_and(|&(filters, at)| filters != gist.filters && is_known(at));
        // The tests are often spelled another way the second time, as by the runner in place of its task.
        let picks_known_failures = gist.runs_tests
            && gist.seeks_failures
            && gist.is_passive
            && call.check_result == Some(CheckResult::Failed)
            && self.failed_tests.is_some_and(is_known);
        is_other_slice || picks_known_failures
    }

    /// For a read that was refused for its size: whether one of that file had been before.
    pub(super) fn was_too_large(&mut self, call: &ToolCall) -> bool {
        self.too_large.entry(file_key(&call.target)).or_insert(Moment::of(call)).is_known_to(call, 0)
    }

    /// Remembers what a call that succeeded has shown.
    pub(super) fn add(&mut self, Step { call, intent, signals, .. }: Step, changes: &Changes) {
        let at = Moment::of(call);
        if matches!(call.kind, Kind::Read | Kind::Search | Kind::List) {
            let changed_at = changed_at(call, changes);
            for answer in answer(call).into_iter().chain((call.kind == Kind::Read).then(|| any_read(call))) {
                let first = self.answers.entry(answer).or_insert(at);
                if first.seq < changed_at {
                    *first = at;
                }
            }
        }
        let mut show = |path: &str, (first, last): (i64, i64), until: i64| {
            keep(self.stretches.entry(file_key(path)).or_default(), Stretch { first, last, at, until });
        };
        if let Some(lines) = call.first_line.zip(call.last_line) {
            show(&call.target, lines, i64::MAX);
        }
        for edit in intent.edits.iter().filter(|_| intent.command.is_none()) {
            if let (Change::Create | Change::Overwrite, Some(lines)) = (edit.change, &edit.added) {
                show(&edit.path, (1, lines.count), call.call_number + WRITTEN_CALLS);
            }
        }
        if let Some((search, signals)) = intent.search.as_ref().zip(signals) {
            if let Some(file) = &search.place {
                signals.listing.excerpts().for_each(|lines| show(file, lines, i64::MAX));
            }
            if signals.is_empty {
                for word in choices(&call.target).into_iter().flatten().filter(|choice| is_word(choice)) {
                    keep(self.absent.entry(search.scope).or_default(), (word.to_owned(), at));
                }
            }
        }
        if call.kind == Kind::Shell {
            self.runs.extend(intent.gist.source.map(|source| (source, (intent.gist.filters, at))));
            if intent.gist.runs_tests {
                self.failed_tests = (call.check_result == Some(CheckResult::Failed)).then_some(at);
            }
        }
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == KEPT {
        latest.pop_front();
    }
    latest.push_back(item);
}

/// Two different searches that find the same, or nothing, each told the model something.
fn answer(call: &ToolCall) -> Option<Answer> {
    let is_text = call.kind == Kind::Read && call.is_empty_result == Some(false);
    let arguments = if is_text { None } else { Some(call.arguments_hash?) };
    Some((call.kind, file_key(&call.target), Some(call.result_hash?), arguments))
}

fn any_read(call: &ToolCall) -> Answer {
    (Kind::Read, file_key(&call.target), None, None)
}

/// A read is outdated by a change to its files, and a search or a list by a change to any.
fn changed_at(call: &ToolCall, changes: &Changes) -> i64 {
    match call.kind {
        Kind::Read => call.targets.iter().map(|path| changes.of_file(file_key(path))).max().unwrap_or_default(),
        _ => changes.any_file,
    }
}

/// The alternatives of a pattern, unless a group or an optional part makes them hard to tell.
fn choices(pattern: &str) -> Option<impl Iterator<Item = &str>> {
    (!pattern.contains(['(', '[', '{', '?', '\\'])).then(|| pattern.split('|'))
}

fn is_word(choice: &str) -> bool {
    !choice.is_empty() && choice.chars().all(|character| character.is_alphanumeric() || "_- ".contains(character))
}
