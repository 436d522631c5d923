use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_store::{ErrorClass, Time};

use crate::Rules;
use crate::formats::scratch::{read, read_with, totals};

const OPENAI: &str = include_str!("../../../../samples/logs/chat-messages/openai/messages.json");
const ANTHROPIC: &str = include_str!("../../../../samples/logs/chat-messages/anthropic/trials.jsonl");
const TAU: &str = include_str!("../../../../samples/logs/chat-messages/tau-bench/results.json");
const TAU2: &str = include_str!("../../../../samples/logs/chat-messages/tau2/results.json");

fn value(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_conversation_counts_once_however_it_is_wrapped_or_laid_out() {
    let object = json!({"messages": value(OPENAI)});
    let layouts = [format!("{:#}", value(OPENAI)), format!("{object:#}"), format!("{object}\n{object}\n")];
    for layout in &layouts {
        assert_eq!(totals(&read(&[OPENAI, layout])), [1, 2, 4, 0, 0, 1, 2, 0]);
    }
    let rows = read(&[OPENAI]);
    let classes = rows.tool_calls.iter().map(|call| call.error_class).collect_vec();
    assert_eq!(classes, [Some(ErrorClass::NotFound), None, Some(ErrorClass::NonzeroExit)]);
    assert_eq!((rows.sessions[0].started_at, rows.model_calls[0].input_tokens), (None, None));
}

#[test]
fn anthropic_trials_have_their_run_outcome_and_whole_input() {
    let rows = read(&[ANTHROPIC]);
    assert_eq!(totals(&rows), [2, 2, 4, 4_200, 200, 1, 1, 0]);
    for (trial, passed) in [("1", true), ("2", false)] {
        let session = rows.sessions.iter().find(|session| session.trial.as_deref() == Some(trial)).unwrap();
        let place = [&session.run_id, &session.dataset, &session.case_id, &session.model].map(Option::as_deref);
        assert_eq!(place, ["nightly", "shop-evals", "rounding", "claude-sonnet-4-5"].map(Some));
        let outcome = rows.outcomes.iter().find(|outcome| outcome.session_id == session.session_id).unwrap();
        assert_eq!(outcome.passed, Some(passed));
    }
    assert_eq!(read(&[ANTHROPIC, &ANTHROPIC.replace("nightly", "weekly")]).sessions.len(), 4);
}

#[test]
fn a_tau_bench_run_is_known_by_its_content() {
    let sorted_anew = Value::Array(value(TAU).as_array().unwrap().iter().rev().cloned().collect());
    let rows = read(&[TAU, &format!("{sorted_anew:#}")]);
    assert_eq!(totals(&rows), [5, 4, 8, 0, 0, 3, 1, 0]);
    assert_eq!(rows.outcomes.iter().filter(|outcome| outcome.passed == Some(true)).count(), 3);
    assert!(rows.sessions.iter().all(|session| session.dataset.as_deref() == Some("tau-bench/shop")));

    let two_runs = read(&[TAU, &TAU.replace("Which order?", "What is the order's number?")]);
    let trials = two_runs.sessions.iter().counts_by(|session| &session.run_id);
    assert_eq!(trials.into_values().collect_vec(), [5, 5]);
}

#[test]
fn the_greeting_and_the_simulated_user_of_tau2_do_not_count() {
    let rows = read(&[TAU2]);
    assert_eq!(totals(&rows), [1, 1, 2, 2_000, 100, 1, 1, 0]);
    let session = &rows.sessions[0];
    assert_eq!(session.session_id, "5d0c6f0e-8a51-4c0b-9f0a-3b7e2d41c9aa");
    assert_eq!(session.run_id.as_deref(), Some("tau2-shop-gpt-5-20260302T093000"));
    assert_eq!((session.model.as_deref(), session.started_at), (Some("gpt-5"), Some(Time(1_772_443_801_000))));
    assert_eq!((rows.outcomes[0].passed, rows.outcomes[0].score), (Some(true), Some(1.0)));
}

#[test]
fn a_conversation_that_grows_keeps_its_id() {
    let with_random_ids = value(&OPENAI.replace("\"call_", "\"call_Zk3v9QpL2mXw7RtB5nYc8Hd"));
    let whole = with_random_ids.as_array().unwrap();
    let rows = read(&[&json!(whole[..4]).to_string(), &json!(whole).to_string()]);
    assert_eq!(totals(&rows), [1, 2, 4, 0, 0, 1, 2, 0]);

    let named = |length: usize| json!({"session_id": 1, "messages": value(OPENAI).as_array().unwrap()[..length]});
    assert_eq!(totals(&read(&[&named(4).to_string(), &named(10).to_string()])), [1, 2, 4, 0, 0, 1, 2, 0]);
}

#[test]
fn a_faulty_part_is_named_and_the_rest_is_read() {
    let text = json!([
        {"score": {}, "messages": [
            {"role": "user", "content": "Hello"},
            {"content": "whose?"},
            {"role": "tool", "tool_call_id": "x", "content": "late"},
            {"role": "assistant", "content": "Hi"},
        ]},
        {"prompt": "Hello"},
    ]);
    let (rows, skips) = read_with(&Rules::default(), &[&text.to_string()]);
    assert_eq!(totals(&rows), [1, 1, 1, 0, 0, 0, 0, 0]);
    let expected = [
        "`score` must be a number",
        "a message has no `role`",
        "the record has no list of `messages`",
        "a tool result answers no call before it",
    ];
    assert_eq!(skips.iter().map(|skip| &*skip.detail).collect_vec(), expected);
}

#[test]
fn a_message_from_the_harness_starts_no_turn() {
    let messages = json!([
        {"role": "user", "content": "Name a tea."},
        {"role": "assistant", "content": "A helper is looking."},
        {"role": "user", "content": "<task-notification>It found Assam.</task-notification>"},
        {"role": "assistant", "content": "Assam."},
    ]);
    assert_eq!(totals(&read(&[&messages.to_string()])), [1, 1, 2, 0, 0, 0, 0, 0]);
}
