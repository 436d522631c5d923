use serde_json::{Value, json};
use tracewheel_store::{CheckResult, SessionRole};

use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, sample, totals};

const MAIN: &str = "qwen-code/chats/7b1d4c2e-58a3-4f69-9c07-3e5a1f8d2b64.jsonl";

/// A log of these records, five seconds apart.
fn log(records: &[Value]) -> String {
    let lines = records.iter().enumerate().map(|(index, record)| {
        let time = format!("2026-08-10T09:00:{:02}Z", 5 * index);
        let mut row = json!({"uuid": format!("u{index}"), "sessionId": "s", "timestamp": time});
        row.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        format!("{row}\n")
    });
    lines.collect()
}

fn event(prompt_id: &str, input: i64) -> Value {
    let event = json!({
        "event.name": "qwen-code.api_response", "prompt_id": prompt_id, "input_token_count": input,
        "output_token_count": 5,
    });
    json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
}

fn prompt() -> Value {
    json!({"type": "user", "message": {"parts": [{"text": "Fix the cart."}]}})
}

fn answer(part: Value, usage: Value) -> Value {
    json!({"type": "assistant", "message": {"parts": [part]}, "usageMetadata": usage})
}

#[test]
fn events_add_what_the_messages_lack_and_repeat_nothing() {
    let rows = read(&[sample(MAIN)]);
    // Six responses with a message, one attempt without, and two of the sub-agent's.
    assert_eq!(totals(&rows), (2, 2, 9, 16_000 + 2_900 + 1_100, 6 * 50 + 5 + 2 * 20));
    assert_eq!(
        tally::calls(&rows),
        [
            "edit not_read",
            "read_file ok",
            "edit ok",
            "run_shell_command nonzero_exit",
            "agent ok",
            "list_directory bad_arguments",
            "run_shell_command unknown",
            "run_shell_command denied",
            "run_shell_command cancelled"
        ]
    );
    assert_eq!(events(&rows), [("compaction", None)]);
    assert_eq!(rows.tool_calls[2].model_call_id.as_ref(), Some(&rows.model_calls[3].model_call_id));

    let (spawner, unseen) = (&rows.tool_calls[4], &rows.tool_calls[6]);
    assert_eq!((&unseen.root_session_id, &unseen.turn_id), (&spawner.session_id, &spawner.turn_id));
    assert_eq!((unseen.omits_result, unseen.check_result), (true, Some(CheckResult::Unknown)));
}

#[test]
fn a_fork_and_a_sub_agents_transcript_count_once() {
    let rows = read(&[sample("qwen-code")]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((3, 3, 10, 26_000, 395), 9));

    let alone = read(&[sample("qwen-code/subagents")]);
    assert_eq!(totals(&alone), (1, 0, 1, 500, 20));
    assert_eq!(tally::calls(&alone), ["list_directory bad_arguments", "run_shell_command ok"]);
}

#[test]
fn a_custom_command_is_the_prompt_and_not_its_expansion() {
    let file = crate::discover(&[sample(MAIN)]).unwrap().files.remove(0);
    let mut logs = crate::Reader::default().read(&file).logs;
    let stored = crate::derive(&mut logs, &Rules::default()).evidence_rows(&logs);
    let typed = stored.into_iter().filter(|row| row.role == Some(tracewheel_store::MessageRole::User));
    assert_eq!(
        typed.filter_map(|row| row.text).collect::<Vec<_>>(),
        ["Fix the rounding of the cart's total.", "/review cart.py"]
    );
}

#[test]
fn a_late_event_counts_once_and_a_side_request_only_for_its_tokens() {
    let usage = json!({"promptTokenCount": 100, "candidatesTokenCount": 5});
    let done = answer(json!({"text": "Done."}), usage);
    let rows = scratch::read(&[&log(&[prompt(), done, event("s########0", 100), event("side-query:title", 30)])]);
    assert_eq!(totals(&rows), (2, 1, 2, 130, 10));
    assert_eq!((rows.sessions[1].role, &rows.model_calls[1].turn_id), (SessionRole::Warmup, &None));
}

#[test]
fn googles_thoughts_are_added_and_its_calls_are_paired_by_name() {
    let usage =
        json!({"promptTokenCount": 100, "candidatesTokenCount": 5, "thoughtsTokenCount": 20, "totalTokenCount": 125});
    let asked = answer(json!({"functionCall": {"name": "run_shell_command", "args": {"command": "./a.sh"}}}), usage);
    let said = json!({"id": "made-up", "name": "run_shell_command", "response": {"output": "Command timed out after"}});
    let result = json!({"type": "tool_result", "message": {"parts": [{"functionResponse": said}]}});
    let rows = scratch::read(&[&log(&[prompt(), asked, result])]);
    assert_eq!(totals(&rows), (1, 1, 1, 100, 25));
    assert_eq!(tally::calls(&rows), ["run_shell_command timeout"]);
}

#[test]
fn its_stream_is_not_taken_for_claude_codes() {
    let init =
        json!({"type": "system", "subtype": "init", "session_id": "s", "tools": [], "qwen_code_version": "0.21"});
    let (_, skips) = scratch::read_with(&Rules::default(), &[&init.to_string()]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["too_lossy"]);
}
