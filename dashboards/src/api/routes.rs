//! The table of routes.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use tokio::sync::Semaphore;
use tracewheel_engine::{ANOMALIES_LISTED, Engine, ReportPart, SESSIONS_LISTED, SPEND_GROUPS, ScanRequest, SqlLimits};

use super::asked::Kind::{Flag, Number, Text, Texts};
use super::asked::{Asked, PAGING, Parameter, Reply, SLICE};
use super::route::Route;
use crate::error::Failure;

const SQL_LIMITS: SqlLimits = SqlLimits { time: Duration::from_secs(30), memory_bytes: 512 << 20, rows: 10_000 };
static SQL_SLOTS: Semaphore = Semaphore::const_new(4);

const BY: Parameter = Parameter("by", Texts, "What to group by, such as `week,model`.");
const SIDES: Parameter = Parameter("by", Text, "What is compared; `model` unless given.");
const BASELINE: Parameter = Parameter("baseline", Text, "What the others are compared with.");
const KIND: Parameter = Parameter("kind", Texts, "The kinds of anomaly to list.");
const WEEK: Parameter = Parameter("week", Text, "An ISO week, such as `2026-W45`.");
const WINDOW: Parameter = Parameter("window", Number, "The weeks to pool.");
const SLICES: &[Parameter] = &[
    Parameter("from", Texts, "The filters of the slice to compare with."),
    Parameter("to", Texts, "The filters of the slice that is judged."),
    Parameter("by", Text, "Instead, a tag or column whose values are each held against the one before."),
];
const ACKNOWLEDGEMENT: &[Parameter] = &[
    Parameter("id", Text, "A finding or an incident."),
    Parameter("note", Text, "Why it needs no attention."),
    Parameter("accept", Flag, "Take the new level as the baseline."),
    WEEK,
    WINDOW,
    UNDER,
];
const WHERE: Parameter = Parameter("where", Texts, "A filter, as `K=V` or `K!=V`, that does not choose a time.");
const UNDER: Parameter = Parameter("where", Texts, "The terms of the filter that it was found under.");
const UNDOING: &[Parameter] = &[Parameter("id", Text, "An acknowledged or accepted finding, or its incident.")];
const SEARCH: Parameter = Parameter("q", Text, "Text in a prompt, or the beginning of a session's id.");

pub(super) fn all() -> Vec<Route> {
    vec![
        Route::rows("/metrics", "The metrics.", &[], async |asked| Ok(asked.view().await?.list_metrics().await?))
            .for_readers(),
        Route::rows("/metrics/{name}", "One metric, with its 95% interval.", &[&[BY], SLICE], async |asked| {
            Ok(asked.view().await?.metric(&asked.id, &asked.all("by"), &asked.slice()).await?)
        })
        .for_readers(),
        Route::get("/metrics/{name}/worst", "The 100 rows that did most to make a metric worse.", SLICE, worst_rows)
            .by_project(),
        Route::rows("/metrics/{name}/sql", "The query that gives those rows.", &[&[BY], SLICE], async |asked| {
            Ok(asked.view().await?.metric_sql(&asked.id, &asked.all("by"), &asked.slice()).await?)
        }),
        Route::rows("/ratios", "Ratios to a baseline, on like work.", &[&[BASELINE, SIDES], SLICE], async |asked| {
            let by = asked.one("by").unwrap_or("model");
            Ok(asked.view().await?.ratios(by, asked.one("baseline"), &asked.slice()).await?)
        })
        .for_readers(),
        Route::rows(
            "/regressions",
            "What changed in a week and why, worst first.",
            &[&[WEEK, WINDOW, WHERE]],
            async |asked| {
                let week = asked.one("week").map(str::parse).transpose()?;
                let (window, filters) = (asked.number("window")?.unwrap_or(1), asked.all("where"));
                Ok(asked.engine.regressions(ScanRequest { week, window, filters }).await?)
            },
        )
        .for_readers(),
        Route::rows("/compare", "Whether one slice is worse than another on like work.", &[SLICES, SLICE], compare)
            .for_readers(),
        Route::rows("/alerts", "The findings that have been told.", &[&[UNDER]], async |asked| {
            Ok(asked.engine.alerts(&asked.all("where")).await?)
        })
        .for_readers(),
        Route::post("/alerts/ack", "Silences a finding or an incident.", ACKNOWLEDGEMENT, acknowledge),
        Route::post("/alerts/undo", "Takes back an acknowledgement or an accepted level.", UNDOING, undo),
        Route::rows("/anomalies", "Odd turns, the oddest first.", &[&[KIND], SLICE], async |asked| {
            let limit = asked.rows_needed(ANOMALIES_LISTED)?;
            Ok(asked.view().await?.anomalies_of(&asked.all("kind"), &asked.slice(), limit).await?)
        })
        .by_project(),
        Route::rows("/network", "What follows each call, and the paths of recovery.", &[SLICE], async |asked| {
            Ok(asked.view().await?.network(&asked.slice()).await?)
        })
        .for_readers(),
        Route::rows("/spend", "What was spent, and what of it was wasted.", &[&[BY], SLICE], async |asked| {
            let by = Some(asked.all("by")).filter(|by| !by.is_empty()).unwrap_or_else(|| vec![SPEND_GROUPS.to_owned()]);
            Ok(asked.view().await?.spend(&by, &asked.slice()).await?)
        })
        .for_readers(),
        Route::rows("/context", "Input tokens by origin.", &[SLICE], async |asked| {
            Ok(asked.view().await?.context(&asked.slice()).await?)
        })
        .for_readers(),
        Route::rows("/report", "The weekly summary.", &[&[WEEK, WHERE]], async |asked| {
            Ok(asked.engine.report(asked.one("week"), &asked.all("where")).await?)
        })
        .for_readers(),
        report_part("/report/spend", "What the report says was spent.", ReportPart::Spend).for_readers(),
        report_part("/report/kept", "What the report says was kept.", ReportPart::Kept).for_readers(),
        Route::rows("/report/new", "What the report says is new in a week.", &[&[WEEK, WHERE]], async |asked| {
            Ok(asked.engine.report_arrivals(asked.one("week"), &asked.all("where")).await?)
        })
        .for_readers(),
        report_part("/report/advice", "What the report says to change.", ReportPart::Advice).by_project(),
        report_part("/report/data", "What the report says of the logs and their gaps.", ReportPart::Data).for_readers(),
        Route::rows("/sessions", "Sessions, newest first.", &[&[SEARCH], SLICE], async |asked| {
            let limit = asked.rows_needed(SESSIONS_LISTED)?;
            Ok(asked.view().await?.sessions(asked.one("q"), &asked.slice(), limit).await?)
        })
        .by_project(),
        Route::get("/sessions/{id}", "The steps of the session that holds an id.", PAGING, async |asked: Asked| {
            let steps = asked.view().await?.steps(&asked.id).await?;
            asked.present_steps(steps).await
        })
        .by_project(),
        Route::rows("/runs", "Benchmark and eval runs.", &[], async |asked| Ok(asked.view().await?.runs().await?))
            .for_readers(),
        Route::rows("/activity", "The groups that have any work.", &[&[BY], SLICE], async |asked| {
            Ok(asked.view().await?.activity(&asked.all("by"), &asked.slice()).await?)
        })
        .for_readers(),
        Route::rows("/store", "What the store holds, and each source's health.", &[], async |asked| {
            Ok(asked.engine.status().await?)
        })
        .for_readers(),
        Route::post("/sql", "Read-only SQL.", &[Parameter("query", Text, "One statement.")], sql).by_project(),
    ]
}

