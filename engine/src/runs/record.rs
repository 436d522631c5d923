//! Stores one trial: its logs and its verdict.

use std::collections::HashSet;

use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_evals::outcomes::merge;
use tracewheel_evals::runs::{Finished, Job, Plan, RUN_SOURCE, Recorded, Trial};
use tracewheel_ingest::{Labels, Logs, Reader, TextMode};
use tracewheel_store::tables::{Outcome, Session};
use tracewheel_store::{Row, Time};
use tracewheel_writer::Accounts;
use uuid::Uuid;

use super::logs::{find, root_sessions};
use crate::{Engine, Result};

impl Engine {
    pub(super) async fn record(
        &self,
        plan: &Plan<'_>,
        job: &Job,
        finished: &Finished,
        text: TextMode,
    ) -> Result<Recorded> {
        let labels = Labels {
            run: Some(plan.run.clone()),
            dataset: plan.dataset(),
            case: Some(job.case.id.clone()),
            trial: Some(job.trial.to_string()),
            model: plan.options.model.clone(),
            tags: plan.options.tags.clone(),
            ..Labels::default()
        };
        let verdict = Outcome {
            source: RUN_SOURCE.to_owned(),
            recorded_at: Some(Time::now()),
            passed: finished.passed(),
            duration_ms: Some(finished.agent.duration.as_millis() as i64),
            agent_stamp: Some(plan.options.stamps(&job.case)),
            diff_has: finished.diff_has.clone(),
            diff_lacks: finished.diff_lacks.clone(),
            ..Outcome::default()
        };
        let (roots, problem) = self.store_trial(finished, labels, text, &verdict).await?;
        let session_id = roots.iter().min().cloned().unwrap_or_default();

        // Assertions decide a case that has no check. They read the stored calls, as `runs score` does.
        let mut conduct = None;
        if job.case.check.is_none() && !job.case.assertions.is_empty() {
            let view = self.view().await?;
            let trials: Vec<Trial> = view.trials().await?;
            let traces = self.traces(&view, &plan.run, true).await?;
            let trial = trials.iter().find(|trial| trial.session_ids.contains(&session_id));
            conduct = trial.map(|trial| traces.conduct(trial, &job.case));
            let decided = Outcome { passed: conduct.as_ref().and_then(|conduct| conduct.passed()), ..verdict };
            self.writer.lock().await.add_outcomes(&on_each(&roots, &decided), merge).await?;
        }
        Ok(Recorded { session_id, problem, conduct })
    }

    /// Returns the trial's root sessions, and why it has no log if it has none.
    async fn store_trial(
        &self,
        finished: &Finished,
        labels: Labels,
        text: TextMode,
        verdict: &Outcome,
    ) -> Result<(Vec<String>, Option<&'static str>)> {
        let writer = self.writer.lock().await;
        let rules = &writer.derivation().rules;
        let reader = Reader::new(rules.clone(), labels.clone(), text);
        let mut logs = block_in_place(|| find(finished, &reader, rules))?;
        let mut roots = block_in_place(|| root_sessions(&mut logs, rules));

        let stored: Vec<Session> =
            self.store.rows(self.store.snapshot().await?.manifest.files_of(Session::TABLE)).await?;
        // A watcher may have read the agent's log already, but then it has no case.
        let taken: HashSet<_> = stored.iter().filter(|old| old.case_id.is_some()).map(|old| &old.session_id).collect();
        let problem = match roots.iter().any(|id| taken.contains(id)) {
            true => Some("its log has the session id of an earlier trial, so it was not stored"),
            false => roots.is_empty().then_some("it left no log"),
        };
        if problem.is_some() {
            let id = Uuid::new_v4().to_string();
            logs = Logs::of_silent_trial(&id, Time(finished.started_at.timestamp_millis()), labels);
            roots = vec![id];
        }

        // A verdict without its session is in no run, so a crash between the two leaves the trial to do again.
        writer.add_outcomes(&on_each(&roots, verdict), merge).await?;
        writer.merge(logs, &Accounts::default()).await?;
        Ok((roots, problem))
    }
}

fn on_each(roots: &[String], verdict: &Outcome) -> Vec<Outcome> {
    roots
        .iter()
        .map(|id| Outcome { session_id: id.clone(), root_session_id: id.clone(), ..verdict.clone() })
        .collect_vec()
}
