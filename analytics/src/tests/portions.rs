//! Answers that are added up from kept portions and from pieces are those of one reading of all segments.

use std::sync::Arc;

use object_store::ObjectStoreExt;
use object_store::memory::InMemory;
use serde_json::{Value, json};
use tracewheel_store::tables::{ModelCall, Session, ToolCall, Turn};
use tracewheel_store::{ErrorClass, Segment, Status, Store, Time};

use super::fold::rounded;
use super::{call, padded, segment, table, view};
use crate::{AdviceOptions, Answer, Facts, Kept, ReportPart, Scope, Settings, Slice, Thresholds, View};

const DAY_MS: i64 = 86_400_000;
/// The start of 2026-W02.
const START_MS: i64 = 1_767_571_200_000;

/// Six sessions over two weeks, each of one turn, one response and four calls. The first `number % 3` calls fail, in a
/// class that depends on the batch. `cirrus` has no price.
async fn work(store: &Store, facts: &Facts, batch: usize) -> Segment {
    let (mut sessions, mut turns, mut responses, mut calls) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for number in 0..6_usize {
        let id = format!("s{batch}{number}");
        let started_at = Some(Time(START_MS + 2 * number as i64 * DAY_MS + 500 * batch as i64));
        let model = Some(["atlas", "cirrus"][(batch + number) % 4 / 3].to_owned());
        sessions.push(Session {
            session_id: id.clone(),
            root_session_id: id.clone(),
            task_id: id.clone(),
            agent: ["bot", "aide"][batch % 2].to_owned(),
            user_id: Some(format!("user{number}")),
            project: Some(["shop", "web"][number % 2].to_owned()),
            tags: vec!["os=linux".to_owned()],
            mcp_servers: vec!["wiki".to_owned()],
            started_at,
            ended_at: started_at,
            logs_invalid_calls: true,
            ..Session::default()
        });
        turns.push(Turn {
            turn_id: id.clone(),
            session_id: id.clone(),
            root_session_id: id.clone(),
            model: model.clone(),
            started_at,
            ..Turn::default()
        });
        responses.push(ModelCall {
            model_call_id: id.clone(),
            session_id: id.clone(),
            root_session_id: id.clone(),
            turn_id: Some(id.clone()),
            model: model.clone(),
            started_at,
            input_tokens: Some(1_000_000 * (1 + batch + number) as i64),
            output_tokens: Some(0),
            ..ModelCall::default()
        });
        for seq in 0..4_usize {
            let has_failed = seq < number % 3;
            calls.push(ToolCall {
                model: model.clone(),
                started_at,
                status: if has_failed { Status::Failed } else { Status::Ok },
                error_class: has_failed.then_some([ErrorClass::NotFound, ErrorClass::NonzeroExit][batch / 2 % 2]),
                ..call(&id, seq as i64)
            });
        }
    }
    let base = [table(&sessions), table(&turns), table(&responses), table(&calls)];
    segment(store, facts, &base, Some((Time(START_MS), Time(START_MS + 11 * DAY_MS)))).await.unwrap()
}

fn priced(input: u32) -> Settings {
    let prices = serde_json::from_value(json!({"atlas": {"input": input, "output": 1}})).unwrap();
    Settings { prices, ..Settings::default() }
}

fn plain(answer: crate::Result<Answer>) -> Value {
    rounded(json!(answer.unwrap()))
}

/// Those that add up whole.
async fn sums(view: &View) -> Vec<Value> {
    let (by, all) = (["week,error_class".to_owned()], Slice::default());
    let failures = plain(view.metric("tool_failure_rate", &by, &all).await);
    vec![failures, plain(view.spend(&["week,model".to_owned()], &all).await)]
}

/// More of those, which take more queries.
async fn page(view: &View) -> Vec<Value> {
    let mut answers = sums(view).await;
    answers.push(plain(view.activity(&["week,model,tag.os".to_owned()], &Slice::default()).await));
    answers.push(plain(view.health().await));
    for part in [ReportPart::Spend, ReportPart::Data] {
        answers.push(plain(view.report_part(part, Some("2026-W03"), &[]).await));
    }
    answers
}

/// Those of which only a part is kept.
async fn others(view: &View) -> Vec<Value> {
    let (all, options) = (Slice::default(), AdviceOptions::default());
    let costs = plain(view.metric("cost_per_turn_usd", &[], &all).await);
    vec![costs, plain(view.advice(&all, &options).await)]
}

#[tokio::test(flavor = "multi_thread")]
async fn kept_portions_give_the_answers_of_one_reading() {
    let (objects, facts) = (Arc::new(InMemory::new()), Facts::new(&Thresholds::default()));
    let store = Store::over(objects.clone(), "memory".to_owned());
    let mut small = Vec::new();
    for batch in 0..4 {
        small.push(work(&store, &facts, batch).await);
    }
    let least = 2 * small[0].bytes();
    let settled = |batch: usize| padded(small[batch].clone(), 8 * least);
    let kept = Kept::of_segments_from(least, 64 << 20);
    // The second keeps what it can, and reads one segment at a time.
    let views = async |segments: &[Segment], settings: Settings| {
        let keeping = Settings { kept: kept.clone(), sessions_at_once: Some(1), ..settings.clone() };
        (view(&store, segments.to_vec(), settings).await, view(&store, segments.to_vec(), keeping).await)
    };

    let first = [settled(0), settled(1), small[2].clone()];
    let (once, keeping) = views(&first, priced(1)).await;
    assert_eq!(keeping.portions().unwrap().len(), 2);
    let found = page(&keeping).await;
    assert_eq!(found, page(&once).await);
    // The first week has 3 failures of 16 calls in each batch, and only the small segment has the first class.
    let figures = |row: usize| ["numerator", "denominator"].map(|name| found[0]["rows"][row][name].as_f64().unwrap());
    assert_eq!([figures(0), figures(1)], [[3.0, 48.0], [6.0, 48.0]]);
    let found = others(&keeping).await;
    assert_eq!(found, others(&once).await);
    assert_eq!(found[1]["rows"][0]["sessions"], 9.0, "each project's sessions leave a server unused");

    let shop = Scope { projects: ["shop".to_owned()].into(), is_metrics_only: false };
    for (segments, settings) in [
        (first.clone(), priced(2)),
        (first.clone(), Settings { scope: shop, ..priced(1) }),
        ([settled(0), settled(3), small[2].clone()], priced(1)),
    ] {
        let (once, keeping) = views(&segments, settings).await;
        assert_eq!(sums(&keeping).await, sums(&once).await);
    }

    let (once, keeping) = views(&[&first[..], &small[3..]].concat(), priced(1)).await;
    assert_eq!(others(&keeping).await, others(&once).await);
    let expected = page(&once).await;
    // Whatever read a settled segment again would now fail.
    for file in small[..2].iter().flat_map(|segment| segment.files.values()) {
        objects.delete(&file.path.as_str().into()).await.unwrap();
    }
    assert!(keeping.sql("select sum(tool_calls) from turn_facts", None).await.is_err());
    assert_eq!(page(&keeping).await, expected);
}
