//! One turn of a replayed session, as a case. What the log cannot supply stays null.

use itertools::Itertools;
use serde_json::Value;
use tracewheel_analytics::{Answer, Record, record};

use super::Reading;
use super::candidate::Candidate;
use super::fields::{text, value};
use super::redact::Redactor;
use super::strings::excerpt;
use crate::set::{Case, Cause, ExpectedCall, Source, Words};

const MOST_EARLIER_PROMPTS: usize = 8;
const MOST_EXPECTED_EDITS: usize = 10;
const QUOTED_CHARACTERS: usize = 300;
/// A prompt with fewer words leans on the one before it.
const SELF_CONTAINED_WORDS: usize = 8;

/// A root session's steps, in order.
pub(super) struct Replay(pub(super) Answer);

fn is(step: &Record, field: &str, wanted: &str) -> bool {
    text(step, field) == Some(wanted)
}

/// Other prompts were typed mid-turn or given to a sub-agent, and have no task type.
fn starts_turn(step: &Record) -> bool {
    is(step, "step", "prompt") && text(step, "kind").is_some()
}

fn is_edit(step: &Record) -> bool {
    is(step, "status", "ok") && (is(step, "kind", "edit") || is(step, "kind", "write"))
}

impl Replay {
    pub(super) fn about(&self, field: &str) -> Option<&str> {
        text(&self.0.summary, field)
    }

    pub(super) fn turns(&self) -> impl Iterator<Item = &str> {
        self.0.rows.iter().filter(|step| starts_turn(step)).filter_map(|step| text(step, "turn_id"))
    }

    /// The one turn that an id or its beginning names, itself or by a call.
    pub(super) fn turn_named(&self, id: &str) -> Option<&str> {
        let of_calls = self.0.rows.iter().filter(|step| is(step, "call_id", id));
        let mut exact =
            self.turns().filter(|turn| *turn == id).chain(of_calls.filter_map(|step| text(step, "turn_id")));
        exact.next().or_else(|| self.turns().filter(|turn| turn.starts_with(id)).exactly_one().ok())
    }

    /// `None` where the prompt's text was not kept.
    pub(super) fn draft(&self, turn: &str, candidate: Option<&Candidate>, reading: &dyn Reading) -> Option<Case> {
        let redactor = Redactor::new(reading, self.about("cwd"));
        let prompts = self.0.rows.iter().enumerate().filter(|(_, step)| starts_turn(step)).collect_vec();
        let own = prompts.iter().position(|(_, step)| is(step, "turn_id", turn))?;
        let asked = |index: usize| text(prompts.get(index)?.1, "text").filter(|prompt| !prompt.trim().is_empty());
        let stands_alone = |prompt: &str| {
            Words::of(prompt).count() >= SELF_CONTAINED_WORDS
                && reading.task_type(prompt).is_some()
                && !reading.is_correction(prompt)
        };
        let earliest = own.saturating_sub(MOST_EARLIER_PROMPTS);
        let first = (earliest..=own).rfind(|index| asked(*index).is_some_and(stands_alone)).unwrap_or(earliest);

        let steps = self.0.rows.iter().filter(|step| is(step, "turn_id", turn)).collect_vec();
        let mut checks = steps.iter().rev().filter(|step| text(step, "check_result").is_some());
        let check = checks.find_map(|step| {
            let command = redactor.intact(&reading.check_command(text(step, "text")?)?)?;
            Some((*step, command.trim_start_matches("cd . && ").to_owned()))
        });
        // The edits of a turn that was rejected, or never passed a check, are no example to follow.
        let is_sound = check.as_ref().is_some_and(|(step, _)| is(step, "check_result", "passed"))
            && !candidate.is_some_and(Candidate::is_rejected);
        let edits = steps.iter().filter(|step| is_sound && is_edit(step)).flat_map(|step| {
            let paths = step.get("paths").and_then(Value::as_array).into_iter().flatten();
            let inside = paths.filter_map(|path| Some(redactor.intact(path.as_str()?)?.strip_prefix("./")?.to_owned()));
            inside.map(|path| expected_call(step, Some(path)))
        });
        let edits = edits.unique_by(|call| call.target.clone()).take(MOST_EXPECTED_EDITS);
        let checking =
            check.iter().map(|(step, _)| expected_call(step, text(step, "target").and_then(|it| redactor.intact(it))));

        let evidence = candidate.iter().flat_map(|turn| &turn.signals).map(|signal| redactor.text(&signal.evidence));
        let steers = steps.iter().filter(|step| is(step, "step", "prompt") && !starts_turn(step));
        let steers = steers.filter(|step| text(step, "session_id") == text(prompts[own].1, "session_id"));
        let replies = steers.filter_map(|step| text(step, "text")).chain(asked(own + 1));
        let corrections = replies
            .filter(|reply| reading.is_correction(reply))
            .map(|reply| format!("The person said: {}", excerpt(&redactor.text(reply), QUOTED_CHARACTERS)));

        let (commit, is_clean) = self.commit_before(prompts[first].0);
        let start = prompts[own].1;
        let mut other = record! {
            "project": self.about("project").and_then(|name| redactor.intact(name)), "agent": self.about("agent"),
            "model": value(start, "model"), "started_at": value(start, "started_at"),
        };
        other.extend(commit.filter(|_| !is_clean).map(|hash| ("last_commit".to_owned(), hash.into())));
        Some(Case {
            prompt: redactor.text(asked(own)?),
            earlier_prompts: (first..own).filter_map(asked).map(|prompt| redactor.text(prompt)).collect(),
            repository: self.about("repository").and_then(|address| Redactor::new(reading, None).intact(address)),
            commit: commit.filter(|_| is_clean).map(str::to_owned),
            expected_calls: edits.chain(checking).collect(),
            check: check.as_ref().map(|(_, command)| command.clone()),
            task_type: text(start, "kind").map(str::to_owned),
            cause: Some(candidate.map_or(Cause::Unclear, |turn| turn.cause)),
            pitfalls: evidence.chain(corrections).collect(),
            source: Source {
                session_id: text(start, "session_id").map(str::to_owned),
                turn_id: Some(turn.to_owned()),
                commit: None,
                other,
            },
            ..Case::default()
        })
    }

    /// The last commit known before a step, and whether the agent had left it unchanged.
    fn commit_before(&self, step: usize) -> (Option<&str>, bool) {
        let before = &self.0.rows[..step];
        let made = before.iter().rposition(|step| is(step, "step", "event") && is(step, "kind", "commit"));
        let commit = made.map_or(self.about("commit_sha"), |made| text(&before[made], "text"));
        (commit, !before[made.unwrap_or(0)..].iter().any(is_edit))
    }
}

/// The tool's name is left open, so that any agent can pass.
fn expected_call(step: &Record, target: Option<String>) -> ExpectedCall {
    ExpectedCall { kind: text(step, "kind").map(str::to_owned), target, ..ExpectedCall::default() }
}
