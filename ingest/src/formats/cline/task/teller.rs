//! States a task, one request after another. Records are keyed by the time of their entry in the panel.

use std::sync::Arc;

use tracewheel_store::EventKind;

use super::asides::{Aside, Asides, is_failure};
use super::steps::Step;
use super::wire::{Entry, FEEDBACK, Metadata};
use crate::evidence::{Author, Head, Mark, PromptKind, Response};
use crate::formats::json::{between, time_of};
use crate::read::{Collector, Thread};

/// With these providers Cline logs the whole prompt as the input, and with the others only what was not cached.
#[rustfmt::skip]
const WHOLE_INPUT_PROVIDERS: &[&str] = &[
    "doubao", "fireworks", "hicap", "litellm", "lmstudio", "oca", "openai", "qwen", "requesty", "xai", "zai",
];

pub(super) struct Teller<'a> {
    pub(super) thread: Thread,
    pub(super) agent: &'static str,
    /// The time of the task's first entry. In a key it keeps apart two people's requests of the same millisecond.
    began: i64,
    metadata: &'a Metadata,
    pub(super) has_history: bool,
    pub(super) author: Arc<Author>,
    asides: Asides,
}

impl<'a> Teller<'a> {
    pub(super) fn new(
        head: Head,
        agent: &'static str,
        began: i64,
        metadata: &'a Metadata,
        has_history: bool,
        out: &mut Collector,
    ) -> Self {
        let (thread, author) = (out.thread(head), Arc::default());
        Self { thread, agent, began, metadata, has_history, author, asides: Asides::default() }
    }

    pub(super) fn tell(mut self, opening: &[Entry], steps: &[Step], out: &mut Collector) {
        self.asides(opening, false, out);
        for (index, step) in steps.iter().enumerate() {
            let next = steps.get(index + 1);
            let (work, rest) = step.entries.split_at(step.entries.iter().take_while(|entry| !entry.is_break()).count());
            self.asides(std::slice::from_ref(step.start), false, out);
            self.response(step, out);
            self.asides(work, false, out);
            let is_refused = self.calls(step, next, out);

            // Without an entry of its own, the failure is known only once the next request has begun.
            let is_untold = next.is_some() && !step.entries.iter().any(is_failure);
            let stop = match step.request.cancel_reason.as_deref() {
                Some("user_cancelled") => Some(EventKind::Interrupt),
                Some(_) if is_untold => Some(EventKind::ApiError),
                _ => None,
            };
            if let Some(kind) = stop {
                let ended = step.exchange.and_then(|exchange| exchange.response.ts);
                let stopped = mark_at(Some(ended.unwrap_or(work.last().unwrap_or(step.start).ts)), out);
                out.event(self.thread, stopped, self.key(step.start, ":stop"), kind, None);
            }
            self.asides(rest, next.is_some() && !is_refused, out);
        }
    }

    pub(super) fn key(&self, entry: &Entry, part: &str) -> String {
        format!("{}-{}{part}", self.began, entry.ts)
    }

    fn asides(&mut self, entries: &[Entry], has_run: bool, out: &mut Collector) {
        for entry in entries {
            let Some(aside) = self.asides.of(entry, has_run) else { continue };
            let (mark, key) = (mark_at(Some(entry.ts), out), self.key(entry, ""));
            match aside {
                Aside::Event(kind) => out.event(self.thread, mark, key, kind, None),
                Aside::Prompt(kind) => {
                    // A sub-task has no turns, so a person's words in it join its parent's.
                    let joins = entry.kind() == FEEDBACK && out.head(self.thread).parent.is_some();
                    let words = Some(entry.text()).filter(|words| !words.trim().is_empty()).unwrap_or("[image]");
                    out.drop_images(entry.images.as_ref().map_or(0, Vec::len));
                    out.prompt(self.thread, mark, key, if joins { PromptKind::MidTurn } else { kind }, Some(words));
                }
            }
        }
    }

    fn response(&mut self, step: &Step, out: &mut Collector) {
        let (request, at) = (&step.request, step.start.ts);
        let info = step.start.model_info.as_ref().or(self.metadata.model_usage.iter().rfind(|used| used.ts <= at));
        let version = self.metadata.environment_history.iter().rfind(|found| found.ts <= at);
        let model = info.and_then(|info| info.model_id.as_deref()).or_else(|| model_in_details(step));
        let model = model.or(self.author.model.as_deref());
        self.author = out.author(model, None, version.and_then(|found| found.cline_version.as_deref()));

        // A request that has none of these is under way or has failed, and a resume deletes it.
        if request.cost.is_none() && request.cancel_reason.is_none() && step.exchange.is_none() {
            return;
        }
        let provider = info.and_then(|info| info.model_provider_id.as_deref()).unwrap_or_default();
        // Roo Code and Kilo Code went over to the whole prompt in late 2025, when they already logged the protocol.
        let usage = request.usage(request.api_protocol.is_some() || WHOLE_INPUT_PROVIDERS.contains(&provider));
        let is_output_final = usage.output.is_some() && request.cancel_reason.is_none();
        let response = Response { usage, is_output_final, author: Arc::clone(&self.author), ..Response::default() };
        let mark = mark_at(Some(at), out);
        out.response(self.thread, mark, self.key(step.start, ""), response);
    }
}

pub(super) fn mark_at(ts: Option<i64>, out: &mut Collector) -> Mark {
    out.mark(ts.and_then(time_of))
}

/// Roo Code and Kilo Code name the model only in what they tell it of its surroundings.
fn model_in_details<'a>(step: &'a Step) -> Option<&'a str> {
    let before = step.exchange.iter().flat_map(|exchange| exchange.before);
    let texts = before.flat_map(|message| message.content.texts()).chain(step.request.request.as_deref());
    texts.rev().find_map(|text| between(text.rsplit_once("# Current Mode\n")?.1, "<model>", "</model>"))
}
