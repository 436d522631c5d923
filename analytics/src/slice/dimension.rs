//! What rows can be grouped and filtered by.

use strum::VariantNames;
use tracewheel_store::{ErrorClass, Kind, TaskType};

use crate::error::no_such;
use crate::{Error, Result};

/// Each public name, and the column that a facts table needs for it.
const NAMES: [(&str, &str); 18] = [
    ("week", "started_at"),
    ("day", "started_at"),
    ("model", "model"),
    ("agent", "agent"),
    ("agent_version", "agent_version"),
    ("effort", "effort"),
    ("project", "project"),
    ("user", "user_id"),
    ("team", "user_id"),
    ("task_type", "task_type"),
    ("run", "run_id"),
    ("tag", "root_session_id"),
    ("session", "root_session_id"),
    ("turn", "turn_id"),
    ("tool", "tool"),
    ("kind", "kind"),
    ("error_class", "error_class"),
    ("invalid_reason", "invalid_reason"),
];

const OTHER_SPELLINGS: [(&str, &str); 6] = [
    ("user_id", "user"),
    ("run_id", "run"),
    ("session_id", "session"),
    ("turn_id", "turn"),
    ("tags", "tag"),
    ("reasoning_effort", "effort"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dimension {
    /// The field that a row gives it in.
    pub(crate) name: String,
    pub(crate) source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Column(&'static str),
    Week,
    Day,
    Team,
    /// The value of one key, or else every `key=value`.
    Tag(Option<String>),
}

/// The dimensions of rows that have these columns.
pub(crate) fn available(columns: &[String]) -> impl Iterator<Item = (&'static str, &'static str)> {
    NAMES.into_iter().filter(|(_, needed)| columns.iter().any(|column| column == needed))
}

/// A name as typed, in the spelling that the project uses.
pub(crate) fn plain_name(text: &str) -> String {
    text.trim().to_lowercase().replace(['-', ' '], "_")
}

impl Dimension {
    pub(crate) fn parse(text: &str, columns: &[String]) -> Result<Self> {
        if let Some((_, key)) = text.trim().split_once(['.', ':']).filter(|(name, _)| plain_name(name) == "tag") {
            return Ok(Self { name: format!("tag.{key}"), source: Source::Tag(Some(key.to_owned())) });
        }
        let plain = plain_name(text);
        let wanted = OTHER_SPELLINGS.iter().find(|(other, _)| *other == plain).map_or(&*plain, |(_, name)| name);
        let Some((name, column)) = available(columns).find(|(name, _)| *name == wanted) else {
            let valid = available(columns).map(|(name, _)| name).chain(["tag.KEY"]);
            return Err(Error::Usage(no_such("column here", text, valid)));
        };
        let source = match name {
            "week" => Source::Week,
            "day" => Source::Day,
            "team" => Source::Team,
            "tag" => Source::Tag(None),
            _ => Source::Column(column),
        };
        Ok(Self { name: name.to_owned(), source })
    }

    pub(crate) fn is_time(&self) -> bool {
        matches!(self.source, Source::Week | Source::Day)
    }

    /// Every value that it can have, where that is fixed.
    pub(crate) fn vocabulary(&self) -> Option<&'static [&'static str]> {
        match &*self.name {
            "kind" => Some(Kind::VARIANTS),
            "error_class" => Some(ErrorClass::VARIANTS),
            "task_type" => Some(TaskType::VARIANTS),
            "invalid_reason" => Some(&["malformed", "wrong_path", "redundant", "undone"]),
            _ => None,
        }
    }
}
