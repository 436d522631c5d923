//! Finds the logs of one trial, and stores them with its verdict.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_evals::outcomes::merge;
use tracewheel_evals::runs::{Ending, Finished, RUN_SOURCE};
use tracewheel_ingest::{Labels, LogFile, Logs, Reader, Rules, TextMode, derive, discover, local_agent_folders};
use tracewheel_store::tables::{Outcome, Session};
use tracewheel_store::{Row, Time};
use tracewheel_writer::Accounts;
use uuid::Uuid;

use crate::{Engine, Result};

/// A file's time can lag behind the clock by this much.
const FILE_TIME_SLACK: Duration = Duration::from_secs(2);

impl Engine {
    /// Returns the trial's session, and why it has no log if it has none.
    pub(super) async fn record(
        &self,
        finished: &Finished,
        labels: Labels,
        text: TextMode,
    ) -> Result<(String, Option<&'static str>)> {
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

        let verdict = |id: &String| Outcome {
            session_id: id.clone(),
            root_session_id: id.clone(),
            source: RUN_SOURCE.to_owned(),
            recorded_at: Some(Time(chrono::Utc::now().timestamp_millis())),
            passed: finished.check.as_ref().map(Ending::is_success),
            duration_ms: Some(finished.duration.as_millis() as i64),
            ..Outcome::default()
        };
        // A verdict without its session is in no run, so a crash between the two leaves the trial to do again.
        writer.add_outcomes(&roots.iter().map(verdict).collect_vec(), merge).await?;
        writer.merge(logs, &Accounts::default()).await?;
        Ok((roots.into_iter().min().unwrap_or_default(), problem))
    }
}

/// What the agent printed or wrote to its folder for logs, and the sessions in the agents' usual folders that
/// ran in the checkout. Other sessions on this machine are none of the trial's business.
fn find(finished: &Finished, reader: &Reader, rules: &Rules) -> Result<Logs> {
    let mut logs = Logs::default();
    for file in discover(std::slice::from_ref(&finished.logs))?.files {
        logs.extend(reader.read(&file).logs);
    }
    let usual: Vec<PathBuf> = local_agent_folders().into_iter().filter(|folder| folder.exists()).collect();
    let since = SystemTime::from(finished.started_at) - FILE_TIME_SLACK;
    let is_new = |file: &LogFile| file.path.metadata().and_then(|about| about.modified()).is_ok_and(|at| at >= since);
    let ran_here =
        |session: &Session| session.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(&finished.checkout));
    for file in discover(&usual)?.files.into_iter().filter(is_new) {
        let sessions = derive(&mut reader.read(&file).logs, rules).sessions;
        if !sessions.is_empty() && sessions.iter().all(ran_here) {
            logs.extend(reader.read(&file).logs);
        }
    }
    Ok(logs)
}

fn root_sessions(logs: &mut Logs, rules: &Rules) -> Vec<String> {
    let sessions = derive(logs, rules).sessions.into_iter();
    sessions.filter(|session| session.session_id == session.root_session_id).map(|session| session.session_id).collect()
}
