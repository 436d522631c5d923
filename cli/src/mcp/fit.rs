//! Cuts an answer down to what an agent's context can take, and says in its warnings what was cut.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_engine::{Answer, Record, dimension_names};

/// Clients refuse or cut a result of 10,000 to 25,000 tokens, and figures take a token for every two or three bytes.
pub(super) const MOST_BYTES: usize = 24_000;
/// This much is kept free for the warnings that are added here.
const SPARE_BYTES: usize = 1_000;
const LONGEST_TEXT_BYTES: usize = 2_000;

/// With no names, all are kept. So are the labels of a group, without which its figures would be anybody's.
pub(super) fn keep_columns(answer: &mut Answer, names: &[String]) -> Result<(), String> {
    let Some(first) = answer.rows.first().filter(|_| !names.is_empty()) else { return Ok(()) };
    if let Some(unknown) = names.iter().find(|name| answer.rows.iter().all(|row| !row.contains_key(name.as_str()))) {
        return Err(format!("no column is named `{unknown}`; there are: {}", first.keys().join(", ")));
    }
    let is_label = |name: &str| name.starts_with("tag.") || dimension_names().any(|label| label == name);
    answer.rows.iter_mut().for_each(|row| row.retain(|name, _| names.contains(name) || is_label(name)));
    Ok(())
}

/// `offset` rows came before these. No warning is dropped, and they come first, where a reader starts.
pub(super) fn fitted(Answer { rows, mut summary, mut warnings, .. }: Answer, offset: u64) -> Value {
    let mut rows: Vec<Value> = rows.into_iter().map(Value::Object).collect();
    rows.iter_mut().chain(summary.values_mut()).for_each(shorten);
    let total = summary.get("total_rows").and_then(Value::as_u64).unwrap_or(rows.len() as u64);

    let room = MOST_BYTES.saturating_sub(SPARE_BYTES + size(&json!(warnings)));
    let for_rows = rows.iter().map(size).sum::<usize>().min(room / 2);
    let cut = cut_summary(&mut summary, room - for_rows);
    if !cut.is_empty() {
        warnings.push(format!("These parts of the summary were cut short to fit: {}.", cut.join(", ")));
    }
    let summary = Value::Object(summary);
    let mut used = size(&summary);
    rows.retain(|row| {
        used += size(row);
        used <= room
    });
    let end = offset.saturating_add(rows.len() as u64);
    if end < total {
        warnings.push(format!(
            "Only {} of {total} rows are given, so do not add them up. For the rest, go on from offset {end}, \
             narrow the question or ask for fewer `columns`.",
            rows.len()
        ));
    }
    json!({"warnings": warnings, "summary": summary, "rows": rows})
}

/// The bytes of a value as JSON, with the comma after it.
fn size(value: &Value) -> usize {
    value.to_string().len() + 1
}

pub(super) fn clipped(text: &str, most_bytes: usize) -> String {
    let end = text.floor_char_boundary(most_bytes);
    match text.len() - end {
        0 => text.to_owned(),
        more => format!("{}… ({more} more bytes are left out)", &text[..end]),
    }
}

/// A fraction keeps four decimals, or below 1 four digits.
fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = clipped(text, LONGEST_TEXT_BYTES),
        Value::Number(number) if number.is_f64() => {
            let exact = number.as_f64().unwrap_or_default();
            let digits = if exact.abs() < 1.0 { format!("{exact:.3e}") } else { format!("{exact:.4}") };
            *value = json!(digits.parse::<f64>().unwrap_or(exact));
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}

/// Halves the longest list until all fits, since the totals and the sentences matter more. Returns the names of what was cut.
fn cut_summary(summary: &mut Record, room: usize) -> Vec<String> {
    let mut cut = Vec::new();
    while summary.iter().map(|(name, value)| name.len() + 3 + size(value)).sum::<usize>() > room {
        let is_list = |value: &Value| value.as_array().is_some_and(|items| !items.is_empty());
        let largest = summary.iter().max_by_key(|(_, value)| (is_list(value), size(value)));
        let Some(name) = largest.map(|(name, _)| name.clone()) else { break };
        match summary.get_mut(&name) {
            Some(Value::Array(items)) if !items.is_empty() => items.truncate(items.len() / 2),
            _ => summary.retain(|other, _| *other != name),
        }
        if !cut.contains(&name) {
            cut.push(name);
        }
    }
    cut
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(rows: Vec<Value>, summary: Value) -> Answer {
        let record = |value: Value| serde_json::from_value::<Record>(value).unwrap();
        let warnings = vec!["A model is unpriced.".to_owned()];
        Answer { rows: rows.into_iter().map(record).collect(), summary: record(summary), warnings, ..Answer::default() }
    }

    #[test]
    fn a_small_answer_is_only_rounded() {
        let small = answer(vec![json!({"usd": 93.17790575000012, "rate": 0.000123456, "low": null})], json!({"n": 7}));
        let rows = json!([{"usd": 93.1779, "rate": 0.0001235, "low": null}]);
        assert_eq!(fitted(small, 0), json!({"warnings": ["A model is unpriced."], "summary": {"n": 7}, "rows": rows}));
    }

    #[test]
    fn a_large_answer_keeps_its_warnings_and_totals_and_says_where_to_go_on() {
        let rows: Vec<Value> = (10..210).map(|number| json!({"number": number, "text": "x".repeat(500)})).collect();
        let summary = json!({"total_rows": 900, "total_usd": 2.5, "paths": rows.clone()});
        let fit = fitted(answer(rows.clone(), summary), 10);
        let given = fit["rows"].as_array().unwrap();
        assert!(size(&fit) <= MOST_BYTES && given.len() > 10 && rows.starts_with(given));
        assert_eq!(fit["summary"]["total_usd"], 2.5);
        assert_eq!(fit["warnings"][0], "A model is unpriced.");
        assert_eq!(fit["warnings"][1], "These parts of the summary were cut short to fit: paths.");
        let rest = fit["warnings"][2].as_str().unwrap();
        assert!(rest.starts_with(&format!("Only {} of 900 rows", given.len())), "{rest}");
        assert!(rest.contains(&format!("offset {},", 10 + given.len())), "{rest}");
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        assert_eq!(clipped("aéé", 2), "a… (4 more bytes are left out)");
        assert_eq!(clipped("aéé", 5), "aéé");
    }

    #[test]
    fn a_mistyped_column_is_refused_and_a_label_stays() {
        let mut table = answer(vec![json!({"week": "2026-W01", "usd": 1, "share": 1})], json!({}));
        let refusal = keep_columns(&mut table, &["cost".to_owned()]).unwrap_err();
        assert_eq!(refusal, "no column is named `cost`; there are: week, usd, share");
        keep_columns(&mut table, &["usd".to_owned()]).unwrap();
        assert_eq!(json!(table.rows), json!([{"week": "2026-W01", "usd": 1}]));
    }
}
