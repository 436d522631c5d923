//! Requests in, rows out. `samples/logs/README.md` describes the examples.

mod clis;
mod frameworks;
mod nesting;
mod transport;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{Derived, Encoding, Logs, Reader, Rules, Signal, derive};

const GENAI: &str = include_str!("../../../../../samples/logs/otlp/genai/traces.jsonl");
const CLAUDE_CODE: &str = include_str!("../../../../../samples/logs/otlp/claude-code/logs.jsonl");
const CODEX: &str = include_str!("../../../../../samples/logs/otlp/codex/logs.jsonl");
const GEMINI_CLI: &str = include_str!("../../../../../samples/logs/otlp/gemini-cli/logs.jsonl");

fn received(request: &str) -> Logs {
    let signal = if request.contains("resourceLogs") { Signal::Logs } else { Signal::Traces };
    let read = Reader::default().receive(signal, Encoding::Json, request.as_bytes()).unwrap();
    assert!(read.skips.is_empty(), "{:?}", read.skips);
    read.logs
}

fn rows(requests: impl IntoIterator<Item = impl AsRef<str>>) -> Derived {
    let mut logs = Logs::default();
    requests.into_iter().for_each(|request| logs.extend(received(request.as_ref())));
    derive(&mut logs, &Rules::default())
}

/// Sessions, turns, responses, input, cache reads and output.
fn totals(rows: &Derived) -> [i64; 6] {
    let responses = || rows.model_calls.iter();
    [
        rows.sessions.len() as i64,
        rows.turns.len() as i64,
        rows.model_calls.len() as i64,
        responses().filter_map(|response| response.input_tokens).sum(),
        responses().filter_map(|response| response.cache_read_tokens).sum(),
        responses().filter_map(|response| response.output_tokens).sum(),
    ]
}

/// Each call as its tool, then its error class or else its status, then any check result.
fn calls(rows: &Derived) -> Vec<String> {
    let in_order = rows.tool_calls.iter().sorted_by_key(|call| call.seq);
    in_order
        .map(|call| {
            let ending = call.error_class.map_or(call.status.to_string(), |class| class.to_string());
            [call.tool.clone(), ending].into_iter().chain(call.check_result.map(|result| result.to_string())).join(" ")
        })
        .collect()
}

fn tables(rows: &Derived) -> String {
    format!("{:#?}", (&rows.sessions, &rows.turns, &rows.model_calls, &rows.tool_calls, &rows.file_edits, &rows.events))
}

/// The same spans or records, one to a request.
fn singly(file: &str) -> Vec<String> {
    let split = |line: &str| {
        let request: Value = serde_json::from_str(line).unwrap();
        let lists = ["/resourceSpans/0/scopeSpans/0/spans", "/resourceLogs/0/scopeLogs/0/logRecords"];
        let list = lists.into_iter().find(|list| request.pointer(list).is_some()).unwrap();
        let items = request.pointer(list).unwrap().as_array().unwrap().iter();
        let alone = items.map(|item| {
            let mut request = request.clone();
            *request.pointer_mut(list).unwrap() = json!([item]);
            request.to_string()
        });
        alone.collect_vec()
    };
    file.lines().flat_map(split).collect()
}

#[test]
fn splits_repeats_and_order_change_nothing() {
    for file in [GENAI, CLAUDE_CODE, CODEX, GEMINI_CLI] {
        let (expected, mut requests) = (tables(&rows(file.lines())), singly(file));
        for _ in 0..requests.len() {
            requests.rotate_left(1);
            assert_eq!(tables(&rows(&requests)), expected);
            assert_eq!(tables(&rows(requests.iter().rev().chain(&requests))), expected);
        }
    }
}

#[test]
fn storing_after_every_span_changes_nothing() {
    for file in [GENAI, CLAUDE_CODE, CODEX, GEMINI_CLI] {
        let (mut stored, mut last) = (Logs::default(), Derived::default());
        for request in singly(file).iter().rev() {
            let mut logs = received(request);
            logs.rebase(std::mem::take(&mut stored));
            last = derive(&mut logs, &Rules::default());
            last.evidence_rows(&logs).into_iter().for_each(|row| stored.restore(row).unwrap());
        }
        assert_eq!(tables(&last), tables(&rows(file.lines())));
    }
}

#[test]
fn a_replay_has_each_text_once_and_in_its_session() {
    let mut logs = Logs::default();
    GENAI.lines().for_each(|request| logs.extend(received(request)));
    let rows = derive(&mut logs, &Rules::default());
    let shown = rows.evidence_rows(&logs).into_iter().filter(|row| row.role.is_some()).collect_vec();
    // Two prompts, two answers, and four calls with their results.
    assert_eq!(shown.len(), 12);
    assert!(shown.iter().all(|row| row.session_id == "shopkeeper:chat-7" && row.turn_id.is_some()));
}
