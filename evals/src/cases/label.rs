//! What a person says of a case.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracewheel_analytics::{Answer, Error as QueryError, record};
use tracewheel_store::TaskType;

use super::Reading;
use super::flags::{APPROXIMATE_START, EDITED_PROMPT, INFERRED_START, START};
use super::secrets::{mask_call, refuse_secret};
use super::status::table_of;
use crate::Result;
use crate::error::usage;
use crate::set::{Assertion, Case, Cause, Difficulty, EvalSet, ExpectedCall, Split};

#[rustfmt::skip]
const CLEARABLE: [&str; 20] = [
    "earlier_prompts", "interface", "repository", "commit", "start_patch", "setup", "check", "assertions", "rubric",
    "expected", "expected_calls", "task_type", "difficulty", "cause", "pitfalls", "flags", "reference_commit",
    "reference_patch", "tests", "modules",
];

/// Each is a field of a case. What is `None` stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseLabels {
    pub prompt: Option<String>,
    pub earlier_prompts: Option<Vec<String>>,
    pub interface: Option<Vec<String>>,
    pub cause: Option<Cause>,
    pub difficulty: Option<Difficulty>,
    pub task_type: Option<TaskType>,
    pub split: Option<Split>,
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub start_patch: Option<String>,
    /// The case's `source.commit`. It takes the place of any other reference.
    pub reference_commit: Option<String>,
    pub reference_patch: Option<String>,
    pub tests: Option<Vec<String>>,
    pub modules: Option<Vec<String>>,
    pub setup: Option<String>,
    pub check: Option<String>,
    pub rubric: Option<String>,
    pub expected: Option<String>,
    pub expected_calls: Option<Vec<ExpectedCall>>,
    /// Added to those that the case has, as are the next two.
    pub pitfalls: Option<Vec<String>>,
    pub assertions: Option<Vec<Assertion>>,
    pub flags: Option<Vec<String>>,
    /// The fields to empty first.
    pub clear: Option<Vec<String>>,
}

impl CaseLabels {
    pub(super) fn without_secrets(&self, reading: &dyn Reading) -> Result<Self> {
        if let Some(field) = self.clear.iter().flatten().find(|field| !CLEARABLE.contains(&field.as_str())) {
            return Err(usage(format!("`{field}` is no field that can be cleared; use {}", CLEARABLE.join(", "))));
        }
        let patterns = self.assertions.iter().flatten().map(|assertion| &assertion.pattern);
        if self.prompt.iter().chain(patterns).any(|text| text.trim().is_empty()) {
            return Err(usage("neither a prompt nor an assertion's pattern can be blank"));
        }
        for (field, typed) in [
            ("repository", &self.repository),
            ("commit", &self.commit),
            ("start_patch", &self.start_patch),
            ("reference_commit", &self.reference_commit),
            ("reference_patch", &self.reference_patch),
            ("setup", &self.setup),
            ("check", &self.check),
        ] {
            refuse_secret(field, typed.as_deref(), reading)?;
        }
        let mut labels = self.clone();
        let Self { prompt, earlier_prompts, interface, tests, modules, rubric, expected, pitfalls, flags, .. } =
            &mut labels;
        let lists = [earlier_prompts, interface, tests, modules, pitfalls, flags].into_iter().flatten().flatten();
        for text in [prompt, rubric, expected].into_iter().flatten().chain(lists) {
            *text = reading.mask_secrets(text);
        }
        for assertion in labels.assertions.iter_mut().flatten() {
            assertion.pattern = reading.mask_secrets(&assertion.pattern);
        }
        labels.expected_calls.iter_mut().flatten().for_each(|call| mask_call(call, reading));
        Ok(labels)
    }

    pub(super) fn on(&self, old: Case) -> Result<Case> {
        let (commit, mut fields) = (old.commit.clone(), json!(old));
        let clear = self.clear.as_deref().unwrap_or_default();
        for field in clear.iter().filter(|field| *field != "reference_commit") {
            fields[field] = Value::Null;
        }
        for (field, given) in self.given() {
            match (field.as_str(), given) {
                ("clear" | "reference_commit", _) => {}
                ("pitfalls" | "assertions" | "flags", Value::Array(more)) => {
                    let all = fields[&field].as_array().into_iter().flatten().chain(&more).unique().cloned().collect();
                    fields[&field] = Value::Array(all);
                }
                (_, given) => fields[&field] = given,
            }
        }
        let mut case: Case = serde_json::from_value(fields).map_err(usage)?;
        case.check.take_if(|check| check.trim().is_empty());
        if self.reference_commit.is_some() || clear.iter().any(|field| field == "reference_commit") {
            (case.source.commit, case.reference_diff) = (self.reference_commit.clone(), None);
            case.reference_patch.take_if(|_| self.reference_commit.is_some() && self.reference_patch.is_none());
        }
        // How the old commit was found says nothing of the new one.
        if case.commit != commit {
            case.source.other.shift_remove(START);
            case.flags.retain(|flag| ![INFERRED_START, APPROXIMATE_START].contains(&flag.as_str()));
        }
        Ok(case)
    }

