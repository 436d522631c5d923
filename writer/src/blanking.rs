//! Takes forgotten names, and what was quoted from logs, out of the alerts' ledger and the log of advice.
//! Dates and the rest of the team's own words stay.

use serde_json::Value;
use tracewheel_analytics::{ADVICE_LOG, AdviceLog};
use tracewheel_store::Manifest;

use crate::Result;
use crate::sections::{keep, stored};

/// The fields of the ledger and of the log that are free text, or lists of it.
const PROSE: [&str; 7] = ["change", "proposal", "sentence", "note", "where", "title", "lines"];
const BLANK: &str = "[forgotten]";

/// Blanks the decisions that may quote a session that `is_gone`.
pub(crate) fn blank_quotes(manifest: &mut Manifest, is_gone: impl Fn(&str) -> bool) -> Result<()> {
    let mut log: AdviceLog = stored(manifest, ADVICE_LOG)?;
    log.values_mut().for_each(|decision| decision.forget(&is_gone));
    keep(manifest, ADVICE_LOG, &log);
    Ok(())
}

/// Replaces the names wherever a section has them in free text.
pub(crate) fn blank_out(value: &mut Value, names: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| blank_out(item, names)),
        Value::Object(fields) => {
            for (field, value) in fields {
                if PROSE.contains(&field.as_str()) { blank_prose(value, names) } else { blank_out(value, names) }
            }
        }
        _ => {}
    }
}

fn blank_prose(value: &mut Value, names: &[&str]) {
    match value {
        Value::String(text) => names.iter().for_each(|name| *text = without_word(text, name)),
        Value::Array(items) => items.iter_mut().for_each(|item| blank_prose(item, names)),
        _ => {}
    }
}

/// Leaves the longer words that it is part of.
fn without_word(text: &str, word: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        if !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            kept.extend([&text[end..start], BLANK]);
            end = start + word.len();
        }
    }
    kept + &text[end..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_whole_words_of_the_ledgers_prose_are_blanked() {
        let ledger = |name: &str| {
            let sentence = format!("Most are from {name}, none from diana.");
            let finding = json!({"model": "ana", "sentence": sentence, "where": [format!("user={name}")]});
            json!({"open": {"a": {"finding": finding, "note": format!("{name} knows")}}, "outbox": [finding]})
        };
        let mut found = ledger("ana");
        blank_out(&mut found, &["ana"]);
        assert_eq!(found, ledger(BLANK));
    }
}
