use std::fs;
use std::path::Path;

use md5::{Digest, Md5};
use serde_json::{Value, json};
use tracewheel_store::{CheckResult, SessionRole};

use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};

const CLI: &str = "kimi-cli/sessions/5c1f0e7a9b3d48e2a6f4c8d0b2e91a73/4a7e2c91-6d05-4b38-9f1a-c3e8b5d70f26";
const CODE: &str = "kimi-code/sessions/wd_shop_7c2e91a4b0d3/session_b62f8e04-93a1-4c7d-85e9-0d4a6c1f3b78";

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn lines(records: &[Value]) -> String {
    records.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")
}

/// Kimi CLI's log of these types and payloads, a second apart.
fn wire(events: &[(&str, Value)]) -> String {
    let line = |(second, (kind, payload)): (i64, &(&str, Value))| {
        let message = json!({"type": kind, "payload": payload});
        json!({"timestamp": 1_786_000_000 + second, "message": message})
    };
    lines(&(0_i64..).zip(events).map(line).collect::<Vec<_>>())
}

#[test]
fn a_sub_agents_own_log_and_the_context_repeat_nothing() {
    for path in [sample(CLI), sample(CLI).join("wire.jsonl")] {
        let rows = read(&[path]);
        assert_eq!(totals(&rows), (2, 3, 9, 9_000, 450));
        assert_eq!(
            tally::calls(&rows),
            [
                "StrReplaceFile edit_mismatch",
                "ReadFile not_found",
                "Shell ok",
                "Agent ok",
                "Grep ok",
                "Shell denied",
                "Shell cancelled"
            ]
        );
        assert_eq!(events(&rows), [("api_error", Some("429")), ("interrupt", None)]);
        let (test, spawner, spawned) = (&rows.tool_calls[2], &rows.tool_calls[3], &rows.tool_calls[4]);
        assert_eq!(rows.tool_calls[0].target, "/home/dana/shop/cart.py");
        assert_eq!((test.check_result, test.duration_ms), (Some(CheckResult::Failed), Some(1_000)));
        assert_eq!(spawner.spawned_session_id.as_ref(), Some(&spawned.session_id));
    }
}

#[test]
fn a_fork_counts_once_and_an_early_session_is_read_from_its_context() {
    let rows = read(&[sample("kimi-cli")]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((4, 5, 12, 10_000 + 500 + 600, 500 + 40 + 20), 8));
    let subagent = rows.sessions.iter().find(|session| session.role == SessionRole::Subagent).unwrap();
    assert!(CLI.ends_with(subagent.root_session_id.as_str()));
}

#[test]
fn early_sub_agents_local_commands_and_broken_arguments_are_read() {
    let call =
        |id: &str, tool: &str, arguments: &str| json!({"id": id, "function": {"name": tool, "arguments": arguments}});
    let failed =
        |id: &str, text: &str| json!({"tool_call_id": id, "return_value": {"is_error": true, "message": text}});
    let inner = |kind: &str, payload: Value| {
        let event = json!({"type": kind, "payload": payload});
        json!({"task_tool_call_id": "Task:0", "event": event})
    };
    let rows = scratch::read(&[&wire(&[
        ("TurnBegin", json!({"user_input": "/yolo"})),
        ("ContentPart", json!({"text": "Approvals are off."})),
        ("TurnBegin", json!({"user_input": "Fix the cart."})),
        ("StepBegin", json!({})),
        ("ToolCall", call("Task:0", "Task", "{}")),
        ("SubagentEvent", inner("StepBegin", json!({}))),
        ("SubagentEvent", inner("ToolCall", call("Task:0", "ReadFile", "{\"path\": "))),
        ("SubagentEvent", inner("ToolResult", failed("Task:0", "Error parsing JSON arguments: it ends"))),
        ("ToolResult", failed("Task:0", "Tool `Task` not found")),
        ("StepInterrupted", json!({})),
        ("TurnEnd", json!({})),
    ])]);
    assert_eq!(totals(&rows), (2, 1, 2, 0, 0));
    assert_eq!(tally::calls(&rows), ["Task unknown_tool", "ReadFile bad_arguments"]);
    assert_eq!(events(&rows), [("api_error", None)]);
}

