//! The layouts of `regressions` and `compare`.

use anyhow::Result;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, in_unit, plain, raw};
use super::{Column, Page, Printer, field, rows_in};

/// The figures listed where there is too little data. Each model has some forty.
const THIN_LISTED: usize = 40;
const UNSETTLED_LISTED: usize = 5;
const WITHHELD: &str = "withheld";

impl Printer {
    pub(crate) fn regressions(self, answer: &Answer) -> Result<()> {
        let summary = |name| field(&answer.summary, name);
        self.print(answer, |page| {
            let pooled =
                if summary("window") == 1 { String::new() } else { format!("the {} weeks to ", summary("window")) };
            page.heading(&format!("Regressions in {pooled}{}", plain(summary("week"))));
            findings(page, answer);
            unsettled(page, answer);
            thin(page, answer);
        })
    }

    /// Two models get the decision between them, and without `full` only the other metrics that differ.
    pub(crate) fn comparison(self, answer: &Answer, full: bool) -> Result<()> {
        let summary = |name| plain(field(&answer.summary, name));
        self.print(answer, |page| {
            page.heading(&format!("From {} to {}", summary("from"), summary("to")));
            let matched = Some(summary("matched_on")).filter(|names| !names.is_empty());
            page.lines(&(tally(answer) + &matched.map(|names| format!(" Matched on {names}.")).unwrap_or_default()));
            answer.rows.iter().filter(|row| has_verdict(row, "regressed")).for_each(|row| tell(page, row));
            let decision = field(&answer.summary, "decision").as_object();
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
            }
            if !answer.rows.is_empty() && answer.rows.iter().all(|row| field(row, "sessions") == 0) {
                page.lines(
                    "The two have no like work, so nothing can be judged. `metric --by` shows them side by side.",
                );
            }
            decision.inspect(|decision| decide(page, decision));
        })
    }

    /// A column for each value, and a line for each metric.
    pub(crate) fn sequence(self, answer: &Answer) -> Result<()> {
        let cell = |line: &Record, value: &Value| {
            let row = |side| answer.rows.iter().find(|row| name(row) == name(line) && field(row, side) == value);
            let show = in_unit(field(line, "unit"));
            match (row("to"), row("from")) {
                (Some(row), _) if has_verdict(row, "regressed") || has_verdict(row, "improved") => {
                    format!(
                        "{} ({} {})",
                        show(field(row, "after")),
                        plain(field(row, "verdict")),
                        signed(field(row, "change"))
                    )
                }
                (Some(row), _) => show(field(row, "after")),
                (None, row) => show(row.map_or(&Value::Null, |row| field(row, "before"))),
            }
        };
        self.print(answer, |page| {
            page.heading(&format!("Metrics by {}, each against the one before", plain(field(&answer.summary, "by"))));
            page.lines(&tally(answer));
            let values = field(&answer.summary, "values").as_array().into_iter().flatten();
            let values = values.map(|value| Column::new(&plain(value), move |line| cell(line, value)));
            let columns: Vec<_> = [Column::new("metric", name)].into_iter().chain(values).collect();
            page.table(&columns, firsts(answer, name));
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
    page.table(&columns, rows_in(decision, "measures"));
    let gaps = field(decision, "gaps").as_array().into_iter().flatten();
    let notes: Vec<_> =
        rows_in(decision, "also_changed").map(|one| field(one, "sentence")).chain(gaps).map(plain).collect();
    if !notes.is_empty() {
        page.lines(&notes.join("\n"));
    }
    page.lines(&plain(field(decision, "sentence")));
}

/// A size's change is of its typical value, so that is the figure beside it.
fn average(row: &Record) -> &'static str {
    if field(row, "typical_after").is_null() { "" } else { ", typical" }
}

pub(super) fn findings(page: &mut Page, answer: &Answer) {
    page.lines(&tally(answer));
    for first in firsts(answer, |row| raw(field(row, "incident"))).filter(|row| has_verdict(row, "regressed")) {
        let members = answer.rows.iter().filter(|row| field(row, "incident") == field(first, "incident"));
        page.heading(&format!("Incident {}", plain(field(first, "incident"))));
        tell(page, first);
        page.table(&columns(&["model", "id"]), members);
    }
    for (verdict, title) in [("mix_shift", "Workload shifts"), ("improved", "Improved")] {
        let mut rows = answer.rows.iter().filter(|row| has_verdict(row, verdict)).peekable();
        if rows.peek().is_some() {
            page.heading(title);
            let has_rival = |row: &&Record| rows_in(row, "changed").next().is_some();
            rows.clone().find(has_rival).inspect(|row| tell(page, row));
            page.table(&columns(&["model"]), rows);
        }
    }
    for limit in rows_in(&answer.summary, "limits").filter(|limit| field(limit, "is_broken") == true) {
        page.heading(&format!("Limit {}", plain(field(limit, "id"))));
        tell(page, limit);
    }
}

/// The first row with each key.
fn firsts(answer: &Answer, key: fn(&Record) -> String) -> impl Iterator<Item = &Record> {
    let mut seen = std::collections::HashSet::new();
    answer.rows.iter().filter(move |row| seen.insert(key(row)))
}

/// A difference that may not be the model's must not be shown as a gain or a loss of it.
fn verdict(row: &Record) -> &str {
    if field(row, "withheld_for").is_null() { field(row, "verdict").as_str().unwrap_or_default() } else { WITHHELD }
}

fn has_verdict(row: &Record, wanted: &str) -> bool {
    verdict(row) == wanted
}

/// Most kinds of tool are too rare to judge, and would crowd out the rest.
fn is_worth_a_line(row: &Record) -> bool {
    field(row, "kind").is_null() || !has_verdict(row, "too_little_data")
}

fn name(row: &Record) -> String {
    let kind = field(row, "kind").as_str().map(|kind| format!(" ({kind})"));
    plain(field(row, "metric")) + &kind.unwrap_or_default()
}

fn signed(change: &Value) -> String {
    match change.as_f64().map(|change| (100.0 * change).round()) {
        None => plain(&Value::Null),
        Some(0.0) => "0%".to_owned(),
        Some(percent) => format!("{percent:+.0}%"),
    }
}

fn tally(answer: &Answer) -> String {
    let withheld: Vec<&Record> = answer.rows.iter().filter(|row| has_verdict(row, WITHHELD)).collect();
    let of = |name: &str| {
        let own = withheld.iter().filter(|row| field(row, "verdict") == name).count() as u64;
        Value::from(field(&answer.summary, name).as_u64().unwrap_or(0).saturating_sub(own))
    };
    format!(
        "{} regressed, {}, {} improved, {}{} steady, {} inconclusive, {} with too little data.",
        count(&of("regressed")),
        counted(&of("mix_shift"), "workload shift"),
        count(&of("improved")),
        if withheld.is_empty() { String::new() } else { format!("{} {WITHHELD}, ", withheld.len()) },
        count(&of("steady")),
        count(&of("inconclusive")),
        count(&of("too_little_data"))
    )
}

fn tell(page: &mut Page, row: &Record) {
    let examples = field(row, "examples").as_array().into_iter().flatten();
    let commands: String = examples.map(|id| format!("\n  tracewheel show {}", plain(id))).collect();
    let note = field(row, "note").as_str().map(|note| format!("\nAcknowledged: {note}")).unwrap_or_default();
    page.lines(&(plain(field(row, "sentence")) + &note + &commands));
}

fn figure(side: &'static str) -> Column<'static> {
    Column::new(side, move |row| {
        let typical = Some(field(row, &format!("typical_{side}"))).filter(|_| !average(row).is_empty());
        in_unit(field(row, "unit"))(typical.unwrap_or(field(row, side)))
    })
}

fn columns(labels: &[&'static str]) -> Vec<Column<'static>> {
    let figures = [
        figure("before"),
        figure("after"),
        Column::figure("change", signed).titled("on like work"),
        Column::interval(signed),
        Column::figure("mix", signed).titled("from workload"),
        Column::figure("sessions", count),
    ];
    [Column::new("metric", |row| name(row) + average(row))]
        .into_iter()
        .chain(labels.iter().map(|label| match *label {
            "verdict" => Column::new("verdict", |row| verdict(row).to_owned()),
            other => Column::text(other),
        }))
        .chain(figures)
        .collect()
}

/// The inconclusive tests that lean furthest towards harm, as the rows come.
fn unsettled(page: &mut Page, answer: &Answer) {
    let mut rows = answer.rows.iter().filter(|row| has_verdict(row, "inconclusive")).take(UNSETTLED_LISTED).peekable();
    if rows.peek().is_some() {
        page.heading("Inconclusive, and nearest to a finding");
        let mut columns = columns(&["model"]);
        columns.push(Column::figure("sessions_needed", count).titled("needed"));
        page.table(&columns, rows);
    }
}

/// The figures of models that got no verdict at all, which is a small team's whole answer.
fn thin(page: &mut Page, answer: &Answer) {
    let is_judged =
        |model| answer.rows.iter().any(|row| field(row, "model") == model && !has_verdict(row, "too_little_data"));
    let rows: Vec<_> =
        answer.rows.iter().filter(|row| is_worth_a_line(row) && !is_judged(field(row, "model"))).collect();
    if rows.is_empty() {
        return;
    }
    page.heading("Too little data");
    let mut columns = columns(&["model"]);
    columns.extend([
        Column::figure("sessions_needed", count).titled("needed"),
        Column::figure("detectable", signed).titled("could show"),
    ]);
    page.table(&columns, rows.iter().copied().take(THIN_LISTED));
    if rows.len() > THIN_LISTED {
        page.lines(&format!("And {} more, which --format csv lists.", rows.len() - THIN_LISTED));
    }
    if rows.iter().all(|row| field(row, "sessions") == 0) {
        page.lines("No session has like work in the weeks before: that of the same user, project and task type.");
    }
    // The scan pools up to four periods by itself.
    let pooled = 4 * field(&answer.summary, "window").as_u64().unwrap_or(1);
    let needed = rows.iter().filter_map(|row| field(row, "window_needed").as_u64()).min();
    if let Some(window) = needed.filter(|weeks| *weeks > pooled) {
        let week = plain(field(&answer.summary, "week"));
        page.lines(&format!("Pool more weeks with: tracewheel regressions --week {week} --window {}", window.min(52)));
    }
}
