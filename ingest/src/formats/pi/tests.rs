use serde_json::{Value, json};
use tracewheel_store::{CheckResult, SessionRole};

use super::prompts::{Said, classify};
use crate::Rules;
use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};

const MAIN: &str = "pi/sessions/--home-dana-shop--/2026-08-11T09-00-00-000Z_2f6a9d10-4b7c-4e35-8a21-6c0d5e9f7a43.jsonl";
const CLAW: &str = "openclaw/agents/main/sessions/8d3e1b52-70c4-4a9f-b6d8-15f2a7c90e64.jsonl";
const CLAWS_CHILD: &str = "openclaw/agents/main/sessions/e15c7a39-2d86-4f0b-93a4-b8d6f0c21e57.jsonl";

/// A log of these messages, five seconds apart. From version 2 on, its entries have ids.
fn log(version: u64, messages: &[Value]) -> String {
    let header =
        json!({"type": "session", "version": version, "id": "s", "timestamp": "2026-08-10T09:00:00Z", "cwd": "/a"});
    let entries = messages.iter().enumerate().map(|(index, message)| {
        let time = format!("2026-08-10T09:00:{:02}Z", 5 * index);
        let id = (version > 1).then(|| format!("e{index}"));
        json!({"type": "message", "id": id, "timestamp": time, "message": message})
    });
    std::iter::once(header).chain(entries).map(|line| line.to_string()).collect::<Vec<_>>().join("\n")
}

/// The same with the entry by which OpenClaw is told.
fn claws_log(messages: &[Value]) -> String {
    log(3, messages).replacen('\n', "\n{\"type\":\"custom\",\"customType\":\"model-snapshot\"}\n", 1)
}

fn prompt() -> Value {
    json!({"role": "user", "content": "Fix the cart.", "timestamp": 1})
}

fn answer(content: Value, stop: &str) -> Value {
    let usage = json!({"input": 10, "output": 5, "cacheRead": 70, "cacheWrite": 20});
    json!({
        "role": "assistant", "content": content, "api": "x", "provider": "p", "usage": usage, "stopReason": stop,
        "timestamp": 2,
    })
}

