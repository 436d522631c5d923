use std::fs;

use serde_json::{Value, json};
use tracewheel_store::CheckResult;

use super::calls;
use crate::discover;
use crate::evidence::Ending;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};
use crate::meaning::Fault;

const DOCUMENT: &str = "gemini-cli/document/session-2025-10-20T09-00-3f6b1c52.json";
const LINES: &str = "gemini-cli/lines/chats/session-2026-11-09T10-00-8c2e4f70.jsonl";

#[test]
fn a_document_gives_exit_codes_refusals_and_interrupts() {
    let rows = read(&[sample(DOCUMENT)]);
    assert_eq!(totals(&rows), (1, 2, 4, 8_000 + 9_000 + 10_000 + 11_000, 4 * 50 + 30));
    assert_eq!(
        tally::calls(&rows),
        [
            "read_file bad_arguments",
            "run_shell_command nonzero_exit",
            "run_shell_command ok",
            "run_shell_command denied",
            "run_shell_command cancelled"
        ]
    );
    assert_eq!(rows.model_calls[0].reasoning_tokens, Some(30));
    assert_eq!(rows.tool_calls[4].model_call_id.as_ref(), Some(&rows.model_calls[3].model_call_id));
    assert_eq!(events(&rows), [("interrupt", Some("refusal")), ("interrupt", None)]);
}

#[test]
fn lines_keep_what_was_rewound_and_drop_what_compaction_repeats() {
    let rows = read(&[sample("gemini-cli/lines")]);
    assert_eq!(totals(&rows), (2, 2, 6, 30_000 + 5_000, 6 * 50 + 40));
    assert_eq!(
        tally::calls(&rows),
        [
            "replace edit_mismatch",
            "run_tests unknown_tool",
            "run_shell_command ok",
            "run_shell_command ok",
            "mcp__stock_db__lookup service_error",
            "invoke_agent ok",
            "read_file not_found"
        ]
    );
    assert_eq!(rows.tool_calls[2].check_result, Some(CheckResult::Failed));
    assert_eq!(rows.tool_calls[0].target, "/home/dev/shop/cart.py");
    assert_eq!(events(&rows), [("compaction", None)]);

    let (spawner, child) = (&rows.tool_calls[5], &rows.tool_calls[6]);
    assert_eq!(spawner.spawned_session_id.as_ref(), Some(&child.session_id));
    assert_eq!((&child.root_session_id, &child.turn_id), (&spawner.session_id, &spawner.turn_id));
}

#[test]
fn a_document_that_is_resumed_as_lines_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut document: Value = serde_json::from_slice(&fs::read(sample(DOCUMENT)).unwrap()).unwrap();
    fs::write(folder.path().join("session.json"), format!("{document:#}")).unwrap();
    let messages = document.as_object_mut().unwrap().remove("messages").unwrap();
    let mut lines = vec![document.to_string()];
    lines.extend(messages.as_array().unwrap().iter().map(Value::to_string));
    lines.push(json!({"$set": {"messages": messages}}).to_string());
    fs::write(folder.path().join("session.jsonl"), lines.join("\n")).unwrap();

    let (both, one) = (read(&[folder.path().to_owned()]), read(&[sample(DOCUMENT)]));
    assert_eq!((totals(&both), tally::calls(&both)), (totals(&one), tally::calls(&one)));
}

#[test]
fn a_log_cut_at_any_line_adds_nothing_to_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (text, whole) = (fs::read_to_string(sample(LINES)).unwrap(), read(&[sample(LINES)]));
    for (end, _) in text.match_indices('\n') {
        fs::write(folder.path().join("early.jsonl"), &text[..=end]).unwrap();
        let both = read(&[folder.path().to_owned(), sample(LINES)]);
        assert_eq!((totals(&both), tally::calls(&both)), (totals(&whole), tally::calls(&whole)));
    }
}

#[test]
fn the_shell_report_is_taken_apart() {
    for (report, ending, exit_code, output) in [
        ("Output: (empty)\nProcess Group PGID: 7", Ending::Done, Some(0), Some("")),
        ("Output: a\nExit Code: 9\nb\nExit Code: 2", Ending::Done, Some(2), Some("a\nExit Code: 9\nb")),
        ("Output: a\nSignal: 9\nProcess Group PGID: 7", Ending::Error, None, Some("a")),
        ("Command was cancelled by user before it could complete.", Ending::Fault(Fault::Cancelled), None, None),
        ("Command moved to background (PID: 7).", Ending::Background, None, None),
    ] {
        let result = json!([{"functionResponse": {"response": {"output": report}}}]);
        let call = json!({"name": "run_shell_command", "status": "success", "result": result}).to_string();
        let (reply, text) = calls::result(&serde_json::from_str(&call).unwrap());
        assert_eq!((reply.ending, reply.exit_code, text.as_deref()), (ending, exit_code, output.or(Some(report))));
    }
}

#[test]
fn a_home_folder_gives_its_chats_and_stdout_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join(".gemini/tmp/shop");
    fs::create_dir_all(project.join("chats")).unwrap();
    fs::copy(sample(DOCUMENT), project.join("chats/session.json")).unwrap();
    fs::write(project.join(".project_root"), "/srv/storefront").unwrap();
    fs::write(project.join("logs.json"), "[]").unwrap();
    fs::write(home.path().join(".gemini/projects.json"), "{}").unwrap();
    fs::write(home.path().join("run.jsonl"), r#"{"type":"init","session_id":"1","model":"m"}"#).unwrap();

    let paths = [home.path().to_owned()];
    let (rows, skips) = read_with_skips(&paths);
    assert_eq!(discover(&paths).unwrap().companions, 3);
    assert_eq!(rows.sessions[0].project.as_deref(), Some("storefront"));
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["too_lossy"]);
}

#[test]
fn an_odd_count_and_a_repeated_call_id_lose_no_call() {
    let response = |id: &str, output: i64, status: &str| {
        let call = json!({"id": "call_0", "name": "read_file", "status": status});
        json!({"id": id, "type": "gemini", "tokens": {"input": 100, "output": output}, "toolCalls": [call]})
    };
    let messages = [response("a", -1, "error"), response("b", 5, "executing"), response("b", 5, "success")];
    let log = json!({"sessionId": "s", "projectHash": "p", "messages": messages}).to_string();
    assert_eq!(scratch::totals(&scratch::read(&[&log])), [1, 0, 2, 200, 5, 1, 1, 0]);
}
