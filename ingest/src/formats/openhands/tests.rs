use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;
use tracewheel_store::{CheckResult, SessionRole};

use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};

const CONVERSATION: &str = "openhands/conversations/5d3e8f0a6b144b7a9c2173e1a0c4f982";

fn write(path: PathBuf, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Copies the sample's events, and returns the copies in their order.
fn copy_events(conversation: &Path) -> Vec<PathBuf> {
    let files = sample(CONVERSATION).join("events").read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted();
    let copies = files.map(|file| {
        let copy = conversation.join("events").join(file.file_name().unwrap());
        write(copy.clone(), &fs::read_to_string(file).unwrap());
        copy
    });
    copies.collect()
}

/// These events of 0.x, a second apart.
fn numbered(events: &[Value]) -> Vec<Value> {
    let whole = events.iter().enumerate().map(|(id, event)| {
        let mut event = event.clone();
        (event["id"], event["timestamp"]) = (json!(id), json!(format!("2026-08-10T09:00:{id:02}")));
        event
    });
    whole.collect()
}

fn prompt(text: &str) -> Value {
    json!({"source": "user", "action": "message", "args": {"content": text}})
}

fn run(response: &str, args: Value) -> Value {
    let about = json!({"function_name": "execute_bash", "tool_call_id": response, "model_response": {"id": response}});
    json!({"source": "agent", "action": "run", "args": args, "tool_call_metadata": about})
}

fn ran(cause: u32, exit_code: i32) -> Value {
    let extras = json!({"metadata": {"exit_code": exit_code}});
    json!({"source": "agent", "observation": "run", "cause": cause, "content": "", "extras": extras})
}

fn read_folder(folder: &TempDir) -> crate::Derived {
    read(&[folder.path().to_owned()])
}

#[test]
fn a_poll_ends_its_command_and_a_complaint_is_no_prompt() {
    let rows = read(&[sample(CONVERSATION)]);
    // One of the six usages is that of the reply which was refused.
    assert_eq!(totals(&rows), (1, 2, 6, 6_000, 300));
    assert_eq!(
        tally::calls(&rows),
        ["terminal ok", "file_editor bad_arguments", "rewrite unknown_tool", "terminal denied"]
    );
    assert_eq!((rows.tool_calls[0].exit_code, rows.tool_calls[0].check_result), (Some(1), Some(CheckResult::Failed)));
}

#[test]
fn a_benchmarks_lines_are_trials_with_the_reports_verdicts() {
    let rows = read(&[sample("openhands/nightly")]);
    // The running sum shows one reply that left no action, and each prompt's count lacks its cache writes.
    assert_eq!(totals(&rows), (2, 2, 4 + 1 + 1, 6_000, 300));
    let trials = rows.sessions.iter().map(|session| {
        let outcome = rows.outcomes.iter().find(|outcome| outcome.session_id == session.session_id).unwrap();
        (session.run_id.as_deref().unwrap(), session.case_id.as_deref().unwrap(), outcome.passed)
    });
    assert_eq!(
        trials.sorted().collect_vec(),
        [("nightly", "acme__shop-12", Some(true)), ("nightly", "acme__shop-15", Some(false))]
    );
    assert_eq!(
        tally::calls(&rows).into_iter().sorted().collect_vec(),
        [
            "execute_bash nonzero_exit",
            "finish unknown",
            "str_replace_editor bad_arguments",
            "str_replace_editor edit_mismatch",
            "str_replace_editor ok",
            "terminal ok"
        ]
    );
    let edits = rows.file_edits.iter().map(|edit| (edit.lines_added, edit.lines_removed));
    assert_eq!(edits.collect_vec(), [(Some(1), Some(1))]);
}

#[test]
fn a_fork_and_an_export_count_once() {
    let folder = tempfile::tempdir().unwrap();
    let files = copy_events(&folder.path().join("fork"));
    let all = files.iter().map(|file| fs::read_to_string(file).unwrap()).join(",");
    write(folder.path().join("export.json"), &format!("[\n{all}]"));
    let rows = read(&[sample(CONVERSATION), folder.path().to_owned()]);
    let (_, turns, responses, input, _) = totals(&rows);
    assert_eq!((turns, responses, input, rows.tool_calls.len()), (2, 6, 6_000, 4));
}

#[test]
fn a_sub_agents_tokens_are_taken_from_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (parent, child) = (folder.path().join("parent"), folder.path().join("parent/subagents/child"));
    copy_events(&parent);
    let said = json!({
        "id": "e", "timestamp": "2026-08-10T09:00:05", "source": "agent", "kind": "MessageEvent",
        "llm_response_id": "r",
    });
    write(child.join("events/event-00000-e.json"), &said.to_string());
    let list = json!({"token_usages": [{"response_id": "r", "prompt_tokens": 70, "completion_tokens": 7}]});
    for (place, user) in [(&parent, "task:1"), (&child, "agent")] {
        write(place.join("base_state.json"), &json!({"stats": {"usage_to_metrics": {user: list}}}).to_string());
    }
    let rows = read_folder(&folder);
    assert_eq!(totals(&rows), (2, 2, 5 + 1, 70, 7));
    let helper = rows.sessions.iter().find(|session| session.role == SessionRole::Subagent).unwrap();
    assert_eq!(helper.root_session_id, "openhands:parent");
}

