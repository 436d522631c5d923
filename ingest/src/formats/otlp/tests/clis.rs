//! The log events of the three coding CLIs.

use tracewheel_store::Channel;

use super::frameworks::pairs;
use super::*;

#[test]
fn claude_code_adds_the_cache_to_input_and_is_marked_as_hiding_invalid_calls() {
    let rows = rows(CLAUDE_CODE.lines());
    assert_eq!(totals(&rows), [3, 1, 5, 5_000, 4_500, 250]);
    assert_eq!(calls(&rows), ["Bash ok failed", "Read not_found", "Bash denied", "Bash ok passed"]);
    assert!(rows.sessions.iter().all(|session| !session.logs_invalid_calls));
    assert_eq!(rows.tool_calls[3].model.as_deref(), Some("claude-haiku-4-5"));
    assert_eq!(rows.tool_calls[3].session_id, "7c1e5b52-0d0a-4c57-9a43-5f0f3c1d2a01/a1b2c3");
}

#[test]
fn a_session_that_also_has_a_file_is_taken_from_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let row = json!({
        "type": "assistant", "sessionId": "7c1e5b52-0d0a-4c57-9a43-5f0f3c1d2a01", "uuid": "u1",
        "timestamp": "2026-09-22T00:00:00Z",
        "message": {"id": "msg_1", "model": "claude-sonnet-4-5", "content": "Done.",
            "usage": {"input_tokens": 7, "output_tokens": 3}},
    });
    std::fs::write(folder.path().join("session.jsonl"), format!("{row}\n")).unwrap();
    std::fs::write(folder.path().join("logs.jsonl"), CLAUDE_CODE).unwrap();
    let mut logs = Logs::default();
    for file in crate::discover(&[folder.path().to_owned()]).unwrap().files {
        logs.extend(Reader::default().read(&file).logs);
    }
    let rows = derive(&mut logs, &Rules::default());
    assert_eq!(totals(&rows), [1, 0, 1, 7, 0, 3]);
    assert_eq!((rows.sessions[0].channel, rows.sessions[0].logs_invalid_calls), (Channel::File, true));
}

#[test]
fn codex_counts_inner_calls_and_gives_a_poll_to_its_command() {
    let rows = rows(CODEX.lines());
    assert_eq!(totals(&rows), [1, 1, 4, 8_000, 6_000, 160]);
    assert_eq!(calls(&rows), ["exec_command ok failed", "exec unknown_tool", "exec_command not_found"]);
    assert_eq!(rows.tool_calls[0].exit_code, Some(1));
    assert_eq!(rows.tool_calls[2].model_call_id.as_ref(), Some(&rows.model_calls[3].model_call_id));
}

#[test]
fn gemini_cli_adds_thoughts_to_output_and_fails_a_nonzero_exit() {
    let rows = rows(GEMINI_CLI.lines());
    assert_eq!(totals(&rows), [1, 1, 2, 6_000, 2_000, 50]);
    assert_eq!(calls(&rows), ["replace edit_mismatch", "run_shell_command nonzero_exit"]);
    assert_eq!((&*rows.sessions[0].agent, rows.sessions[0].agent_version.as_deref()), ("gemini-cli", None));
}

#[test]
fn gemini_cli_adds_what_server_side_tools_took_to_input() {
    let attributes = json!({
        "event.name": "gemini_cli.api_response", "session.id": "g1",
        "input_token_count": 900, "tool_token_count": 100, "output_token_count": 30,
    });
    let record = json!({"timeUnixNano": 1_750_000_000_000_000_000_u64, "attributes": pairs(&attributes)});
    let rows = rows([json!({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}).to_string()]);
    assert_eq!(totals(&rows), [1, 0, 1, 1_000, 0, 30]);
}

/// The events of one Codex session, a minute apart.
fn codex_rows(events: &[(&str, Value)]) -> Derived {
    let record = |(minute, (name, fields)): (u64, &(&str, Value))| {
        let mut attributes = fields.clone();
        attributes["event.name"] = json!(format!("codex.{name}"));
        attributes["conversation.id"] = json!("c1");
        json!({"timeUnixNano": minute * 60_000_000_000, "attributes": pairs(&attributes)})
    };
    let records = (1..).zip(events).map(record).collect_vec();
    rows([json!({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}).to_string()])
}

#[test]
fn codex_counts_no_prewarm_and_each_broken_stream_once() {
    let completed = |output: u64| json!({"input_token_count": 900, "output_token_count": output});
    let failed = |kind: &str| json!({"event.kind": kind, "error.message": "overloaded"});
    let rows = codex_rows(&[
        ("websocket_connect", json!({"http.response.status_code": 426, "error.message": "no websockets"})),
        ("sse_event", completed(0)),
        ("user_prompt", json!({"prompt": "Name a tea."})),
        ("websocket_event", failed("response.failed")),
        ("sse_event", failed("response.completed")),
        ("sse_event", failed("response.failed")),
        ("sse_event", failed("response.completed")),
        ("sse_event", completed(30)),
    ]);
    assert_eq!((totals(&rows), rows.events.len()), ([1, 1, 1, 900, 0, 30], 2));
}

#[test]
fn codex_calls_with_one_counter_id_each_count_for_the_time_that_they_ran() {
    let ran = |code: u8| {
        let output = format!("Exit code: {code}\nWall time: 2 seconds\nOutput:\nbrewed");
        let arguments = json!({"command": "./brew"});
        json!({
            "tool_name": "shell_command", "call_id": "call_0", "duration_ms": 30_000,
            "arguments": arguments, "output": output,
        })
    };
    let rows = codex_rows(&[("tool_result", ran(3)), ("tool_result", ran(0))]);
    assert_eq!(calls(&rows), ["shell_command nonzero_exit", "shell_command ok"]);
    assert!(rows.tool_calls.iter().all(|call| call.duration_ms == Some(2_000)));
}
