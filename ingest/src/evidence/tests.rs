//! Evidence that an earlier version stored, beside today's reading and under today's rules.

use tracewheel_store::{Channel, MessageRole, Time};

use super::*;
use crate::Rules;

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
