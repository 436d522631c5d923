//! Evidence that an earlier version stored, beside today's reading and under today's rules.

use serde_json::json;
use tracewheel_store::{Channel, Kind, MessageRole, Status, Time};

use super::*;
use crate::{Batch, Reader, Rules, TextMode, derive, discover};

const NOON_MS: i64 = 1_772_452_800_000;

fn record(key: &str, second: i64, body: Body, (reader, extent): (u64, u64)) -> Record {
    let at = Some(Time(NOON_MS + 1000 * second));
    let mark = Mark { clock: at, position: second as u64, at };
    Record { key: key.to_owned(), mark, revision: revision(reader, extent), body, written_bytes: None, text: None }
}

fn response(output: i64) -> Body {
    Body::Response(Box::new(Response {
        usage: Usage { output: Some(output), ..Usage::default() },
        ..Response::default()
    }))
}

fn prompt() -> Body {
    Body::Prompt(crate::meaning::prompt(PromptKind::Typed, None))
}

/// The result must not depend on the order.
fn settled(records: &[Record]) -> Vec<Record> {
    let [forward, backward] = [records.to_vec(), records.iter().rev().cloned().collect()].map(|records| {
        let mut log = Log { records, ..Log::default() };
        log.settle();
        log.records
    });
    assert_eq!(format!("{forward:?}"), format!("{backward:?}"));
    forward
}

#[test]
fn a_newer_reader_can_lower_a_count_and_a_longer_log_cannot() {
    let output = |records: &[Record]| settled(records)[0].completeness().0;
    assert_eq!(output(&[record("r", 1, response(900), (1, 9)), record("r", 1, response(90), (2, 9))]), Some(90));
    assert_eq!(output(&[record("r", 1, response(900), (2, 5)), record("r", 1, response(90), (2, 9))]), Some(900));
}

#[test]
fn a_newer_reader_takes_away_neither_text_nor_a_result() {
    let stored = Record { text: Some(Spool::default().keep("Hello")), ..record("p", 1, prompt(), (1, 9)) };
    assert!(settled(&[stored, record("p", 1, prompt(), (2, 9))])[0].text.is_some());

    let reply = |reply, version| record("c", 1, Body::Reply(Box::new(reply)), version);
    let kept = settled(&[reply(Reply::exited(1), (1, 9)), reply(Reply::default(), (2, 5))]);
    assert_eq!(kept[0].body, Body::Reply(Box::new(Reply::exited(1))));
}

#[test]
fn what_an_older_reader_misread_goes_only_if_the_same_file_was_read_again() {
    let keys = |extent| {
        let old =
            ["a", "misread", "b", "later"].into_iter().zip(1..).map(|(key, at)| record(key, at, response(5), (1, 9)));
        let new = [("a", 1), ("b", 3)].map(|(key, at)| record(key, at, response(5), (2, extent)));
        settled(&old.chain(new).collect::<Vec<_>>()).into_iter().map(|record| record.key).collect::<Vec<_>>()
    };
    assert_eq!(keys(9), ["a", "b", "later"]);
    assert_eq!(keys(7), ["a", "misread", "b", "later"]);

    let notice = Body::Message(MessageRole::System);
    let kept = settled(&[record("row", 1, prompt(), (1, 9)), record("row", 1, notice.clone(), (2, 12))]);
    assert_eq!(kept.into_iter().map(|record| record.body).collect::<Vec<_>>(), [notice]);
}

#[test]
fn a_misread_start_of_a_file_goes_and_an_earlier_file_stays() {
    let keys = |position| {
        let mut early = record("early", 1, response(5), (1, 9));
        early.mark.position = position;
        let records = [early, record("a", 4, response(5), (1, 9)), record("a", 4, response(5), (2, 9))];
        settled(&records).into_iter().map(|record| record.key).collect::<Vec<_>>()
    };
    assert_eq!(keys(1), ["a"]);
    assert_eq!(keys(8), ["early", "a"]);
}

#[test]
fn an_otlp_record_that_a_newer_reader_keys_anew_counts_once() {
    let read = [("a", 1, 1), ("a", 1, 2), ("not sent again", 2, 1), ("old key", 3, 1), ("new key", 3, 2)];
    let records = read.map(|(key, at, reader)| record(key, at, response(5), (reader, 0))).to_vec();
    let mut log = Log { head: Head { channel: Channel::Otlp, ..Head::default() }, records };
    log.settle();
    let keys: Vec<String> = log.records.into_iter().map(|record| record.key).collect();
    assert_eq!(keys, ["a", "not sent again", "new key"]);
}

#[test]
fn a_log_that_was_taken_for_another_agents_gives_way_and_keeps_its_labels() {
    let log = |agent: &str, key: &str, user: Option<&str>| {
        let labels = Labels { user: user.map(str::to_owned), ..Labels::default() };
        let head = Head { id: "s".to_owned(), agent: Some(agent.to_owned()), labels, ..Head::default() };
        Log { head, records: vec![record(key, 1, response(5), (1, 9))] }
    };
    let (mistaken, right) = (log("claude-code", "misread", Some("ada")), log("qwen-code", "read", None));
    for order in [[mistaken.clone(), right.clone()], [right, mistaken]] {
        let mut logs = Logs::default();
        order.into_iter().for_each(|log| _ = logs.insert(log));
        let Log { head, records } = logs.by_session.values().next().unwrap();
        assert_eq!((head.agent.as_deref(), head.labels.user.as_deref()), (Some("qwen-code"), Some("ada")));
        assert_eq!(records.iter().map(|record| &*record.key).collect::<Vec<_>>(), ["read"]);
    }
}