async fn worst_rows(asked: Asked) -> Reply<Response> {
    let rows = asked.view().await?.worst_rows(&asked.id, &asked.slice()).await?;
    asked.present(rows)
}

fn report_part(path: &'static str, about: &'static str, part: ReportPart) -> Route {
    Route::rows(path, about, &[&[WEEK, WHERE]], move |asked| report_lines(asked, part))
}

async fn report_lines(asked: Asked, part: ReportPart) -> Reply {
    Ok(asked.view().await?.report_part(part, asked.one("week"), &asked.all("where")).await?)
}

async fn compare(asked: Asked) -> Reply {
    let (view, from, to) = (asked.view().await?, asked.all("from"), asked.all("to"));
    match asked.one("by") {
        None => Ok(view.compare(&from, &to, &asked.slice()).await?),
        Some(by) if from.is_empty() && to.is_empty() => Ok(view.compare_each(by, &asked.slice()).await?),
        Some(_) => Err(Failure::bad_request("give `from` and `to`, or `by`, but not both")),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Acknowledgement {
    id: String,
    note: String,
    #[serde(default)]
    accept: bool,
    week: Option<String>,
    window: Option<u32>,
    #[serde(default, rename = "where")]
    filters: Vec<String>,
}

async fn acknowledge(engine: Arc<Engine>, body: Acknowledgement) -> Reply {
    let Acknowledgement { id, note, accept, week, window, filters } = body;
    let week = week.as_deref().map(str::parse).transpose()?;
    let asked = tracewheel_engine::Acknowledgement { id, note, accepts: accept, week, window, filters };
    Ok(engine.acknowledge(asked).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Undoing {
    id: String,
}

async fn undo(engine: Arc<Engine>, Undoing { id }: Undoing) -> Reply {
    Ok(engine.undo_acknowledgement(&id).await?)
}

#[derive(Deserialize)]
struct Sql {
    query: String,
}

async fn sql(engine: Arc<Engine>, Sql { query }: Sql) -> Reply {
    let busy = |_| Failure(StatusCode::SERVICE_UNAVAILABLE, "too many SQL queries are running; try again".to_owned());
    let _slot = SQL_SLOTS.try_acquire().map_err(busy)?;
    Ok(engine.view().await?.sql(&query, Some(SQL_LIMITS)).await?)
}
