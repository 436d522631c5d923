use serde_json::{Value, json};
use tracewheel_store::{CheckResult, SessionRole};

use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, sample, totals};

type Event = (&'static str, Value);

/// A session of these events, five seconds apart.
fn log(session: &str, events: &[Event]) -> String {
    let start = ("session.start", json!({"sessionId": session, "version": 1}));
    let lines = [&start].into_iter().chain(events).enumerate().map(|(index, (kind, data))| {
        let time = format!("2026-08-10T09:{:02}:{:02}Z", index / 12, index % 12 * 5);
        format!(
            "{}\n",
            json!({"type": kind, "data": data, "id": format!("e{index}"), "timestamp": time, "parentId": null})
        )
    });
    lines.collect()
}

fn prompt() -> Event {
    ("user.message", json!({"content": "Fix the cart."}))
}

fn answer(output: i64) -> Event {
    ("assistant.message", json!({"model": "m", "content": "Done.", "outputTokens": output}))
}

fn ask(tool: &str, arguments: Value) -> Event {
    ("assistant.message", json!({"toolRequests": [{"toolCallId": "c", "name": tool, "arguments": arguments}]}))
}

fn printed(text: &str) -> Event {
    ("tool.execution_complete", json!({"toolCallId": "c", "model": "m", "success": true, "result": {"content": text}}))
}

fn shutdown(requests: i64, input: i64, output: i64) -> Event {
    let sums = json!({"requests": {"count": requests}, "usage": {"inputTokens": input, "outputTokens": output}});
    ("session.shutdown", json!({"modelMetrics": {"m": sums}}))
}

fn resume() -> Event {
    ("session.resume", json!({}))
}

#[test]
fn the_sample_has_its_calls_sub_agent_and_totals() {
    let rows = read(&[sample("copilot-cli")]);
    // Eleven responses, the compaction's and two totals, of which the second repeats the first.
    assert_eq!(totals(&rows), (3, 2, 14, 26_000 + 3_000, 800 + 200));
    assert_eq!(
        tally::calls(&rows),
        [
            "edit edit_mismatch",
            "view ok",
            "edit ok",
            "bash ok",
            "bash nonzero_exit",
            "bash denied",
            "task ok",
            "grep ok",
            "bash cancelled"
        ]
    );
    assert_eq!(events(&rows).iter().map(|(kind, _)| *kind).collect::<Vec<_>>(), ["steer", "compaction", "interrupt"]);
    let (polled, spawner, searched) = (&rows.tool_calls[3], &rows.tool_calls[6], &rows.tool_calls[7]);
    assert_eq!((polled.exit_code, polled.check_result), (Some(1), Some(CheckResult::Failed)));
    assert_eq!(spawner.spawned_session_id.as_ref(), Some(&searched.session_id));
    assert_eq!((rows.file_edits.len(), rows.file_edits[0].relative_path.as_deref()), (1, Some("cart.py")));
    assert_eq!(rows.sessions.iter().filter(|row| row.role == SessionRole::Compaction).count(), 1);
}

#[test]
fn totals_that_begin_again_and_totals_that_grow_come_to_the_same() {
    for second in [shutdown(1, 500, 30), shutdown(2, 600, 40)] {
        let events = [prompt(), answer(10), shutdown(1, 100, 10), resume(), prompt(), answer(30), second];
        assert_eq!(totals(&scratch::read(&[&log("s", &events)])), (1, 2, 4, 600, 40));
    }
}

#[test]
fn responses_before_a_crash_or_a_rewind_are_in_no_total() {
    for gap in [resume(), ("session.info", json!({"infoType": "rewind"}))] {
        let rows =
            scratch::read(&[&log("s", &[prompt(), answer(10), gap, prompt(), answer(30), shutdown(1, 500, 30)])]);
        assert_eq!(rows.model_calls.iter().map(|row| row.is_in_total).collect::<Vec<_>>(), [false, true, false]);
        assert_eq!(totals(&rows), (1, 2, 3, 500, 40));
    }
}

#[test]
fn where_responses_have_no_model_or_counts_the_results_and_the_total_give_them() {
    let events = [prompt(), ask("view", json!({"path": "a.py"})), printed("x"), shutdown(1, 100, 10)];
    let rows = scratch::read(&[&log("s", &events)]);
    assert_eq!((totals(&rows), rows.tool_calls[0].model.as_deref()), ((1, 1, 2, 100, 10), Some("m")));
}

#[test]
fn the_chunks_of_a_response_are_one() {
    let chunk = |index: i64| ("assistant.message", json!({"content": "So.", "chunkIndex": index, "outputTokens": 10}));
    let rows = scratch::read(&[&log("s", &[prompt(), chunk(0), chunk(1), shutdown(1, 100, 10)])]);
    assert_eq!(totals(&rows), (1, 1, 2, 100, 10));
}

#[test]
fn a_notice_ends_a_command_and_a_failed_poll_is_a_call() {
    let events = [
        prompt(),
        ask("bash", json!({"command": "./serve.sh"})),
        printed("<command started in background with shellId: web>"),
        ("system.notification", json!({"kind": {"type": "shell_completed", "shellId": "web", "exitCode": 3}})),
        ask("read_bash", json!({})),
        (
            "tool.execution_complete",
            json!({"toolCallId": "c", "success": false, "error": {"message": "\"shellId\": Required"}}),
        ),
    ];
    assert_eq!(tally::calls(&scratch::read(&[&log("s", &events)])), ["bash nonzero_exit", "read_bash bad_arguments"]);
}

#[test]
fn a_forks_copies_and_autopilots_nudges_are_no_turns() {
    let nudge = ("user.message", json!({"content": "Go on.", "isAutopilotContinuation": true}));
    let events = [prompt(), answer(10), nudge, answer(20), prompt(), answer(30)];
    let rows = scratch::read(&[&log("first", &events[..4]), &log("fork", &events)]);
    assert_eq!(totals(&rows), (2, 2, 3, 0, 60));
}

#[test]
fn a_newer_log_is_refused_and_an_unknown_event_costs_only_itself() {
    let text = log("s", &[prompt(), ("voice.heard", json!({})), answer(10)]);
    for (text, turns, reason) in
        [(text.replace("\"version\":1", "\"version\":2"), 0, "newer_format"), (text, 1, "unknown_record")]
    {
        let (rows, skips) = scratch::read_with(&Rules::default(), &[&text]);
        assert_eq!((rows.turns.len(), skips.len(), &*skips[0].reason), (turns, 1, reason));
    }
}

#[test]
fn a_transcript_alone_shows_edits_and_no_results() {
    let rows = read(&[sample("copilot-chat/workspaceStorage/5e1f/GitHub.copilot-chat")]);
    assert_eq!((&*rows.sessions[0].agent, rows.sessions[0].omits_results), ("copilot-chat", true));
    assert_eq!(tally::calls(&rows), ["replace_string_in_file unknown"]);
    assert_eq!(rows.file_edits[0].lines_added, Some(1));
}
