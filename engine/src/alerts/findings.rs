//! The weekly scan with what the ledger and the settings add: accepted levels, notes and fixed limits.

use std::sync::Arc;

use serde_json::{Value, json};
use tracewheel_analytics::{Accepted, Answer, Record, Slice, View, Week, record};

use super::ledger::{Finding, Ledger, Seen};
use super::settings::Limit;
use crate::kept::Scan;
use crate::{Engine, QueryError, Result};

impl Engine {
    /// What changed in a week. Each row has the `note` of its acknowledgement, `summary.limits` holds the
    /// fixed limits, and `summary.unacknowledged` counts the findings of both kinds that have no note.
    pub async fn regressions(&self, week: Option<Week>, window: u32) -> Result<Answer> {
        // Pages, scrapes and checks all ask for the same scan, so the last one is kept.
        let mut last = Arc::clone(&self.scan).lock_owned().await;
        let view = self.view().await?;
        let asked = (week, window, Week::now(view.settings().timezone));
        if let Some(scan) = last.as_ref().filter(|scan| Arc::ptr_eq(&scan.view, &view) && scan.asked == asked) {
            return Ok(scan.answer.clone());
        }

        let (ledger, limits) = (self.ledger().await?, self.settings.alerts.limits.clone());
        // In a task of its own, so that a page that is loaded again finds the scan under way or done.
        let scanned = tokio::spawn(async move {
            let answer = scan(&view, week, window, &ledger, &limits).await?;
            *last = Some(Scan { view, asked, answer: answer.clone() });
            Ok(answer)
        });
        scanned.await.map_err(std::io::Error::other)?
    }
}

async fn scan(view: &View, week: Option<Week>, window: u32, ledger: &Ledger, fixed: &[Limit]) -> Result<Answer> {
    let accepted = ledger.accepted.iter().filter_map(|open| {
        let Finding { metric, model, since, .. } = open.finding.clone();
        Some(Accepted { metric, model, from: since?.parse().ok()? })
    });
    let mut answer = view.regressions(week, window, &accepted.collect::<Vec<_>>()).await?;
    let week: Week = text(&answer.summary, "week").parse()?;
    let mut limits = Vec::new();
    for limit in fixed {
        match limit.test(view, Slice::weeks(week.earlier(u64::from(window) - 1), week)).await {
            Err(QueryError::NoMetric(fault) | QueryError::Usage(fault)) => {
                answer.warnings.push(format!("A limit in `[alerts]` is not tested: {fault}."))
            }
            tested => limits.extend(tested?),
        }
    }

    let mut unacknowledged = 0;
    for row in answer.rows.iter_mut().chain(&mut limits) {
        let note = ledger.open.get(&test_of(row)).and_then(|open| open.note.as_ref()).filter(|_| is_bad(row));
        unacknowledged += usize::from(is_bad(row) && note.is_none());
        row.insert("note".to_owned(), json!(note));
    }
    answer.columns.push("note".to_owned());
    answer.summary.extend(record! {"limits": limits, "unacknowledged": unacknowledged});
    Ok(answer)
}

impl Limit {
    /// One row for each model with enough sessions.
    async fn test(&self, view: &View, slice: Slice) -> Result<Vec<Record>, QueryError> {
        let measured = view.metric(&self.metric, &["model".to_owned()], &slice).await?;
        let is_rate = measured.summary["unit"] == "rate";
        let bounds = [("below", self.below), ("above", self.above)].map(|(side, bound)| Some(side).zip(bound));
        if bounds.iter().all(Option::is_none) || bounds.iter().flatten().any(|(_, bound)| is_rate && *bound > 1.0) {
            return Err(QueryError::Usage(format!(
                "give {} `below` or `above`, with a rate as a fraction such as 0.7",
                self.metric
            )));
        }
        let show = |value: f64| if is_rate { format!("{:.1}%", 100.0 * value) } else { format!("{value:.2}") };
        let mut rows = Vec::new();
        for row in measured.rows.iter().filter(|row| row["sessions"].as_u64() >= Some(self.min_sessions)) {
            let (Some(value), Some(model)) = (row["value"].as_f64(), row["model"].as_str()) else { continue };
            for &(side, bound) in bounds.iter().flatten() {
                let is_broken = if side == "below" { value < bound } else { value > bound };
                let (title, not) = (text(&measured.summary, "title"), if is_broken { "" } else { "not " });
                let id = format!("{}-{side}-{model}", text(&measured.summary, "name"));
                rows.push(record! {
                    "id": id,
                    "incident": id,
                    "metric": measured.summary["name"],
                    "model": model,
                    "kind": side,
                    "limit": bound,
                    "value": value,
                    "is_broken": is_broken,
                    "sentence": format!("{title} of {model} is {}, {not}{side} the limit of {}.", show(value), show(bound)),
                });
            }
        }
        Ok(rows)
    }
}

fn text(row: &Record, field: &str) -> String {
    row.get(field).and_then(Value::as_str).unwrap_or_default().to_owned()
}

/// Names what was tested, whichever week it is.
fn test_of(row: &Record) -> String {
    ["metric", "kind", "model"].map(|field| text(row, field)).join(" ")
}

fn is_bad(row: &Record) -> bool {
    text(row, "verdict") == "regressed" || row.get("is_broken").is_some_and(|is_broken| is_broken == true)
}

pub(super) fn seen(scan: &Answer) -> Seen {
    let limits =
        scan.summary.get("limits").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object);
    let mut seen = Seen::default();
    for row in scan.rows.iter().chain(limits).filter(|row| text(row, "verdict") != "too_little_data") {
        let finding = Finding {
            test: test_of(row),
            id: text(row, "id"),
            incident: text(row, "incident"),
            metric: text(row, "metric"),
            model: text(row, "model"),
            week: text(&scan.summary, "week"),
            since: Some(text(row, "since")).filter(|since| !since.is_empty()),
            sentence: text(row, "sentence"),
        };
        if is_bad(row) { seen.bad.push(finding) } else { seen.well.push(finding) }
    }
    seen
}