#[test]
fn replaced_context_files_count_once_and_the_list_of_projects_gives_the_folder() {
    let share = tempfile::tempdir().unwrap();
    let session = share.path().join("sessions").join(hex::encode(Md5::digest("/home/dana/shop"))).join("s");
    let size = |tokens: i64| json!({"role": "_usage", "token_count": tokens});
    let said = |role: &str, text: &str| json!({"role": role, "content": text});
    let checkpoint = |id: i64| json!({"role": "_checkpoint", "id": id});
    let first = lines(&[checkpoint(0), said("user", "Fix it."), size(100), said("assistant", "Done."), size(110)]);
    let compacted = lines(&[
        checkpoint(0),
        said("user", "<system>Previous context has been compacted.</system> It was fixed."),
        said("user", "Fix it."),
        said("assistant", "Done."),
        checkpoint(1),
        said("user", "Test it."),
        size(50),
        said("assistant", "It works."),
        size(55),
    ]);
    for (name, text) in [("context_1", &first), ("context_2", &first), ("context", &compacted)] {
        write(&session.join(format!("{name}.jsonl")), text);
    }
    write(&share.path().join("kimi.json"), r#"{"work_dirs": [{"path": "/home/dana"}, {"path": "/home/dana/shop"}]}"#);
    let rows = read(&[session]);
    assert_eq!((totals(&rows), events(&rows)), ((1, 2, 2, 150, 15), vec![("compaction", None)]));
    assert_eq!(rows.sessions[0].cwd.as_deref(), Some("/home/dana/shop"));
}

#[test]
fn kimi_codes_steps_count_once_and_a_wait_for_approval_is_no_work() {
    let rows = read(&[sample("kimi-code")]);
    assert_eq!(totals(&rows), (3, 2, 8, 7_000 + 3_000, 350 + 200));
    assert_eq!(tally::calls(&rows), ["Edit edit_mismatch", "Bash nonzero_exit", "Agent ok", "Read ok", "Write denied"]);
    assert_eq!(events(&rows), [("compaction", None), ("skill_load", Some("tidy")), ("interrupt", None)]);
    let command = &rows.tool_calls[1];
    assert_eq!(
        (command.exit_code, command.duration_ms, command.approval_wait_ms),
        (Some(3), Some(1_000), Some(60_000))
    );
    assert_eq!(command.model.as_deref(), Some("kimi-k2-thinking"));
    assert_eq!(rows.tool_calls[2].spawned_session_id.as_ref(), Some(&rows.tool_calls[3].session_id));
}

#[test]
fn kimi_codes_fork_adds_nothing_and_a_broken_state_file_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let fork = folder.path().join("sessions/wd_shop/session_fork");
    for log in ["agents/main/wire.jsonl", "agents/agent-0/wire.jsonl"] {
        write(&fork.join(log), &fs::read_to_string(sample(CODE).join(log)).unwrap());
    }
    write(&fork.join("state.json"), &json!({"forkedFrom": CODE.rsplit('/').next()}).to_string());
    let rows = read(&[sample(CODE), fork.clone()]);
    assert_eq!(totals(&rows), (3, 2, 8, 10_000, 550));
    assert!(rows.sessions.iter().all(|session| CODE.ends_with(session.root_session_id.as_str())));

    write(&fork.join("state.json"), "{\"workDir\": ");
    let (rows, skips) = read_with_skips(&[fork]);
    assert_eq!((totals(&rows), skips.len()), ((3, 2, 8, 10_000, 550), 2));
    assert!(skips[0].detail.starts_with("in `state.json`, line 1"), "{skips:?}");
}

#[test]
fn a_newer_version_of_either_format_is_refused() {
    let cli = json!({"type": "metadata", "protocol_version": "2.0"});
    let code = json!({"type": "metadata", "protocol_version": "2.0", "created_at": 1});
    let (_, skips) = scratch::read_with(&Rules::default(), &[&cli.to_string(), &code.to_string()]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["newer_format", "newer_format"]);
}
