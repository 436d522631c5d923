//! Responses, time and sub-agents, from rows as Claude Code writes them.

use serde_json::{Value, json};
use tracewheel_store::tables::ModelCall;

use crate::Derived;
use crate::formats::tally::read;

/// Each row comes with its second.
fn derived(rows: impl IntoIterator<Item = (u32, Value)>) -> Derived {
    let line = |(number, (second, mut row)): (usize, (u32, Value))| {
        row["sessionId"] = json!("one");
        row["uuid"] = json!(format!("row-{number}"));
        row["timestamp"] = json!(chrono::DateTime::from_timestamp(1_772_443_800 + i64::from(second), 0));
        format!("{row}\n")
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rows.into_iter().enumerate().map(line).collect::<String>()).unwrap();
    read(&[file.path().to_owned()])
}

fn typed(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn block(id: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 1000, "output_tokens": 2});
    json!({"type": "assistant", "message": {"id": id, "model": "atlas", "content": [block], "usage": usage}})
}

fn said(id: &str, text: &str) -> Value {
    block(id, json!({"type": "text", "text": text}))
}

fn asked(id: &str, call: &str, tool: &str) -> Value {
    let input = json!({"command": "./deploy.sh", "file_path": "/a.py"});
    block(id, json!({"type": "tool_use", "id": call, "name": tool, "input": input}))
}

fn result(call: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": call, "content": "ok"}]}})
}

fn with(mut row: Value, pointer: &str, value: Value) -> Value {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    row.pointer_mut(parent).unwrap()[name] = value;
    row
}

fn in_seconds(times: [Option<i64>; 2]) -> [Option<i64>; 2] {
    times.map(|ms| Some(ms? / 1000))
}

/// The running time and the wait of each call, then the working time and the wait of the one turn.
fn times(rows: &Derived) -> Vec<[Option<i64>; 2]> {
    let calls = rows.tool_calls.iter().map(|call| [call.duration_ms, call.approval_wait_ms]);
    calls.chain(rows.turns.iter().map(|turn| [turn.working_ms, turn.approval_wait_ms])).map(in_seconds).collect()
}

#[test]
fn a_call_behind_one_that_waits_neither_waited_nor_ran_for_that_long() {
    let rows = derived([
        (0, typed("Fix it.")),
        (5, asked("m1", "edit", "Edit")),
        (6, asked("m1", "run", "Bash")),
        (106, result("edit")),
        (108, result("run")),
        (110, said("m2", "Done.")),
    ]);
    assert_eq!(times(&rows), [[None, Some(100)], [Some(2), Some(0)], [Some(10), Some(100)]]);
}

#[test]
fn the_agents_own_report_shows_a_wait_that_nothing_else_does() {
    let work =
        [(0, typed("Ship it.")), (10, asked("m1", "run", "Bash")), (310, result("run")), (320, said("m2", "Done."))];
    assert_eq!(times(&derived(work.clone())), [[Some(300), Some(0)], [Some(320), Some(0)]]);
    let report = (320, json!({"type": "system", "subtype": "turn_duration", "durationMs": 50_000}));
    assert_eq!(times(&derived(work.into_iter().chain([report]))), [[Some(30), Some(270)], [Some(50), Some(270)]]);
}

#[test]
fn a_long_silence_is_a_wait_only_before_a_command_that_is_always_quick() {
    let call = |command: &str| {
        let run = with(asked("m1", "run", "Bash"), "/message/content/0/input/command", json!(command));
        times(&derived([(0, typed("Look.")), (10, run), (210, result("run"))]))[0]
    };
    for quick in ["sed -n '3,9p' a.py | od -c", "cd web && git show HEAD --stat"] {
        assert_eq!(call(quick), [None, Some(200)], "{quick}");
    }
    for slow in ["tail -f run.log", "sleep 200; ls", "ls && ./deploy.sh", "grep -r total /"] {
        assert_eq!(call(slow), [Some(200), Some(0)], "{slow}");
    }
}

#[test]
fn a_slow_hook_is_no_wait_where_approvals_are_off() {
    let edit = |mode: &str, seconds: u32| {
        let prompt = with(typed("Fix it."), "/permissionMode", json!(mode));
        times(&derived([(0, prompt), (5, asked("m1", "edit", "Edit")), (5 + seconds, result("edit"))]))[0]
    };
    assert_eq!(edit("default", 8), [None, Some(8)]);
    assert_eq!(edit("bypassPermissions", 8), [Some(8), Some(0)]);
    assert_eq!(edit("bypassPermissions", 300), [None, Some(300)]);
}

#[test]
fn the_work_of_a_sub_agent_is_no_wait_of_the_call_that_started_it() {
    let inner = |row: Value| with(with(row, "/isSidechain", json!(true)), "/agentId", json!("a1"));
    let rows = derived([
        (0, typed("Look.")),
        (10, asked("m1", "task", "Task")),
        (100, inner(said("s1", "Found it."))),
        (110, with(result("task"), "/toolUseResult", json!({"agentId": "a1"}))),
        (120, said("m2", "Done.")),
        (120, json!({"type": "system", "subtype": "turn_duration", "durationMs": 115_000})),
    ]);
    assert_eq!(times(&rows)[0], [Some(100), Some(0)]);
}

#[test]
fn a_report_from_ci_is_no_prompt_but_the_words_after_it_are() {
    let turns = |text: &str| {
        let rows = [(0, typed("Push.")), (1, said("m1", "Done.")), (90, typed(text)), (91, said("m2", "Fixed."))];
        derived(rows).turns.len()
    };
    assert_eq!(turns("<ci-monitor-event>Lint failed.</ci-monitor-event>"), 1);
    assert_eq!(turns("<ci-monitor-event>Lint failed.</ci-monitor-event>\nSkip that job."), 2);
}

