//! What a call sets out to do.

use serde::{Deserialize, Serialize};
use tracewheel_store::Kind;

use super::edits::Edit;
use super::search::Search;
use super::shell;
use super::shell::gist::Gist;
use crate::evidence::is_default;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Intent {
    pub(crate) kind: Kind,
    /// Empty where the arguments name nothing.
    pub(crate) targets: Vec<String>,
    pub(crate) arguments_hash: Option<u64>,
    /// A hash of the URL or query that it asked the web for, once `targets` no longer has all of that.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) address_hash: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) edits: Vec<Edit>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) shown: Shown,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) skill: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) command: Option<shell::Command>,
    /// Only a shell command has a gist.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) gist: Gist,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) search: Option<Search>,
}

/// Which lines of its one file a read shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shown {
    #[default]
    Unknown,
    /// As many as the output has, from this one.
    From(i64),
    /// The output numbers them, if it is a numbered listing at all.
    Numbered,
}

impl Intent {
    /// The paths, commands and names that were taken from the call's arguments.
    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { targets, edits, skill, command, search, .. } = self;
        let paths = edits.iter_mut().map(|edit| &mut edit.path);
        let programs = command.iter_mut().flat_map(|command| &mut command.programs);
        let place = search.iter_mut().flat_map(|search| &mut search.place);
        targets.iter_mut().chain(paths).chain(programs).chain(place).chain(skill)
    }

    /// Equal for calls that ask the web for the same thing, whether or not their text is kept.
    pub(crate) fn address(&self) -> Option<u32> {
        self.address_hash.or_else(|| self.targets.first().map(|target| crate::hash(target) as u32))
    }

    /// Whether its output may hold a test summary, or what git says of a commit or a remote.
    pub(crate) fn may_check(&self) -> bool {
        self.command
            .as_ref()
            .is_some_and(|command| command.check.is_some() || command.runs_hooks() || command.shows_remote)
    }
}
