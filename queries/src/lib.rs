//! Every metric and derived fact, as plain SQL that is embedded at build time.
//!
//! `$name` in a file stands for a threshold from the settings, or for a value that the caller binds.

use include_dir::{Dir, include_dir};

/// One `.sql` file.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// The file's name, less its ending and any number that orders it.
    pub name: &'static str,
    pub sql: &'static str,
}

fn in_folder(folder: &'static Dir) -> Vec<Query> {
    let mut files: Vec<_> = folder.files().collect();
    files.sort_by_key(|file| file.path());
    let query = |file: &'static include_dir::File| {
        let name = file.path().file_name()?.to_str()?.strip_suffix(".sql")?;
        Some(Query {
            name: name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'),
            sql: file.contents_utf8()?,
        })
    };
    files.into_iter().filter_map(query).collect()
}

/// The steps from base tables to facts, in order. Each can read those before it, and sees whole
/// sessions. Those whose name ends in `_facts` or `_sums` are stored.
///
/// They run as written: a join holds its left side in memory and copies every column, so a wide table comes
/// last and is joined seldom. A `with` query runs once for each use, so a costly one is a step of its own.
pub fn facts() -> Vec<Query> {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/facts");
    in_folder(&FOLDER)
}

pub fn metrics() -> Vec<Query> {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/metrics");
    in_folder(&FOLDER)
}

/// One query a kind of anomaly. Each gives a facts table's columns with `path`, `evidence` and `score`.
pub fn anomalies() -> Vec<Query> {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/anomalies");
    in_folder(&FOLDER)
}

/// The queries behind single commands.
pub mod views {
    pub const ACTIVITY: &str = include_str!("../views/activity.sql");
    pub const ADVICE_RESPONSES: &str = include_str!("../views/advice_responses.sql");
    pub const ADVICE_TEXTS: &str = include_str!("../views/advice_texts.sql");
    pub const EXAMPLE_TURNS: &str = include_str!("../views/example_turns.sql");
    pub const INSTRUCTED_SESSIONS: &str = include_str!("../views/instructed_sessions.sql");
    pub const TASK_PROMPTS: &str = include_str!("../views/task_prompts.sql");
    pub const CASE_RESULTS: &str = include_str!("../views/case_results.sql");
    pub const CONTEXT: &str = include_str!("../views/context.sql");
    pub const CONTEXT_SERVERS: &str = include_str!("../views/context_servers.sql");
    pub const FIND: &str = include_str!("../views/find.sql");
    pub const HEALTH: &str = include_str!("../views/health.sql");
    pub const JUDGEABLE: &str = include_str!("../views/judgeable.sql");
    pub const MESSAGES: &str = include_str!("../views/messages.sql");
    pub const PREVIEW_CALLS: &str = include_str!("../views/preview_calls.sql");
    pub const PREVIEW_SESSIONS: &str = include_str!("../views/preview_sessions.sql");
    pub const PROMPTS: &str = include_str!("../views/prompts.sql");
    pub const REPLAY: &str = include_str!("../views/replay.sql");
    pub const REPLAY_OUTLINE: &str = include_str!("../views/replay_outline.sql");
    pub const REPLAY_TOTALS: &str = include_str!("../views/replay_totals.sql");
    pub const REPLAY_VERDICT: &str = include_str!("../views/replay_verdict.sql");
    pub const RESPONSE_COSTS: &str = include_str!("../views/response_costs.sql");
    pub const RUNS: &str = include_str!("../views/runs.sql");
    pub const SESSION_COSTS: &str = include_str!("../views/session_costs.sql");
    pub const SESSION_OUTCOMES: &str = include_str!("../views/session_outcomes.sql");
    pub const SESSION_LIST: &str = include_str!("../views/session_list.sql");
    pub const SESSION_MATCHES: &str = include_str!("../views/session_matches.sql");
    pub const SETBACKS: &str = include_str!("../views/setbacks.sql");
    pub const SOURCES: &str = include_str!("../views/sources.sql");
    pub const WEEKS: &str = include_str!("../views/weeks.sql");
    pub const STEP_DETAILS: &str = include_str!("../views/step_details.sql");
    pub const TOTALS: &str = include_str!("../views/totals.sql");
    pub const TRIAL_CALLS: &str = include_str!("../views/trial_calls.sql");
    pub const TASKS: &str = include_str!("../views/tasks.sql");
    pub const TRIALS: &str = include_str!("../views/trials.sql");
    pub const TROUBLES: &str = include_str!("../views/troubles.sql");
    pub const RESPONSE_SPEND: &str = include_str!("../views/response_spend.sql");
    pub const SPEND: &str = include_str!("../views/spend.sql");
    pub const TURN_PULL_REQUESTS: &str = include_str!("../views/turn_pull_requests.sql");
    pub const TURN_SPEND: &str = include_str!("../views/turn_spend.sql");
    pub const USAGE_COSTS: &str = include_str!("../views/usage_costs.sql");
    pub const WORKLOAD: &str = include_str!("../views/workload.sql");
    pub const TURN_COSTS: &str = include_str!("../views/turn_costs.sql");
}
