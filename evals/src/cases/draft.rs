//! One turn of a replayed session, as a case. What the log cannot supply stays null.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::json;
use tracewheel_analytics::{Record, record};

use super::candidate::{Candidate, Signal};
use super::fields::{is, text, texts, value};
use super::files::is_test;
use super::flags::START;
use super::redact::Redactor;
use super::replay::{Episode, is_edit, is_event, starts_turn};
use super::strings::{excerpt, pattern};
use super::{Reading, conduct};
use crate::set::{Case, Cause, ExpectedCall, Source, Words};

const MOST_EARLIER_PROMPTS: usize = 8;
const MOST_EXPECTED_EDITS: usize = 10;
const QUOTED_CHARACTERS: usize = 300;
/// Of a longer answer the end is kept, where its questions and proposals are.
const ANSWER_BYTES: usize = 6000;
/// A prompt with fewer words leans on the one before it.
const SELF_CONTAINED_WORDS: usize = 8;

static RUNS_TESTS: LazyLock<Regex> = LazyLock::new(|| pattern("test|spec|jest|mocha"));

impl<'a> Episode<'a> {
    /// `root` is the repository's folder on the session's machine, if a clone has given the start.
    pub(super) fn draft(&self, candidate: Option<&Candidate>, root: Option<&str>, reading: &dyn Reading) -> Case {
        let about = |field| self.replay.about(field);
        let redactor = Redactor::new(reading, root.or(about("cwd")));
        let earlier = self.earlier_prompts(reading);
        // Where the turn's own start is lost, the work can begin again from the first of its prompts.
        let mut starts = [self.own.start].into_iter().chain(earlier.first().copied());
        let logged = starts.find_map(|step| Some((step, self.logged_commit(step).filter(|known| known.is_clean)?)));
        let logged = logged.filter(|_| root.is_none());
        let is_redone = logged.as_ref().is_some_and(|(step, _)| *step != self.own.start);
        let answer = self.last_answer().filter(|_| !earlier.is_empty() && !is_redone);
        let context = earlier.iter().filter_map(|step| text(&self.steps[*step], "text")).chain(answer.as_deref());

        let start = self.prompt();
        let mut other = record! {
            "project": about("project").and_then(|name| redactor.intact(name)), "agent": about("agent"),
            "model": value(start, "model"), "started_at": value(start, "started_at"),
        };
        if let Some((_, known)) = &logged {
            let before = if is_redone { "earlier_prompts" } else { "prompt" };
            other.insert(START.to_owned(), json!({"found_by": known.found_by, "before": before}));
        } else if let Some(known) = self.logged_commit(self.own.start).filter(|_| root.is_none()) {
            other.insert("last_commit".to_owned(), json!(known.hash));
        }

        let signals: &[Signal] = candidate.map_or(&[], |turn| turn.signals.as_slice());
        let evidence = |signal: &Signal| redactor.text(&signal.evidence);
        let quote = |said: &str| excerpt(&redactor.text(said), QUOTED_CHARACTERS);
        let said = self.objections(reading).into_iter().map(quote).collect_vec();
        let broken = signals.iter().filter(|signal| signal.is_broken_rule()).map(evidence).collect_vec();
        let complaints = said.iter().map(|said| format!("The person said: {said}"));
        let check = self.check(root, reading);
        Case {
            prompt: redactor.text(text(start, "text").unwrap_or_default()),
            earlier_prompts: context.map(|prompt| redactor.text(prompt)).collect(),
            repository: about("repository").and_then(|address| Redactor::new(reading, None).intact(address)),
            commit: logged.map(|(_, known)| known.hash.to_owned()),
            expected_calls: self.expected_calls(check.as_ref().map(|(step, _)| *step), candidate, &redactor),
            check: check.map(|(_, command)| command),
            assertions: conduct::assertions(self, signals, reading, &redactor),
            rubric: conduct::rubric(&broken, &said),
            task_type: text(start, "kind").map(str::to_owned),
            cause: Some(candidate.map_or(Cause::Unclear, |turn| turn.cause)),
            pitfalls: signals.iter().map(evidence).chain(complaints).collect(),
            source: Source {
                session_id: text(start, "session_id").map(str::to_owned),
                turn_id: text(start, "turn_id").map(str::to_owned),
                commit: None,
                other,
            },
            ..Case::default()
        }
    }

    /// The steps of the prompts that this one leans on, back to one that stands alone.
    fn earlier_prompts(&self, reading: &dyn Reading) -> Vec<usize> {
        let stands_alone = |step: &usize| {
            text(&self.steps[*step], "text").is_some_and(|prompt| {
                Words::of(reading.own_words(prompt)).count() >= SELF_CONTAINED_WORDS
                    && reading.task_type(prompt).is_some()
                    && !reading.is_correction(prompt)
            })
        };
        let prompts = self.steps[..=self.own.start].iter().positions(starts_turn).collect_vec();
        let near = &prompts[prompts.len().saturating_sub(MOST_EARLIER_PROMPTS + 1)..];
        let first = near.iter().rposition(stands_alone).unwrap_or(0);
        near[first..].iter().copied().filter(|step| *step < self.own.start).collect()
    }

