//! A failed call, the situation that it failed in, and the path to its retry.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Record, record};

/// Failures that can be compared with each other. A tool's description belongs to an agent.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Situation {
    pub(super) model: Option<String>,
    pub(super) agent: String,
    pub(super) tool: String,
    pub(super) kind: String,
    pub(super) error_class: Option<String>,
}

/// A failure that is not itself a retry.
#[derive(Deserialize)]
pub(super) struct Failure {
    #[serde(flatten)]
    pub(super) situation: Situation,
    pub(super) root_session_id: String,
    pub(super) seq: i64,
    /// The kinds of call before the retry. None if there was no retry.
    pub(super) detour: Option<String>,
    /// None unless the retry ended ok or failed.
    pub(super) is_recovered: Option<bool>,
    pub(super) recovery_tokens: Option<i64>,
}

impl Situation {
    /// Its fields, and a `path` such as "edit fails, read, edit".
    pub(super) fn with_path(&self, detour: Option<&str>) -> Record {
        let kind = &self.kind;
        let path = match detour {
            None => format!("{kind} fails, no retry"),
            Some("") => format!("{kind} fails, {kind}"),
            Some(detour) => format!("{kind} fails, {detour}, {kind}"),
        };
        let fields = if let Value::Object(fields) = json!(self) { fields } else { Record::new() };
        fields.into_iter().chain(record! {"path": path}).collect()
    }
}
