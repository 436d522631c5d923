//! Runs the judge on the store, and commits each judgement.

use tracewheel_analytics::Answer;
use tracewheel_evals::judge::{Judge, JudgeOptions, outcome};
use tracewheel_evals::outcomes::merge;
use tracewheel_store::Row;
use tracewheel_store::tables::Judgement;

use crate::eval_set::ByRules;
use crate::{Engine, Error, Result};

impl Engine {
    pub async fn judge(&self, options: &JudgeOptions, tell: impl FnMut(&Judgement)) -> Result<Answer> {
        let off = "the judge is off; set `url` and `model` under `[judge]` in the settings";
        let settings = self.settings.judge.as_ref().ok_or_else(|| Error::Refused(off.to_owned()))?;
        let view = self.view().await?;
        let stored = self.store.rows(view.snapshot().manifest.files_of(Judgement::TABLE)).await?;
        let save = async |judgement: &Judgement| {
            Ok(self.writer.lock().await.add_judgement(judgement, outcome(judgement), merge).await?)
        };
        Judge { settings, view: &view, stored, reading: &ByRules::default() }.run(options, save, tell).await
    }
}
