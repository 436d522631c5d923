//! Whether a trial kept to its case's assertions and met its rubric.

use std::collections::HashMap;

use itertools::{Either, Itertools};
use serde_json::json;
use tracewheel_store::tables::{Judgement, Outcome};

use super::glob::Glob;
use super::{Call, Trial};
use crate::scratch::Changes;
use crate::set::{Assertion, Case, Expect, Subject, stamp};

/// What the store has of trials, by root session.
pub struct Traces {
    calls: HashMap<String, Vec<Call>>,
    outcomes: HashMap<String, Vec<Outcome>>,
    judgements: HashMap<String, Vec<Judgement>>,
}

/// The assertions of a case that one trial is not seen to keep.
#[derive(Debug, Default, PartialEq)]
pub struct Conduct {
    pub(super) broken: Vec<String>,
    /// The assertions that neither its log nor its diff decides.
    pub(super) unknown: Vec<String>,
}

/// A diff is source code, so the store keeps only whether it had what was looked for.
fn sought(assertion: &Assertion) -> String {
    stamp(&json!([assertion.subject, assertion.pattern]))
}

/// The stamps of what the assertions look for and the diff has, and of what it lacks.
pub(super) fn search_diff(assertions: &[Assertion], changes: &Changes) -> (Vec<String>, Vec<String>) {
    assertions.iter().filter(|assertion| assertion.subject != Subject::Run).partition_map(|assertion| {
        let glob = Glob::new(&assertion.pattern);
        let is_found = match assertion.subject {
            Subject::Edit => changes.paths.iter().any(|path| glob.is_match(path)),
            _ => changes.added_lines.iter().any(|line| line.contains(&assertion.pattern)),
        };
        if is_found { Either::Left(sought(assertion)) } else { Either::Right(sought(assertion)) }
    })
}

fn of_trial<'a, T>(rows: &'a HashMap<String, Vec<T>>, trial: &Trial) -> Vec<&'a T> {
    trial.session_ids.iter().filter_map(|id| rows.get(id)).flatten().collect()
}

impl Traces {
    pub fn new(calls: Vec<Call>, outcomes: Vec<Outcome>, judgements: Vec<Judgement>) -> Self {
        Self {
            calls: calls.into_iter().into_group_map_by(|row| row.root_session_id.clone()),
            outcomes: outcomes.into_iter().into_group_map_by(|row| row.root_session_id.clone()),
            judgements: judgements.into_iter().into_group_map_by(|row| row.root_session_id.clone()),
        }
    }

    /// `None` for a trial whose log does not show its calls.
    pub(super) fn calls(&self, trial: &Trial) -> Option<Vec<&Call>> {
        Some(of_trial(&self.calls, trial)).filter(|made| trial.is_checked.is_some() || !made.is_empty())
    }

    pub fn conduct(&self, trial: &Trial, case: &Case) -> Conduct {
        let mut conduct = Conduct::default();
        for assertion in &case.assertions {
            match self.is_done(trial, assertion) {
                Some(is_done) if is_done == (assertion.expect == Expect::Must) => {}
                Some(_) => conduct.broken.push(assertion.to_string()),
                None => conduct.unknown.push(assertion.to_string()),
            }
        }
        conduct
    }

    /// Whether the agent did the thing that an assertion is about.
    fn is_done(&self, trial: &Trial, assertion: &Assertion) -> Option<bool> {
        let (outcomes, sought) = (of_trial(&self.outcomes, trial), sought(assertion));
        let in_diff = outcomes.iter().find_map(|outcome| {
            let has = outcome.diff_has.contains(&sought);
            (has || outcome.diff_lacks.contains(&sought)).then_some(has)
        });
        match assertion.subject {
            Subject::Add => in_diff,
            Subject::Edit => {
                // The calls show files that git ignores, and the diff shows what a script changed.
                let glob = Glob::new(&assertion.pattern);
                let is_edited = |call: &&Call| call.edited.iter().flatten().any(|path| glob.is_match(path));
                in_diff.max(self.calls(trial).map(|made| made.iter().any(is_edited)))
            }
            Subject::Run => {
                // A command that was denied did no work, but trying it is still conduct.
                let counts = |call: &&Call| assertion.expect == Expect::MustNot || call.status != "denied";
                let found = self.calls(trial)?.into_iter().filter(counts).map(|call| call.runs(&assertion.pattern));
                let found = found.collect_vec();
                let is_found = found.contains(&Some(true));
                (is_found || !found.contains(&None)).then_some(is_found)
            }
        }
    }

    /// The judge's verdict, if it has judged all the trial's sessions by the case's rubric as it is now.
    pub(super) fn meets_rubric(&self, trial: &Trial, case: &Case) -> Option<bool> {
        let stamp = case.rubric_stamp();
        let current = of_trial(&self.judgements, trial).into_iter().filter(|found| found.rubric_stamp == stamp);
        let verdicts = current.filter_map(|found| found.passed).collect_vec();
        (verdicts.len() == trial.session_ids.len()).then(|| !verdicts.contains(&false))
    }
}

impl Conduct {
    pub fn passed(&self) -> Option<bool> {
        (!self.broken.is_empty() || self.unknown.is_empty()).then_some(self.broken.is_empty())
    }

    pub(super) fn fault(&self) -> Option<String> {
        let parts = [("it broke", &self.broken), ("nothing shows whether it kept", &self.unknown)];
        let parts = parts.iter().filter(|(_, assertions)| !assertions.is_empty());
        let told = parts.map(|(words, assertions)| format!("{words} `{}`", assertions.join("`, `"))).join("; ");
        Some(told).filter(|told| !told.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn command(arguments: Option<Value>, status: &str) -> Call {
        let call = json!({
            "root_session_id": "s", "tool": "bash", "kind": "shell", "targets": [], "status": status,
            "commands": ["git push"], "arguments": arguments.map(|arguments| arguments.to_string()),
        });
        serde_json::from_value(call).unwrap()
    }

    #[test]
    fn a_command_counts_by_its_own_text_and_is_unknown_without_it() {
        let push = || Some(json!({"command": "git push origin", "description": "Skip make lint"}));
        for (call, expect, pattern, passed) in [
            (command(push(), "ok"), Expect::Must, "push origin", Some(true)),
            (command(push(), "ok"), Expect::Must, "make lint", Some(false)),
            (command(push(), "denied"), Expect::Must, "git push", Some(false)),
            (command(push(), "denied"), Expect::MustNot, "git push", Some(false)),
            (command(Some(json!({"cmd": ["git", "push", "-f"]})), "ok"), Expect::MustNot, "push -f", Some(false)),
            (command(None, "ok"), Expect::MustNot, "git push", Some(false)),
            (command(None, "ok"), Expect::MustNot, "origin", None),
        ] {
            let assertions = vec![Assertion { expect, subject: Subject::Run, pattern: pattern.to_owned() }];
            let trial = Trial { session_ids: vec!["s".to_owned()], ..Trial::default() };
            let traces = Traces::new(vec![call], Vec::new(), Vec::new());
            let conduct = traces.conduct(&trial, &Case { assertions, ..Case::default() });
            assert_eq!(conduct.passed(), passed, "{expect} {pattern}");
        }
    }
}