#[test]
fn a_damaged_file_costs_only_itself_even_if_it_is_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let files = copy_events(folder.path());
    for file in [&files[0], &files[12], &folder.path().join("base_state.json")] {
        fs::write(file, "{\"id\": ").unwrap();
    }
    let (rows, skips) = read_with_skips(&[folder.path().to_owned()]);
    assert_eq!((totals(&rows), rows.tool_calls.len()), ((1, 1, 4, 0, 0), 4));
    let places = skips.iter().map(|skip| format!("{} {}", skip.path, skip.detail)).collect_vec();
    for (place, name) in places.iter().zip_eq(["event-00000", "event-00012", "base_state.json"]) {
        assert!(place.contains(name), "{places:?}");
    }
}

#[test]
fn a_confirmed_action_is_one_call_and_the_users_own_command_is_none() {
    let asked = |state: &str| run("a", json!({"command": "./serve.sh", "confirmation_state": state}));
    let all = numbered(&[
        prompt("Start the shop."),
        asked("awaiting_confirmation"),
        asked("confirmed"),
        ran(2, -1),
        prompt("On the other port."),
        run("b", json!({"command": "C-c", "is_input": true})),
        ran(5, 130),
        json!({"source": "user", "action": "change_agent_state", "args": {"agent_state": "stopped"}}),
        json!({"source": "user", "action": "run", "args": {"command": "ls"}}),
        ran(8, 0),
    ]);
    let folder = tempfile::tempdir().unwrap();
    for (id, event) in all.iter().enumerate() {
        write(folder.path().join(format!("s/events/{id}.json")), &event.to_string());
    }
    write(folder.path().join("s/event_cache/0-25.json"), "a page that is not read");
    for rows in [read_folder(&folder), scratch::read(&[&json!(all).to_string()])] {
        assert_eq!(totals(&rows), (1, 1, 2, 0, 0));
        assert_eq!(tally::calls(&rows), ["execute_bash cancelled", "execute_bash ok"]);
        assert_eq!(events(&rows).iter().map(|(kind, _)| *kind).collect_vec(), ["steer", "interrupt"]);
    }
}

#[test]
fn another_programs_files_of_the_same_names_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["events/0.json", "events/1.json", "init.json", "logs/a.json", "metadata.json", "output.jsonl"] {
        write(folder.path().join(file), "{}");
    }
    assert_eq!(crate::discover(&[folder.path().to_owned()]).unwrap().files.len(), 6);
}
