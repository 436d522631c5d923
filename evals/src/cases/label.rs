//! What a person says of a case.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracewheel_analytics::{Answer, Error as QueryError, record};
use tracewheel_store::TaskType;

use super::Reading;
use super::secrets::{mask_call, refuse_secret};
use super::status::table_of;
use crate::Result;
use crate::set::{Case, Cause, Difficulty, EvalSet, ExpectedCall};

/// Each is a field of a case. What is `None` stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseLabels {
    pub cause: Option<Cause>,
    pub difficulty: Option<Difficulty>,
    pub task_type: Option<TaskType>,
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub check: Option<String>,
    pub expected: Option<String>,
    pub expected_calls: Option<Vec<ExpectedCall>>,
    /// Added to those that the case has.
    pub pitfalls: Option<Vec<String>>,
}

impl CaseLabels {
    pub(super) fn without_secrets(&self, reading: &dyn Reading) -> Result<Self> {
        for (field, typed) in [("repository", &self.repository), ("commit", &self.commit), ("check", &self.check)] {
            refuse_secret(field, typed.as_deref(), reading)?;
        }
        let mut labels = self.clone();
        for text in labels.expected.iter_mut().chain(labels.pitfalls.iter_mut().flatten()) {
            *text = reading.mask_secrets(text);
        }
        labels.expected_calls.iter_mut().flatten().for_each(|call| mask_call(call, reading));
        Ok(labels)
    }

    pub(super) fn on(&self, case: Case) -> Case {
        let labels = self.clone();
        Case {
            cause: labels.cause.or(case.cause),
            difficulty: labels.difficulty.or(case.difficulty),
            task_type: labels.task_type.map(|kind| kind.to_string()).or(case.task_type),
            repository: labels.repository.or(case.repository),
            commit: labels.commit.or(case.commit),
            check: labels.check.or(case.check),
            expected: labels.expected.or(case.expected),
            expected_calls: labels.expected_calls.unwrap_or(case.expected_calls),
            pitfalls: case.pitfalls.into_iter().chain(labels.pitfalls.into_iter().flatten()).unique().collect(),
            ..case
        }
    }

    fn given(&self) -> Vec<String> {
        let Value::Object(fields) = json!(self) else { return Vec::new() };
        fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name).collect()
    }
}

/// An id is a case's, or that of the turn that it came from. One that names no case keeps all unchanged.
pub fn label(path: &Path, ids: &[String], labels: &CaseLabels, reading: &dyn Reading) -> Result<Answer> {
    let labels = labels.without_secrets(reading)?;
    let given = labels.given();
    if ids.is_empty() || given.is_empty() {
        return Err(QueryError::Usage("give a case's id and a label, such as its difficulty".to_owned()).into());
    }
    EvalSet::change(path, |set| {
        let mut labelled = Vec::new();
        for id in ids {
            let from_turn = || set.cases().iter().find(|case| case.source.turn_id.as_ref() == Some(id));
            let by_start = || set.cases().iter().filter(|case| case.id.starts_with(id)).exactly_one().ok();
            let missing = || QueryError::NotFound(format!("no case in {} has the id `{id}`", path.display()));
            let old =
                set.get(id).or_else(from_turn).or_else(|| by_start().filter(|_| !id.is_empty())).ok_or_else(missing)?;
            let mut new = labels.on(old.clone());
            new.needs_person.retain(|field| !given.contains(field));
            new.masked = new.masked_fields();
            let (before, after) = (json!(old), json!(new));
            for field in given.iter().map(String::as_str).chain(["needs_person", "masked"]) {
                if before[field] != after[field] {
                    set.put(&new.id, field, &after[field])?;
                }
            }
            labelled.push(new);
        }
        let summary = record! {"set": path.display().to_string(), "labelled": labelled.len()};
        Ok(Answer { summary, ..table_of(&labelled) })
    })
}
