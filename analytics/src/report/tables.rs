//! The tables behind the report: each model's headline metrics with their trends, ratios and anomalies.

use std::collections::HashMap;

use itertools::Itertools;

use super::subject::Subject;
use crate::detector::Verdict;
use crate::{Answer, Error, Metric, Result, Scan, View, Week, record};

const WEEKS_BEFORE: u64 = 4;
const TREND_WEEKS: u64 = 12;
const ANOMALIES: usize = 10;
const COLUMNS: [&str; 10] =
    ["metric", "model", "value", "low", "high", "numerator", "denominator", "sessions", "left_out", "before"];

impl View {
    pub async fn report_tables(&self, subject: &Subject, scan: &Scan) -> Result<Answer> {
        let last = match subject.week {
            Some(week) => week,
            None => self.weeks_with_work().await?.last().copied().unwrap_or(Week::now(self.settings.timezone)),
        };
        let (trend, slice) = ((0..TREND_WEEKS).rev().map(|ago| last.earlier(ago)).collect_vec(), subject.slice());
        let mut answer = Answer::table(COLUMNS, []);
        let headlines = self.metrics().iter().filter(|metric| metric.is_headline).collect_vec();
        for metric in &headlines {
            match headline(self, metric, subject, &trend).await {
                Ok(found) => {
                    answer.rows.extend(found.rows);
                    answer.warnings.extend(found.warnings);
                }
                // A user's own metric that fails on this data must not cost them the report.
                Err(Error::Usage(fault)) => answer.warnings.push(fault),
                Err(error) => return Err(error),
            }
        }

        let ratios = self.ratios("model", None, &slice).await?;
        let anomalies = self.anomalies(&slice, ANOMALIES).await?;
        answer.summary = record! {
            "week": subject.week.map(|week| week.to_string()),
            "where": subject.filters,
            "spend": self.spend(&[], &slice).await?.summary,
            "weeks_before": WEEKS_BEFORE,
            "trend_weeks": trend.iter().map(Week::to_string).collect_vec(),
            "scan": scan.answer()?.summary,
            "findings": scan.findings.iter().filter(|one| one.figures.verdict <= Verdict::Improved).collect_vec(),
            "metrics": headlines,
            "baseline": ratios.summary["baseline"],
            "ratios": ratios.rows,
            "anomalies": anomalies.rows,
            "anomalies_found": anomalies.summary["anomalies"],
        };
        answer.warnings.extend(ratios.warnings);
        Ok(answer)
    }
}

/// One row a model, with its value `before` and its `trend`, which is null in a week without work.
async fn headline(view: &View, metric: &Metric, subject: &Subject, trend: &[Week]) -> Result<Answer> {
    let week = subject.week;
    let over = async |by: &str, weeks: Option<(Week, Week)>| {
        let slice = weeks.map_or_else(|| subject.slice(), |(first, last)| subject.weeks(first, last));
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
