//! The expected values are those of `samples/logs/README.md`.

use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_store::ErrorClass::{BadArguments, EditMismatch, NonzeroExit, NotFound, Timeout};
use tracewheel_store::{CheckResult, ErrorClass, EventKind, SessionRole, Status};

use crate::formats::tally::sample;
use crate::{Derived, Labels, LogFile, Logs, Reader, Rules, TextMode, derive, discover};

fn files(path: PathBuf) -> Vec<LogFile> {
    discover(&[path]).unwrap().files
}

/// Ingests each file by itself, on top of the stored evidence of those before it.
fn ingest(files: &[LogFile], labels: Labels) -> Derived {
    let (reader, rules) = (Reader::new(Rules::default(), labels, TextMode::Full), Rules::default());
    let (mut logs, mut rows) = (Logs::default(), Derived::default());
    for file in files {
        let mut stored = Logs::default();
        rows.evidence_rows(&logs).into_iter().for_each(|row| stored.restore(row).unwrap());
        let read = reader.read(file);
        assert!(read.skips.is_empty(), "{:?}", read.skips);
        logs = read.logs;
        logs.rebase(stored);
        rows = derive(&mut logs, &rules);
    }
    rows
}

fn rows(folder: &str) -> Derived {
    ingest(&files(sample(folder)), Labels::default())
}

fn rows_of(written: &[(&str, Value)]) -> Derived {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in written {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }
    ingest(&files(folder.path().to_owned()), Labels::default())
}

fn totals(rows: &Derived) -> [usize; 9] {
    let calls = |status| rows.tool_calls.iter().filter(|call| call.status == status).count();
    [
        rows.sessions.iter().filter(|session| session.run_id.is_some() && session.parent_session_id.is_none()).count(),
        rows.outcomes.iter().filter(|outcome| outcome.passed == Some(true)).count(),
        rows.sessions.len(),
        rows.model_calls.len(),
        rows.model_calls.iter().filter_map(|call| call.input_tokens).sum::<i64>() as usize,
        rows.model_calls.iter().filter_map(|call| call.output_tokens).sum::<i64>() as usize,
        calls(Status::Ok),
        calls(Status::Failed),
        calls(Status::Unknown),
    ]
}

fn errors(rows: &Derived) -> Vec<ErrorClass> {
    rows.tool_calls.iter().filter_map(|call| call.error_class).collect()
}

#[test]
fn samples_add_up_whichever_file_comes_first() {
    for (folder, expected) in [
        ("harbor/claude", [2, 1, 3, 4, 3_900, 160, 3, 2, 0]),
        ("harbor/codex", [1, 0, 1, 4, 3_800, 100, 2, 1, 0]),
        ("harbor/terminus", [1, 1, 2, 3, 1_500, 120, 0, 0, 2]),
        ("atif", [0, 0, 2, 3, 1_300, 60, 1, 2, 1]),
        ("mini-swe-agent", [3, 2, 3, 7, 4_400, 130, 4, 4, 0]),
    ] {
        let forwards = files(sample(folder));
        let backwards_twice = forwards.iter().rev().chain(&forwards).cloned().collect_vec();
        let [first, second] = [forwards, backwards_twice].map(|files| ingest(&files, Labels::default()));
        assert_eq!(totals(&first), expected, "{folder}");
        let tables = |rows: &Derived| format!("{:?}", (&rows.sessions, &rows.outcomes, &rows.turns, &rows.tool_calls));
        assert_eq!(tables(&first), tables(&second), "{folder}");
    }
}

#[test]
fn a_trial_has_its_run_case_and_outcome() {
    let rows = rows("harbor/codex");
    let session = &rows.sessions[0];
    let place = [&session.run_id, &session.dataset, &session.case_id, &session.trial].map(|name| name.as_deref());
    assert_eq!(place, ["codex", "shop", "cart-total", "cart-total__Np2qRs4"].map(Some));
    assert_eq!((rows.outcomes[0].passed, rows.outcomes[0].score), (Some(false), Some(0.5)));
    assert_eq!(rows.turns.len(), 1);

    let labels = Labels { run: Some("baseline".into()), ..Labels::default() };
    assert_eq!(ingest(&files(sample("harbor/codex")), labels).sessions[0].run_id.as_deref(), Some("baseline"));
}

