//! Which later call sets out to do what a failed one did. The facts decide whether it came soon enough to be a retry.

use itertools::Itertools;
use tracewheel_store::tables::ToolCall;
use tracewheel_store::{ErrorClass, Kind, Status};

use crate::HashMap;
use crate::meaning::Intent;

/// The most that the setting `retry_window` can be.
const FURTHEST_CALL: i64 = u8::MAX as i64;
/// A shorter word or name is in too many others.
const SHORTEST_WORD: usize = 3;
const NEAR_COPY_WORDS: usize = 6;

/// A failure that no call has tried again so far.
struct Failure<'a> {
    row: usize,
    intent: &'a Intent,
    /// The session has searched or listed since.
    has_looked: bool,
    /// It has made a call of the same kind on something else.
    has_moved_on: bool,
}

#[derive(Default)]
pub(super) struct Tries<'a> {
    by_session: HashMap<&'a str, Vec<Failure<'a>>>,
}

impl<'a> Tries<'a> {
    /// Sets `next_try_number` in those of the rows before this call's that it tries again.
    pub(super) fn add(&mut self, session: &'a str, call: &ToolCall, intent: &'a Intent, earlier: &mut [ToolCall]) {
        let failures = self.by_session.entry(session).or_default();
        failures.retain_mut(|failure| {
            let failed = &mut earlier[failure.row];
            if failed.turn_id != call.turn_id || call.call_number - failed.call_number > FURTHEST_CALL {
                return false;
            }
            // What was asked for together with the failure is no reaction to it.
            if call.response_number <= failed.response_number {
                return true;
            }
            if failure.is_tried_by(failed, call, intent) {
                failed.next_try_number = Some(call.call_number);
                return false;
            }
            failure.has_looked |= matches!(call.kind, Kind::Search | Kind::List);
            failure.has_moved_on |= family(call.kind) == family(failed.kind);
            true
        });
        if call.status == Status::Failed {
            failures.push(Failure { row: earlier.len(), intent, has_looked: false, has_moved_on: false });
        }
    }
}

impl Failure<'_> {
    fn is_tried_by(&self, failed: &ToolCall, call: &ToolCall, intent: &Intent) -> bool {
        // The same tool can be offered by another server.
        let is_same_tool = failed.tool.rsplit("__").next() == call.tool.rsplit("__").next();
        let is_same_kind = family(failed.kind) == family(call.kind);
        if is_same_tool && is_same_kind && failed.arguments_hash == call.arguments_hash {
            return true;
        }
        if failed.check_result.is_none() && self.is_other_way_to_check(intent) {
            return true;
        }
        if failed.kind == Kind::Shell
            && let Some(is_alike) = is_same_command(self.intent, intent)
        {
            return is_alike;
        }
        // Without text the target is only a host, or nothing.
        if is_same_kind && failed.kind == Kind::Web {
            return self.intent.address().is_some() && self.intent.address() == intent.address();
        }
        if !is_same_kind || self.intent.targets.is_empty() {
            return false;
        }
        let is_missing = failed.error_class == Some(ErrorClass::NotFound) || failed.kind == Kind::List;
        failed.targets.iter().any(|target| call.targets.contains(target))
            || match family(failed.kind) {
                Kind::Search => is_same_pattern(&failed.target, &call.target),
                // A folder was taken for a file.
                Kind::Read if call.target.strip_prefix(&failed.target).is_some_and(|rest| rest.starts_with('/')) => {
                    true
                }
                Kind::Read | Kind::List | Kind::Edit => is_missing && self.was_meant(&failed.target, &call.target),
                _ => false,
            }
    }

    /// A check that could not start is often tried through another runner, which shares few of its words.
    fn is_other_way_to_check(&self, later: &Intent) -> bool {
        let is_check = |intent: &Intent| intent.command.as_ref().is_some_and(|command| command.check.is_some());
        let is_same_sort =
            is_check(self.intent) && is_check(later) && self.intent.gist.runs_tests == later.gist.runs_tests;
        is_same_sort && (!self.has_moved_on || self.intent.gist.words_shared_with(&later.gist).1 > 1)
    }

    /// Whether a path is what a missing one stood for.
    fn was_meant(&self, missing: &str, path: &str) -> bool {
        let ((missing_folder, missing), (folder, name)) = (folder_and_stem(missing), folder_and_stem(path));
        let is_inside = |part: &str, whole: &str| part.len() >= SHORTEST_WORD && whole.contains(part);
        let is_like = is_inside(&missing, &name) || is_inside(&name, &missing);
        let is_beside = missing_folder == folder;
        // Any two of a like name, the same folder and a search on the way are enough for the very next file.
        let signs = [is_like, is_beside, self.has_looked].into_iter().filter(|sign| *sign).count();
        missing == name || (!self.has_moved_on && signs >= 2)
    }
}

/// Whether a write creates or edits is known only once it succeeds.
fn family(kind: Kind) -> Kind {
    if kind == Kind::Write { Kind::Edit } else { kind }
}

/// Whether a command runs one of the failed one's programs with most of its words, or is a part of it.
/// None where the failed one's words are not known.
fn is_same_command(failed: &Intent, later: &Intent) -> Option<bool> {
    let (words, shared) = failed.gist.words_shared_with(&later.gist);
    let (later_words, _) = later.gist.words_shared_with(&failed.gist);
    let is_alike = 2 * shared > words || (shared == later_words && shared > 1);
    let shares_program = || programs(failed).any(|ran| programs(later).any(|runs| ran == runs));
    // Mending a command's syntax can change which programs it seems to run.
    let is_near_copy = shared >= NEAR_COPY_WORDS && 3 * shared >= 2 * words;
    (words > 0).then(|| is_near_copy || (is_alike && shares_program()))
}

/// The words that name each program, without its options. A script, a task or an address counts by its last part.
fn programs(intent: &Intent) -> impl Iterator<Item = Vec<&str>> {
    intent.command.iter().flat_map(|command| &command.programs).map(|outline| {
        let words = outline.split(' ').take_while(|word| !word.starts_with('-'));
        words.filter_map(|word| word.rsplit(['/', ':']).next()).collect_vec()
    })
}

fn is_same_pattern(failed: &str, later: &str) -> bool {
    let words = |pattern: &str| {
        let words = pattern.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.filter(|word| word.len() >= SHORTEST_WORD).map(str::to_lowercase).unique().collect_vec()
    };
    let (sought, later) = (words(failed), words(later));
    let shared = sought.iter().filter(|word| later.contains(word)).count();
    2 * shared > sought.len() || (shared > 0 && shared == later.len())
}

/// The stem is the name in lower case, without its ending or a dot before it.
fn folder_and_stem(path: &str) -> (&str, String) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let name = name.trim_start_matches('.');
    (folder, name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase())
}
