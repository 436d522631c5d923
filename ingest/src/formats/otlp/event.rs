//! What the log records of Claude Code, Codex and Gemini CLI have in common.

use tracewheel_store::{EventKind, SessionRole};

use super::item::{Item, NANOS_PER_MS, mark};
use super::session;
use crate::evidence::{Head, LOCAL_KEY, Mark, Response, Usage};
use crate::formats::Unreadable;
use crate::read::{Collector, Thread};

/// One record, which is logged when the thing that it tells of has ended.
pub(super) struct Event<'a> {
    pub(super) item: &'a Item,
    pub(super) thread: Thread,
    /// The record's own key, for what has no id.
    pub(super) key: String,
    pub(super) start: Mark,
    pub(super) end: Mark,
    pub(super) duration_ms: Option<i64>,
}

/// The head of the main session that this attribute names.
pub(super) fn main_head(item: &Item, agent: &str, attribute: &str) -> Result<Head, Unreadable> {
    let id = item.inherited(&[attribute]).ok_or_else(|| Unreadable::Bad(format!("an event has no `{attribute}`")))?;
    // Their `user.id` is that of an installation.
    Ok(Head { user: item.inherited(&["user.email", "enduser.id"]).map(str::to_owned), ..Head::new(agent, id) })
}

pub(super) fn child_head(main: Head, name: &str, role: SessionRole) -> Head {
    let id = format!("{}/{name}", main.id);
    Head { id, native_id: Some(name.to_owned()), parent: Some(main.id.clone()), role, ..main }
}

impl<'a> Event<'a> {
    pub(super) fn new(item: &'a Item, head: Head, out: &mut Collector) -> Self {
        let duration_ms = item.attributes.count(&["duration_ms"]);
        let step = item.attributes.count(&["event.sequence"]).unwrap_or(0) as u64;
        let began = item.end.checked_sub(duration_ms.unwrap_or(0) as u64 * NANOS_PER_MS).unwrap_or(item.end);
        Self {
            item,
            thread: session::open(item, head, out),
            key: format!("{LOCAL_KEY}{:x}", item.digest()),
            start: mark(began, step),
            end: mark(item.end, step),
            duration_ms,
        }
    }

    /// The sender's id, where this version has it.
    pub(super) fn key_by(&self, attribute: &str) -> String {
        self.item.attributes.word(&[attribute]).unwrap_or(&self.key).to_owned()
    }

    /// None unless the sender is set to log prompts.
    pub(super) fn prompt_text(&self) -> Option<&'a str> {
        self.item.attributes.word(&["prompt"]).filter(|text| !matches!(*text, "<REDACTED>" | "[REDACTED]"))
    }

    pub(super) fn respond(&self, usage: Usage, version: Option<&str>, out: &mut Collector) {
        let attributes = &self.item.attributes;
        let effort = attributes.word(&["effort", "model_reasoning_effort"]);
        let author = out.author(attributes.word(&["model"]), effort, version);
        out.response(self.thread, self.start, self.key_by("request_id"), Response::new(usage, author));
    }

    /// `detail` is the attribute that says more.
    pub(super) fn happened(&self, kind: EventKind, detail: &str, out: &mut Collector) {
        let detail = self.item.attributes.text(&[detail]);
        out.event(self.thread, self.end, self.key.clone(), kind, detail.as_deref());
    }
}
