//! The layout of `report`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use serde_json::Value;
use tracewheel_engine::{Answer, Brief, Record, wrapped};

use super::cells::{count, counted, in_unit, plain};
use super::figures::{anomalies, figure_columns, ratios};
use super::regressions::findings;
use super::{Column, DEMO_NOTICE, Page, Printer, chart, field, rows_in};
use crate::flags::Format;

impl Printer {
    /// The one screen. It carries its own caveats, so nothing goes to standard error.
    pub(crate) fn brief(self, brief: &Brief, is_demo: bool) -> Result<()> {
        self.print(&Answer::default(), |page| self.lay_out_brief(page, brief, is_demo))
    }

    fn lay_out_brief(self, page: &mut Page, brief: &Brief, is_demo: bool) {
        page.heading(&brief.title);
        // A report that is passed on must carry the notice. A terminal has had it when the store was opened.
        if is_demo && !(io::stdout().is_terminal() && io::stderr().is_terminal()) {
            page.lines(DEMO_NOTICE);
        }
        for section in &brief.sections {
            if self.format == Format::Table {
                let lines: Vec<String> = section.lines.iter().flat_map(|line| wrapped(line)).collect();
                page.lines(&format!("{}\n{}", section.heading, lines.join("\n")));
            } else {
                page.heading(&section.heading);
                section.lines.iter().for_each(|line| page.lines(line));
            }
        }
    }

    pub(crate) fn report(self, answer: &Answer) -> Result<()> {
        let summary = &answer.summary;
        let brief = serde_json::from_value(field(summary, "brief").clone())?;
        self.print(answer, |page| {
            self.lay_out_brief(page, &brief, field(summary, "is_demo") == true);
            if let Some(scan) = field(summary, "scan").as_object() {
                page.heading(&format!("All findings of {}", plain(field(scan, "week"))));
                let rows = rows_in(summary, "findings").cloned().collect();
                findings(page, &Answer { rows, summary: scan.clone(), ..Answer::default() });
                if ["regressed", "mix_shift", "improved", "inconclusive", "steady"]
                    .iter()
                    .all(|verdict| field(scan, verdict) == 0)
                {
                    let week = plain(field(scan, "week"));
                    page.lines(&format!("Nothing could be judged. See why with: tracewheel regressions --week {week}"));
                }
            }
            rows_in(summary, "metrics").for_each(|metric| headline(page, answer, metric));
            ratios(page, summary, "model", rows_in(summary, "ratios"));
            page.heading(&format!("Anomalies ({} found)", count(field(summary, "anomalies_found"))));
            anomalies(page, rows_in(summary, "anomalies"));
            health(page, summary);
            page.caveats(&answer.warnings);
        })
    }
}

fn headline(page: &mut Page, answer: &Answer, metric: &Record) {
    page.heading(&format!("{} ({})", plain(field(metric, "title")), plain(field(metric, "name"))));
    let rows: Vec<&Record> = answer.rows.iter().filter(|row| field(row, "metric") == field(metric, "name")).collect();
    if rows.is_empty() {
        return page.lines("Nothing to count.");
    }
    let (summary, unit) = (&answer.summary, field(metric, "unit"));
    let weeks = field(summary, "trend_weeks").as_array().map_or(&[][..], Vec::as_slice);
    let mut columns: Vec<_> = [Column::text("model")].into_iter().chain(figure_columns(unit, &[])).collect();
    if !field(summary, "week").is_null() {
        let title = format!("{} weeks before", count(field(summary, "weeks_before")));
        columns.push(Column::figure("before", in_unit(unit)).titled(&title));
    }

    let mut models: Vec<&Value> = answer.rows.iter().map(|row| field(row, "model")).collect();
    models.sort_by_key(|model| model.as_str());
    models.dedup();
    if !page.drawing(|| chart::svg(&rows, &models, weeks, in_unit(unit))) {
        columns.push(Column::new(&format!("{} weeks", weeks.len()), chart::sparkline(&rows)));
    }
    page.table(&columns, rows.iter().copied());
}

fn health(page: &mut Page, summary: &Record) {
    let total =
        |name| Value::from(rows_in(summary, "sources").filter_map(|source| field(source, name).as_u64()).sum::<u64>());
    page.heading("Data health");
    page.lines(&format!(
        "The store holds {} from {}. Files and records skipped: {}. Failures without a class: {} of {}.\nSee each source with: tracewheel store status",
        counted(&total("sessions"), "session"),
        counted(&total("files"), "file"),
        count(&total("skipped")),
        count(&total("unclassified_failures")),
        count(&total("failed_calls")),
    ));
}
