//! What is taken out of the answers of routes that a narrower token may use.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tracewheel_engine::{Answer, Record, Role};

use super::Caller;
use crate::error::Failure;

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
    for (name, value) in record {
        match (name.as_str(), value) {
            // The store's folder; and a metric's query, which has the guardrails' folders and commands written in.
            ("place" | "sql", value) => *value = Value::Null,
            // The report's anomalies name files and commands.
            ("anomalies", Value::Array(rows)) if is_reader => rows.clear(),
            // People write these, and can quote anything.
            ("note", Value::String(note)) if is_reader => {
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