    fn given(&self) -> Vec<(String, Value)> {
        let Value::Object(fields) = json!(self) else { return Vec::new() };
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }
}

/// An id is a case's, a start that only it has, or that of the turn that it came from.
pub(super) fn named(set: &EvalSet, ids: &[String]) -> Result<Vec<Case>> {
    let find = |id: &String| {
        let from_turn = || set.cases().iter().find(|case| case.source.turn_id.as_ref() == Some(id));
        let by_start = || set.cases().iter().filter(|case| case.id.starts_with(id)).exactly_one().ok();
        let missing = || QueryError::NotFound(format!("no case in {} has the id `{id}`", set.path().display()));
        set.get(id).or_else(from_turn).or_else(|| by_start().filter(|_| !id.is_empty())).ok_or_else(missing)
    };
    let cases = ids.iter().map(find).collect::<Result<Vec<&Case>, QueryError>>()?;
    Ok(cases.into_iter().unique_by(|case| case.id.clone()).cloned().collect())
}

/// An id that names no case keeps all unchanged.
pub fn label(path: &Path, ids: &[String], labels: &CaseLabels, reading: &dyn Reading) -> Result<Answer> {
    let labels = labels.without_secrets(reading)?;
    let given = labels.given();
    if ids.is_empty() || given.is_empty() {
        return Err(usage("give a case's id and a label, such as its difficulty"));
    }
    let clears_flags = labels.clear.iter().flatten().any(|field| field == "flags");
    EvalSet::change(path, |set| {
        let (mut labelled, mut warnings) = (Vec::new(), Vec::new());
        for old in named(set, ids)? {
            let mut new = labels.on(old.clone())?;
            new.needs_person.retain(|field| !given.iter().any(|(name, _)| name == field));
            new.masked = new.masked_fields();
            // Verifying never reads the prompt, so its verdict holds. But the tests may now want what is not asked for.
            let is_reworded = old.is_verified() && new.instruction() != old.instruction() && !clears_flags;
            if is_reworded && old.may_write("flags").is_ok() && !new.flags.iter().any(|flag| flag == EDITED_PROMPT) {
                new.flags.push(EDITED_PROMPT.to_owned());
            }
            let new = set.update(new)?;
            if old.is_verified() && !new.is_verified() {
                warnings.push(format!("{} is no longer verified; `cases verify` tries it again.", new.id));
            } else if is_reworded {
                warnings
                    .push(format!("{} stays verified. See that its prompt still asks for what is checked.", new.id));
            }
            labelled.push(new);
        }
        let summary = record! {"set": path.display().to_string(), "labelled": labelled.len()};
        Ok(Answer { summary, warnings, ..table_of(&labelled) })
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::cases::reading::Plain;
    use crate::set::Verified;

    #[test]
    fn a_verified_case_with_a_new_prompt_stays_verified_and_is_flagged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("set.jsonl");
        let case = Case { id: "a".into(), prompt: "Add a cart".into(), check: Some("make".into()), ..Case::default() };
        let line = json!(case.with_verdict(Verified::Yes, "ok".to_owned(), None)).to_string();
        for (labels, is_verified, flags, warnings) in [
            (json!({"prompt": "Add a basket"}), true, json!([EDITED_PROMPT]), 1),
            (json!({"prompt": "Add a basket", "clear": ["flags"]}), true, json!([]), 0),
            (json!({"prompt": "Add a cart", "expected": "A cart."}), true, json!([]), 0),
            (json!({"check": "make all"}), false, json!([]), 1),
        ] {
            fs::write(&path, &line).unwrap();
            let given: CaseLabels = serde_json::from_value(labels.clone()).unwrap();
            let answer = label(&path, &["a".to_owned()], &given, &Plain).unwrap();
            let case = EvalSet::read(&path).unwrap().cases()[0].clone();
            let found = (case.is_verified(), json!(case.flags), answer.warnings.len());
            assert_eq!(found, (is_verified, flags, warnings), "{labels}");
        }
    }
}
