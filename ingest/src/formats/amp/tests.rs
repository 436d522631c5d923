use serde_json::json;

use crate::Rules;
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

#[test]
fn its_stream_is_not_taken_for_claude_codes() {
    let init = json!({"type": "system", "subtype": "init", "session_id": ID, "tools": ["Bash"]});
    let (_, skips) = scratch::read_with(&Rules::default(), &[&init.to_string()]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["too_lossy"]);
}
