//! What ends a run or breaks into it: an interrupt, an error or a compaction.

use serde_json::Value;
use tracewheel_store::{EventKind, Time};

use super::state::{Conversation, Place, Run};
use crate::evidence::Response;
use crate::formats::opencode::tokens;
use crate::formats::opencode::wire::Message;
use crate::read::Collector;

impl Conversation {
    /// The request for the summary is paid for, even if the compaction fails.
    pub(super) fn compaction(&self, message: &Message, place: Place, out: &mut Collector) {
        let key = place.key("compaction");
        if let Some(usage) = message.tokens.and_then(|logged| tokens::usage(logged, None, None)) {
            let model = message.model.id.as_deref().or(self.author.model.as_deref());
            let author = out.author(model, None, self.session.version.as_deref());
            out.response(self.thread, place.mark(0, place.created), key.clone(), Response::new(usage, author));
        }
        if !matches!(message.status.as_deref(), Some("running" | "failed")) {
            out.event(self.thread, place.mark(1, place.created), key, EventKind::Compaction, message.reason.as_deref());
        }
    }

    /// A run that ends before or between responses leaves no other sign of how it ended.
    pub(super) fn idle(&mut self, message: &Message, place: Place, out: &mut Collector) {
        self.logs_idle = true;
        let (mark, key) = (place.mark(0, place.created), place.key("idle"));
        match (self.run.take(), message.outcome.as_deref()) {
            (Some(run), Some("interrupted")) if self.session.parent_id.is_none() => {
                out.event(self.thread, mark, key, EventKind::Interrupt, (run == Run::Refused).then_some("refusal"));
            }
            (Some(Run::Open | Run::Calling), Some("failed")) => {
                out.event(self.thread, mark, key, EventKind::ApiError, None)
            }
            _ => {}
        }
    }

    pub(super) fn error(&self, error: &Value, place: Place, slot: usize, at: Option<Time>, out: &mut Collector) {
        let at = at.unwrap_or(place.created);
        let (mark, key) = (place.mark(slot, at), place.key(&at.0.to_string()));
        let is_aborted = error["name"] == "MessageAbortedError" || error["type"] == "aborted";
        if !is_aborted {
            let status =
                error["data"]["statusCode"].as_u64().or(error["status"].as_u64()).map(|status| status.to_string());
            out.event(self.thread, mark, key, EventKind::ApiError, status.as_deref());
        } else if self.session.parent_id.is_none() {
            out.event(
                self.thread,
                mark,
                key,
                EventKind::Interrupt,
                (self.run == Some(Run::Refused)).then_some("refusal"),
            );
        }
    }
}