#[test]
fn side_files_are_companions_unless_asked_for() {
    assert_eq!(discover(&[sample("harbor")]).unwrap().companions, 3);
    assert_eq!(discover(&[sample("mini-swe-agent")]).unwrap().companions, 1);
    assert_eq!(files(sample("harbor/claude/cart-total__Ab3dEf7/agent/sessions")).len(), 1);
}

#[test]
fn only_a_reward_that_was_due_counts_as_a_failure_when_missing() {
    let passed = |config: Value, rewards: Value| {
        let result = json!({
            "task_name": "a", "trial_name": "a__1", "finished_at": "2026-07-10T09:00:00Z",
            "config": config, "verifier_result": { "rewards": rewards },
        });
        rows_of(&[("job/a/result.json", result)]).outcomes[0].passed
    };
    assert_eq!(passed(json!({}), Value::Null), Some(false));
    assert_eq!(passed(json!({ "verifier": { "disable": true } }), Value::Null), None);
    assert_eq!(passed(json!({}), json!({ "accuracy": 1 })), Some(true));
    assert_eq!(passed(json!({}), json!({ "speed": 1, "style": 0 })), None);
}

#[test]
fn claude_code_calls_mean_what_they_do_in_its_own_log() {
    let rows = rows("harbor/claude");
    assert_eq!(errors(&rows), [EditMismatch, NonzeroExit]);
    let [_, script, read, _, test] = &rows.tool_calls[..] else { panic!("{:?}", rows.tool_calls) };
    assert_eq!((script.exit_code, script.duration_ms), (Some(2), None));
    assert_eq!((read.first_line, read.last_line), (Some(1), Some(2)));
    assert_eq!((test.check_result, test.result_lines), (Some(CheckResult::Passed), Some(1)));
    assert_eq!(rows.turns.len(), 1);
}

#[test]
fn codex_calls_mean_what_they_do_in_its_own_log() {
    let rows = rows("harbor/codex");
    assert_eq!(errors(&rows), [EditMismatch]);
    let [_, patch, test] = &rows.tool_calls[..] else { panic!("{:?}", rows.tool_calls) };
    assert_eq!((&*patch.tool, patch.native_call_id.as_deref()), ("apply_patch", Some("call_7")));
    assert_eq!(rows.file_edits.iter().map(|edit| &*edit.path).collect_vec(), ["/shop/cart.py"]);
    assert_eq!((test.exit_code, test.check_result), (Some(1), Some(CheckResult::Failed)));
}

#[test]
fn a_continuation_carries_on_its_turn() {
    let rows = rows("harbor/terminus");
    assert_eq!(rows.turns.len(), 1);
    assert!(rows.model_calls.iter().all(|call| call.turn_id.as_ref() == Some(&rows.turns[0].turn_id)));
    assert_eq!(
        rows.sessions.iter().map(|session| session.role).collect_vec(),
        [SessionRole::Main, SessionRole::Compaction]
    );
    assert_eq!(rows.events.iter().map(|event| event.kind).collect_vec(), [EventKind::Compaction]);
}

#[test]
fn a_sub_agent_belongs_to_the_call_that_refers_to_it() {
    let embedded = rows("atif");
    assert_eq!(embedded.turns.len(), 2);
    assert_eq!(embedded.tool_calls[1].spawned_session_id.as_deref(), Some("atif:s1/shopbot/finder"));

    let file =
        |session: &str, step: Value| json!({ "schema_version": "ATIF-v1.6", "session_id": session, "steps": [step] });
    let result = json!({ "subagent_trajectory_ref": [{ "session_id": "b", "trajectory_path": "helper.json" }] });
    let apart = rows_of(&[
        ("main.json", file("a", json!({ "source": "agent", "observation": { "results": [result] } }))),
        ("helper.json", file("b", json!({ "source": "agent" }))),
    ]);
    assert_eq!(apart.sessions.iter().map(|session| &*session.root_session_id).collect_vec(), ["atif:a/main"; 2]);
}

#[test]
fn openclaw_has_results_in_later_steps_and_the_cache_outside_its_prompt_count() {
    let steps = json!([
        {
            "step_id": 1, "source": "agent", "metrics": { "prompt_tokens": 10, "cached_tokens": 90, "completion_tokens": 5 },
            "tool_calls": [{ "tool_call_id": "c", "function_name": "exec", "arguments": { "command": "./deploy" } }],
        },
        {
            "step_id": 2, "source": "agent", "extra": { "tool_call_id": "c", "exec_exit_code": 2 },
            "observation": { "results": [{ "content": "no target" }] },
        },
    ]);
    let rows = rows_of(&[(
        "t.json",
        json!({ "schema_version": "ATIF-v1.6", "agent": { "name": "openclaw" }, "steps": steps }),
    )]);
    assert_eq!(totals(&rows), [0, 0, 1, 1, 100, 5, 0, 1, 0]);
}

