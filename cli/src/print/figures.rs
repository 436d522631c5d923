//! The layouts of metrics, ratios and anomalies.

use anyhow::Result;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, day, decimal, in_unit, plain, raw};
use super::{Column, Page, Printer, field};

impl Printer {
    pub(crate) fn metrics(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| page.table(&["name", "worse", "definition"].map(Column::text), &answer.rows))
    }

    pub(crate) fn metric(self, answer: &Answer) -> Result<()> {
        let about = |name| plain(field(&answer.summary, name));
        self.print(answer, |page| {
            page.lines(&format!("{}: {}", about("title"), about("definition")));
            let is_led = field(&answer.summary, "is_by_leading_model") == true;
            let groups = answer.columns.iter().take_while(|name| *name != "value").map(|name| match name.as_str() {
                "model" if is_led => Column::text(name).titled("led by"),
                _ => Column::text(name),
            });
            page.table(
                &groups.chain(figure_columns(field(&answer.summary, "unit"), &answer.columns)).collect::<Vec<_>>(),
                &answer.rows,
            );
        })
    }

    /// In no table, so that a shell can hand it to `sql`.
    pub(crate) fn query(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| answer.texts("sql").for_each(|sql| page.lines(sql)))
    }

    pub(crate) fn ratios(self, answer: &Answer) -> Result<()> {
        let side = answer.columns.first().map_or("model", String::as_str);
        self.print(answer, |page| ratios(page, &answer.summary, side, &answer.rows))
    }

    pub(crate) fn anomalies(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| anomalies(page, &answer.rows))
    }
}

pub(super) fn figure_columns<'a>(unit: &Value, fields: &'a [String]) -> Vec<Column<'a>> {
    let show = in_unit(unit);
    let mut columns = vec![Column::figure("value", show), Column::interval(show)];
    columns.extend(fields.iter().skip_while(|name| *name != "left_out").skip(1).map(|name| Column::figure(name, show)));
    columns.extend((unit == "rate").then(|| Column::figure("numerator", count).titled("count")));
    columns.extend([
        Column::figure("denominator", count).titled("of"),
        Column::figure("sessions", count),
        Column::figure("left_out", count).titled("left out"),
    ]);
    columns
}

pub(super) fn ratios<'a>(page: &mut Page, summary: &Record, side: &str, rows: impl IntoIterator<Item = &'a Record>) {
    page.heading(&format!("Ratios to {}, on like work", field(summary, "baseline").as_str().unwrap_or("a baseline")));
    let columns = [
        Column::text(side),
        Column::text("measure"),
        Column::text("ratio_of").titled("of the"),
        Column::figure("ratio", decimal),
        Column::interval(decimal),
        Column::figure("sessions", count),
        Column::text("paired_by").titled("paired by"),
        Column::new("note", |row| raw(field(row, "note"))),
    ];
    let (found, missing): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| field(row, "ratio").is_number());
    if !found.is_empty() {
        page.table(&columns, found.iter().copied());
    }
    let gaps =
        missing.chunk_by(|a, b| [side, "note"].iter().all(|name| field(a, name) == field(b, name))).map(|rows| {
            let measures: Vec<String> = rows.iter().map(|row| raw(field(row, "measure"))).collect();
            let is_alone = !found.iter().any(|row| field(row, side) == field(rows[0], side));
            let which = if is_alone { String::new() } else { format!(" of {}", measures.join(", ")) };
            format!("No ratio{which} for {}: {}.", raw(field(rows[0], side)), raw(field(rows[0], "note")))
        });
    if !missing.is_empty() {
        page.lines(&gaps.collect::<Vec<_>>().join("\n"));
    }
}

pub(super) fn anomalies<'a>(page: &mut Page, rows: impl IntoIterator<Item = &'a Record>) {
    let mut advice = "No odd turns.";
    for row in rows {
        let text = |name| plain(field(row, name));
        let id = field(row, "turn_id").as_str().map_or_else(|| text("session_id"), str::to_owned);
        let place = field(row, "path").as_str().map(|path| format!("\n  {path}")).unwrap_or_default();
        let about = [id, day(field(row, "started_at")), text("kind"), text("model"), text("project")].join("  ");
        page.lines(&format!("{about}{place}\n  {}", text("evidence")));
        advice = "Replay one with: tracewheel show ID";
    }
    page.lines(advice);
}
