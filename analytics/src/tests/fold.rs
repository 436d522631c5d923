//! A scan that goes on from checkpoints, a few weeks at a time, finds what one replay of everything finds.

use std::sync::Arc;

use itertools::Itertools;
use object_store::ObjectStoreExt;
use object_store::memory::InMemory;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tracewheel_store::tables::{Session, ToolCall, Turn};
use tracewheel_store::{Kind, Segment, Status, Store, Time};

use super::{padded, segment, table, view};
use crate::{Accepted, Facts, Kept, QueryFile, Settings, Thresholds, View, Week};

const WEEKS: i64 = 10;
const WEEK_MS: i64 = 7 * 86_400_000;
/// The start of 2026-W02.
const START_MS: i64 = 1_767_571_200_000;

fn week(number: i64) -> Week {
    format!("2026-W{}", number + 2).parse().unwrap()
}

struct Team {
    store: Store,
    facts: Facts,
    dice: ChaCha8Rng,
}

impl Team {
    /// Sessions of one week, in which `alpha` fails at this rate. `gamma` arrives late, and `beta` takes a long break.
    async fn work(&mut self, number: i64, sessions: u32, failure_rate: f64) -> Segment {
        let (mut all, mut turns, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..sessions {
            let other = match number {
                0 | 1 | 4..=6 => "alpha",
                7 | 8 => "gamma",
                _ => "beta",
            };
            let model = if self.dice.random_bool(0.6) { "alpha" } else { other };
            let (id, start) = (format!("{:08x}", self.dice.random::<u32>()), self.dice.random_range(0..WEEK_MS));
            let at = |seq: i64| Some(Time(START_MS + number * WEEK_MS + start + seq * 600_000));
            let (ids, model) = (|| (id.clone(), id.clone()), Some(model.to_owned()));
            let (user_id, (session_id, root_session_id)) =
                (Some(format!("user{}", self.dice.random_range(0..2))), ids());
            all.push(Session {
                session_id,
                root_session_id,
                user_id,
                started_at: at(0),
                logs_invalid_calls: true,
                ..Session::default()
            });
            let (session_id, root_session_id) = ids();
            turns.push(Turn {
                turn_id: id.clone(),
                session_id,
                root_session_id,
                started_at: at(0),
                model: model.clone(),
                ..Turn::default()
            });
            for seq in 1..=20 {
                let has_failed =
                    self.dice.random_bool(if model.as_deref() == Some("alpha") { failure_rate } else { 0.1 });
                let (session_id, root_session_id) = ids();
                calls.push(ToolCall {
                    call_id: format!("{id}:{seq}"),
                    session_id,
                    root_session_id,
                    turn_id: Some(id.clone()),
                    seq,
                    call_number: seq,
                    response_number: seq,
                    started_at: at(seq),
                    model: model.clone(),
                    kind: [Kind::Read, Kind::Shell][seq as usize % 2],
                    status: if has_failed { Status::Failed } else { Status::Ok },
                    ..ToolCall::default()
                });
            }
        }
        let times = all.iter().map(|row| row.started_at).chain(calls.iter().map(|row| row.started_at));
        let span = times.flatten().minmax().into_option();
        segment(&self.store, &self.facts, &[table(&all), table(&turns), table(&calls)], span).await.unwrap()
    }
}

/// Sums come in no fixed order, which shows in their last digits.
pub(super) fn rounded(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, rounded(value))).collect(),
        Value::Number(number) => json!((number.as_f64().unwrap() * 1e8).round() / 1e8 + 0.0),
        other => other,
    }
}

async fn findings(view: &View, accepted: &[Accepted]) -> Vec<Value> {
    let request = crate::ScanRequest { week: Some(week(WEEKS - 1)), window: 1, filters: Vec::new() };
    let answer = view.scan(&request, accepted).await.unwrap().answer().unwrap();
    let rows = answer.rows.into_iter().sorted_by_key(|row| row["id"].to_string());
    rows.chain([answer.summary]).map(|row| rounded(row.into())).collect()
}

