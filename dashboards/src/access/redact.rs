//! What is taken out of the answers of routes that a narrower token may use.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tracewheel_engine::{Answer, Record, Role};

use super::Caller;
use crate::error::Failure;

/// A record with one of these fields has a `note` in Tracewheel's own words: why a ratio is missing or doubtful, and
/// what the comparison of prompts does not show.
const BESIDE_OWN_NOTES: [&str; 2] = ["ratio_of", "parts"];

impl Caller {
    pub(crate) fn redact(&self, answer: &mut Answer) {
        if !self.may_do_everything() {
            let is_reader = self.grant.role != Role::Full;
            answer.rows.iter_mut().chain([&mut answer.summary]).for_each(|record| redact(record, is_reader));
        }
    }

    /// The server's own failures name its files, and can quote the rows that a query failed on.
    pub(super) fn without_places(&self, response: Response) -> Response {
        let status = response.status();
        if self.may_do_everything() || ![StatusCode::INTERNAL_SERVER_ERROR, StatusCode::CONFLICT].contains(&status) {
            return response;
        }
        Failure(status, "the server failed; its log says why".to_owned()).into_response()
    }
}

fn redact(record: &mut Record, is_reader: bool) {
    let hides_note = is_reader && !BESIDE_OWN_NOTES.iter().any(|name| record.contains_key(*name));
    for (name, value) in record {
        match (name.as_str(), value) {
            // The store's folder; and a metric's query, which has the guardrails' folders and commands written in.
            ("place" | "sql", value) => *value = Value::Null,
            // The report's anomalies name files and commands.
            ("anomalies", Value::Array(rows)) if is_reader => rows.clear(),
            // People write the other notes, and can quote anything.
            ("note", Value::String(note)) if hides_note => {
                "(the note needs a full token or the owner's key)".clone_into(note)
            }
            (_, Value::Object(inner)) => redact(inner, is_reader),
            (_, Value::Array(items)) => {
                items.iter_mut().filter_map(Value::as_object_mut).for_each(|inner| redact(inner, is_reader));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reader_is_shown_tracewheels_notes_and_nobody_elses() {
        let mut summary = json!({
            "parts": [],
            "note": "These are associations.",
            "ratios": [{"ratio_of": "mean", "note": "no work in common with the baseline"}],
            "findings": [{"id": "7c1e90ab", "note": "It is /srv/shop again."}],
        });
        let mut expected = summary.clone();
        expected["findings"][0]["note"] = json!("(the note needs a full token or the owner's key)");
        redact(summary.as_object_mut().unwrap(), true);
        assert_eq!(summary, expected);
    }
}