fn asks(tool: &str, arguments: Value) -> Value {
    answer(json!([{"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}]), "toolUse")
}

fn result(text: &str, is_error: bool) -> Value {
    json!({"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": text}], "isError": is_error})
}

#[test]
fn all_branches_count_with_their_failures_and_edits() {
    let rows = read(&[sample(MAIN)]);
    // Eight responses, and the compaction's. The last request was stopped before any answer.
    assert_eq!(totals(&rows), (2, 2, 9, 8_000 + 3_000, 400 + 200));
    assert_eq!(
        tally::calls(&rows),
        ["edit edit_mismatch", "read ok", "edit ok", "bash ok", "write denied", "subagent ok", "bash cancelled"]
    );
    assert_eq!(events(&rows), [("steer", None), ("compaction", None), ("interrupt", None)]);
    assert_eq!((rows.tool_calls[3].exit_code, rows.tool_calls[3].check_result), (Some(1), Some(CheckResult::Failed)));
    assert_eq!((&*rows.file_edits[0].path, rows.file_edits[0].lines_added), ("/home/dana/shop/cart.py", Some(1)));
    assert!(rows.tool_calls[5].is_subagent_absent);
}

#[test]
fn a_fork_counts_once_and_a_sub_agent_has_no_turns() {
    let rows = read(&[sample("pi")]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((4, 3, 12, 14_000, 750), 8));
    assert!(rows.tool_calls.iter().all(|call| !call.is_subagent_absent));
}

#[test]
fn a_fork_that_is_named_as_a_sub_agent_is_one() {
    let main = std::fs::read_to_string(sample(MAIN)).unwrap();
    let time = "2026-08-11T09:00:59Z";
    let header = json!({"type": "session", "id": "fork", "timestamp": time, "cwd": "/a", "parentSession": MAIN});
    let copied = main.lines().skip(1).take(5).collect::<Vec<_>>().join("\n");
    let own = [
        json!({"type": "session_info", "name": "subagent-worker-3fa81c07-1"}),
        json!({"type": "message", "timestamp": time, "message": prompt()}),
        json!({"type": "message", "timestamp": time, "message": answer(json!("Done."), "stop")}),
    ];
    let rows = scratch::read(&[&main, &format!("{header}\n{copied}\n{}\n{}\n{}", own[0], own[1], own[2])]);
    assert_eq!(totals(&rows), (3, 2, 10, 11_100, 605));
    assert_eq!(rows.sessions.iter().filter(|session| session.role == SessionRole::Subagent).count(), 1);
}

#[test]
fn a_migrated_log_and_a_message_that_is_appended_again_count_once() {
    let once = [prompt(), asks("read", json!({"path": "a.py"})), result("one\ntwo", false)];
    let again = [once[0].clone(), once[1].clone(), once[2].clone(), once[1].clone(), result("one", false)];
    let rows = scratch::read(&[&log(1, &once), &log(3, &again)]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((1, 1, 1, 100, 5), 1));
    assert_eq!(rows.tool_calls[0].result_lines, Some(2));
}

#[test]
fn the_calls_of_a_response_that_broke_off_never_ran() {
    let mut cut = asks("write", json!({"path": "a.py", "content": "one"}));
    cut["stopReason"] = json!("error");
    cut["errorMessage"] = json!("529 overloaded");
    let rows = scratch::read(&[&log(3, &[prompt(), cut])]);
    assert_eq!(tally::calls(&rows), ["write cancelled"]);
    assert_eq!(events(&rows), [("api_error", Some("529"))]);
    assert!(rows.file_edits.is_empty() && !rows.model_calls[0].is_output_final);
}

/// How the last call of one tool ended, where its calls had these results.
fn last_outcome(tool: &str, results: &[Value]) -> String {
    let mut messages = vec![prompt()];
    for (index, answered) in results.iter().enumerate() {
        let mut asked = asks(tool, json!({"path": "a.py", "command": "./a.sh"}));
        asked["timestamp"] = json!(2 + index);
        messages.extend([asked, answered.clone()]);
    }
    tally::calls(&scratch::read(&[&log(3, &messages)])).pop().unwrap()
}

fn timed(mut answered: Value) -> Value {
    answered["durationMs"] = json!(40);
    answered
}

#[test]
fn an_error_has_a_class_only_where_its_words_give_one() {
    for (tool, text, outcome) in [
        ("bash", "waiting\n\nCommand timed out after 5 seconds", "bash timeout"),
        ("bash", "Command exited with code 3", "bash nonzero_exit"),
        ("bash", "It went wrong.\nExit code: 3", "bash nonzero_exit"),
        ("bash", "Invalid timeout: maximum is 9 seconds", "bash bad_arguments"),
        ("bash", "No bash shell found. Options:", "bash service_error"),
        ("bash", "Tool bash is not available as a direct tool call: use a script", "bash unknown_tool"),
        ("powershell", "Command aborted", "powershell cancelled"),
        ("edit", "edits[0] and edits[1] overlap in a.py. Merge them into one edit.", "edit edit_mismatch"),
        ("edit", "Operation aborted", "edit cancelled"),
        ("edit", "Line 3 has another hash.", "edit other"),
        ("ls", "Path not found: /b", "ls not_found"),
        ("deploy", "Tool deploy not found", "deploy unknown_tool"),
        ("deploy", "The cluster said no.", "deploy other"),
    ] {
        assert_eq!(last_outcome(tool, &[result(text, true)]), outcome, "{text}");
    }
}

#[test]
fn unknown_words_are_a_refusal_only_where_the_log_shows_that_the_tool_did_not_say_them() {
    let (stopped, wrote) = (result("Write a test first.", true), result("Successfully wrote to a.py", false));
    for (tool, results, outcome) in [
        ("bash", vec![stopped.clone()], "bash denied"),
        ("bash", vec![timed(stopped.clone())], "bash nonzero_exit"),
        ("write", vec![wrote.clone(), stopped.clone()], "write denied"),
        ("write", vec![wrote.clone(), timed(stopped.clone())], "write other"),
        ("write", vec![wrote, result("EEXIST: it is there", true)], "write other"),
        ("write", vec![result("Saved.", false), stopped.clone()], "write other"),
        ("deploy", vec![timed(result("Done.", false)), stopped], "deploy denied"),
    ] {
        assert_eq!(last_outcome(tool, &results), outcome, "{results:?}");
    }
}

#[test]
fn a_newer_version_is_refused_and_a_broken_line_costs_only_itself() {
    let messages = [prompt(), answer(json!("Done."), "stop")];
    let broken = log(3, &messages).replacen('\n', "\n{\"type\":\n", 1);
    for (text, responses, reason, line) in [(log(4, &messages), 0, "newer_format", 1), (broken, 1, "broken", 2)] {
        let (rows, skips) = scratch::read_with(&Rules::default(), &[&text]);
        assert_eq!((rows.model_calls.len(), skips.len(), &*skips[0].reason), (responses, 1, reason));
        assert_eq!(skips[0].lines, [line.to_string()]);
    }
}

#[test]
fn openclaws_repeats_polls_and_own_messages_count_for_nothing() {
    let rows = read(&[sample("openclaw")]);
    assert_eq!(totals(&rows), (3, 1, 10, 10_000, 500));
    assert_eq!(
        tally::calls(&rows),
        ["exec ok", "web_fetch service_error", "exec denied", "sessions_spawn ok", "exec nonzero_exit"]
    );
    assert_eq!(rows.tool_calls[0].check_result, Some(CheckResult::Failed));
    let (spawner, spawned) = (&rows.tool_calls[3], &rows.tool_calls[4]);
    assert_eq!((spawner.spawned_session_id.as_ref(), &spawner.turn_id), (Some(&spawned.session_id), &spawned.turn_id));
    // The heartbeat's.
    assert_eq!(rows.model_calls.last().unwrap().turn_id, None);
    assert!(read(&[sample(CLAW)]).tool_calls[3].is_subagent_absent);
}

#[test]
fn openclaw_is_told_by_content_and_another_agents_run_counts() {
    let mut backend = answer(json!("Done."), "stop");
    backend["api"] = json!("cli");
    let rows = scratch::read(&[&claws_log(&[prompt(), backend])]);
    assert_eq!(totals(&rows), (1, 1, 1, 100, 5));
    assert_eq!((&*rows.sessions[0].agent, &*rows.sessions[0].format), ("openclaw", "OpenClaw session"));
}

#[test]
fn a_scripts_inner_calls_count_in_its_place() {
    let script = asks("exec", json!({"code": "await exec({command: './a.sh'})"}));
    let details = json!({
        "parentToolCallId": "c", "toolCallId": "c:1", "toolName": "exec", "input": {"command": "./a.sh"},
        "result": {"content": "(Command exited with code 3)", "details": {"status": "completed", "exitCode": 3}},
    });
    let inner = json!({"role": "custom", "customType": "openclaw.nested-tool.v1", "details": details});
    let rows = scratch::read(&[&claws_log(&[prompt(), script.clone(), inner, result("{}", false)])]);
    assert_eq!(tally::calls(&rows), ["exec nonzero_exit"]);
    let rows = scratch::read(&[&claws_log(&[prompt(), script, result("SyntaxError: a bracket", true)])]);
    assert_eq!(tally::calls(&rows), ["exec bad_arguments"]);
}

#[test]
fn openclaws_database_repeats_its_files_and_a_bad_row_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("openclaw-agent.sqlite");
    let database = rusqlite::Connection::open(&path).unwrap();
    let tables = "create table session_windows (session_id, session_key, created_at, spawned_by);
        create table transcript_events (session_id, seq, event_json, event_zstd);
        insert into session_windows values
            ('8d3e1b52-70c4-4a9f-b6d8-15f2a7c90e64', 'agent:main:main', 1, null),
            ('after-a-reset', 'agent:main:main', 3, null),
            ('e15c7a39-2d86-4f0b-93a4-b8d6f0c21e57', 'agent:main:subagent:41', 2, 'agent:main:main');
        insert into transcript_events values ('bad', 0, null, x'0102030405060708');";
    database.execute_batch(&format!("begin; {tables}")).unwrap();
    for (file, is_packed) in [(CLAW, false), (CLAWS_CHILD, true)] {
        for (seq, line) in (0_i64..).zip(std::fs::read_to_string(sample(file)).unwrap().lines()) {
            let packed = is_packed.then(|| zstd::encode_all(line.as_bytes(), 1).unwrap());
            let row = (file, seq, (!is_packed).then_some(line), packed);
            database.execute("insert into transcript_events values (?, ?, ?, ?)", row).unwrap();
        }
    }
    database.execute_batch("commit").unwrap();
    drop(database);
    for paths in [vec![path.clone()], vec![path, sample("openclaw")]] {
        let (rows, skips) = read_with_skips(&paths);
        assert_eq!((totals(&rows), rows.tool_calls.len()), ((3, 1, 10, 10_000, 500), 5));
        assert_eq!(rows.tool_calls[4].turn_id.as_ref(), Some(&rows.turns[0].turn_id));
        assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["broken"]);
    }
}

#[test]
fn a_persons_words_are_parted_from_the_agents() {
    let sender = "Sender (untrusted metadata):\n```json\n{}\n```\n\n";
    let wrapped = format!("System: [09:00] Exec completed\n\n{sender}[Mon 2026-08-10 09:00 UTC] [a] b");
    assert_eq!(classify(&wrapped), Said::Typed("[a] b"));
    assert_eq!(
        classify("<skill name=\"tidy\" location=\"/s\">\nBe tidy.\n</skill>\n\na.py"),
        Said::Skill("tidy", "a.py")
    );
    assert_eq!(classify("[Mon 2026-08-10 09:00 UTC] [Subagent Context] Count."), Said::Task);
    assert_eq!(classify("[cron:17 digest] Send it."), Said::Injected);
}
