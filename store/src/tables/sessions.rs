use crate::column::table;
use crate::{Channel, EventKind, Pushback, SessionRole, TaskType, Time};

table! {
    /// One conversation. A sub-agent has its own.
    Session in "sessions" {
        /// Unique in the store: the log's own id where that is a UUID, else that id behind the agent's or the parent's.
        session_id: String,
        /// The session that a person started, which this one works for. Its own id, for a main session.
        root_session_id: String,
        /// The root session whose plan this one's root carries out, through any sessions between. Else its own root.
        task_id: String,
        /// The session that spawned this one.
        parent_session_id: Option<String>,
        /// The id in the log.
        native_session_id: String,
        /// `main`, `subagent`, or a helper that counts for cost only: `compaction`, `warmup`.
        role: SessionRole,
        /// The program that ran the model, such as `claude-code` or `codex`.
        agent: String,
        /// The agent's version at the first response.
        agent_version: Option<String>,
        /// The most complete way that the session was seen: `file`, `stdout`, `transcript` or `otlp`.
        channel: Channel,
        /// The format of the log.
        format: String,
        /// False where the source leaves out calls that the agent refused as invalid, or has no results. Such a session stays out of failure, retry and invalid-call metrics.
        logs_invalid_calls: bool,
        /// False where the format does not record compactions, so that none says nothing.
        logs_compactions: bool,
        /// The same for interrupts by a person.
        logs_interrupts: bool,
        /// The same for the loading of skills.
        logs_skills: bool,
        /// Whether the format never says how a call ended. Such a session counts for adoption and edits, and stays out of the other rates.
        omits_results: bool,
        /// From `--user`, else the log, else the name of the home folder that the session ran in.
        user_id: Option<String>,
        /// The repository's name, or for a benchmark trial without one, its dataset.
        project: Option<String>,
        /// The repository's remote address.
        repository: Option<String>,
        /// The git branch at the start.
        branch: Option<String>,
        /// The git commit at the start.
        commit_sha: Option<String>,
        /// The working folder at the start.
        cwd: Option<String>,
        /// The model that gave most of the responses.
        model: Option<String>,
        /// The time of the first record that the session made itself.
        started_at: Option<Time>,
        /// The time of the last record.
        ended_at: Option<Time>,
        /// The benchmark or eval run.
        run_id: Option<String>,
        /// The set that the case comes from.
        dataset: Option<String>,
        /// The task of a benchmark trial.
        case_id: Option<String>,
        /// Tells the trials of one case apart.
        trial: Option<String>,
        /// Labels, each as `key=value`.
        tags: Vec<String>,
        /// The MCP servers whose tools were on offer, where the log lists them.
        mcp_servers: Vec<String>,
        /// Changes when the project's instructions file does, where the log or `outcomes git` shows it.
        instructions_hash: Option<String>,
        /// Which of `background`, `requirement`, `constraints`, `example` and `acceptance` the opening prompt has, joined by `+`, or `none`. Null for a slash command or a plan.
        prompt_parts: Option<String>,
    }
}

table! {
    /// One human prompt that got a response or was interrupted, and all that follows until the next.
    Turn in "turns" {
        /// Unique in the store.
        turn_id: String,
        /// The session that the prompt was typed in.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// Orders all rows of a root session and its sub-agents.
        seq: i64,
        /// 1 for the session's first turn.
        turn_number: i64,
        /// The time of the prompt.
        started_at: Option<Time>,
        /// The time of the turn's last response, result or interrupt.
        ended_at: Option<Time>,
        /// The time between the two, less waits for a person and the time that the agent was idle.
        working_ms: Option<i64>,
        /// The time in which it stood still until a person approved or answered. Null for an agent that is not known to ask.
        approval_wait_ms: Option<i64>,
        /// The commit that the session's working folder stood at when the turn began, by its reflog. Null unless that folder was a repository on the machine that read the log.
        start_commit: Option<String>,
        /// The model that gave most of the turn's responses, sub-agents aside.
        model: Option<String>,
        /// That model's reasoning effort.
        effort: Option<String>,
        /// The agent's version.
        agent_version: Option<String>,
        /// From the prompt and the type before it: `explore`, `fix`, `feature`, `refactor`, `test`, `review`, `docs`, `operate` or `other`.
        task_type: TaskType,
        /// Whether `pushback` is set. Null where the log has no prompt text.
        is_correction: Option<bool>,
        /// How this turn's prompt objects to the work before it: `correction`, `failure_report` or `rejection`. Null if it does not.
        pushback: Option<Pushback>,
        /// Whether the person objected to this turn's work: in the next prompt, in one typed mid-turn, or with a reason for a refusal. Null where the log has no prompt text.
        drew_pushback: Option<bool>,
        /// The git branch that it ended on, or on which it named its pull request.
        work_branch: Option<String>,
        /// The pull request that it worked towards, such as `acme/shop#12`, as far as its own session shows. `turn_pull_requests` adds what other sessions show.
        pull_request: Option<String>,
        /// Whether it is the turn in which its session opened that pull request, or was first linked to it.
        names_pull_request: bool,
    }
}

table! {
    /// One compaction, interrupt, API error, skill load, commit or mid-turn prompt.
    Event in "events" {
        /// The session that it happened in.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// The turn that it happened in.
        turn_id: Option<String>,
        /// Orders all rows of a root session and its sub-agents.
        seq: i64,
        /// When it happened.
        started_at: Option<Time>,
        /// `compaction`, `interrupt`, `api_error`, `skill_load`, `commit` or `steer`.
        kind: EventKind,
        /// The skill's name, the commit's hash, the error's status, what triggered the compaction, or `correction` for a prompt that pushes back.
        detail: Option<String>,
        /// The size of the text that a skill put into the context.
        size_bytes: Option<i64>,
    }
}

table! {
    /// One verdict on a session.
    Outcome in "outcomes" {
        /// The session judged.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// Who gave the verdict.
        source: String,
        /// When.
        recorded_at: Option<Time>,
        /// Whether the work was accepted.
        passed: Option<bool>,
        /// A benchmark's reward, or another grade.
        score: Option<f64>,
        /// Whether it needed more work before it was accepted.
        reworked: Option<bool>,
        /// Whether it was undone later.
        reverted: Option<bool>,
        /// For git's verdict: whether the work is too new to be called abandoned.
        is_recent: Option<bool>,
        /// The time that a person spent on it.
        intervention_minutes: Option<f64>,
        /// How long the agent ran, where `runs start` timed it.
        duration_ms: Option<i64>,
        /// For a trial of `runs start`: a hash of its command, model, tags and container, a dash, and a hash of its
        /// case's task and check.
        agent_stamp: Option<String>,
        /// For such a trial: a hash of each thing that its case's assertions look for and its diff has.
        diff_has: Vec<String>,
        /// And of each that its diff lacks.
        diff_lacks: Vec<String>,
    }
}