#[test]
fn stored_text_is_masked_again() {
    let mut logs = Logs::default();
    let secret = "aB3x9".repeat(4);
    let mut leaky = record("p", 1, prompt(), (1, 9));
    leaky.text = Some(logs.spool.restore(format!("Use API_KEY={secret} please")));
    let head = Head { branch: Some(format!("ghp_{secret}{secret}")), ..Head::default() };
    logs.insert(Log { head, records: vec![leaky] });
    logs.reinterpret(&Rules::default()).unwrap();

    let log = logs.by_session.values().next().unwrap();
    assert_eq!(log.records[0].text.as_ref().unwrap().load().unwrap(), "Use API_KEY=[masked] please");
    assert_eq!(log.head.branch.as_deref(), Some("[masked]"));
}

/// The first call can have no such name, and the others might.
fn garbled_log(text: TextMode) -> Logs {
    let (id, error) = ("Bash\" >feed okapi:0", "No such tool available");
    let call = |tool: &str| json!({"kind": "tool_call", "tool": tool, "arguments": {"skill": "feed the zebra"}});
    let events = [
        json!({"kind": "tool_call", "id": id, "tool": "Bash\" >feed okapi", "arguments": {}}),
        json!({"kind": "tool_result", "id": id, "error": error}),
        call("feed the zebra"),
        call("mcp__feed the zebra__now"),
        call("mcp__feed -n the__zebra"),
        call("Skill"),
        json!({"kind": "tool_call", "tool": "Bash", "arguments": {"command": "mix run -e 'feed(\"zebra\")'"}}),
        json!({"kind": "api_error", "detail": "500 no zebra"}),
    ];
    read_events(events, text)
}

/// One session in the event format.
fn read_events<const N: usize>(mut events: [serde_json::Value; N], text: TextMode) -> Logs {
    for event in &mut events {
        (event["session_id"], event["timestamp"]) = (json!("s"), json!(NOON_MS / 1000));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("events.jsonl"), events.map(|event| format!("{event}\n")).concat()).unwrap();
    let files = discover(&[folder.path().to_owned()]).unwrap().files;
    Reader::new(Rules::default(), Labels::default(), text).read(&files[0]).logs
}

/// All of the evidence but its texts.
fn stored_records(logs: &mut Logs) -> String {
    let rows = derive(logs, &Rules::default());
    rows.evidence_rows(logs).into_iter().map(|row| row.record).collect()
}

#[test]
fn a_garbled_name_is_always_cut_and_its_call_keeps_its_result() {
    let mut logs = garbled_log(TextMode::Full);
    assert!(!stored_records(&mut logs).contains("okapi"));
    let calls = derive(&mut logs, &Rules::default()).tool_calls;
    assert_eq!((&*calls[0].tool, &*calls[0].target, calls[0].status), ("Bash…", "Bash…", Status::Failed));
    assert_eq!(calls[1].tool, "feed the zebra");
}

#[test]
fn without_text_no_name_holds_any() {
    let [mut dropped, mut older] = [TextMode::Full; 2].map(garbled_log);
    dropped.drop_text();
    older.drop_text_before(Time(i64::MAX));
    assert!(stored_records(&mut older).contains("zebra"));
    older.reinterpret(&Rules::default()).unwrap();
    for mut logs in [garbled_log(TextMode::None), dropped, older] {
        let stored = stored_records(&mut logs);
        assert!(stored.contains("mcp__feed…") && !stored.contains("zebra") && !stored.contains("okapi"), "{stored}");
    }
}

#[test]
fn a_teams_rule_still_matches_a_name_that_was_cut() {
    let rules = Rules { tools: [("GET /pets".to_owned(), Kind::Web)].into(), ..Rules::default() };
    for text in [TextMode::Full, TextMode::None] {
        let events = ["GET /pets", "GET /owners"].map(|tool| json!({"kind": "tool_call", "tool": tool}));
        let mut logs = read_events(events, text);
        logs.reinterpret(&rules).unwrap();
        let calls = derive(&mut logs, &rules).tool_calls;
        assert_eq!([calls[0].kind, calls[1].kind], [Kind::Web, Kind::Other]);
        assert_eq!(calls[0].tool == "GET /pets", text == TextMode::Full);
    }
}

#[test]
fn a_fetch_is_retried_by_one_of_the_same_page_with_or_without_text() {
    let fetch = |page: &str, prompt: &str, status: &str| {
        let arguments = json!({"url": format!("https://example.com/{page}"), "prompt": prompt});
        json!({"kind": "tool_call", "tool": "WebFetch", "arguments": arguments, "status": status})
    };
    for text in [TextMode::Full, TextMode::None] {
        let events = [fetch("tax", "Rates?", "failed"), fetch("vat", "Rates?", "ok"), fetch("tax", "Any?", "ok")];
        assert_eq!(derive(&mut read_events(events, text), &Rules::default()).tool_calls[0].next_try_number, Some(3));
    }
}

#[test]
fn an_older_laptops_push_without_text_loses_what_its_names_hold() {
    let intent = json!({"kind": "other", "arguments_hash": 1});
    let body = json!({"call": {"tool": "feed the zebra", "intent": intent}});
    let lines = [
        json!({"version": 1, "machine": "laptop"}),
        json!({"head": {"id": "s", "mcp_servers": ["feed the zebra"]}}),
        json!({"record": {"key": "feed the zebra-1", "mark": {"position": 1}, "revision": 1, "body": body}}),
    ];
    let batch = zstd::bulk::compress(lines.map(|line| format!("{line}\n")).concat().as_bytes(), 1).unwrap();
    let stored = stored_records(&mut Batch::unpack(&batch).unwrap().logs);
    assert!(stored.contains("feed…") && !stored.contains("zebra"), "{stored}");
}
