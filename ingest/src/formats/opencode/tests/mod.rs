mod version_2;

use std::fs;
use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::tokens;
use crate::formats::tally::{calls, events, read, read_with_skips, sample, totals};
use crate::{Reader, discover};

const TOTALS: (usize, usize, usize, i64, i64) = (3, 3, 7, 7 * 1_000 + 35_000, 7 * 50 + 30);

fn create(path: &Path) -> Connection {
    let database = Connection::open(path).unwrap();
    let schema = "pragma journal_mode = wal;
        create table session (id, parent_id, directory, version, time_created, time_updated);
        create table message (id, session_id, time_created, data);
        create table part (id, message_id, data);
        create table session_message (session_id, type, seq, data);";
    database.execute_batch(schema).unwrap();
    database
}

fn import(database: &Connection, session: &str) {
    let export = fs::read_to_string(sample(&format!("opencode/export/{session}.json"))).unwrap();
    for insert in [
        "insert into session select v ->> 'id', v ->> 'parentID', v ->> 'directory', v ->> 'version',
            v ->> '$.time.created', v ->> '$.time.updated' from (select ?1 -> 'info' as v)",
        "insert into message select value ->> '$.info.id', value ->> '$.info.sessionID',
            value ->> '$.info.time.created', value -> 'info' from json_each(?1, '$.messages')",
        "insert into part select p.value ->> 'id', m.value ->> '$.info.id', p.value
            from json_each(?1, '$.messages') as m, json_each(m.value, '$.parts') as p",
    ] {
        database.execute(insert, [&export]).unwrap();
    }
}

#[test]
fn exports_give_each_call_its_class() {
    let rows = read(&[sample("opencode/export")]);
    assert_eq!(totals(&rows), TOTALS);
    assert_eq!(
        calls(&rows),
        [
            "run_tests unknown_tool",
            "edit edit_mismatch",
            "bash nonzero_exit",
            "bash ok",
            "bash denied",
            "mcp__stock__lookup bad_arguments",
            "task ok",
            "read not_found"
        ]
    );
    assert_eq!(events(&rows), [("compaction", Some("auto")), ("interrupt", None)]);
    assert_eq!(rows.tool_calls[6].spawned_session_id.as_deref(), Some("opencode:ses_helper"));
    assert_eq!(rows.tool_calls[6].duration_ms, Some(11_000));
    assert!(rows.tool_calls.iter().all(|call| call.model_call_id.is_some() && call.effort.as_deref() == Some("high")));
}

#[test]
fn history_stays_with_the_original_though_its_fork_went_on_first() {
    let rows = read(&[sample("opencode/export")]);
    let responses = |session: &str| rows.model_calls.iter().filter(|call| call.session_id == session).count();
    assert_eq!((responses("opencode:ses_main"), responses("opencode:ses_fork")), (4, 1));
}

#[test]
fn a_completed_call_of_invalid_is_one_malformed_call() {
    let folder = tempfile::tempdir().unwrap();
    let state = json!({"status": "completed", "input": {"tool": "edit", "error": "JSON parsing failed"}, "output": ""});
    let message = json!({
        "info": {"role": "assistant", "time": {"created": 1}},
        "parts": [{"type": "tool", "tool": "invalid", "callID": "c", "state": state}],
    });
    let export = json!({"info": {"id": "ses_1"}, "messages": [message]});
    fs::write(folder.path().join("export.json"), format!("{export:#}")).unwrap();
    assert_eq!(calls(&read(&[folder.path().to_owned()])), ["edit bad_arguments"]);
}

#[test]
fn a_database_in_use_is_read_with_its_write_ahead_log() {
    let folder = tempfile::tempdir().unwrap();
    let (database, paths) = (create(&folder.path().join("opencode.db")), [folder.path().to_owned()]);
    let stamp = || Reader::default().stamp(&discover(&paths).unwrap().files[0]);
    import(&database, "ses_main");
    let before = stamp();
    import(&database, "ses_helper");
    import(&database, "ses_fork");
    database.execute_batch("begin; delete from part").unwrap();

    assert_ne!(stamp(), before);
    assert_eq!(discover(&paths).unwrap().companions, 2);
    assert_eq!(totals(&read(&paths)), TOTALS);
    let with_exports = read(&[folder.path().to_owned(), sample("opencode/export")]);
    assert_eq!((totals(&with_exports), with_exports.tool_calls.len()), (TOTALS, 8));
}

