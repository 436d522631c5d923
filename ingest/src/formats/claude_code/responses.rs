//! Which rows are one response, and what it used.

use std::sync::Arc;

use tracewheel_store::{SessionRole, Time};

use super::heads::subagent_of;
use super::place::Place;
use super::wire::{self, Message, Row};
use crate::HashMap;
use crate::evidence::{Author, Response, Usage};
use crate::formats::json::{Str, parse};
use crate::read::{Collector, Thread};

/// The server's own requests that a response's counts leave out.
const UNCOUNTED_ITERATIONS: [&str; 2] = ["advisor_message", "compaction"];

/// A gateway can give every response the same id, so a row with a known id may begin another response.
#[derive(Clone, Default)]
pub(super) struct Responses {
    by_id: HashMap<(Thread, u64), Use>,
    /// The suffix of each row that was read, for a log that repeats its history.
    suffixes: HashMap<u64, Option<u64>>,
    /// By session: how many prompts and results there have been.
    seen: HashMap<Thread, Seen>,
    /// The main session's last response, which a later row can say more about.
    last: Option<(Place, Response)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub(super) prompts: u32,
    pub(super) results: u32,
}

/// The latest response under one id.
#[derive(Clone)]
struct Use {
    suffix: Option<u64>,
    request: Option<u64>,
    input: Option<i64>,
    at: Option<Time>,
    seen: Seen,
}

impl Responses {
    pub(super) fn seen(&mut self, thread: Thread) -> &mut Seen {
        self.seen.entry(thread).or_default()
    }

    /// The key of the response that a row belongs to.
    pub(super) fn key(&mut self, row: &Row, message: &Message, place: &Place) -> String {
        let Some(id) = message.id.as_deref().or(row.request_id.as_deref()) else { return place.key.clone() };
        let this = Use {
            suffix: Some(crate::hash(&place.key)),
            request: row.request_id.as_deref().map(crate::hash),
            input: message.usage.as_ref().and_then(|logged| usage(logged).input),
            at: place.mark.at,
            seen: *self.seen(place.thread),
        };
        // A real id has digits. Any other may be the same in a sub-agent's log too.
        let is_constant = !id.bytes().any(|byte| byte.is_ascii_digit());
        let suffix = *self.suffixes.entry(crate::hash(&place.key)).or_insert_with(|| {
            let suffix = match self.by_id.get(&(place.thread, crate::hash(id))) {
                Some(last) if this.follows(last, is_constant || !starts_with_call(message)) => this.suffix,
                Some(last) => last.suffix,
                None => this.suffix.filter(|_| is_constant && this.request.is_none()),
            };
            self.by_id.insert((place.thread, crate::hash(id)), Use { suffix, ..this });
            suffix
        });
        suffix.map_or_else(|| id.to_owned(), |suffix| format!("{id}:{suffix:016x}"))
    }

    pub(super) fn state(&mut self, place: Place, response: Response, out: &mut Collector) {
        out.response(place.thread, place.mark, place.key.clone(), response.clone());
        if out.head(place.thread).parent.is_none() {
            self.last = Some((place, response));
        }
    }

    /// States the last response again, with the working time that the agent gives for its turn.
    pub(super) fn end_work(&mut self, worked_ms: Option<u32>, out: &mut Collector) {
        if let Some((place, response)) = self.last.take() {
            out.response(place.thread, place.mark, place.key, Response { worked_ms, ..response });
        }
    }
}

impl Use {
    /// Calls run while their response is still being written, so a result between two of its calls proves nothing.
    fn follows(&self, last: &Self, is_ended_by_result: bool) -> bool {
        match self.request.zip(last.request) {
            Some((own, earlier)) => own != earlier,
            None if self.at.is_some() && self.at <= last.at => false,
            None if self.seen.prompts != last.seen.prompts => true,
            None => self.seen != last.seen && (is_ended_by_result || self.input != last.input),
        }
    }
}

fn starts_with_call(message: &Message) -> bool {
    message.content.blocks().first().is_some_and(|block| &*block.kind == "tool_use")
}

pub(super) fn is_fast(logged: &wire::Usage) -> bool {
    parse::<Str>(logged.speed).as_deref() == Some("fast")
}

pub(super) fn usage(logged: &wire::Usage) -> Usage {
    Usage {
        input: logged.input_tokens.count(),
        cache_read: logged.cache_read_input_tokens.count(),
        cache_write: logged.cache_creation_input_tokens.count(),
        cache_write_1h: logged.cache_creation.as_ref().and_then(|detail| detail.ephemeral_1h_input_tokens.count()),
        output: logged.output_tokens.count(),
        reasoning: logged.output_tokens_details.as_ref().and_then(|detail| detail.thinking_tokens.count()),
    }
    .with_cache_in_input()
}

/// An advisor has a context and a model of its own, so its requests for one response form a sub-agent.
pub(super) fn state_iterations(logged: &wire::Usage, author: &Arc<Author>, place: &Place, out: &mut Collector) {
    let has_any = logged.iterations.is_some_and(|raw| UNCOUNTED_ITERATIONS.iter().any(|kind| raw.get().contains(kind)));
    let iterations = parse::<Vec<wire::Usage>>(logged.iterations.filter(|_| has_any)).unwrap_or_default();
    for (number, iteration) in iterations.iter().enumerate() {
        let kind = parse::<Str>(iteration.kind).unwrap_or_default();
        if !UNCOUNTED_ITERATIONS.contains(&&*kind) {
            continue;
        }
        let mut head =
            subagent_of(out.head(place.thread), &format!("{}-{}", kind.trim_end_matches("_message"), place.key));
        if &*kind == "compaction" {
            head.role = SessionRole::Compaction;
        }
        let model = parse::<Str>(iteration.model);
        let model = model.as_deref().or(author.model.as_deref());
        let author = out.author(model, None, author.agent_version.as_deref());
        let response = Response { usage: usage(iteration), is_output_final: true, author, ..Response::default() };
        let thread = out.thread(head);
        out.response(thread, place.mark, format!("{}:{number}", place.key), response);
    }
}
