//! A record in a family's timeline, and what all rows of the family share.

use tracewheel_store::EventKind;
use tracewheel_store::tables::Event;

use super::spot::Id;
use crate::Rules;
use crate::evidence::{Author, Head, Record};
use crate::meaning::{model_name, names_no_model};

/// A counted record, in the family's timeline.
pub(super) struct Entry<'a> {
    /// Its member, and its place in that member's log.
    pub(super) origin: (usize, usize),
    /// Its session's head, merged over the channels.
    pub(super) head: &'a Head,
    pub(super) record: &'a Record,
    pub(super) seq: i64,
    pub(super) turn: Option<Id>,
}

/// What all rows of a family share.
pub(super) struct Family<'a> {
    pub(super) root: &'a str,
    /// The root's head, or a sub-agent's where the root's log is absent.
    pub(super) main: &'a Head,
    pub(super) rules: &'a Rules,
}

impl Family<'_> {
    pub(super) fn logged_model<'a>(&'a self, head: &'a Head, author: &'a Author) -> Option<&'a str> {
        author
            .model
            .as_deref()
            .or(head.model.as_deref())
            .or(self.main.model.as_deref())
            .or(head.labels.model.as_deref())
    }

    pub(super) fn model(&self, head: &Head, author: &Author) -> Option<String> {
        let name = model_name(self.logged_model(head, author)?, self.rules);
        Some(if names_no_model(&name) { model_name(head.labels.model.as_deref()?, self.rules) } else { name })
    }

    pub(super) fn version(&self, author: &Author) -> Option<String> {
        author.agent_version.clone().or_else(|| self.main.agent_version.clone())
    }

    pub(super) fn event(
        &self,
        entry: &Entry,
        kind: EventKind,
        detail: Option<String>,
        size_bytes: Option<i64>,
    ) -> Event {
        Event {
            session_id: entry.head.id.clone(),
            root_session_id: self.root.to_owned(),
            turn_id: entry.turn.map(Id::text),
            seq: entry.seq,
            started_at: entry.record.time(),
            kind,
            detail,
            size_bytes,
        }
    }
}
