use crate::column::table;
use crate::{CheckResult, ErrorClass, Kind, Operation, Status, Time, Waste};

table! {
    /// One model response, or a total of the tokens of several.
    ModelCall in "model_calls" {
        /// Unique in the store.
        model_call_id: String,
        /// The id in the log, where it has one.
        native_model_call_id: Option<String>,
        /// The session that asked for it.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// Its turn; for a sub-agent, the turn that spawned it.
        turn_id: Option<String>,
        /// Orders all rows of a root session and its sub-agents.
        seq: i64,
        /// The time of the response's first record.
        started_at: Option<Time>,
        /// One name per model version, without a provider's or gateway's prefix.
        model: Option<String>,
        /// The model as the log spells it.
        logged_model: Option<String>,
        /// The reasoning effort.
        effort: Option<String>,
        /// The agent's version.
        agent_version: Option<String>,
        /// All input, cached or not.
        input_tokens: Option<i64>,
        /// The part of the input that was read from the cache.
        cache_read_tokens: Option<i64>,
        /// The part of the input that was written to the cache.
        cache_write_tokens: Option<i64>,
        /// The part of the cache write that is kept for an hour.
        cache_write_1h_tokens: Option<i64>,
        /// All output, reasoning included.
        output_tokens: Option<i64>,
        /// The part of the output that was reasoning.
        reasoning_tokens: Option<i64>,
        /// False where the output count may be a placeholder from the start of the stream.
        is_output_final: bool,
        /// What a placeholder stands for, from the size of what the response wrote. Null where the logged count holds.
        estimated_output_tokens: Option<i64>,
        /// Whether it was served in fast mode, which has prices of its own.
        is_fast: bool,
        /// Whether this is no response, but the tokens that the log gives only as a sum. It has a `turn_id` only if it is the sum of one turn.
        is_total: bool,
        /// Whether the counts that this response lacks are in such a sum.
        is_in_total: bool,
    }
}

table! {
    /// One call that a model asked for.
    ToolCall in "tool_calls" {
        /// Unique in the store.
        call_id: String,
        /// The id in the log. Calls made by one script share the script's.
        native_call_id: Option<String>,
        /// The response that asked for it.
        model_call_id: Option<String>,
        /// The session that made it.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// Its turn; for a sub-agent, the turn that spawned it.
        turn_id: Option<String>,
        /// Orders all rows of a root session and its sub-agents.
        seq: i64,
        /// 1 for the session's first call.
        call_number: i64,
        /// The same for calls that one response asked for, and higher for a later response of the session.
        response_number: i64,
        /// When it was asked for.
        started_at: Option<Time>,
        /// How long it ran: as the log reports it, else the time to its result less any waits. Null where a wait hides it.
        duration_ms: Option<i64>,
        /// How long it waited for a person to approve or answer it, as far as the log shows.
        approval_wait_ms: Option<i64>,
        /// The model that asked for it.
        model: Option<String>,
        /// That model's reasoning effort.
        effort: Option<String>,
        /// The agent's version.
        agent_version: Option<String>,
        /// The tool's name in the log.
        tool: String,
        /// `read`, `search`, `list`, `edit`, `write`, `shell`, `web`, `mcp`, `skill`, `subagent`, `plan` or `other`. A command is classed by what it does.
        kind: Kind,
        /// The first of `targets`.
        target: String,
        /// The files; a search's pattern; a fetch's URL; a command's program with its subcommand or script; else the tool.
        targets: Vec<String>,
        /// Each program that a command runs, with its subcommand and flags but no other arguments.
        commands: Vec<String>,
        /// Whether the command pauses with `sleep`, as one does that waits for something.
        has_sleep: bool,
        /// The server of an MCP call.
        mcp_server: Option<String>,
        /// `ok`, `failed`, `denied`, `cancelled` or `unknown`.
        status: Status,
        /// Whether the status is `unknown` only because the format does not say how such a call ends. Its edits are taken as made.
        omits_result: bool,
        /// Why it failed. Null unless `status` is `failed`.
        error_class: Option<ErrorClass>,
        /// A command's exit code, where the log gives it.
        exit_code: Option<i64>,
        /// For a test, build or lint that ran: `passed`, `failed` or `unknown`.
        check_result: Option<CheckResult>,
        /// The agent's own error flag. It cannot be compared between agents.
        is_native_error: Option<bool>,
        /// Equal for equal arguments. Null where the log has none.
        arguments_hash: Option<u64>,
        /// Equal for equal results. Null where the log has none, or the result is an image.
        result_hash: Option<u64>,
        /// The size of the result's text.
        result_bytes: Option<i64>,
        /// The lines in the result's text.
        result_lines: Option<i64>,
        /// Whether the result is empty or says that nothing was found.
        is_empty_result: Option<bool>,
        /// Whether the agent answered a read by saying that the file is unchanged since the last one.
        is_unchanged_read: bool,
        /// The first line of the file that a read showed, where that is certain.
        first_line: Option<i64>,
        /// The last line that it showed.
        last_line: Option<i64>,
        /// Why the model could have spared it: `bad_call`, `broken_search`, `past_end`, `too_large_again`, `missing_path`, `wrong_text`, `unread_edit`, `reread`, `answered_search`, `rerun` or `undone`.
        waste: Option<Waste>,
        /// For a failure, the `call_number` of the first later call of the turn that sets out to do the same.
        next_try_number: Option<i64>,
        /// The sub-agent that the call started.
        spawned_session_id: Option<String>,
        /// Whether it started a sub-agent that has no log in the store.
        is_subagent_absent: bool,
        /// The calls that its sub-agent reports and that no log holds. Null if the sub-agent is absent and reports none.
        unlogged_calls: Option<i64>,
    }
}

table! {
    /// One file that a call changed.
    FileEdit in "file_edits" {
        /// The call.
        call_id: String,
        /// The session that made it.
        session_id: String,
        /// Its root session.
        root_session_id: String,
        /// The call's turn.
        turn_id: Option<String>,
        /// The call's `seq`.
        seq: i64,
        /// The file, resolved against the working folder, with forward slashes.
        path: String,
        /// The path below the session's working folder. Null for a file outside it.
        relative_path: Option<String>,
        /// `create`, `update` or `delete`.
        operation: Operation,
        /// Null where the call does not show it, as with `sed -i`.
        lines_added: Option<i64>,
        /// Null where the call does not show it.
        lines_removed: Option<i64>,
        /// The removed lines that the agent itself wrote earlier in the turn. Blank lines and bare punctuation do not count.
        own_lines_removed: Option<i64>,
        /// How often the turn has now rewritten its own lines at this place: 1 where the edit replaces its first version, 2 where it replaces that rewrite.
        passage_rewrites: Option<i64>,
        /// For an edit of a test: whether it changes or removes an expected value or an assertion, or skips a test. Null where the call does not show the old lines.
        is_expectation_changed: Option<bool>,
    }
}
