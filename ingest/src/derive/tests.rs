//! What becomes of logs that show less than the others: no results, no model, or only totals of tokens.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;
use tracewheel_store::{Channel, CheckResult, Operation, Status, Time};

use crate::evidence::{Call, Covers, Head, PromptKind, Reply, Response, Usage};
use crate::read::{Collector, FormatLabel, Thread};
use crate::{Derived, Logs, Reader, Rules, derive};

const FULL: FormatLabel =
    FormatLabel { name: "full", channel: Channel::File, has_results: true, has_tokens: true, has_model: true };
const BARE: FormatLabel =
    FormatLabel { name: "bare", channel: Channel::Transcript, has_results: false, has_tokens: false, has_model: false };

struct Script<'a> {
    out: Collector<'a>,
    thread: Thread,
}

fn minute(number: i64) -> Time {
    Time(1_772_452_800_000 + 60_000 * number)
}

impl Script<'_> {
    fn prompt(&mut self, at: i64) {
        let mark = self.out.mark(Some(minute(at)));
        self.out.prompt(self.thread, mark, format!("~p{at}"), PromptKind::Typed, Some("Fix the cart."));
    }

    fn response(&mut self, at: i64, model: &str, usage: Usage) {
        let (mark, author) = (self.out.mark(Some(minute(at))), self.out.author(Some(model), None, None));
        self.out.response(self.thread, mark, format!("~r{at}"), Response { usage, author, ..Response::default() });
    }

    fn call(&mut self, at: i64, tool: &str, arguments: serde_json::Value) {
        let (mark, key) = (self.out.mark(Some(minute(at))), format!("~c{at}"));
        let call = Call { tool: tool.to_owned(), batch: key.clone(), ..Call::default() };
        self.out.call(self.thread, mark, key, call, Some(&arguments.to_string()));
    }

    fn total(&mut self, at: i64, covers: Covers) {
        let (mark, usage) = (self.out.mark(Some(minute(at))), tokens(Some(900), Some(0)));
        self.out.total(self.thread, mark, format!("~t{at}"), covers, usage, Arc::default());
    }
}

fn tokens(input: Option<i64>, output: Option<i64>) -> Usage {
    Usage { input, output, ..Usage::default() }
}

fn logs(format: FormatLabel, write: impl FnOnce(&mut Script)) -> Logs {
    let reader = Reader::default();
    let mut out = Collector::new(&reader);
    out.start(format);
    let thread = out.thread(Head::new("acme", "s"));
    let mut script = Script { out, thread };
    write(&mut script);
    script.out.finish("log").logs
}

fn rows(mut logs: Logs) -> Derived {
    derive(&mut logs, &Rules::default())
}

#[test]
fn without_results_edits_count_and_nothing_else_is_made_up() {
    let rows = rows(logs(BARE, |log| {
        log.prompt(0);
        log.response(1, "atlas", tokens(Some(0), Some(0)));
        log.call(2, "Read", json!({"path": "/w/a.py"}));
        log.call(3, "Write", json!({"path": "/w/a.py", "contents": "total = 1"}));
        log.call(4, "Write", json!({"path": "/w/b.py", "contents": "total = 2"}));
        log.call(5, "Shell", json!({"command": "pytest"}));
    }));
    let (session, response) = (&rows.sessions[0], &rows.model_calls[0]);
    assert!(session.omits_results && !session.logs_invalid_calls);
    assert_eq!((&response.model, response.input_tokens, response.output_tokens), (&None, None, None));
    assert!(rows.tool_calls.iter().all(|call| call.status == Status::Unknown && call.omits_result));
    assert_eq!(rows.file_edits.iter().map(|edit| edit.operation).collect_vec(), [Operation::Update, Operation::Create]);
    assert_eq!(rows.tool_calls[3].check_result, Some(CheckResult::Unknown));
}

#[test]
fn a_transcript_supplies_only_the_turns_after_a_fuller_log_ends() {
    let write = |log: &mut Script, at| {
        log.prompt(at);
        log.call(at + 1, "Read", json!({"path": "/w/a.py"}));
    };
    let fuller = || {
        logs(FULL, |log| {
            write(log, 0);
            let mark = log.out.mark(Some(minute(2)));
            log.out.reply(log.thread, mark, "~c1".to_owned(), Reply::flagged(false), Some("total = 1"));
        })
    };
    for (turns, statuses) in [(&[0][..], &[Status::Ok][..]), (&[0, 5][..], &[Status::Ok, Status::Unknown][..])] {
        let mut both = fuller();
        both.extend(logs(BARE, |log| turns.iter().for_each(|at| write(log, *at))));
        let rows = rows(both);
        assert_eq!(rows.tool_calls.iter().map(|call| call.status).collect_vec(), statuses);
        assert_eq!((rows.turns.len(), rows.sessions[0].omits_results), (turns.len(), turns.len() > 1));
    }
}

#[test]
fn a_total_covers_its_responses_and_belongs_to_a_turn_only_if_it_is_that_turns() {
    // Each is a total, which of the three responses it covers, and whether it has a turn.
    for (covers, covered, has_turn) in [
        (Covers::Turn, [false, true, false], true),
        (Covers::Session, [true, true, true], false),
        (Covers::Since(minute(0)), [true, true, false], false),
        (Covers::Since(minute(2)), [false, true, false], false),
    ] {
        let rows = rows(logs(FULL, |log| {
            for at in [0, 2, 10] {
                log.prompt(at);
                log.response(at + 1, "atlas", tokens(None, Some(1)));
                if at == 2 {
                    log.total(9, covers);
                }
            }
        }));
        let (totals, responses): (Vec<_>, Vec<_>) = rows.model_calls.iter().partition(|row| row.is_total);
        assert_eq!(responses.iter().map(|row| row.is_in_total).collect_vec(), covered, "{covers:?}");
        assert!(responses.iter().all(|row| row.input_tokens.is_none()));
        assert!(responses.iter().all(|row| !row.is_in_total || row.estimated_output_tokens.is_none()));
        assert_eq!((totals.len(), totals[0].input_tokens, totals[0].turn_id.is_some()), (1, Some(900), has_turn));
        assert_eq!(rows.turns[1].ended_at, Some(minute(if has_turn { 9 } else { 3 })));
    }
}

#[test]
fn a_router_is_no_model() {
    let rows = rows(logs(FULL, |log| {
        log.prompt(0);
        log.response(1, "copilot/Auto", Usage::default());
    }));
    assert_eq!((&rows.turns[0].model, rows.model_calls[0].logged_model.as_deref()), (&None, Some("copilot/Auto")));
}
