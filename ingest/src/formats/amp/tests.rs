use serde_json::{Value, json};

use crate::formats::scratch;
use crate::formats::tally::{self, events, read, sample, totals};

const ID: &str = "T-019fe8a1-4b20-7c35-9d61-2f8e5a7c0b14";

#[test]
fn a_fork_and_the_ledger_count_once() {
    let rows = read(&[sample("amp")]);
    // Four responses, one that was stopped, and the fork's own.
    assert_eq!((totals(&rows), events(&rows)), ((2, 3, 6, 5_000, 250), vec![("interrupt", None)]));
    assert_eq!(tally::calls(&rows), ["edit_file edit_mismatch", "Bash nonzero_exit", "oracle ok", "Bash denied"]);
    assert!(rows.tool_calls.iter().all(|call| call.session_id == format!("amp:{ID}")));
    assert_eq!((rows.tool_calls[0].duration_ms, rows.tool_calls[1].duration_ms), (None, Some(4_000)));
    assert!(rows.tool_calls[2].is_subagent_absent);
}

#[test]
fn an_early_thread_has_its_model_from_the_ledger_and_an_unfinished_response_waits() {
    let thread = json!({
        "id": ID,
        "env": {"initial": {"trees": [{"uri": "file:///c%3A/my%20shop+co"}]}},
        "usageLedger": {"events": [{"toMessageId": 1, "model": "gpt-5", "tokens": {"input": 100, "output": 5}}]},
        "messages": [
            {"role": "user", "content": "Fix the cart."},
            {"role": "assistant", "content": "Done.", "usage": {"inputTokens": 100, "outputTokens": 5}},
            {"role": "assistant", "content": "And", "state": {"type": "streaming"}},
        ],
    });
    let rows = scratch::read(&[&thread.to_string()]);
    assert_eq!(totals(&rows), (1, 1, 1, 100, 5));
    let session = &rows.sessions[0];
    assert_eq!((session.model.as_deref(), session.cwd.as_deref()), (Some("gpt-5"), Some("C:/my shop+co")));
}

fn row(role: &str, parent: Option<&str>, block: Value) -> Value {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5});
    let message = json!({"role": role, "content": [block], "usage": (role == "assistant").then_some(usage)});
    json!({"type": role, "message": message, "parent_tool_use_id": parent, "session_id": ID})
}

fn said(role: &str, parent: Option<&str>, text: &str) -> Value {
    row(role, parent, json!({"type": "text", "text": text}))
}

/// A response that makes one call, and the call's result.
fn exchange(id: &str, tool: &str, input: Value, content: &str, is_error: bool) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
    [
        row("assistant", None, json!({"type": "tool_use", "id": id, "name": tool, "input": input})),
        row("user", None, result),
    ]
}

/// Every run has the same prompt.
fn run(work: &[Value]) -> String {
    let init = json!({"type": "system", "subtype": "init", "cwd": "/shop", "session_id": ID, "tools": ["Bash"]});
    let opening = [init, said("user", None, "Fix the cart.")];
    opening.iter().chain(work).map(|line| format!("{line}\n")).collect()
}

#[test]
fn each_run_of_a_stream_is_a_turn_and_a_cut_copy_adds_nothing() {
    let failure = r#"{"output":"No orders today","exitCode":2}"#;
    let [command, failed] = exchange("toolu_a", "Bash", json!({"cmd": "./report.sh"}), failure, false);
    let [task, reported] = exchange("toolu_b", "Task", json!({"prompt": "Find the orders."}), "None.", false);
    let refusal = "Tool execution rejected by user: not now";
    let [removal, refused] = exchange("toolu_c", "Bash", json!({"cmd": "rm -rf build"}), refusal, true);
    let work = [command, failed, task, said("assistant", Some("toolu_b"), "None."), reported, removal, refused];
    let (whole, cut, later) = (run(&work), run(&work[..3]), run(&[said("assistant", None, "Nothing is left.")]));

    let rows = scratch::read(&[whole.as_str(), cut.as_str(), later.as_str()]);
    // Three responses with a call, the sub-agent's, and the later run's.
    assert_eq!(totals(&rows), (2, 2, 5, 500, 25));
    assert_eq!(tally::calls(&rows), ["Bash nonzero_exit", "Task ok", "Bash denied"]);
    assert_eq!(rows.tool_calls[1].spawned_session_id, Some(format!("amp:{ID}:toolu_b")));
    assert!(!rows.tool_calls[1].is_subagent_absent);
    assert!(rows.sessions.iter().all(|session| session.agent == "amp" && session.model.is_none()));
}

#[test]
fn a_threads_file_beats_its_stream() {
    let thread = json!({"id": ID, "messages": [
        {"role": "user", "content": "Fix the cart."},
        {"role": "assistant", "content": "Done.", "usage": {"inputTokens": 300, "outputTokens": 7}},
    ]});
    let (thread, stream) = (thread.to_string(), run(&[said("assistant", None, "Done.")]));
    assert_eq!(totals(&scratch::read(&[stream.as_str(), thread.as_str()])), (1, 1, 1, 300, 7));
}
