use std::fs;

use serde_json::{Value, json};
use tracewheel_store::tables::Skip;
use tracewheel_store::{Channel, CheckResult};

use crate::Derived;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};

const CLINE: &str = "cline/tasks/1786352400000";
const SCREEN: &str = "ui_messages.json";
const HISTORY: &str = "api_conversation_history.json";
const START: i64 = 1_786_352_400_000;

/// These files, in the folder of the sample's task.
fn read_files(files: &[(&str, &str)]) -> (Derived, Vec<Skip>) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join(CLINE);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in files {
        fs::write(folder.join(name), text).unwrap();
    }
    read_with_skips(&[folder])
}

fn of_sample(name: &str) -> String {
    fs::read_to_string(sample(CLINE).join(name)).unwrap()
}

/// A task whose one response says this, with this request, and is then sent these blocks.
fn exchange(request: &Value, provider: &str, said: &str, sent: &[&str]) -> Derived {
    let screen = json!([
        {"ts": START, "type": "say", "say": "task", "text": "Fix the cart."},
        {"ts": START + 1, "type": "say", "say": "api_req_started", "text": request.to_string(),
            "modelInfo": {"providerId": provider}},
    ]);
    let sent: Vec<Value> = sent.iter().map(|text| json!({"type": "text", "text": text})).collect();
    let history = json!([{"role": "assistant", "content": said, "ts": START + 2}, {"role": "user", "content": sent}]);
    let (rows, skips) = read_files(&[(SCREEN, &screen.to_string()), (HISTORY, &history.to_string())]);
    assert!(skips.is_empty(), "{skips:?}");
    rows
}

#[test]
fn a_task_has_its_calls_from_the_history_and_its_usage_from_the_panel() {
    let rows = read(&[sample(CLINE)]);
    // Eight responses and one that was stopped. The words of the refusal are no prompt.
    assert_eq!(totals(&rows), (1, 2, 9, 8 * 1_000, 8 * 50));
    assert_eq!(
        tally::calls(&rows),
        [
            "read_file ok",
            "read_file cancelled",
            "replace_in_file edit_mismatch",
            "replace_in_file ok",
            "execute_command ok",
            "execute_command denied",
            "use_subagents ok",
            "attempt_completion ok",
            "mcp__tracker__get_issue service_error"
        ]
    );
    assert_eq!(events(&rows), [("api_error", None), ("interrupt", None)]);
    let (session, calls) = (&rows.sessions[0], &rows.tool_calls);
    assert_eq!((&*session.agent, session.agent_version.as_deref()), ("cline", Some("3.51.0")));
    assert_eq!((&*rows.file_edits[0].path, rows.file_edits.len()), ("/home/dev/shop/cart.py", 1));
    assert_eq!((calls[4].check_result, calls[4].duration_ms), (Some(CheckResult::Failed), Some(2_000)));
    assert_eq!((calls[0].duration_ms, calls[5].approval_wait_ms), (None, Some(20_000)));
    assert_eq!((calls[6].unlogged_calls, calls[6].is_subagent_absent), (Some(3), true));
}

