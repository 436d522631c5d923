//! From turns that went badly, and from merged commits, to the cases of an eval set and back out.

mod add;
mod candidate;
mod draft;
mod export;
mod label;
mod list;
mod mine;
mod redact;
mod secrets;
mod status;

use regex::Regex;
use serde_json::Value;
use tracewheel_analytics::{Record, View};
use tracewheel_store::TaskType;

pub use add::Choice;
pub use export::{Export, ExportOptions, Target, export};
pub use label::{CaseLabels, label};
pub use list::CASES_LISTED;
pub use mine::{Mining, mine};
pub(crate) use redact::Redactor;
pub use status::{contents, status};

/// What takes a knowledge of logs.
pub trait Reading: Sync {
    fn mask_secrets(&self, text: &str) -> String;
    /// `None` for a bare follow-up, such as "go on".
    fn task_type(&self, prompt: &str) -> Option<TaskType>;
    fn is_correction(&self, prompt: &str) -> bool;
    /// The test, build or lint in a shell call's arguments, as a command whose exit code is the result.
    fn check_command(&self, arguments: &str) -> Option<String>;
}

/// A store's turns, as a source of cases.
pub struct Finder<'a> {
    pub view: &'a View,
    /// The turns behind regressions: each turn's id, and a sentence that says what got worse.
    pub examples: &'a [(String, String)],
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

fn text<'a>(row: &'a Record, field: &str) -> Option<&'a str> {
    row.get(field)?.as_str()
}

fn value(row: &Record, field: &str) -> Value {
    row.get(field).cloned().unwrap_or_default()
}

/// A text on one line, cut to so many characters.
fn excerpt(text: &str, most: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(most).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}
