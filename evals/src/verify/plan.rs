//! Verifies an eval set. Each verdict is written as it comes, so one that is stopped keeps what it found.

use std::collections::BTreeMap;

use serde_json::json;
use strum::VariantArray;
use tracewheel_analytics::{Answer, Record, record};

use super::examine::{Finding, examine};
use crate::cases::{Reading, Redactor};
use crate::scratch::{Job, Pool, WorkOptions};
use crate::set::{Case, EvalSet, Verified};
use crate::{Error, Result};

const COLUMNS: [&str; 5] = ["case_id", "verified", "note", "narrowed_check", "output"];
const VERDICT_FIELDS: [&str; 4] = ["verified", "verified_output", "verified_for", "narrowed_check"];
const OUTPUT_BYTES: usize = 2000;

/// Nothing has been run yet.
pub struct Verification<'a> {
    pub jobs: Vec<Job>,
    /// The cases that have a check and nowhere to run it.
    unfit: Vec<&'a Case>,
    unchecked: Vec<&'a str>,
    set: &'a EvalSet,
    options: &'a WorkOptions,
}

impl<'a> Verification<'a> {
    pub fn new(set: &'a EvalSet, options: &'a WorkOptions) -> Result<Self> {
        let mut plan = Self { jobs: Vec::new(), unfit: Vec::new(), unchecked: Vec::new(), set, options };
        for case in set.chosen(&options.cases)? {
            if case.check.is_some() {
                VERDICT_FIELDS.into_iter().try_for_each(|field| case.may_write(field)).map_err(Error::Refused)?;
            }
            match options.job(&case.clone().without_verdict())? {
                _ if case.check.is_none() => plan.unchecked.push(&case.id),
                Some(job) => plan.jobs.push(job),
                None => plan.unfit.push(case),
            }
        }
        if plan.jobs.is_empty() && plan.unfit.is_empty() {
            return Err(Error::Refused(format!("{} has no case with a `check` to verify", set.path().display())));
        }
        Ok(plan)
    }

    /// A row for each case that has a check.
    pub async fn run(&self, reading: &dyn Reading, mut tell: impl FnMut(&Record)) -> Result<Answer> {
        let mut pool = Pool::start(self.set, self.options, &self.jobs, examine)?;
        let mut rows = BTreeMap::new();
        while let Some((index, result)) = pool.next_result().await {
            let finding = match result {
                Err(error @ (Error::Git { .. } | Error::Refused(_))) => Finding::cannot_run(&error.to_string()),
                other => other?,
            };
            let row = self.write(&self.jobs[index].case, finding, reading)?;
            tell(&row);
            rows.insert(index, row);
        }
        let mut answer = Answer { rows: rows.into_values().collect(), ..Answer::table(COLUMNS, []) };
        for case in &self.unfit {
            answer.rows.push(self.write(case, Finding::cannot_run("it lacks a repository or a commit"), reading)?);
        }

        let mut summary = record! {"set": self.set.path().display().to_string(), "cases": answer.rows.len()};
        for word in Verified::VARIANTS.iter().map(Verified::to_string) {
            let count = answer.texts("verified").filter(|found| *found == word).count();
            summary.insert(word, json!(count));
        }
        summary.insert("without_check".to_owned(), json!(self.unchecked));
        if !self.unchecked.is_empty() {
            answer.warnings.push(format!("These cases have no check to verify: {}.", self.unchecked.join(", ")));
        }
        answer.warnings.extend(self.set.taken_warning());
        Ok(Answer { summary, ..answer })
    }

    /// The set is shared, so output is masked. It is cut afterwards, since half a secret could not be recognised.
    fn write(&self, tried: &Case, mut finding: Finding, reading: &dyn Reading) -> Result<Record> {
        if finding.narrowed.as_ref().is_some_and(|check| reading.mask_secrets(check) != *check) {
            finding = Finding::cannot_run("the names of its tests look like secrets, so the check cannot be narrowed");
        }
        let redactor = Redactor::new(reading, None);
        let (note, output) = (redactor.text(&finding.note), redactor.text(&finding.output));
        let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..];
        let basis = |case: &Case| case.clone().without_verdict().basis();
        let is_written = EvalSet::change(self.set.path(), |set| {
            let Some(case) = set.get(&tried.id).filter(|now| basis(now) == basis(tried)).cloned() else {
                return Ok(false);
            };
            let told = format!("{note}\n{tail}").trim_end().to_owned();
            set.update(case.with_verdict(finding.verified, told, finding.narrowed.clone())).map(|_| true)
        })?;
        Ok(record! {
            "case_id": tried.id,
            "verified": is_written.then_some(finding.verified),
            "note": if is_written { note.as_str() } else { "it was changed meanwhile, so nothing was written" },
            "narrowed_check": finding.narrowed,
            "output": tail,
        })
    }
}
