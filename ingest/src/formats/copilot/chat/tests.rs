use serde_json::{Value, json};
use tracewheel_store::CheckResult;

use super::results;
use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, sample, totals};

const JOURNAL: &str = "copilot-chat/workspaceStorage/5e1f/chatSessions/8a2d5c71-04be-4f3a-9b66-d17e3c58f920.jsonl";
const DOCUMENT: &str = "copilot-chat/workspaceStorage/5e1f/chatSessions/c05b9e38-7a14-4d62-8f0c-2b9a6e41d7f3.json";
const START_MS: i64 = 1_786_000_000_000;

fn chat(id: &str, created_ms: i64, requests: &[Value]) -> Value {
    json!({"version": 3, "sessionId": id, "creationDate": created_ms, "requests": requests})
}

/// A finished request, sent so many minutes in, that made one call and got this result.
fn request(minute: i64, tool: &str, result: &str) -> Value {
    let metadata = json!({
        "responseId": format!("turn-{minute}"),
        "sessionId": "own",
        "toolCallRounds": [{"toolCalls": [{"id": "c__vscode-1", "name": tool, "arguments": "{}"}]}],
        "toolCallResults": {"c__vscode-1": {"content": [{"value": result}]}},
    });
    json!({
        "requestId": format!("request_{minute}"), "timestamp": START_MS + minute * 60_000,
        "message": {"text": "Fix the cart."}, "result": {"metadata": metadata},
    })
}

#[test]
fn a_journal_is_replayed_and_keeps_the_turn_that_was_rewound() {
    let rows = read(&[sample(JOURNAL)]);
    // Nine rounds, the sub-agent's responses as one, and three totals. The last request still runs.
    assert_eq!(totals(&rows), (2, 3, 13, 0, 500 + 60 + 40));
    assert_eq!(
        tally::calls(&rows),
        [
            "read_file bad_arguments",
            "replace_string_in_file edit_mismatch",
            "replace_string_in_file ok",
            "execution_subagent ok",
            "run_in_terminal ok",
            "run_in_terminal denied",
            "run_in_terminal nonzero_exit",
            "run_in_terminal cancelled"
        ]
    );
    assert_eq!(events(&rows), [("interrupt", None)]);
    let (spawner, tested) = (&rows.tool_calls[3], &rows.tool_calls[4]);
    assert_eq!(spawner.spawned_session_id.as_ref(), Some(&tested.session_id));
    assert_eq!((tested.check_result, tested.model.as_deref()), (Some(CheckResult::Passed), None));
    assert_eq!((rows.file_edits.len(), rows.file_edits[0].relative_path.as_deref()), (1, Some("cart.py")));
    assert_eq!(rows.turns[0].model.as_deref(), Some("claude-sonnet-4-5"));
    assert!(rows.model_calls.iter().all(|row| row.input_tokens.is_none()));
}

#[test]
fn try_again_is_no_turn_and_a_command_without_a_code_is_unknown() {
    let rows = read(&[sample(DOCUMENT)]);
    assert_eq!((totals(&rows), events(&rows)), ((1, 1, 2, 0, 0), vec![("api_error", None)]));
    assert_eq!(tally::calls(&rows), ["run_in_terminal unknown"]);
    assert!(rows.tool_calls[0].omits_result);
}

#[test]
fn the_transcript_adds_nothing_to_its_chat() {
    let rows = read(&[sample("copilot-chat")]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((3, 4, 15, 0, 600), 9));
    assert!(rows.sessions.iter().all(|row| !row.omits_results));
}

