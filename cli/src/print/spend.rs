//! The layout of `spend`.

use anyhow::Result;
use serde_json::{Value, json};
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, percent, plain};
use super::{Column, Page, Printer, field, rows_in};

const WASTES: [(&str, &str); 4] = [
    ("cache_rebuild_usd", "Caches rebuilt, beyond the cost of reading them"),
    ("invalid_call_usd", "Invalid calls, and reading their results"),
    ("pushback_usd", "Turns that were pushed back"),
    ("unkept_usd", "Turns whose work was never kept"),
];

/// Always in cents, so that a column lines up.
fn dollars(value: &Value) -> String {
    match value.as_f64().map(|usd| (usd, (100.0 * usd).round() as u64)) {
        None => plain(&Value::Null),
        Some((usd, 0)) if usd > 0.0 => "<$0.01".to_owned(),
        Some((_, cents)) => format!("${}.{:02}", count(&json!(cents / 100)), cents % 100),
    }
}

impl Printer {
    pub(crate) fn spend(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| {
            page.heading(&headline(&answer.summary));
            if field(&answer.summary, "responses") != 0 {
                groups(page, answer);
            }
            if field(&answer.summary, "waste_usd").is_number() {
                waste(page, &answer.summary);
            }
            page.caveats(&answer.warnings);
        })
    }
}

fn headline(summary: &Record) -> String {
    let about = |name: &str| field(summary, name);
    let is_any = |name: &str| about(name).as_f64().is_some_and(|figure| figure > 0.0);
    if about("responses") == 0 {
        return "Spend: no response was logged".to_owned();
    }
    if about("total_usd").is_null() {
        return format!("Spend: unknown, for {}", counted(about("responses"), "response"));
    }
    let bound = if is_any("unpriced_responses") || is_any("absent_subagents") { "at least " } else { "" };
    let mut text = format!("Spend: {bound}{} at list prices", dollars(about("total_usd")));
    if is_any("estimated_usd") {
        text += &format!(", of which {} is estimated", dollars(about("estimated_usd")));
    }
    text
}

fn groups(page: &mut Page, answer: &Answer) {
    let labels = answer.columns.iter().take_while(|name| *name != "usd");
    let mut columns: Vec<Column> = labels.map(|name| Column::text(name)).collect();
    columns.extend([
        Column::figure("usd", dollars).titled("spend"),
        Column::figure("share", percent),
        Column::figure("estimated_usd", dollars).titled("estimated"),
        Column::figure("waste_usd", dollars).titled("waste"),
        Column::figure("input_tokens", count).titled("input"),
        Column::figure("output_tokens", count).titled("logged output"),
    ]);
    if field(&answer.summary, "unpriced_responses") != 0 {
        columns.push(Column::figure("unpriced_responses", count).titled("unpriced responses"));
    }
    page.table(&columns, &answer.rows);
}

fn waste(page: &mut Page, summary: &Record) {
    let (all, share) = (dollars(field(summary, "waste_usd")), percent(field(summary, "waste_share")));
    page.heading(&format!("Waste: {all}, or {share} of the spend"));
    let title = |row: &Record| {
        let found = WASTES.iter().find(|(name, _)| field(row, "kind").as_str() == Some(*name));
        found.map_or_else(|| plain(field(row, "kind")), |(_, title)| (*title).to_owned())
    };
    let columns = [
        Column::new("kind", title),
        Column::figure("usd", dollars).titled("cost"),
        Column::figure("share", percent).titled("of the spend"),
        Column::figure("known_share", percent).titled("known for"),
    ];
    page.table(&columns, rows_in(summary, "wastes"));
    page.lines("Each dollar counts once, under the first kind that it fits.");
}