/// `TRACEWHEEL_FOLD_SEEDS` runs more teams than one.
#[tokio::test(flavor = "multi_thread")]
async fn late_and_changed_logs_give_the_findings_of_a_replay() {
    let facts = Facts::new(&Thresholds::default());
    for seed in 0..std::env::var("TRACEWHEEL_FOLD_SEEDS").map_or(1, |count| count.parse().unwrap()) {
        let objects = Arc::new(InMemory::new());
        let mut team = Team {
            store: Store::over(objects.clone(), "memory".to_owned()),
            facts: facts.clone(),
            dice: ChaCha8Rng::seed_from_u64(seed),
        };
        let (store, cache, mut segments) = (team.store.clone(), tempfile::tempdir().unwrap(), Vec::new());
        let folding = Settings { cache: Some(cache.path().into()), sessions_at_once: Some(200), ..Settings::default() };
        for number in 0..WEEKS {
            segments.push(team.work(number, 50, if number < 6 { 0.1 } else { 0.3 }).await);
        }

        let (mut accepted, mut answers) = (Vec::new(), Vec::new());
        for event in ["none", "latest", "late", "changed", "accepted"] {
            let early = team.dice.random_range(2..6);
            match event {
                "latest" => segments.push(team.work(WEEKS - 1, 10, 0.3).await),
                "late" => segments.push(team.work(early, 30, 0.15).await),
                "changed" => segments[5] = team.work(5, 50, 0.3).await,
                "accepted" => {
                    accepted.push(Accepted { metric: "tool_failure_rate".into(), model: "alpha".into(), from: week(7) })
                }
                _ => {}
            }
            // Spans that cover everything leave a replay nothing to skip.
            let whole = segments.iter().map(|one| Segment { span: Some((Time(0), Time(i64::MAX / 2))), ..one.clone() });
            let replayed = findings(&view(&store, whole.collect(), Settings::default()).await, &accepted).await;
            let folded = findings(&view(&store, segments.clone(), folding.clone()).await, &accepted).await;
            folded
                .iter()
                .zip_eq(&replayed)
                .for_each(|(folded, replayed)| assert_eq!(folded, replayed, "{event}, seed {seed}"));
            let is_alpha =
                |row: &&Value| row["metric"] == "tool_failure_rate" && row["model"] == "alpha" && row["kind"].is_null();
            answers.push(folded.iter().find(is_alpha).unwrap().clone());
        }
        let since = answers.iter().map(|row| row["since"].as_str()).collect_vec();
        assert_eq!([since[0], since[3], since[4]], [Some("2026-W08"), Some("2026-W07"), None], "seed {seed}");

        // A scan that read the first week again would now fail.
        let kept = view(&store, segments.clone(), folding).await;
        let expected = findings(&kept, &accepted).await;
        objects.delete(&segments[0].files["trajectory_facts"].path.as_str().into()).await.unwrap();
        assert!(kept.sql("select sum(calls) from trajectory_facts", None).await.is_err());
        assert_eq!(findings(&kept, &accepted).await, expected);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_own_metric_that_can_depend_on_other_weeks_is_told_apart() {
    let cases = [
        ("select *, abs(tool_calls) as value from turn_facts as t where model like 'a%'", true),
        ("select *, tool_calls - avg(tool_calls) over () as value from turn_facts", false),
        ("select *, tool_calls - (select avg(tool_calls) from turn_facts) as value from turn_facts", false),
        ("select *, tool_calls as value from turn_facts where started_at < now()", false),
        ("select *, tool_calls as value from turn_facts where user_id in (select user_id from sessions)", false),
        ("select root_session_id, session_id, agent, ended_at as started_at, 1 as value from sessions", false),
    ];
    let file = |(number, (sql, _)): (usize, &(&str, bool))| QueryFile {
        path: format!("own{number}.sql").into(),
        text: Ok(format!("-- title: Own\n-- definition: Own.\n-- unit: count\n{sql}")),
    };
    let settings = Settings { queries: cases.iter().enumerate().map(file).collect(), ..Settings::default() };
    let view = view(&Store::in_memory(), Vec::new(), settings).await;
    let own = view.metrics().iter().filter(|metric| metric.file.is_some());
    assert_eq!(own.map(|metric| metric.is_local).collect_vec(), cases.map(|(_, is_local)| is_local));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_week_in_which_a_metric_failed_is_not_kept() {
    let (facts, cache) = (Facts::new(&Thresholds::default()), tempfile::tempdir().unwrap());
    let mut team = Team { store: Store::in_memory(), facts, dice: ChaCha8Rng::seed_from_u64(0) };
    let segments = vec![team.work(0, 3, 0.1).await, team.work(WEEKS - 1, 3, 0.1).await];
    for (divisor, is_kept) in [("length(turn_id) - 8", false), ("2", true)] {
        let header = "-- title: Own\n-- definition: Own.\n-- unit: count\n-- worse: higher";
        let text = Ok(format!("{header}\nselect *, 10 / ({divisor}) as value from turn_facts"));
        let queries = vec![QueryFile { path: "own.sql".into(), text }];
        let settings = Settings { cache: Some(cache.path().into()), queries, ..Settings::default() };
        findings(&view(&team.store, segments.clone(), settings).await, &[]).await;
        assert_eq!(cache.path().join("weeks").exists(), is_kept);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_metric_of_some_weeks_is_the_same_from_their_segments_alone() {
    let store = Store::over(Arc::new(InMemory::new()), "memory".to_owned());
    let (facts, dice) = (Facts::new(&Thresholds::default()), ChaCha8Rng::seed_from_u64(0));
    let (mut team, mut segments) = (Team { store: store.clone(), facts, dice }, Vec::new());
    for number in 0..4 {
        segments.push(team.work(number, 100, 0.2).await);
    }
    let whole = segments.iter().map(|one| Segment { span: Some((Time(0), Time(i64::MAX / 2))), ..one.clone() });
    let whole = view(&store, whole.collect(), Settings::default()).await;
    let narrow = view(&store, segments, Settings::default()).await;
    let (by, slice) = (["model".to_owned()], crate::Slice::weeks(week(2), week(2)));
    assert!(narrow.during(&[week(2).span(chrono_tz::UTC)]).unwrap().is_some());
    for name in ["tool_failure_rate", "tool_calls_per_turn"] {
        let found = narrow.metric(name, &by, &slice).await.unwrap().rows;
        assert_eq!((found.len(), &found), (2, &whole.metric(name, &by, &slice).await.unwrap().rows), "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scan_from_kept_portions_finds_what_one_reading_does() {
    let (objects, facts) = (Arc::new(InMemory::new()), Facts::new(&Thresholds::default()));
    let store = Store::over(objects.clone(), "memory".to_owned());
    let (mut team, mut large) = (Team { store: store.clone(), facts, dice: ChaCha8Rng::seed_from_u64(1) }, Vec::new());
    for number in WEEKS - 3..WEEKS {
        large.push(team.work(number, 50, if number < WEEKS - 1 { 0.1 } else { 0.3 }).await);
    }
    let (least, cache) = (2 * large[0].bytes(), tempfile::tempdir().unwrap());
    let mut segments = large.iter().map(|segment| padded(segment.clone(), 16 * least)).collect_vec();
    let kept = Kept::of_segments_from(least, 64 << 20);
    let keeping = Settings { cache: Some(cache.path().into()), kept, ..Settings::default() };
    // The first scan leaves checkpoints, and the second keeps what it reads.
    let before = findings(&view(&store, segments.clone(), keeping.clone()).await, &[]).await;
    assert_eq!(findings(&view(&store, segments.clone(), keeping.clone()).await, &[]).await, before);

    // So few sessions change the figures, but not what has regressed and so is explained.
    segments.push(team.work(WEEKS - 1, 2, 0.3).await);
    let expected = findings(&view(&store, segments.clone(), Settings::default()).await, &[]).await;
    assert_ne!(expected, before);
    assert!(expected.iter().any(|row| row["verdict"] == "regressed" && row["examples"][0].is_string()));
    let keeping = view(&store, segments, keeping).await;
    // Reading a large segment's calls again would now fail.
    for file in large.iter().flat_map(|segment| ["call_sums", "call_facts"].map(|table| &segment.files[table])) {
        objects.delete(&file.path.as_str().into()).await.unwrap();
    }
    assert!(keeping.sql("select sum(seq) from call_facts", None).await.is_err());
    assert_eq!(findings(&keeping, &[]).await, expected);
}
