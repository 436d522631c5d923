//! OpenCode 2, and the databases that were upgraded to it.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::Derived;
use crate::formats::scratch;
use crate::formats::tally::{calls, events, read, totals};

const TABLES: &str = "create table session_v2 (id, parent_id, fork_session_id, directory, version, time_created);
    create table session_message (session_id, type, seq, data);";

/// `set_up` adds the sessions. Each message is a session, a type, a time and the other fields.
fn rows_of(set_up: &str, messages: &[(&str, &str, i64, Value)]) -> Derived {
    let folder = tempfile::tempdir().unwrap();
    let database = Connection::open(folder.path().join("opencode.db")).unwrap();
    database.execute_batch(&format!("{TABLES} {set_up}")).unwrap();
    for (session, kind, created, fields) in messages {
        let mut data = fields.clone();
        data["time"] = json!({"created": created, "completed": created + 5});
        let insert = "insert into session_message values (?, ?, ?, ?)";
        database.execute(insert, params![session, kind, created, data.to_string()]).unwrap();
    }
    read(&[folder.path().to_owned()])
}

fn one_session(messages: &[(&str, &str, i64, Value)]) -> Derived {
    rows_of("insert into session_v2 (id, version) values ('ses_1', '2.0.12')", messages)
}

fn answer(input: i64, content: Value) -> Value {
    let finish = if content[0]["type"] == "tool" { "tool-calls" } else { "stop" };
    let tokens = json!({"input": input, "output": 10, "reasoning": 4});
    json!({"model": {"id": "gpt-5.4"}, "content": content, "finish": finish, "tokens": tokens})
}

fn words() -> Value {
    json!([{"type": "text", "text": "Assam."}])
}

fn tool(name: &str, state: Value) -> Value {
    let time = json!({"created": 20, "ran": 22, "completed": 25});
    json!({"type": "tool", "id": "c", "name": name, "state": state, "time": time})
}

#[test]
fn a_call_ends_as_its_metadata_or_its_error_says() {
    let shell = |metadata: Value| {
        let content = json!([{"type": "text", "text": "no water"}, {"type": "text", "text": "Exit code: 2"}]);
        let input = json!({"command": "./brew"});
        tool("shell", json!({"status": "completed", "input": input, "content": content, "metadata": metadata}))
    };
    let failed = |kind: &str| tool("read", json!({"status": "error", "error": {"type": kind, "message": "Not that."}}));
    let content = json!([
        shell(json!({"exit": 2})),
        shell(json!({"timeout": true, "signal": "SIGTERM"})),
        failed("aborted"),
        failed("permission.rejected"),
        tool("subagent", json!({"status": "completed", "metadata": {"sessionID": "ses_2"}})),
    ]);
    let rows = one_session(&[
        ("ses_1", "user", 10, json!({"text": "Brew it."})),
        ("ses_1", "assistant", 20, answer(100, content)),
        ("ses_1", "idle", 30, json!({"outcome": "interrupted"})),
    ]);
    assert_eq!(calls(&rows), ["shell nonzero_exit", "shell timeout", "read cancelled", "read denied", "subagent ok"]);
    assert_eq!((rows.tool_calls[0].duration_ms, rows.tool_calls[0].result_lines), (Some(3), Some(1)));
    assert_eq!(rows.tool_calls[4].spawned_session_id.as_deref(), Some("opencode:ses_2"));
    assert_eq!(events(&rows), [("interrupt", Some("refusal"))]);
}

#[test]
fn a_runs_end_is_stated_once_and_a_prompt_inside_a_run_joins_its_turn() {
    let mut aborted = answer(100, words());
    aborted["error"] = json!({"type": "aborted"});
    let rows = one_session(&[
        ("ses_1", "user", 1, json!({"text": "Name a tea."})),
        ("ses_1", "idle", 2, json!({"outcome": "interrupted"})),
        ("ses_1", "user", 10, json!({"text": "Read the list."})),
        ("ses_1", "assistant", 20, answer(100, json!([tool("read", json!({"status": "completed"}))]))),
        ("ses_1", "user", 30, json!({"text": "Green ones too."})),
        ("ses_1", "assistant", 40, aborted),
        ("ses_1", "idle", 50, json!({"outcome": "interrupted"})),
    ]);
    assert_eq!(rows.turns.len(), 2);
    assert_eq!(events(&rows).iter().map(|(kind, _)| *kind).collect::<Vec<_>>(), ["interrupt", "steer", "interrupt"]);
}

