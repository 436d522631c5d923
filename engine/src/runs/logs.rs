//! Finds the logs of one trial.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tracewheel_evals::runs::Finished;
use tracewheel_ingest::{LogFile, Logs, Reader, Rules, derive, discover, local_agent_folders};
use tracewheel_store::tables::Session;

use crate::Result;

/// A file's time can lag behind the clock by this much.
const FILE_TIME_SLACK: Duration = Duration::from_secs(2);

/// What the agent printed or wrote to its folder for logs, and the sessions in the agents' usual folders that
/// ran in the checkout. Other sessions on this machine are none of the trial's business.
pub(super) fn find(finished: &Finished, reader: &Reader, rules: &Rules) -> Result<Logs> {
    let mut logs = Logs::default();
    for file in discover(&[finished.logs()])?.files {
        logs.extend(reader.read(&file).logs);
    }
    let usual: Vec<PathBuf> =
        local_agent_folders().into_iter().chain([finished.home()]).filter(|folder| folder.exists()).collect();
    let since = SystemTime::from(finished.started_at) - FILE_TIME_SLACK;
    let is_new = |file: &LogFile| file.path.metadata().and_then(|about| about.modified()).is_ok_and(|at| at >= since);
    let ran_here =
        |session: &Session| session.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(finished.checkout()));
    for file in discover(&usual)?.files.into_iter().filter(is_new) {
        let sessions = derive(&mut reader.read(&file).logs, rules).sessions;
        if !sessions.is_empty() && sessions.iter().all(ran_here) {
            logs.extend(reader.read(&file).logs);
        }
    }
    Ok(logs)
}

pub(super) fn root_sessions(logs: &mut Logs, rules: &Rules) -> Vec<String> {
    let sessions = derive(logs, rules).sessions.into_iter();
    sessions.filter(|session| session.session_id == session.root_session_id).map(|session| session.session_id).collect()
}