#[test]
fn the_time_until_a_background_task_reports_is_neither_work_nor_a_wait() {
    let rows = derived([
        (0, typed("Watch the build.")),
        (10, said("m1", "It is running.")),
        (4000, typed("<task-notification>done</task-notification>")),
        (4005, said("m2", "It passed.")),
    ]);
    assert_eq!(times(&rows), [[Some(15), Some(0)]]);
}

#[test]
fn a_placeholder_is_estimated_from_what_was_written_and_any_other_count_is_not() {
    let text = "word ".repeat(200);
    let hidden = block("hidden1", json!({"type": "thinking", "thinking": "", "signature": "x".repeat(1598)}));
    let rows = derived([
        (0, typed("Explain.")),
        (1, said("placeholder1", &text)),
        (2, with(said("whole1", &text), "/message/usage/output_tokens", json!(280))),
        (3, with(said("final1", &text), "/message/stop_reason", json!("end_turn"))),
        (4, hidden),
    ]);
    let counts = |call: &ModelCall| (call.output_tokens.unwrap(), call.estimated_output_tokens);
    let found: Vec<_> = rows.model_calls.iter().map(counts).collect();
    assert_eq!(found, [(2, Some(310)), (280, None), (2, None), (2, Some(280))]);
}

#[test]
fn rows_with_one_id_are_one_response_unless_something_shows_otherwise() {
    let responses = |second: Value| {
        let first = with(asked("msg_01", "a", "Read"), "/requestId", json!("req_1"));
        derived([(0, typed("Look.")), (1, first), (2, result("a")), (3, second)]).model_calls.len()
    };
    // Its first call ran while it was still being written.
    assert_eq!(responses(asked("msg_01", "b", "Read")), 1);
    assert_eq!(responses(with(said("msg_01", "Done."), "/requestId", json!("req_1"))), 1);
    assert_eq!(responses(said("msg_01", "Done.")), 2);
    assert_eq!(responses(with(asked("msg_01", "b", "Read"), "/requestId", json!("req_2"))), 2);
    assert_eq!(responses(with(asked("msg_01", "b", "Read"), "/message/usage/input_tokens", json!(1200))), 2);
}

#[test]
fn a_count_that_cannot_be_one_costs_only_itself() {
    let rows =
        derived([(0, typed("Look.")), (1, with(asked("m1", "a", "Read"), "/message/usage/output_tokens", json!(-3)))]);
    let response = &rows.model_calls[0];
    assert_eq!((response.input_tokens, response.output_tokens, rows.tool_calls.len()), (Some(1000), None, 1));
}

#[test]
fn a_sub_agent_without_a_log_or_a_report_made_an_unknown_number_of_calls() {
    let launched = with(result("a"), "/toolUseResult", json!({"status": "async_launched", "agentId": "a1"}));
    let rows = derived([(0, typed("Look.")), (1, asked("m1", "a", "Agent")), (2, launched)]);
    assert_eq!((rows.tool_calls[0].is_subagent_absent, rows.tool_calls[0].unlogged_calls), (true, None));
}

#[test]
fn a_background_sub_agents_calls_are_those_of_its_later_report() {
    let launched = with(result("a"), "/toolUseResult", json!({"status": "async_launched", "agentId": "a1"}));
    let report = "<task-notification><task-id>a1</task-id><usage><tool_uses>13</tool_uses></usage></task-notification>";
    let rows = derived([(0, typed("Look.")), (1, asked("m1", "a", "Agent")), (2, launched), (60, typed(report))]);
    assert_eq!((rows.sessions.len(), rows.tool_calls[0].unlogged_calls), (1, Some(13)));
}

#[test]
fn hours_in_which_nothing_at_all_happens_are_not_work() {
    let rows = derived([
        (0, typed("Show the diff.")),
        (5, asked("m1", "hung", "mcp__editor__diff")),
        (90_005, result("hung")),
        (90_010, said("m2", "It timed out.")),
    ]);
    assert_eq!(times(&rows), [[None, None], [Some(10), Some(0)]]);
}

#[test]
fn a_refused_plan_was_approved_if_it_comes_back_at_once_as_the_prompt() {
    let status = |second| {
        let mut refused = result("plan");
        refused["message"]["content"][0]["is_error"] = json!(true);
        refused["message"]["content"][0]["content"] = json!("The user doesn't want to proceed with this tool use.");
        let rows = derived([
            (0, typed("Plan it.")),
            (5, asked("m1", "plan", "ExitPlanMode")),
            (59, refused),
            (59, typed("[Request interrupted by user for tool use]")),
            (second, typed("Implement the following plan:\n\n# Round the total")),
            (second + 5, said("m2", "Done.")),
        ]);
        (rows.tool_calls[0].status.to_string(), rows.events.len())
    };
    assert_eq!([status(60), status(600)], [("ok".to_owned(), 0), ("denied".to_owned(), 1)]);
}

#[test]
fn a_teammate_without_a_log_is_absent() {
    let spawned = with(result("a"), "/message/content/0/content", json!("Spawned successfully.\nname: tester"));
    let rows = derived([(0, typed("Form a team.")), (1, asked("m1", "a", "Task")), (2, spawned)]);
    assert_eq!((rows.tool_calls[0].is_subagent_absent, rows.tool_calls[0].unlogged_calls), (true, None));
}
