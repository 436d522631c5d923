//! What rows can be grouped and filtered by.

use strum::VariantNames;
use tracewheel_store::{ErrorClass, Kind, TaskType};

use crate::calendar::Period;
use crate::error::no_such;
use crate::{Error, Result};

/// Every dimension. To add one whose value is a column of `sessions`, add an entry here and nothing else.
const ENTRIES: &[Entry] = &[
    Entry::new("week", Source::Time(Period::Week)),
    Entry::new("day", Source::Time(Period::Day)),
    Entry::new("month", Source::Time(Period::Month)),
    Entry::column("model").found_in(&["sessions", "model_calls", "tool_calls"]),
    Entry::column("agent").found_in(&["sessions"]),
    Entry::column("agent_version"),
    Entry::column("effort").also("reasoning_effort"),
    Entry::column("project").found_in(&["sessions"]),
    Entry::new("branch", Source::Session("branch")),
    Entry::new("pull_request", Source::PullRequest { is_by_turn: false }).also("pr").found_in(&["turns"]),
    Entry::new("user", Source::Column("user_id")).also("user_id").found_in(&["sessions"]),
    Entry::new("team", Source::Team),
    Entry::column("task_type").one_of(TaskType::VARIANTS),
    Entry::new("prompt_parts", Source::Session("prompt_parts")),
    Entry::new("run", Source::Column("run_id")).also("run_id").found_in(&["sessions"]),
    Entry::new("tag", Source::Tag(None)).also("tags"),
    Entry::new("session", Source::Column("root_session_id")).also("session_id"),
    Entry::new("turn", Source::Column("turn_id")).also("turn_id"),
    Entry::column("tool"),
    Entry::column("kind").one_of(Kind::VARIANTS),
    Entry::column("error_class").one_of(ErrorClass::VARIANTS),
    Entry::column("invalid_reason").one_of(&["malformed", "wrong_path", "redundant", "undone"]),
];

struct Entry {
    name: &'static str,
    other_spelling: Option<&'static str>,
    source: Source,
    values: Values,
}

/// Where the valid values are, if a list of them helps with a mistyped one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Values {
    Any,
    Fixed(&'static [&'static str]),
    /// The values that its column has in these tables.
    Stored(&'static [&'static str]),
}

impl Entry {
    const fn new(name: &'static str, source: Source) -> Self {
        Self { name, other_spelling: None, source, values: Values::Any }
    }

    const fn column(name: &'static str) -> Self {
        Self::new(name, Source::Column(name))
    }

    const fn also(mut self, spelling: &'static str) -> Self {
        self.other_spelling = Some(spelling);
        self
    }

    const fn one_of(mut self, words: &'static [&'static str]) -> Self {
        self.values = Values::Fixed(words);
        self
    }

    const fn found_in(mut self, tables: &'static [&'static str]) -> Self {
        self.values = Values::Stored(tables);
        self
    }

    fn is_spelled(&self, typed: &str) -> bool {
        let plain = plain_name(typed);
        self.name == plain || self.other_spelling == Some(&plain)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dimension {
    /// The field that a row gives it in.
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) values: Values,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// A column of the rows themselves.
    Column(&'static str),
    /// A column of the rows' root session, which is joined when a question names it.
    Session(&'static str),
    /// That of the rows' turn, or where they have no such column, the one that most turns of their session have.
    PullRequest {
        is_by_turn: bool,
    },
    Time(Period),
    Team,
    /// The value of one key, or else every `key=value`.
    Tag(Option<String>),
    /// All of a session's tags as one value.
    AllTags,
}

impl Source {
    /// The column that rows must have for it.
    pub(crate) fn needs(&self) -> &'static str {
        match self {
            Self::Column(column) => column,
            Self::PullRequest { is_by_turn: true } => "turn_id",
            Self::Session(_) | Self::PullRequest { .. } => "root_session_id",
            Self::Time(_) => "started_at",
            Self::Team => "user_id",
            Self::Tag(_) | Self::AllTags => "session_id",
        }
    }

    /// Whether a row's value can come from another session group. A turn can get its pull request from any week.
    pub(crate) fn looks_further(&self) -> bool {
        matches!(self, Self::PullRequest { .. })
    }

    /// The stored column whose text it shows, if it shows one as it is.
    pub(super) fn column(&self) -> Option<&'static str> {
        match self {
            Self::Column(column) | Self::Session(column) => Some(column),
            Self::PullRequest { .. } => Some("pull_request"),
            _ => None,
        }
    }
}

/// The name of every dimension.
pub fn dimension_names() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.name)
}

fn entries(columns: &[String]) -> impl Iterator<Item = &'static Entry> {
    ENTRIES.iter().filter(|entry| columns.iter().any(|column| column == entry.source.needs()))
}

/// The names of the dimensions of rows that have these columns.
pub(crate) fn available(columns: &[String]) -> impl Iterator<Item = &'static str> {
    entries(columns).map(|entry| entry.name)
}

/// A name as typed, in the spelling that the project uses.
pub(crate) fn plain_name(text: &str) -> String {
    text.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The dimension that a filter tests, as it was typed.
pub(crate) fn key_of(filter: &str) -> &str {
    filter.split_once('=').map_or(filter, |(key, _)| key).trim_end_matches('!')
}

/// Whether a filter tests the dimension of this name, in any of its spellings.
pub(crate) fn is_on(filter: &str, name: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.name == name && entry.is_spelled(key_of(filter)))
}

/// Whether these filters choose the same rows of a segment whichever other segments there are.
pub(crate) fn can_narrow(filters: &[String]) -> bool {
    let mut further = ENTRIES.iter().filter(|entry| entry.source.looks_further());
    !further.any(|entry| filters.iter().any(|filter| entry.is_spelled(key_of(filter))))
}

impl Dimension {
    pub(crate) fn parse(text: &str, columns: &[String]) -> Result<Self> {
        if let Some((_, key)) = text.trim().split_once(['.', ':']).filter(|(name, _)| plain_name(name) == "tag") {
            let source = Source::Tag(Some(key.to_owned()));
            return Ok(Self { name: format!("tag.{key}"), source, values: Values::Any });
        }
        let found = entries(columns).find(|entry| entry.is_spelled(text));
        let entry =
            found.ok_or_else(|| Error::Usage(no_such("column here", text, available(columns).chain(["tag.KEY"]))))?;
        let source = match &entry.source {
            Source::PullRequest { .. } => {
                Source::PullRequest { is_by_turn: columns.iter().any(|name| name == "turn_id") }
            }
            source => source.clone(),
        };
        Ok(Self { name: entry.name.to_owned(), source, values: entry.values })
    }

    /// Puts each row in one group only, so that the groups add up to the whole.
    pub(crate) fn without_overlap(self) -> Self {
        if self.source == Source::Tag(None) { Self { source: Source::AllTags, ..self } } else { self }
    }

    pub(crate) fn period(&self) -> Option<Period> {
        if let Source::Time(period) = self.source { Some(period) } else { None }
    }

    pub(crate) fn is_time(&self) -> bool {
        self.period().is_some()
    }
}
