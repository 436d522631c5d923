//! What a person's prompt asks for and whether it pushes back, in English and Chinese, by a small linear
//! classifier. `docs/prompts.md` has the method.
//!
//! `checks/prompts/` finds the same features in Python, to train the weights. Change both, then train again.

mod cues;
mod denial;
mod features;
mod frame;
mod model;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use tracewheel_store::TaskType;

pub(super) use denial::gives_reason;
pub(crate) use model::{Context, Scores};

/// The lists that the training script reads too.
#[derive(Deserialize)]
struct Tables {
    /// Editors put their own context first, and the person's words after one of these.
    request_openings: Vec<String>,
    request_endings: Vec<String>,
    /// Elements that a harness writes, besides all those with `-` or `_` in their name.
    harness_elements: Vec<String>,
    /// The first words of a prompt that hands over an approved plan.
    plan_openings: Vec<String>,
    /// Benchmark harnesses wrap an issue in one of these, amid instructions that never vary.
    issue_openings: Vec<String>,
    /// Pieces of a stack trace or a tool's complaint, as printed.
    error_marks: Vec<String>,
    /// The groups of cues that may stand before a clause's verb.
    leads: Vec<String>,
    /// The work that a group of verbs names, whatever the object.
    verbs: BTreeMap<String, String>,
    /// The work of verbs that take it from their object ("add tests"), where the object names none.
    open_verbs: BTreeMap<String, String>,
    objects: BTreeMap<String, String>,
}

static TABLES: LazyLock<Tables> =
    LazyLock::new(|| serde_json::from_str(include_str!("prompt/tables.json")).expect("the tests read this file"));

/// The kind of work asked for. `None` is a follow-up, which keeps the type before it.
pub fn task_type(prompt: &str) -> Option<TaskType> {
    Scores::of(prompt).own_task_type()
}

/// Whether the words alone push back on what the agent just did.
pub fn is_correction(prompt: &str) -> bool {
    Scores::of(prompt).pushback(Context::default()).is_some()
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