#[test]
fn a_database_at_rest_gains_no_files_and_a_bad_row_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let database = create(&folder.path().join("100% #1.db"));
    import(&database, "ses_fork");
    database.execute("insert into message values ('msg_bad', 'ses_fork', 0, '{')", []).unwrap();
    drop(database);

    let (rows, skips) = read_with_skips(&[folder.path().to_owned()]);
    assert_eq!(totals(&rows), (1, 2, 3, 3 * 1_000 + 15_000, 3 * 50 + 30));
    assert_eq!(skips.iter().map(|skip| (&*skip.reason, skip.count)).collect::<Vec<_>>(), [("broken", 1)]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn whole_messages_are_read_where_a_session_has_no_parts() {
    let folder = tempfile::tempdir().unwrap();
    let database = create(&folder.path().join("opencode.db"));
    database.execute("insert into session (id) values ('ses_1')", []).unwrap();
    let state = json!({"status": "error", "input": {"path": "a"}, "error": {"message": "File not found: a"}});
    let response = json!({
        "time": {"created": 2, "completed": 3},
        "model": {"id": "gpt-5.4"},
        "tokens": {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 100, "write": 0}},
        "content": [{"type": "tool", "id": "c", "name": "read", "state": state}],
    });
    let rows: [(i64, &str, Value); 2] =
        [(1, "user", json!({"time": {"created": 1}, "text": "Read a"})), (2, "assistant", response)];
    for (seq, kind, data) in rows {
        let insert = "insert into session_message values ('ses_1', ?, ?, ?)";
        database.execute(insert, params![kind, seq, data.to_string()]).unwrap();
    }

    let rows = read(&[folder.path().to_owned()]);
    assert_eq!(totals(&rows), (1, 1, 1, 110, 7));
    assert_eq!(calls(&rows), ["read not_found"]);
    assert_eq!(rows.model_calls[0].model.as_deref(), Some("gpt-5.4"));
}

#[test]
fn reasoning_is_added_only_where_the_output_lacks_it() {
    for (total, version, provider, output) in [
        (Some(150), "1.2.0", "openai", 140),
        (Some(110), "1.19.5", "openai", 100),
        (None, "1.3.15", "openai", 100),
        (None, "1.3.15", "google", 140),
        (None, "1.3.16", "openai", 140),
    ] {
        let logged = json!({"total": total, "input": 10, "output": 100, "reasoning": 40});
        let usage = tokens::usage(serde_json::from_value(logged).unwrap(), Some(version), Some(provider));
        assert_eq!(usage.and_then(|usage| usage.output), Some(output), "{total:?} {version} {provider}");
    }
}

#[test]
fn stdout_and_other_databases_are_skipped_with_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    Connection::open(folder.path().join("other.db")).unwrap().execute("create table t (a)", []).unwrap();
    fs::write(folder.path().join("run.jsonl"), r#"{"type":"step_start","sessionID":"ses_1","part":{}}"#).unwrap();
    let (_, skips) = read_with_skips(&[folder.path().to_owned()]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["not_a_log", "too_lossy"]);
}

#[test]
fn a_negative_count_is_a_difference_and_an_odd_one_is_unknown() {
    for (logged, expected) in [
        (json!({"total": 110, "input": 10, "output": -20, "reasoning": 120}), (Some(10), Some(100), None)),
        (json!({"input": -90, "output": 5, "reasoning": 0, "cache": {"read": 100}}), (Some(110), Some(5), Some(0))),
        (json!({"total": null, "input": 10, "output": null}), (Some(10), None, None)),
        (json!({"input": 1e300, "output": 5, "reasoning": -1}), (None, Some(5), None)),
    ] {
        let usage = tokens::usage(serde_json::from_value(logged).unwrap(), None, None).unwrap();
        assert_eq!((usage.input, usage.output, usage.reasoning), expected);
    }
}
