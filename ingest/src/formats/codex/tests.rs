use itertools::Itertools;
use serde_json::{Value, json};

use crate::Rules;
use crate::formats::scratch::{read, read_with, totals};

fn line(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn started(turn: &str) -> Value {
    line("event_msg", json!({"type": "task_started", "turn_id": turn}))
}

fn typed(text: &str) -> Value {
    line("event_msg", json!({"type": "user_message", "message": text}))
}

fn said(text: &str) -> Value {
    line("response_item", json!({"type": "message", "role": "assistant", "content": text}))
}

fn counted(total: i64, last: i64) -> Value {
    let tokens = |input: i64| json!({"input_tokens": input, "output_tokens": input / 100});
    let info = json!({"total_token_usage": tokens(total), "last_token_usage": tokens(last)});
    line("event_msg", json!({"type": "token_count", "info": info}))
}

fn recorded(id: &str, input: i64, output: i64) -> Value {
    line("token_usage_record", json!({"response_id": id, "usage": {"input_tokens": input, "output_tokens": output}}))
}

fn call(id: &str, tool: &str, arguments: Value) -> Value {
    let arguments = arguments.to_string();
    line("response_item", json!({"type": "function_call", "name": tool, "call_id": id, "arguments": arguments}))
}

fn output(id: &str, text: &str) -> Value {
    line("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
}

/// The lines are a minute apart.
fn rollout(header: Value, lines: &[Value]) -> String {
    let all = [line("session_meta", header)].into_iter().chain(lines.iter().cloned());
    let timed = all.enumerate().map(|(minute, mut line)| {
        line["timestamp"] = format!("2026-06-01T10:{minute:02}:00Z").into();
        format!("{line}\n")
    });
    timed.collect()
}

fn main_rollout(lines: &[Value]) -> String {
    rollout(json!({"id": "main"}), lines)
}

#[test]
fn bookkeeping_is_no_fault_whatever_its_fields() {
    let log = main_rollout(&[
        line("realtime_item", json!({"id": 7, "content": 1})),
        line("security_risk_score", json!({"scores": {}})),
        line("retained_context", json!({"type": "verified_answer"})),
        line("response_item", json!({"type": "configuration_update"})),
        typed("Name a tea."),
        said("Assam."),
        counted(1_000, 1_000),
    ]);
    assert_eq!(totals(&read(&[&log])), [1, 1, 1, 1_000, 10, 0, 0, 0]);
}

#[test]
fn imported_turns_are_reported_and_not_counted() {
    let log = main_rollout(&[
        started("external-import-turn-1"),
        typed("Name a tea."),
        said("Assam."),
        counted(700, 700),
        line("event_msg", json!({"type": "task_complete"})),
        started("t1"),
        typed("And another?"),
        counted(700, 700),
        said("Sencha."),
        counted(1_700, 1_000),
    ]);
    let (rows, skips) = read_with(&Rules::default(), &[&log]);
    assert_eq!(totals(&rows), [1, 1, 1, 1_000, 10, 0, 0, 0]);
    assert_eq!(skips.iter().map(|skip| (&*skip.reason, skip.count)).collect_vec(), [("too_lossy", 1)]);
}

#[test]
fn sub_agents_with_equal_totals_each_count_and_their_replay_counts_once() {
    let history = [started("t1"), typed("Ask two helpers."), said("Asking."), counted(1_000, 1_000)];
    let child = |id: &str| {
        let own = [started(id), said("Nothing found."), counted(3_000, 2_000)];
        let header = json!({"id": id, "parent_thread_id": "main", "forked_from_id": "main"});
        rollout(header, &[&history[..], &own[..]].concat())
    };
    let (parent, first, second) = (main_rollout(&history), child("a"), child("b"));
    assert_eq!(totals(&read(&[&parent, &first, &second]))[2..5], [3, 5_000, 50]);
    assert_eq!(totals(&read(&[&first, &second]))[2..5], [3, 5_000, 50]);
}

#[test]
fn a_fork_that_repeats_its_parents_last_counts_adds_no_response() {
    let parent = main_rollout(&[started("t1"), typed("Name a tea."), said("Assam."), counted(1_000, 1_000)]);
    let fork = rollout(
        json!({"id": "fork", "forked_from_id": "main"}),
        &[started("t2"), typed("And another?"), counted(1_000, 1_000), said("Sencha."), counted(3_000, 2_000)],
    );
    assert_eq!(totals(&read(&[&parent, &fork]))[2..5], [2, 3_000, 30]);
}

#[test]
fn ids_that_a_gateway_repeats_are_different_responses_and_calls() {
    let run = || call("call_0", "shell_command", json!({"command": "./brew"}));
    let log = main_rollout(&[
        typed("Brew it."),
        run(),
        recorded("resp", 100, 5),
        output("call_0", "Exit code: 3\nOutput:\nno water"),
        run(),
        recorded("resp", 200, 5),
        recorded("resp", 200, 5),
        output("call_0", "Exit code: 0\nOutput:\nready"),
    ]);
    let rows = read(&[&log, &log]);
    assert_eq!(totals(&rows), [1, 1, 2, 300, 10, 1, 1, 0]);
    assert!(rows.tool_calls.iter().all(|call| call.native_call_id.as_deref() == Some("call_0")));
}

#[test]
fn an_odd_count_costs_only_itself() {
    let rows = read(&[&main_rollout(&[typed("Name a tea."), said("Assam."), recorded("resp", 100, -1)])]);
    assert_eq!((rows.model_calls[0].input_tokens, rows.model_calls[0].output_tokens), (Some(100), None));
}

#[test]
fn a_goal_is_one_prompt_and_what_codex_tells_itself_is_none() {
    let goal = json!({"type": "thread_goal_updated", "goal": {"objective": "Sort the teas.", "status": "active"}});
    let log = main_rollout(&[
        line("event_msg", goal.clone()),
        started("t1"),
        said("Half are sorted."),
        counted(1_000, 1_000),
        line("event_msg", json!({"type": "task_complete"})),
        line("event_msg", goal),
        started("t2"),
        typed("<codex_internal_context source=\"goal\">Go on.</codex_internal_context>"),
        said("All are sorted."),
        counted(3_000, 2_000),
    ]);
    let rows = read(&[&log]);
    assert_eq!(rows.turns.len(), 1);
    assert!(rows.model_calls.iter().all(|response| response.turn_id.is_some()));
}

#[test]
fn a_calls_duration_leaves_out_the_wait_before_it_ran() {
    let log = main_rollout(&[
        typed("Brew it."),
        call("approved", "shell_command", json!({"command": "./brew"})),
        output("approved", "Exit code: 0\nWall time: 1.5 seconds\nOutput:\nready"),
        call("early", "shell", json!({"command": ["./brew"]})),
        output("early", r#"{"output":"ready","metadata":{"exit_code":0,"duration_seconds":2.5}}"#),
        call("rounded", "shell_command", json!({"command": "./steep"})),
        output("rounded", "Exit code: 0\nWall time: 59.9 seconds\nOutput:\nready"),
        call("long", "exec_command", json!({"cmd": "./boil"})),
        output("long", "Wall time: 10.0000 seconds\nProcess running with session ID 4\nOutput:\n"),
        call("poll", "write_stdin", json!({"session_id": 4})),
        output("poll", "Wall time: 5.0000 seconds\nProcess exited with code 0\nOutput:\nhot"),
    ]);
    let durations = read(&[&log]).tool_calls.iter().map(|call| call.duration_ms).collect_vec();
    assert_eq!(durations, [1_500, 2_500, 60_000, 130_000].map(Some));
}
