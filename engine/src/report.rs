//! The Monday page: what changed and why, each model's headline metrics with their trends, token
//! ratios, anomalies and the health of the data.

use std::collections::HashMap;

use itertools::Itertools;
use tracewheel_analytics::{Answer, Metric, Record, Slice, View, Week, record};

use crate::{Engine, QueryError, Result};

const WEEKS_BEFORE: u64 = 4;
const TREND_WEEKS: u64 = 12;
const ANOMALIES: usize = 10;
const COLUMNS: [&str; 10] =
    ["metric", "model", "value", "low", "high", "numerator", "denominator", "sessions", "left_out", "before"];

impl Engine {
    /// `week` is a week, or `all`. With none, it is the latest complete week that has work; a store
    /// that has been idle since before the weeks that this would look back on is summed up whole.
    pub async fn report(&self, week: Option<&str>) -> Result<Answer> {
        let view = self.view().await?;
        let now = Week::now(view.settings().timezone);
        let worked = view.weeks_with_work().await?;
        let week = match week {
            Some(text) if text.eq_ignore_ascii_case("all") => None,
            Some(text) => Some(text.parse()?),
            None => worked.iter().copied().filter(|week| (now.earlier(WEEKS_BEFORE)..now).contains(week)).max(),
        };
        let last = week.or(worked.last().copied()).unwrap_or(now);
        let trend = (0..TREND_WEEKS).rev().map(|ago| last.earlier(ago)).collect_vec();
        let slice = week.map(|week| Slice::weeks(week, week)).unwrap_or_default();

        let mut answer = Answer::table(COLUMNS, []);
        let headlines = view.metrics().iter().filter(|metric| metric.is_headline).collect_vec();
        for metric in &headlines {
            match headline(&view, metric, week, &trend).await {
                Ok(found) => {
                    answer.rows.extend(found.rows);
                    answer.warnings.extend(found.warnings);
                }
                // A user's own metric that fails on this data must not cost them the report.
                Err(QueryError::Usage(fault)) => answer.warnings.push(fault),
                Err(error) => return Err(error.into()),
            }
        }

        let scan = self.regressions(week, 1).await?;
        let is_news = |row: &&Record| row["verdict"] != "steady" && row["verdict"] != "too_little_data";
        let ratios = view.ratios("model", None, &slice).await?;
        let anomalies = view.anomalies(&slice, ANOMALIES).await?;
        let status = self.status().await?;
        answer.summary = record! {
            "week": week.map(|week| week.to_string()),
            "weeks_before": WEEKS_BEFORE,
            "trend_weeks": trend.iter().map(Week::to_string).collect_vec(),
            "is_demo": status.summary["is_demo"],
            "scan": scan.summary,
            "findings": scan.rows.iter().filter(is_news).collect_vec(),
            "metrics": headlines,
            "baseline": ratios.summary["baseline"],
            "ratios": ratios.rows,
            "anomalies": anomalies.rows,
            "anomalies_found": anomalies.summary["anomalies"],
            "sources": status.rows,
        };
        answer.warnings = answer.warnings.into_iter().chain(ratios.warnings).chain(status.warnings).unique().collect();
        Ok(answer)
    }
}

/// One row a model, with its value `before` and its `trend`, which is null in a week without work.
async fn headline(view: &View, metric: &Metric, week: Option<Week>, trend: &[Week]) -> Result<Answer, QueryError> {
    let over = async |by: &str, weeks: Option<(Week, Week)>| {
        let slice = weeks.map(|(first, last)| Slice::weeks(first, last)).unwrap_or_default();
        view.metric(&metric.name, &[by.to_owned()], &slice).await
    };
    let mut answer = over("model", week.zip(week)).await?;
    let weekly = over("model,week", trend.first().copied().zip(trend.last().copied())).await?;
    let before = match week {
        Some(week) => over("model", Some((week.earlier(WEEKS_BEFORE), week.earlier(1)))).await?,
        None => Answer::default(),
    };
    let weeks = trend.iter().map(Week::to_string).collect_vec();
    let weekly: HashMap<_, _> = weekly.rows.iter().map(|row| ((&row["model"], row["week"].as_str()), row)).collect();
    let before: HashMap<_, _> = before.rows.iter().map(|row| (&row["model"], &row["value"])).collect();
    for row in &mut answer.rows {
        let point = |week: &String| {
            let found = weekly.get(&(&row["model"], Some(week)))?;
            Some(record! {"value": found["value"], "low": found["low"], "high": found["high"]})
        };
        let more = record! {
            "before": before.get(&row["model"]),
            "trend": weeks.iter().map(point).collect_vec(),
        };
        *row = record! {"metric": metric.name}.into_iter().chain(std::mem::take(row)).chain(more).collect();
    }
    Ok(answer)
}
