//! The envelope of an event. Each type has fields of its own in `data`, so those are read by name.

use serde::Deserialize;

use crate::evidence::Usage;
use crate::formats::json::{Shape, Str};
use crate::formats::reported::Reported;

pub(super) const START: &str = "session.start";
/// How the types begin. New ones come with most releases, and tell of the interface and not of the work.
#[rustfmt::skip]
const FAMILIES: &[&str] = &[
    "abort", "assistant", "external_tool", "hook", "model", "permission", "session", "skill", "subagent", "system",
    "tool", "tool_search", "user",
];

pub(super) fn is_known(kind: &str) -> bool {
    kind.split('.').next().is_some_and(|family| FAMILIES.contains(&family))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Str<'a>,
    pub(super) timestamp: Option<Str<'a>>,
    pub(super) agent_id: Option<Str<'a>>,
    pub(super) data: Shape<'a>,
}

impl<'a> Row<'a> {
    /// A field of `data`, unless it is empty.
    pub(super) fn text(&self, field: &str) -> Option<String> {
        self.data.get::<String>(field).filter(|text| !text.is_empty())
    }

    pub(super) fn is_set(&self, flag: &str) -> bool {
        self.data.get::<bool>(flag) == Some(true)
    }

    pub(super) fn count(&self, field: &str) -> Option<i64> {
        self.data.get::<Reported>(field)?.count()
    }

    /// An object in `data`, which is empty if there is none.
    pub(super) fn inner(&self, field: &str) -> Shape<'a> {
        self.data.get(field).unwrap_or_default()
    }
}

/// The input includes what was read from the cache and written to it.
pub(super) fn usage(counts: &Shape) -> Usage {
    let count = |field: &str| counts.get::<Reported>(field)?.count();
    Usage {
        output: count("outputTokens"),
        input: count("inputTokens"),
        cache_read: count("cacheReadTokens"),
        cache_write: count("cacheWriteTokens"),
        cache_write_1h: None,
        reasoning: count("reasoningTokens"),
    }
}
