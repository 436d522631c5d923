//! Runs the judge on the store, and commits each judgement.

use std::collections::HashMap;

use tracewheel_analytics::Answer;
use tracewheel_evals::judge::{Judge, JudgeOptions, outcome};
use tracewheel_evals::outcomes::merge;
use tracewheel_evals::runs::Trial;
use tracewheel_evals::set::EvalSet;
use tracewheel_store::Row;
use tracewheel_store::tables::Judgement;

use crate::eval_set::ByRules;
use crate::{Engine, Result};

impl Engine {
    /// A trial is judged by its case's rubric, where the set has one.
    pub async fn judge(&self, options: &JudgeOptions, set: &EvalSet, tell: impl FnMut(&Judgement)) -> Result<Answer> {
        let settings = self.settings.judge()?;
        let view = self.view().await?;
        let stored = self.store.rows(view.snapshot().manifest.files_of(Judgement::TABLE)).await?;
        let mut cases = HashMap::new();
        if set.cases().iter().any(|case| case.rubric.is_some()) {
            for trial in view.trials::<Trial>().await? {
                let Some(case) = trial.case_id.and_then(|id| set.get(&id)) else { continue };
                cases.extend(trial.session_ids.into_iter().map(|id| (id, case)));
            }
        }
        let save = async |judgement: &Judgement| {
            Ok(self.writer.lock().await.add_judgement(judgement, outcome(judgement), merge).await?)
        };
        Judge { settings, view: &view, stored, cases, reading: &ByRules::default() }.run(options, save, tell).await
    }
}
