//! Bad cases and the eval set, with the store and the rules that they need.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, ScanRequest, Slice};
use tracewheel_evals::cases::{self, CaseLabels, Choice, Clones, Finder, Mining, Reading};
use tracewheel_evals::set::{Cause, EvalSet};
use tracewheel_ingest::Rules;
use tracewheel_store::{FileText, TaskType};

use crate::{Engine, Result};

/// Reads text as logs are read. The default has the built-in rules.
#[derive(Default)]
pub struct ByRules(Rules);

impl Reading for ByRules {
    fn mask_secrets(&self, text: &str) -> String {
        tracewheel_ingest::mask(text).into_owned()
    }

    fn own_words<'a>(&self, prompt: &'a str) -> &'a str {
        tracewheel_ingest::own_words(prompt)
    }

    fn task_type(&self, prompt: &str) -> Option<TaskType> {
        tracewheel_ingest::task_type(prompt)
    }

    fn is_correction(&self, prompt: &str) -> bool {
        tracewheel_ingest::is_correction(prompt)
    }

    fn blame(&self, prompt: &str) -> f64 {
        tracewheel_ingest::blame(prompt)
    }

    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str> {
        tracewheel_ingest::refusal_reason(result)
    }

    fn check_command(&self, arguments: &str) -> Option<String> {
        tracewheel_ingest::check_command(arguments, &self.0)
    }

    fn shown_text(&self, arguments: &str, result: &str) -> Option<FileText> {
        tracewheel_ingest::shown_text(arguments, result)
    }

    fn changed_text(&self, arguments: &str) -> Vec<(String, FileText)> {
        tracewheel_ingest::changed_text(arguments)
    }
}

impl Engine {
    /// In place of `evalset.jsonl` in the working folder.
    pub fn with_eval_set(self, eval_set: PathBuf) -> Self {
        Self { eval_set, ..self }
    }

    pub fn eval_set(&self) -> &Path {
        &self.eval_set
    }

    /// The turns behind the latest week's regressions, each with what got worse.
    async fn examples(&self) -> Result<Vec<(String, String)>> {
        let scan = self.scan(ScanRequest { week: None, window: 1, filters: Vec::new() }).await?;
        let examples = scan.regressions().flat_map(|finding| {
            let (metric, model) = (&finding.figures.metric, &finding.model);
            let sentence = format!("It is an example of a regression in {metric} of {model}.");
            finding.explanation.examples.iter().map(move |turn| (turn.clone(), sentence.clone()))
        });
        Ok(examples.unique_by(|(turn, _)| turn.clone()).collect())
    }

    pub async fn list_cases(&self, slice: &Slice, cause: Option<Cause>, limit: usize) -> Result<Answer> {
        let (set, view) = (EvalSet::read(&self.eval_set)?, self.view().await?);
        let (examples, reading) = (self.examples().await?, ByRules::default());
        Ok(Finder { view: &view, examples: &examples, reading: &reading }.list(&set, slice, cause, limit).await?)
    }

    /// The clones that the settings name are tried after those given.
    pub async fn add_cases(&self, choice: Choice, labels: &CaseLabels, clones: Clones) -> Result<Answer> {
        let (view, examples) = (self.view().await?, self.examples().await?);
        let reading = ByRules(self.settings.derivation(&view.snapshot().manifest)?.rules);
        let clones = Clones { by_project: self.settings.repositories.clone(), ..clones };
        let finder = Finder { view: &view, examples: &examples, reading: &reading };
        Ok(finder.add(&self.eval_set, choice, labels, &clones).await?)
    }

    pub async fn set_status(&self, with_blind: bool) -> Result<Answer> {
        Ok(cases::status(&EvalSet::read(&self.eval_set)?, &*self.view().await?, with_blind).await?)
    }
}

/// It needs no store.
pub fn mine_cases(set: &Path, mining: &Mining) -> Result<Answer> {
    Ok(block_in_place(|| cases::mine(set, mining, &ByRules(Rules::default())))?)
}