#[test]
fn a_document_its_journal_its_export_and_its_fork_count_once() {
    let stopped = json!({"requestId": "stopped", "timestamp": START_MS + 60_000, "isCanceled": true});
    let requests = [request(0, "read_file", "x"), stopped, request(2, "read_file", "y")];
    let saved = chat("file", 1, &requests);
    let journal = json!({"kind": 0, "v": saved});
    let export = json!({"responderUsername": "GitHub Copilot", "requests": requests});
    let (mut copies, forked_ms) = (requests.clone(), START_MS + 600_000);
    for (copy, index) in copies.iter_mut().zip(0_i64..) {
        copy["requestId"] = json!(format!("copy_{index}"));
        copy["timestamp"] = json!(forked_ms + index);
    }
    let texts = [saved, journal, export, chat("fork", forked_ms, &copies)].map(|file| file.to_string());
    let rows = scratch::read(&texts.each_ref().map(String::as_str));
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((1, 3, 2, 0, 0), 2));
    assert_eq!(rows.turns[2].started_at.map(|at| at.0), Some(START_MS + 120_000));
}

#[test]
fn a_request_that_was_saved_while_it_ran_is_no_interrupt() {
    let running = json!({"requestId": "r", "timestamp": START_MS, "modelState": {"value": 2}});
    assert!(scratch::read(&[&chat("s", 1, &[running]).to_string()]).sessions.is_empty());
}

#[test]
fn without_rounds_the_parts_give_the_calls() {
    let part = |id: &str, tool: &str| json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": tool});
    let edited = json!({"kind": "textEditGroup", "uri": {"path": "/w/a.py"}});
    let parts = [part("a", "copilot_insertEdit"), part("b", "vscode_editFile_internal"), edited];
    let only = json!({"requestId": "r", "timestamp": START_MS, "response": parts, "result": {}});
    let rows = scratch::read(&[&chat("s", 1, &[only]).to_string()]);
    assert_eq!(tally::calls(&rows), ["insert_edit_into_file unknown"]);
    assert_eq!((&*rows.file_edits[0].path, rows.file_edits[0].lines_added), ("/w/a.py", None));
}

#[test]
fn only_the_editors_own_words_are_an_error() {
    let advice = "\nPlease check your input and try again.";
    let partly = "The following files were successfully edited:\n/a.py\nString replacement failed: No match.";
    let requests = [
        request(0, "read_file", "ERROR: disk full\nINFO: retrying"),
        request(1, "read_file", &format!("ERROR while calling tool: File /a.py does not exist{advice}")),
        request(2, "multi_replace_string_in_file", partly),
        request(3, "run_in_terminal", "Command is running in terminal with ID=7"),
        request(4, "mcp_github_get_issue", "The user cancelled the tool call."),
    ];
    assert_eq!(
        tally::calls(&scratch::read(&[&chat("s", 1, &requests).to_string()])),
        [
            "read_file ok",
            "read_file not_found",
            "multi_replace_string_in_file edit_mismatch",
            "run_in_terminal ok",
            "mcp__github__get_issue cancelled"
        ]
    );
}

#[test]
fn a_trees_line_breaks_are_not_doubled() {
    let leaves = ["a\n", "b", "c"].map(|text| json!({"text": text, "lineBreakBefore": true}));
    assert_eq!(results::text(&json!({"content": [{"value": {"node": {"children": leaves}}}]})), "a\nb\nc");
}

#[test]
fn a_broken_entry_costs_only_itself_and_a_newer_chat_is_refused() {
    let entries = [
        json!({"kind": 0, "v": chat("s", 1, &[])}).to_string(),
        r#"{"kind":2,"k":["requests"],"v":[{"requestId":oops"#.to_owned(),
        json!({"kind": 1, "k": ["requests", 0, "vote"], "v": 1}).to_string(),
        json!({"kind": 2, "k": ["requests"], "v": [request(1, "read_file", "x")]}).to_string(),
        json!({"kind": 1, "k": ["requests", 1, "completionTokens"], "v": 70}).to_string(),
    ];
    let text = entries.join("\n");
    let (rows, skips) = scratch::read_with(&Rules::default(), &[&text]);
    assert_eq!((totals(&rows), skips.len(), &*skips[0].lines[0]), ((1, 1, 2, 0, 70), 1, "2"));

    let (rows, skips) = scratch::read_with(&Rules::default(), &[&text.replace("\"version\":3", "\"version\":4")]);
    assert_eq!((rows.sessions.len(), skips.len(), &*skips[0].reason), (0, 1, "newer_format"));
}
