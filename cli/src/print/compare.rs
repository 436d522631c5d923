//! The layouts of `compare`.

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::plain;
use super::finding::{
    WITHHELD, average, caveats, columns, figure, has_verdict, is_worth_a_line, name, shown, signed, tell, verdict,
    verdict_counts,
};
use super::{Column, Page, Printer, field, rows_in};

impl Printer {
    /// Two models get the decision between them first, and without `full` only the other metrics that differ.
    pub(crate) fn comparison(self, answer: &Answer, full: bool) -> Result<()> {
        let summary = |name| plain(field(&answer.summary, name));
        self.print(answer, |page| {
            let decision = field(&answer.summary, "decision").as_object();
            decision.inspect(|decision| decide(page, decision));
            page.heading(&format!("From {} to {}", summary("from"), summary("to")));
            let matched = Some(summary("matched_on")).filter(|names| !names.is_empty());
            page.lines(
                &(verdict_counts(answer) + &matched.map(|names| format!(" Matched on {names}.")).unwrap_or_default()),
            );
            answer.rows.iter().filter(|row| has_verdict(row, "regressed")).for_each(|row| tell(page, row));
            let is_measure = |row: &Record| {
                decision.is_some_and(|decision| rows_in(decision, "measures").any(|one| name(one) == name(row)))
            };
            let is_news =
                |row: &Record| ["regressed", "mix_shift", "improved", WITHHELD].iter().any(|one| has_verdict(row, one));
            let is_listed = |row: &&Record| {
                is_worth_a_line(row) && !is_measure(row) && (full || decision.is_none() || is_news(row))
            };
            if answer.rows.iter().any(|row| is_listed(&row)) {
                page.table(&columns(&["verdict"]), answer.rows.iter().filter(is_listed));
                caveats(page, answer.rows.iter().filter(|row| is_listed(row) && !has_verdict(row, "regressed")));
            }
            if !answer.rows.is_empty() && answer.rows.iter().all(|row| field(row, "sessions") == 0) {
                page.lines(
                    "The two have no like work, so nothing can be judged. `metric --by` shows them side by side.",
                );
            }
        })
    }

    /// A column for each value, and a line for each metric.
    pub(crate) fn sequence(self, answer: &Answer) -> Result<()> {
        let cell = |line: &Record, value: &Value| {
            let row = |side| answer.rows.iter().find(|row| name(row) == name(line) && field(row, side) == value);
            let show = |row: &Record, side: &str| shown(row, side, !average(line).is_empty());
            match (row("to"), row("from")) {
                (Some(row), _) if has_verdict(row, "regressed") || has_verdict(row, "improved") => {
                    format!("{} ({} {})", show(row, "after"), verdict(row), signed(field(row, "change")))
                }
                (Some(row), _) => show(row, "after"),
                (None, Some(row)) => show(row, "before"),
                (None, None) => plain(&Value::Null),
            }
        };
        self.print(answer, |page| {
            page.heading(&format!("Metrics by {}, each against the one before", plain(field(&answer.summary, "by"))));
            page.lines(&verdict_counts(answer));
            let values = field(&answer.summary, "values").as_array().into_iter().flatten();
            let values = values.map(|value| Column::new(&plain(value), move |line| cell(line, value)));
            let metric = Column::new("metric", |row| name(row) + average(row));
            let columns: Vec<_> = [metric].into_iter().chain(values).collect();
            page.table(&columns, answer.rows.iter().unique_by(|row| name(row)));
            caveats(page, &answer.rows);
        })
    }
}

fn decide(page: &mut Page, decision: &Record) {
    let [from, to] = ["from", "to"].map(|side| plain(field(decision, side)));
    let in_words = |row: &Record| match verdict(row) {
        "regressed" => "worse".to_owned(),
        "improved" => "better".to_owned(),
        "steady" => "alike".to_owned(),
        "mix_shift" => "workload differs".to_owned(),
        other => other.replace('_', " "),
    };
    let columns = [
        Column::new("measure", |row| plain(field(row, "title")) + average(row)),
        figure("before").titled(&from),
        figure("after").titled(&to),
        Column::figure("change", signed).titled("on like work"),
        Column::interval(signed),
        Column::new("verdict", in_words),
    ];
    page.heading("Which model");
    page.lines(&plain(field(decision, "sentence")));
    page.table(&columns, rows_in(decision, "measures"));
    let gaps = field(decision, "gaps").as_array().into_iter().flatten();
    let notes: Vec<_> =
        rows_in(decision, "also_changed").map(|one| field(one, "sentence")).chain(gaps).map(plain).collect();
    if !notes.is_empty() {
        page.lines(&notes.join("\n"));
    }
}