#[test]
fn a_compaction_has_its_tokens_and_injected_text_is_no_prompt() {
    let compaction = |status: &str| json!({"status": status, "reason": "auto", "tokens": {"input": 50, "output": 1}});
    let rows = one_session(&[
        ("ses_1", "user", 10, json!({"text": "Name a tea."})),
        ("ses_1", "skill", 11, json!({"name": "teas", "text": "Prefer black ones."})),
        ("ses_1", "assistant", 20, answer(100, words())),
        ("ses_1", "compaction", 30, compaction("failed")),
        ("ses_1", "compaction", 40, compaction("completed")),
        ("ses_1", "user", 50, json!({"text": "<system-reminder>Go on.</system-reminder>"})),
        ("ses_1", "assistant", 60, answer(100, words())),
    ]);
    assert_eq!(totals(&rows), (1, 1, 4, 300, 30));
    assert_eq!(events(&rows), [("skill_load", Some("teas")), ("compaction", Some("auto"))]);
    assert!(rows.model_calls.iter().all(|response| response.model.as_deref() == Some("gpt-5.4")));
}

#[test]
fn an_upgraded_session_is_its_old_rows_and_what_followed_and_a_fork_adds_only_its_own() {
    let set_up = r#"create table session (id, version);
        create table message (id, session_id, time_created, data);
        create table part (id, message_id, data);
        insert into session values ('ses_1', '1.2.0');
        insert into message values ('m1', 'ses_1', 10, '{"role":"user","time":{"created":10}}'),
            ('m2', 'ses_1', 20, '{"role":"assistant","time":{"created":20,"completed":25},
                "tokens":{"input":100,"output":10,"reasoning":4}}');
        insert into part values ('p1', 'm1', '{"type":"text","text":"Name a tea."}');
        insert into session_v2 (id, fork_session_id, version)
            values ('ses_1', null, '1.2.0'), ('ses_0', 'ses_1', '2.0.12');"#;
    let rows = rows_of(
        set_up,
        &[
            ("ses_1", "user", 10, json!({"text": "Name a tea.\n\n[A file is missing]"})),
            ("ses_1", "assistant", 20, answer(100, json!([]))),
            ("ses_1", "user", 30, json!({"text": "And another?"})),
            ("ses_1", "assistant", 40, answer(200, words())),
            ("ses_0", "user", 30, json!({"text": "And another?"})),
            ("ses_0", "assistant", 40, answer(200, words())),
            ("ses_0", "user", 50, json!({"text": "And a third?"})),
            ("ses_0", "assistant", 60, answer(400, words())),
        ],
    );
    // Version 1.2 counted reasoning within the output, and version 2 counts it apart.
    assert_eq!(totals(&rows), (2, 3, 3, 700, 10 + 14 + 14));
    assert_eq!(rows.model_calls.iter().filter(|response| response.session_id == "opencode:ses_0").count(), 1);
}

#[test]
fn an_export_has_whole_messages_too() {
    let mut response = answer(100, words());
    (response["type"], response["time"]) = (json!("assistant"), json!({"created": 2, "completed": 3}));
    let prompt = json!({"type": "user", "time": {"created": 1}, "text": "Name a tea."});
    let export =
        json!({"info": {"id": "ses_1", "location": {"directory": "/srv/teas"}}, "messages": [prompt, response]});
    let rows = scratch::read(&[&export.to_string()]);
    assert_eq!((totals(&rows), rows.sessions[0].project.as_deref()), ((1, 1, 1, 100, 14), Some("teas")));
}
