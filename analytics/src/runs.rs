//! The runs, the rows that they are compared by, and those that a judge is given.

use serde::de::DeserializeOwned;
use tracewheel_queries::views;

use crate::slice::{self, Selection};
use crate::view::Parameters;
use crate::{Answer, Result, Slice, View};

impl View {
    pub async fn runs(&self) -> Result<Answer> {
        self.answer(views::RUNS, &Parameters::default()).await
    }

    /// Every trial of every run.
    pub async fn trials<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let sql = "select * from trials order by run_id, case_id, trial, session_id";
        self.answer(sql, &Parameters::default()).await?.typed()
    }

    pub async fn trial_calls<T: DeserializeOwned>(&self, run: &str) -> Result<Vec<T>> {
        self.answer(views::TRIAL_CALLS, &Parameters::named("run", run)).await?.typed()
    }

    /// A run's id as the store spells it.
    pub async fn run_named(&self, name: &str) -> Result<String> {
        let sql = "select distinct run_id from sessions order by run_id";
        let runs = self.answer(sql, &Parameters::default()).await?.texts("run_id").map(str::to_owned).collect();
        slice::pick("run", name, runs)
    }

    /// Root sessions, the newest first: `session_id`, `texts` and `passed`.
    pub async fn judgeable<T: DeserializeOwned>(&self, slice: &Slice) -> Result<Vec<T>> {
        let selection = Selection::new(self, views::JUDGEABLE, slice).await?;
        let sql = format!(
            "select distinct rows.session_id, rows.started_at, rows.texts, rows.passed {}
            order by started_at desc nulls last, session_id",
            selection.clauses()
        );
        self.answer(&sql, &selection.parameters).await?.typed()
    }
}
