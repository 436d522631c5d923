//! Where a row's records go: their session, mark and key.

use tracewheel_store::EventKind;

use super::wire::{Detail, Row};
use crate::evidence::{LOCAL_KEY, Mark};
use crate::formats::json::parse;
use crate::read::{Collector, Thread};

#[derive(Clone)]
pub(super) struct Place {
    pub(super) thread: Thread,
    pub(super) mark: Mark,
    pub(super) key: String,
}

impl Place {
    pub(super) fn new(row: &Row, thread: Thread, mark: Mark, out: &mut Collector) -> Self {
        let made_up = || format!("{LOCAL_KEY}{}:{}", out.head(thread).id, mark.position);
        Self { thread, mark, key: row.uuid.as_deref().map_or_else(made_up, str::to_owned) }
    }

    pub(super) fn event(&self, kind: EventKind, detail: Option<&str>, out: &mut Collector) {
        out.event(self.thread, self.mark, self.key.clone(), kind, detail);
    }

    pub(super) fn api_error(&self, row: &Row, out: &mut Collector) {
        let status = row.api_error_status.or_else(|| parse::<Detail>(row.error)?.status);
        self.event(EventKind::ApiError, parse::<u16>(status).map(|status| status.to_string()).as_deref(), out);
    }

    /// The mark and key of one block. A row's blocks keep their order.
    pub(super) fn block(&self, index: usize, out: &mut Collector) -> (Mark, String) {
        (out.mark(self.mark.at), format!("{}:{index}", self.key))
    }
}