    /// "Do the second one" means nothing without what it answers.
    fn last_answer(&self) -> Option<String> {
        let before = self.steps[..self.own.start].iter().rev().take_while(|step| !starts_turn(step));
        let own = before.filter(|step| text(step, "session_id") == text(self.prompt(), "session_id"));
        let answer = own.filter(|step| is(step, "step", "response")).find_map(|step| text(step, "text"))?;
        let end = &answer[answer.ceil_char_boundary(answer.len().saturating_sub(ANSWER_BYTES))..];
        Some(format!("(The agent answered:)\n\n{end}"))
    }

    /// The check that the work finally passed, else the last that was tried. Changed tests need one that runs tests.
    fn check(&self, root: Option<&str>, reading: &dyn Reading) -> Option<(&'a Record, String)> {
        let cwd = self.replay.about("cwd");
        let redactor = Redactor::new(reading, cwd);
        let latest = |steps: &'a [Record], is_wanted: &dyn Fn(&Record, &str) -> bool| {
            steps.iter().rev().filter(|step| text(step, "check_result").is_some()).find_map(|step| {
                let command = redactor.intact(&reading.check_command(text(step, "text")?)?)?;
                is_wanted(step, &command).then(|| (step, command.trim_start_matches("cd . && ").to_owned()))
            })
        };
        let passed = |step: &Record, _: &str| is(step, "check_result", "passed");
        let tests_passed = |step: &Record, command: &str| passed(step, command) && RUNS_TESTS.is_match(command);
        let changes_tests = self.all_steps().iter().flat_map(|step| texts(step, "paths")).any(is_test);
        let (step, command) = latest(self.all_steps(), &tests_passed)
            .or_else(|| changes_tests.then(|| latest(self.steps, &tests_passed)).flatten())
            .or_else(|| latest(self.correcting_steps(), &passed))
            .or_else(|| latest(self.own_steps(), &|_: &Record, _: &str| true))?;
        match cwd.zip(root).and_then(|(cwd, root)| cwd.strip_prefix(root)).filter(|below| !below.is_empty()) {
            Some(below) => Some((step, format!("cd {} && {command}", shlex::try_quote(&format!(".{below}")).ok()?))),
            None => Some((step, command)),
        }
    }

    /// The edits of a turn that was rejected, or did not end on a check that passed, are no example to follow.
    fn expected_calls(
        &self,
        check: Option<&Record>,
        candidate: Option<&Candidate>,
        redactor: &Redactor,
    ) -> Vec<ExpectedCall> {
        let last_result = self.own_steps().iter().rev().find_map(|step| text(step, "check_result"));
        let is_sound =
            check.is_some() && last_result == Some("passed") && !candidate.is_some_and(Candidate::is_rejected);
        let edits = self.own_steps().iter().filter(|step| is_sound && is_edit(step)).flat_map(|step| {
            let inside = texts(step, "paths").into_iter().filter_map(|path| redactor.inside(path));
            inside.map(|path| expected_call(step, Some(path))).collect_vec()
        });
        let checking = check.map(|step| expected_call(step, text(step, "target").and_then(|it| redactor.intact(it))));
        edits.unique_by(|call| call.target.clone()).take(MOST_EXPECTED_EDITS).chain(checking).collect()
    }

    /// The commit that the working folder stood at before a prompt, as far as the store shows.
    fn logged_commit(&self, prompt: usize) -> Option<Logged<'a>> {
        let before = &self.steps[..prompt];
        let made = before.iter().rposition(|step| is_event(step, "commit"));
        let (found_by, hash) = match (text(&self.steps[prompt], "start_commit"), made) {
            (Some(hash), _) => ("reflog", hash),
            (None, Some(made)) => ("own_commit", text(&before[made], "text")?),
            (None, None) => ("log", self.replay.about("commit_sha")?),
        };
        Some(Logged { hash, found_by, is_clean: !before[made.unwrap_or(0)..].iter().any(is_edit) })
    }
}

struct Logged<'a> {
    hash: &'a str,
    found_by: &'static str,
    /// The agent had edited nothing since.
    is_clean: bool,
}

/// The tool's name is left open, so that any agent can pass.
fn expected_call(step: &Record, target: Option<String>) -> ExpectedCall {
    ExpectedCall { kind: text(step, "kind").map(str::to_owned), target, ..ExpectedCall::default() }
}
