use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};
use tracewheel_store::{Channel, Operation};

use super::calls::edit_between;
use crate::Rules;
use crate::formats::json::rfc3339;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, sample, totals};

const DATABASE: &str = "cursor/globalStorage/state.vscdb";
const ONLY_TRANSCRIPT: &str = "cursor/projects/home-mira-shop/agent-transcripts/6d3a9e15-b270-48cf-95e8-7c0d2f4b1a86";

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
}

fn database(folder: &tempfile::TempDir, rows: &[(&str, String)]) -> PathBuf {
    let path = folder.path().join("state.vscdb");
    let database = Connection::open(&path).unwrap();
    database.execute("create table cursorDiskKV (key text unique, value blob)", []).unwrap();
    for (key, value) in rows {
        database.execute("insert into cursorDiskKV values (?, ?)", (key, value.as_bytes())).unwrap();
    }
    path
}

fn bubble(kind: u8, second: u8, text: &str) -> String {
    json!({"type": kind, "createdAt": format!("2026-08-10T09:00:{second:02}Z"), "text": text}).to_string()
}

#[test]
fn a_session_counts_once_from_its_fullest_source() {
    let rows = read(&[sample("cursor")]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((4, 5, 18, 5_000, 150), 14));
    let mut channels: Vec<Channel> = rows.sessions.iter().map(|row| row.channel).collect();
    channels.sort();
    assert_eq!(channels, [Channel::File, Channel::Stdout, Channel::Transcript, Channel::Transcript]);
    assert!(rows.sessions.iter().all(|row| row.project.as_deref() == Some("shop")));
}

#[test]
fn a_transcript_has_edits_and_prompts_times_and_nothing_that_reads_as_zero() {
    let rows = read(&[sample(ONLY_TRANSCRIPT)]);
    assert_eq!(totals(&rows), (2, 2, 7, 0, 0));
    assert!(rows.tool_calls.iter().all(|row| row.omits_result && row.duration_ms.is_none()));
    assert!(rows.model_calls.iter().all(|row| row.output_tokens.is_none() && row.model.is_none()));
    assert!(rows.sessions.iter().all(|row| !row.logs_skills));
    let (edit, turn) = (&rows.file_edits[0], &rows.turns[0]);
    assert_eq!(
        (edit.relative_path.as_deref(), edit.lines_added, edit.lines_removed),
        (Some("cart.py"), Some(1), Some(1))
    );
    assert_eq!((turn.started_at, turn.working_ms), (rfc3339("2026-08-11T15:00:00Z"), None));
    assert_eq!(events(&rows), [("interrupt", None)]);
}

#[test]
fn a_prompts_time_is_read_in_its_zone() {
    for (zone, utc) in [("", "14:18"), ("+5:30", "08:48"), ("-7", "21:18")] {
        let prompt =
            format!("<timestamp>Sunday, May 24, 2026, 2:18 PM (UTC{zone})</timestamp><user_query>Go</user_query>");
        let rows = scratch::read(&[&lines(&[said("user", &prompt), said("assistant", "Done.")])]);
        assert_eq!(rows.turns[0].started_at, rfc3339(&format!("2026-05-24T{utc}:00Z")));
    }
}

#[test]
fn a_repeated_prompt_is_a_turn_and_context_is_none() {
    let (prompt, answer) = (said("user", "<user_query>Go on.</user_query>"), said("assistant", "Done."));
    let log = [prompt.clone(), answer.clone(), said("user", "A rule was attached."), answer.clone(), prompt, answer];
    assert_eq!(totals(&scratch::read(&[&lines(&log)])), (1, 2, 3, 0, 0));
}

#[test]
fn a_stream_has_results_and_one_total_that_includes_the_cache() {
    let rows = read(&[sample("cursor/stream.jsonl")]);
    assert_eq!(totals(&rows), (1, 1, 4, 1_000 + 4_000, 150));
    assert_eq!(tally::calls(&rows), ["read ok", "shell nonzero_exit", "edit ok"]);
    assert_eq!((rows.file_edits[0].operation, rows.file_edits[0].lines_added), (Operation::Create, Some(1)));
    assert_eq!((rows.turns[0].model.as_deref(), rows.turns[0].working_ms), (Some("claude-sonnet-4-5"), Some(12_000)));
}

