//! The query that is shown for a metric gives the rows of its answer. The `.slt` files, which have rows that count
//! for every built-in metric, hold each of their answers to it too.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_store::tables::{Session, ToolCall, Turn};
use tracewheel_store::{ErrorClass, Kind, Status, Store, TaskType, Time};

use super::{call, segment, table, view};
use crate::{Answer, Facts, QueryFile, Settings, Slice, Thresholds, Tz, View};

const FIGURES: [&str; 3] = ["value", "numerator", "denominator"];
/// 2026-01-31T23:30:00Z, which in Berlin is in February.
const START_MS: i64 = 1_769_902_200_000;
const DAY_MS: i64 = 86_400_000;
/// It would end a quoted text or name, begin a comment, pass for a parameter and steer a terminal.
const ODD: &str = "a'' or 'b'='b' -- \"$p0\" \\' /*\r\n\u{1b}[0m";

fn texts(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// Sums come in no fixed order, which shows in their last digits.
fn is_same(a: &Value, b: &Value) -> bool {
    a.as_f64().zip(b.as_f64()).map_or_else(|| a == b, |(a, b)| (a - b).abs() <= 1e-9 * a.abs())
}

/// Returns the metric's answer.
pub(super) async fn assert_same_rows(view: &View, name: &str, by: &[String], slice: &Slice) -> Answer {
    let answer = view.metric(name, by, slice).await.unwrap();
    let written = view.metric_sql(name, by, slice).await.unwrap();
    let sql = written.texts("sql").next().unwrap();
    let found = view.sql(sql, None).await.unwrap_or_else(|error| panic!("{error}\n{sql}"));
    let labels = answer.columns.iter().take_while(|column| *column != "value").cloned();
    let columns = labels.chain(texts(&FIGURES)).collect_vec();
    assert_eq!(found.columns, columns, "{sql}");
    assert_eq!(found.rows.len(), answer.rows.len(), "{sql}");
    for (found, expected) in found.rows.iter().zip(&answer.rows) {
        let is_equal = columns.iter().all(|column| is_same(&found[column], &expected[column]));
        assert!(is_equal, "{found:?} is not {expected:?}\n{sql}");
    }
    answer
}

/// Six sessions, a day apart, of one turn and four calls. The first `number % 3` calls of each fail. The odd ones have
/// [`ODD`] as their project, user and tag, and the last has no time, user or model.
async fn team() -> View {
    let (mut sessions, mut turns, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..6_usize {
        let (id, is_known) = (format!("s{number}"), number < 5);
        let name = ["plain", ODD][number % 2].to_owned();
        let started_at = is_known.then_some(Time(START_MS + number as i64 * DAY_MS));
        let model = is_known.then(|| ["atlas", "cirrus"][number / 3].to_owned());
        sessions.push(Session {
            session_id: id.clone(),
            root_session_id: id.clone(),
            task_id: id.clone(),
            user_id: is_known.then(|| name.clone()),
            project: Some(name.clone()),
            branch: Some(name.clone()),
            tags: vec![format!("k\"'$p0={name}"), "os=linux".to_owned()],
            model: model.clone(),
            started_at,
            logs_invalid_calls: true,
            ..Session::default()
        });
        turns.push(Turn {
            turn_id: id.clone(),
            session_id: id.clone(),
            root_session_id: id.clone(),
            model: model.clone(),
            started_at,
            working_ms: (number > 0).then_some(1000 * number as i64),
            task_type: [TaskType::Fix, TaskType::Docs][number / 4],
            is_correction: Some(false),
            ..Turn::default()
        });
        for seq in 0..4_usize {
            let has_failed = seq < number % 3;
            calls.push(ToolCall {
                model: model.clone(),
                started_at,
                kind: [Kind::Read, Kind::Shell][seq % 2],
                status: if has_failed { Status::Failed } else { Status::Ok },
                error_class: has_failed.then_some([ErrorClass::NotFound, ErrorClass::NonzeroExit][seq % 2]),
                ..call(&id, seq as i64)
            });
        }
    }
    let (store, facts) = (Store::in_memory(), Facts::new(&Thresholds::default()));
    let stored = segment(&store, &facts, &[table(&sessions), table(&turns), table(&calls)], None).await.unwrap();
    let own = "-- title: Own\n-- definition: Own.\n-- unit: count\n-- worse: lower\n\
        with grouped as (select * from turn_facts) select *, length('$p0') * duration_ms as value from grouped; -- End";
    let settings = Settings {
        teams: BTreeMap::from([(ODD.to_owned(), ODD.to_owned()), ("plain".to_owned(), "web".to_owned())]),
        timezone: Tz::Europe__Berlin,
        queries: vec![QueryFile { path: "own.sql".into(), text: Ok(own.to_owned()) }],
        ..Settings::default()
    };
    view(&store, vec![stored], settings).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_metrics_query_gives_its_rows_under_any_grouping_and_filter() {
    let view = team().await;
    let (all, filtered) = (Slice::default(), |filters: &[&str]| Slice::default().and(&texts(filters)));
    let slice = Slice { since: Some("2026-02-02".to_owned()), ..filtered(&["model!=cirrus"]) };
    for metric in view.metrics() {
        assert_same_rows(&view, &metric.name, &texts(&["week", "team"]), &slice).await;
    }
    for by in crate::dimension_names().chain(["", "month,error_class", "error_class,invalid_reason"]) {
        let answer = assert_same_rows(&view, "tool_failure_rate", &texts(&[by]), &all).await;
        assert!(!answer.rows.is_empty(), "{by}");
    }

    // One metric of each shape, with groups that have nothing to count, and with no rows at all.
    for name in ["task_type_share", "own", "prompts_per_user_week", "active_users"] {
        for by in ["session", "user,task_type"] {
            assert_same_rows(&view, name, &texts(&[by]), &all).await;
        }
        for filter in ["task_type=fix", "user=", "month=2020-01"] {
            assert_same_rows(&view, name, &[], &filtered(&[filter])).await;
        }
    }

    let sums = async |by: &str, slice: Slice| {
        let answer = assert_same_rows(&view, "tool_failure_rate", &texts(&[by]), &slice).await;
        answer.rows.iter().map(|row| json!([row["numerator"], row["denominator"]])).collect::<Value>()
    };
    // Sessions 1, 3 and 5 have one, no and two failures, and the last has no user.
    for (key, expected) in [("project", [3, 12]), ("branch", [3, 12]), ("tag.k\"'$p0", [3, 12]), ("team", [1, 8])] {
        assert_eq!(sums(key, filtered(&[&format!("{key}={ODD}")])).await, json!([expected]), "{key}");
    }
    // Four sessions begin with a failure of this class.
    assert_eq!(sums("", filtered(&["error_class=not_found"])).await, json!([[4, 24]]));
    assert_eq!(sums("day", filtered(&["day=2026-02-02..2026-02-03"])).await, json!([[1, 4], [2, 4]]));
    let (since, until) = (Some("0001-01-01T00:00:00Z".to_owned()), Some("2026-02-01T23:30:00Z".to_owned()));
    assert_eq!(sums("month", Slice { since, until, filters: Vec::new() }).await, json!([[1, 8]]));
}
