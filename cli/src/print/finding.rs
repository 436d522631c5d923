//! How one test of a metric is shown, in `regressions` and in `compare`.

use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, in_unit, plain};
use super::{Column, Page, field};

pub(super) const WITHHELD: &str = "withheld";

/// A size's change is of its typical value, so that is the figure beside it.
pub(super) fn average(row: &Record) -> &'static str {
    if field(row, "typical_after").is_null() { "" } else { ", typical" }
}

/// A difference that may not be the model's must not be shown as a gain or a loss of it.
pub(super) fn verdict(row: &Record) -> &str {
    if field(row, "withheld_for").is_null() { field(row, "verdict").as_str().unwrap_or_default() } else { WITHHELD }
}

pub(super) fn has_verdict(row: &Record, wanted: &str) -> bool {
    verdict(row) == wanted
}

/// Most kinds of tool are too rare to judge, and would crowd out the rest.
pub(super) fn is_worth_a_line(row: &Record) -> bool {
    field(row, "kind").is_null() || !has_verdict(row, "too_little_data")
}

pub(super) fn name(row: &Record) -> String {
    let kind = field(row, "kind").as_str().map(|kind| format!(" ({kind})"));
    plain(field(row, "metric")) + &kind.unwrap_or_default()
}

pub(super) fn signed(change: &Value) -> String {
    change.as_f64().map_or_else(|| plain(&Value::Null), tracewheel_engine::signed)
}

pub(super) fn verdict_counts(answer: &Answer) -> String {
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

pub(super) fn tell(page: &mut Page, row: &Record) {
    let examples = field(row, "examples").as_array().into_iter().flatten();
    let commands: String = examples.map(|id| format!("\n  tracewheel show {}", plain(id))).collect();
    let note = field(row, "note").as_str().map(|note| format!("\nAcknowledged: {note}")).unwrap_or_default();
    page.lines(&(plain(field(row, "sentence")) + &note + &commands));
}

/// Why the figures in a table hide some of its rows' changes. A row that is told says so itself.
pub(super) fn caveats<'a>(page: &mut Page, rows: impl IntoIterator<Item = &'a Record>) {
    let line = |row: &Record| {
        let caveat = field(row, "caveat").as_str()?;
        let whose = ["model", "to"].into_iter().find_map(|key| field(row, key).as_str()).unwrap_or_default();
        Some(format!("{} for {whose}: {caveat}", name(row)))
    };
    let lines: Vec<String> = rows.into_iter().filter_map(line).collect();
    if !lines.is_empty() {
        page.lines(&lines.join("\n"));
    }
}

/// One side's figure. A small rate has more digits, or a clear change would stand beside two that look equal.
pub(super) fn shown(row: &Record, side: &str, is_typical: bool) -> String {
    let value = if is_typical { field(row, &format!("typical_{side}")) } else { field(row, side) };
    match value.as_f64() {
        Some(rate) if field(row, "unit") == "rate" && (0.000005..0.00995).contains(&rate) => {
            format!("{:.*}%", if rate < 0.001 { 3 } else { 2 }, 100.0 * rate)
        }
        _ => in_unit(field(row, "unit"))(value),
    }
}

pub(super) fn figure(side: &'static str) -> Column<'static> {
    Column::new(side, move |row| shown(row, side, !average(row).is_empty()))
}

pub(super) fn columns(labels: &[&'static str]) -> Vec<Column<'static>> {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn small_rates_keep_the_digits_that_tell_them_apart() {
        for (rate, expected) in [(0.0, "0.0%"), (0.0008, "0.080%"), (0.00136, "0.14%"), (0.042, "4.2%")] {
            let row = json!({"unit": "rate", "after": rate});
            assert_eq!(shown(row.as_object().unwrap(), "after", false), expected);
        }
    }
}