#[test]
fn mini_swe_agent_replies_become_shell_calls() {
    let rows = rows("mini-swe-agent");
    assert_eq!(errors(&rows), [BadArguments, NotFound, Timeout, BadArguments]);
    assert_eq!(rows.file_edits.iter().map(|edit| &*edit.path).collect_vec(), ["/testbed/cart.py"]);
    assert_eq!(rows.turns.len(), 2);
    let session = &rows.sessions[0];
    let place = [&session.run_id, &session.dataset, &session.case_id, &session.project].map(|name| name.as_deref());
    assert_eq!(place, ["nightly", "swe-bench", "acme__shop-12", "shop"].map(Some));
}

#[test]
fn a_report_of_the_harness_meets_the_trajectory_of_the_same_run() {
    let messages = json!([{ "role": "assistant", "content": "```bash\nls\n```" }]);
    let rows = rows_of(&[
        ("r1/a__b-1/a__b-1.traj.json", json!({ "trajectory_format": "mini-swe-agent-1", "messages": messages })),
        (
            "logs/run_evaluation/r1/gpt/a__b-1/report.json",
            json!({ "a__b-1": { "patch_exists": true, "resolved": true } }),
        ),
    ]);
    assert_eq!(totals(&rows), [1, 1, 1, 1, 0, 0, 0, 0, 1]);
}

#[test]
fn an_odd_count_keeps_its_step() {
    let steps = json!([{ "source": "agent", "metrics": { "prompt_tokens": 100, "completion_tokens": -1 } }]);
    let rows = rows_of(&[("t.json", json!({ "schema_version": "ATIF-v1.6", "steps": steps }))]);
    assert_eq!((rows.model_calls[0].input_tokens, rows.model_calls[0].output_tokens), (Some(100), None));
}

#[test]
fn an_agents_own_log_stands_in_for_a_trajectory_until_one_comes() {
    let job = tempfile::tempdir().unwrap();
    let write = |below: &str, content: Value| {
        let path = job.path().join("teas__Ab3dEf7").join(below);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{content}\n")).unwrap();
    };
    let (at, usage) = ("2026-07-10T09:00:00Z", json!({ "input_tokens": 100, "output_tokens": 5 }));
    let message = json!({ "id": "msg_1", "model": "claude-sonnet-4-5", "content": "Assam.", "usage": usage });
    let row = json!({ "type": "assistant", "sessionId": "s1", "uuid": "u1", "timestamp": at, "message": message });
    write("agent/sessions/s1.jsonl", row);
    write("agent/auth.json", json!({}));
    write("config.json", json!({ "trial_name": "teas__Ab3dEf7" }));
    let crashed = discover(&[job.path().to_owned()]).unwrap();
    assert_eq!(crashed.skips.iter().map(|skip| &*skip.reason).collect_vec(), ["half_written"]);
    assert_eq!(totals(&ingest(&crashed.files, Labels::default())), [1, 0, 1, 1, 100, 5, 0, 0, 0]);

    let verified = json!({ "rewards": { "reward": 1 } });
    write("result.json", json!({ "task_name": "teas", "trial_name": "teas__Ab3dEf7", "verifier_result": verified }));
    let mut seen = files(job.path().to_owned());
    let judged = ingest(&seen, Labels::default());
    assert_eq!(totals(&judged), [1, 1, 1, 1, 100, 5, 0, 0, 0]);
    assert_eq!(judged.sessions[0].case_id.as_deref(), Some("teas"));

    let step =
        json!({ "source": "agent", "timestamp": at, "metrics": { "prompt_tokens": 101, "completion_tokens": 5 } });
    write("agent/trajectory.json", json!({ "schema_version": "ATIF-v1.7", "steps": [step] }));
    assert_eq!(files(job.path().to_owned()).len(), 2);
    seen.extend(files(job.path().to_owned()));
    assert_eq!(totals(&ingest(&seen, Labels::default())), [1, 1, 1, 1, 101, 5, 0, 0, 0]);
}