#[test]
fn the_runs_of_a_resumed_stream_are_turns_of_one_session() {
    let run = |at: i64, call: Value| {
        lines(&[
            json!({"type": "system", "subtype": "init", "apiKeySource": "env", "session_id": "s", "model": "Auto"}),
            json!({"type": "user", "session_id": "s", "message": {"content": [{"text": "Go on."}]}}),
            json!({
                "type": "tool_call", "subtype": "completed", "session_id": "s", "call_id": "0", "tool_call": call,
                "timestamp_ms": 1_786_000_000_000_i64 + at,
            }),
        ])
    };
    let refused = json!({"shellToolCall": {"args": {"command": "rm a"}, "result": {"rejected": {}}}});
    let args = json!({"providerIdentifier": "jira", "toolName": "find", "args": {}});
    let failed = json!({"mcpToolCall": {"args": args, "result": {"success": {"isError": true}}}});
    let rows = scratch::read(&[&run(60_000, failed), &run(0, refused)]);
    assert_eq!((totals(&rows), rows.sessions[0].model.as_deref()), ((1, 2, 2, 0, 0), None));
    assert_eq!(tally::calls(&rows), ["shell denied", "mcp__jira__find service_error"]);
}

#[test]
fn the_database_has_results_edits_and_each_turns_own_model() {
    let rows = read(&[sample(DATABASE)]);
    // The read and the search came in one response.
    assert_eq!(totals(&rows), (1, 2, 7, 0, 0));
    assert_eq!(
        tally::calls(&rows),
        [
            "read_file_v2 ok",
            "ripgrep_raw_search ok",
            "edit_file_v2 edit_mismatch",
            "edit_file_v2 ok",
            "run_terminal_command_v2 nonzero_exit",
            "run_terminal_command_v2 denied"
        ]
    );
    let edit = &rows.file_edits[0];
    assert_eq!(
        (edit.relative_path.as_deref(), edit.lines_added, edit.lines_removed),
        (Some("cart.py"), Some(1), Some(1))
    );
    let models: Vec<_> = rows.turns.iter().map(|turn| turn.model.as_deref()).collect();
    assert_eq!(models, [Some("claude-sonnet-4-5"), None]);
}

#[test]
fn nothing_but_the_chats_leaves_the_database() {
    let file = crate::discover(&[sample(DATABASE)]).unwrap().files.remove(0);
    let mut logs = crate::Reader::default().read(&file).logs;
    let stored = crate::derive(&mut logs, &Rules::default()).evidence_rows(&logs);
    let all: String = stored.into_iter().map(|row| row.record + &row.text.unwrap_or_default()).collect();
    assert!(all.contains("round(total, 2)") && !all.contains("left in the database"));
}

#[test]
fn a_broken_or_newer_row_costs_only_itself_and_a_duplicated_chat_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = database(
        &folder,
        &[
            ("composerData:a", "{}".into()),
            ("bubbleId:a:z", bubble(1, 0, "Fix the cart.")),
            ("bubbleId:a:y", bubble(2, 5, "Done.")),
            ("bubbleId:a:x", "{\"type\":".into()),
            ("bubbleId:a:w", json!({"_v": 4}).to_string()),
            ("composerData:b", "{}".into()),
            ("bubbleId:b:1", bubble(1, 0, "Fix the cart.")),
            ("bubbleId:b:2", bubble(2, 5, "Done.")),
            ("bubbleId:b:3", bubble(1, 30, "Add a test.")),
            ("bubbleId:b:4", bubble(2, 35, "Added.")),
        ],
    );
    let (rows, skips) = tally::read_with_skips(&[path]);
    assert_eq!(totals(&rows), (2, 2, 2, 0, 0));
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["newer_format", "broken"]);
    assert!(skips[1].detail.contains("bubbleId:a:x"), "{}", skips[1].detail);
}

#[test]
fn an_edit_keeps_one_line_on_each_side_of_its_change() {
    for (before, after, old, new) in [
        ("a\nb\nc\nd\ne\n", "a\nb\nX\nd\ne\n", "b\nc\nd\n", "b\nX\nd\n"),
        ("a\nb\n", "X\na\nb\n", "a\n", "X\na\n"),
        ("a\na\n", "a\n", "a\na\n", "a\n"),
        ("", "X", "", "X\n"),
    ] {
        assert_eq!(
            edit_between("f", before, after),
            json!({"path": "f", "old_string": old, "new_string": new}).to_string()
        );
    }
}
