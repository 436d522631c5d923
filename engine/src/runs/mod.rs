//! Runs, read together with the eval set that they came from.

mod logs;

use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, Record};
use tracewheel_evals::runs::{Finished, Job, Plan, RunOptions, Trial, Trials, diff, grid, quadrants, score};
use tracewheel_evals::set::EvalSet;
use tracewheel_ingest::{Labels, TextMode};

use crate::{Engine, Result};

impl Engine {
    pub async fn plan_run<'a>(&self, set: &'a EvalSet, options: &'a RunOptions) -> Result<Plan<'a>> {
        self.refuse_demo().await?;
        Ok(Plan::new(set, options, self.view().await?.trials().await?)?)
    }

    /// Each trial is committed as it ends.
    pub async fn start_run(&self, plan: &Plan<'_>, text: TextMode, tell: impl FnMut(&Record)) -> Result<Answer> {
        let record = async |job: &Job<'_>, finished: &Finished| {
            let labels = Labels {
                run: Some(plan.run.clone()),
                dataset: plan.dataset(),
                case: Some(job.case.id.clone()),
                trial: Some(job.trial.to_string()),
                model: plan.options.model.clone(),
                tags: plan.options.tags.clone(),
                ..Labels::default()
            };
            self.record(finished, labels, text).await
        };
        plan.run(record, tell).await
    }

    pub async fn diff_runs(&self, [a, b]: [&str; 2], set: &EvalSet, with_blind: bool) -> Result<Answer> {
        let view = self.view().await?;
        let (a, b, trials) = (view.run_named(a).await?, view.run_named(b).await?, view.trials().await?);
        with_frame(&trials, |all| diff(all, [&a, &b], set, with_blind))
    }

    pub async fn run_quadrants(&self, run: &str) -> Result<Answer> {
        let view = self.view().await?;
        let (run, trials) = (view.run_named(run).await?, view.trials().await?);
        with_frame(&trials, |all| quadrants(all, &run))
    }

    pub async fn score_run(&self, run: &str, set: &EvalSet) -> Result<Answer> {
        let view = self.view().await?;
        let (run, trials) = (view.run_named(run).await?, view.trials().await?);
        let expects_calls = set.cases().iter().any(|case| !case.expected_calls.is_empty());
        let calls = if expects_calls { view.trial_calls(&run).await? } else { Vec::new() };
        with_frame(&trials, |all| score(all, &run, set, &calls))
    }

    /// With no `runs`, of all.
    pub async fn run_grid(&self, runs: &[String], set: &EvalSet, with_blind: bool) -> Result<Answer> {
        let view = self.view().await?;
        let mut named = Vec::new();
        for run in runs {
            named.push(view.run_named(run).await?);
        }
        with_frame(&view.trials().await?, |all| grid(all, &named, set, with_blind))
    }
}

fn with_frame(trials: &[Trial], read: impl FnOnce(&Trials) -> tracewheel_evals::Result<Answer>) -> Result<Answer> {
    Ok(block_in_place(|| read(&Trials::new(trials)?))?)
}
