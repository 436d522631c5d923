//! The word lists of `tables.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// The lists that the training script reads too.
#[derive(Deserialize)]
pub(super) struct Tables {
    /// Editors put their own context first, and the person's words after one of these.
    pub(super) request_openings: Vec<String>,
    pub(super) request_endings: Vec<String>,
    /// Elements that a harness writes, besides all those with `-` or `_` in their name.
    pub(super) harness_elements: Vec<String>,
    /// The first words of a prompt that hands over an approved plan.
    pub(super) plan_openings: Vec<String>,
    /// Benchmark harnesses wrap an issue in one of these, amid instructions that never vary.
    pub(super) issue_openings: Vec<String>,
    /// Pieces of a stack trace or a tool's complaint, as printed.
    pub(super) error_marks: Vec<String>,
    /// The groups of cues that may stand before a clause's verb.
    pub(super) leads: Vec<String>,
    /// The work that a group of verbs names, whatever the object.
    pub(super) verbs: BTreeMap<String, String>,
    /// The work of verbs that take it from their object ("add tests"), where the object names none.
    pub(super) open_verbs: BTreeMap<String, String>,
    pub(super) objects: BTreeMap<String, String>,
}

pub(super) static TABLES: LazyLock<Tables> =
    LazyLock::new(|| serde_json::from_str(include_str!("tables.json")).expect("the tests read this file"));