#[test]
fn the_tokens_of_a_calls_sub_agents_are_one_total_in_its_turn() {
    let screen = of_sample(SCREEN).replace(r#""say":"subagent""#, r#""say":"subagent_usage""#);
    let (rows, _) = read_files(&[(SCREEN, &screen), (HISTORY, &of_sample(HISTORY))]);
    assert_eq!(totals(&rows), (2, 2, 10, 8_000 + 100 + 400, 400 + 40));
    let (call, total) = (&rows.tool_calls[6], rows.model_calls.iter().find(|row| row.is_total).unwrap());
    assert_eq!((&total.turn_id, call.unlogged_calls, call.is_subagent_absent), (&call.turn_id, Some(3), false));
}

#[test]
fn the_panel_alone_gives_all_but_the_skipped_call_and_yields_to_the_whole_task() {
    let screen = of_sample(SCREEN);
    let (rows, _) = read_files(&[(SCREEN, &screen)]);
    let mut whole = tally::calls(&read(&[sample(CLINE)]));
    whole.remove(1);
    assert_eq!((totals(&rows), tally::calls(&rows)), ((1, 2, 9, 8_000, 400), whole));
    assert_eq!(rows.sessions[0].channel, Channel::Transcript);

    let scratch = tempfile::tempdir().unwrap();
    fs::create_dir_all(scratch.path().join(CLINE)).unwrap();
    fs::write(scratch.path().join(CLINE).join(SCREEN), screen).unwrap();
    let both = read(&[scratch.path().to_owned(), sample(CLINE)]);
    assert_eq!((totals(&both), both.tool_calls.len()), ((1, 2, 9, 8_000, 400), 9));
}

#[test]
fn a_history_that_is_broken_or_alone_is_reported_and_nothing_is_guessed() {
    let (screen, history) = (of_sample(SCREEN), of_sample(HISTORY));
    let (rows, skips) = read_files(&[(SCREEN, &screen), (HISTORY, &history[..history.len() / 2])]);
    assert_eq!((rows.sessions.len(), &*skips[0].reason), (0, "broken"));
    assert!(skips[0].detail.starts_with("in `api_conversation_history.json`, line "), "{}", skips[0].detail);

    let (rows, skips) = read_files(&[(HISTORY, &history)]);
    assert_eq!((rows.sessions.len(), &*skips[0].reason), (0, "too_lossy"));
}

#[test]
fn what_a_summary_took_from_the_history_is_read_from_the_panel() {
    let rows = read(&[sample("roo-code/xml")]);
    // The answer to the question is no prompt, and neither a countdown's second entry nor a pause is an error.
    assert_eq!((totals(&rows), events(&rows)), ((1, 1, 4, 4_000, 200), vec![("api_error", None)]));
    assert_eq!(
        tally::calls(&rows),
        ["read_file not_found", "apply_diff ok", "ask_followup_question ok", "attempt_completion ok"]
    );
    assert_eq!((rows.file_edits[0].lines_added, rows.file_edits[0].lines_removed), (Some(2), Some(1)));
    assert_eq!(rows.sessions[0].agent, "roo-code");
    assert!(rows.model_calls.iter().all(|call| call.model.as_deref() == Some("claude-sonnet-4-5")));
}

#[test]
fn a_sub_task_is_in_its_parents_turn_and_an_absent_one_is_known_to_be() {
    let rows = read(&[sample("roo-code/native")]);
    assert_eq!((totals(&rows), events(&rows)), ((2, 1, 6, 6_000, 300), vec![("compaction", None)]));
    assert_eq!(
        tally::calls(&rows),
        [
            "new_task ok",
            "edit_file edit_mismatch",
            "write_to_file denied",
            "mcp__tracker__get_issue ok",
            "attempt_completion ok",
            "attempt_completion ok"
        ]
    );
    assert!(rows.tool_calls.iter().all(|call| call.turn_id == rows.tool_calls[0].turn_id && !call.is_subagent_absent));

    let alone = read(&[sample("roo-code/native/tasks/8d27e5b0-14c9-4a6f-b372-5e0a9c1f6d84")]);
    assert!(alone.tool_calls[0].is_subagent_absent);
}

#[test]
fn the_cache_is_added_to_the_input_only_where_it_is_not_in_it() {
    for (provider, protocol, logged, whole) in [
        ("anthropic", None, 1_000, 1_900),
        ("openai", None, 1_000, 1_000),
        ("", Some("anthropic"), 1_000, 1_000),
        ("", Some("anthropic"), 100, 1_000),
    ] {
        let request = json!({"tokensIn": logged, "tokensOut": 5, "cacheReads": 900, "apiProtocol": protocol});
        let rows = exchange(&request, provider, "Done.", &[]);
        assert_eq!(rows.model_calls[0].input_tokens, Some(whole), "{provider} {protocol:?} {logged}");
    }
}

#[test]
fn each_way_of_wording_a_result_has_its_status() {
    let (command, reading) = ("execute_command", "read_file");
    for (tool, result, status) in [
        (command, "Command executed.\nOutput:\nIt broke.", "unknown"),
        (command, "Command executed in terminal. It was not successful.\nExit code: 2\nOutput:\nx", "nonzero_exit"),
        (command, "Command executed in terminal. Exit code: 0\nOutput:\nExit code: 2", "ok"),
        (command, "Command is still running in the user's terminal.", "ok"),
        (command, "Command execution timed out after 30 seconds.", "timeout"),
        (
            command,
            r#"{"status":"error","message":"The tool execution failed","error":"missing nativeArgs"}"#,
            "bad_arguments",
        ),
        (reading, "Error: this is how the file begins", "ok"),
        (reading, r#"{"status":"error"}"#, "ok"),
        (reading, "File: a.py\nError: ENOENT: no such file or directory", "not_found"),
        (reading, "<files>\n<file><path>a.py</path><status>Denied by user</status></file>\n</files>", "denied"),
        ("list_files", "ErrorPage.tsx", "ok"),
    ] {
        let said = format!("<{tool}>\n<command>./report.sh</command>\n</{tool}>");
        let rows = exchange(&json!({}), "", &said, &[&format!("[{tool} for 'a'] Result:"), result]);
        assert_eq!(tally::calls(&rows), [format!("{tool} {status}")], "{result}");
        assert_eq!(rows.tool_calls[0].omits_result, status == "unknown");
    }
}

#[test]
fn a_file_can_hold_tags_and_a_call_that_was_cut_off_never_ran() {
    let written = "<write_to_file>\n<path>a.xml</path>\n<content>\n<content>\n<path>b</path>\n</content>\n</content>\n\
        </write_to_file>\n<read_file>\n<path>b\n\n[Response interrupted by user]";
    let rows = exchange(&json!({}), "", written, &["[write_to_file for 'a.xml'] Result:\nIt was saved."]);
    assert_eq!(tally::calls(&rows), ["write_to_file ok", "read_file cancelled"]);
    assert_eq!((&*rows.file_edits[0].path, rows.file_edits[0].lines_added), ("a.xml", Some(3)));
}
