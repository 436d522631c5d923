//! Runs, read together with the eval set that they came from.

mod logs;
mod record;

use serde_json::Value;
use tracewheel_analytics::{Answer, Record, View};
use tracewheel_evals::runs::{
    Finished, Job, Plan, RunOptions, Traces, Trial, Trials, add_case_stamps, diff, grid, quadrants, score,
};
use tracewheel_evals::set::EvalSet;
use tracewheel_ingest::TextMode;
use tracewheel_store::Row;
use tracewheel_store::tables::{Judgement, Outcome};

use crate::{Engine, Result};

impl Engine {
    pub async fn plan_run<'a>(&self, set: &'a EvalSet, options: &'a RunOptions) -> Result<Plan<'a>> {
        self.refuse_demo().await?;
        let view = self.view().await?;
        let trials: Vec<Trial> = view.trials().await?;
        let outcomes: Vec<Outcome> = self.store.rows(view.snapshot().manifest.tables.get(Outcome::TABLE)).await?;
        Ok(Plan::new(set, options, &trials, &outcomes)?)
    }

    /// Each trial is committed as it ends.
    pub async fn start_run(&self, plan: &Plan<'_>, text: TextMode, tell: impl FnMut(&Record)) -> Result<Answer> {
        let record = async |job: &Job, finished: &Finished| self.record(plan, job, finished, text).await;
        plan.run(record, tell).await
    }

    pub async fn diff_runs(&self, [a, b]: [&str; 2], set: &EvalSet, with_blind: bool) -> Result<Answer> {
        let view = self.view().await?;
        let (a, b, trials) = (view.run_named(a).await?, view.run_named(b).await?, self.stamped_trials(&view).await?);
        Ok(diff(&Trials::new(&trials), [&a, &b], set, with_blind))
    }

    pub async fn run_quadrants(&self, run: &str) -> Result<Answer> {
        let view = self.view().await?;
        let (run, trials) = (view.run_named(run).await?, view.trials().await?);
        Ok(quadrants(&Trials::new(&trials), &run))
    }

    pub async fn score_run(&self, run: &str, set: &EvalSet) -> Result<Answer> {
        let view = self.view().await?;
        let (run, trials) = (view.run_named(run).await?, self.stamped_trials(&view).await?);
        let needs_calls = set.cases().iter().any(|case| !case.expected_calls.is_empty() || !case.assertions.is_empty());
        let traces = self.traces(&view, &run, needs_calls).await?;
        let mut answer = score(&Trials::new(&trials), &run, set, &traces);
        // An assertion holds a path or a command.
        if self.settings.scope.is_metrics_only {
            answer.summary.insert("broken_assertions".to_owned(), Value::Null);
        }
        Ok(answer)
    }

    async fn stamped_trials(&self, view: &View) -> Result<Vec<Trial>> {
        let mut trials: Vec<Trial> = view.trials().await?;
        let outcomes: Vec<Outcome> = self.store.rows(view.snapshot().manifest.tables.get(Outcome::TABLE)).await?;
        add_case_stamps(&mut trials, &outcomes);
        Ok(trials)
    }

    /// Outcomes and judgements are read whole. They are looked up only by the trials that the view has.
    async fn traces(&self, view: &View, run: &str, needs_calls: bool) -> Result<Traces> {
        let calls = if needs_calls { view.trial_calls(run).await? } else { Vec::new() };
        let tables = &view.snapshot().manifest.tables;
        let outcomes = self.store.rows(tables.get(Outcome::TABLE)).await?;
        Ok(Traces::new(calls, outcomes, self.store.rows(tables.get(Judgement::TABLE)).await?))
    }

    /// With no `runs`, the grid has every run.
    pub async fn run_grid(&self, runs: &[String], set: &EvalSet, with_blind: bool) -> Result<Answer> {
        let view = self.view().await?;
        let mut named = Vec::new();
        for run in runs {
            named.push(view.run_named(run).await?);
        }
        Ok(grid(&Trials::new(&self.stamped_trials(&view).await?), &named, set, with_blind))
    }
}
