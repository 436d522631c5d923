//! States one session's messages, and the ledger's requests among them.
//!
//! Where there is a ledger, its rows are the responses. It is written before the messages are, outlives those that a
//! person edits away, and is not copied into a fork.

use std::collections::VecDeque;
use std::sync::Arc;

use tracewheel_store::{EventKind, MessageRole, Time};

use super::calls;
use super::wire::{Charge, Counts, Message};
use crate::evidence::{Head, PromptKind, Response, Usage};
use crate::formats::message_blocks::Talk;
use crate::read::Collector;

/// Goose answers these itself.
const LOCAL_COMMANDS: [&str; 4] = ["/clear", "/compact", "/prompts", "/summarize"];

pub(super) struct Conversation<'a> {
    talk: Talk,
    /// The session's latest, for responses that name none.
    model: Option<&'a str>,
    /// The rows that have not been stated yet.
    ledger: VecDeque<Charge>,
    ledger_began: Option<Time>,
    last_prompt: Option<u64>,
}

/// For each message that begins a response, the counts that any of the response's messages has.
///
/// Goose stores a response with several calls as several messages, with each call's result between them.
fn responses(messages: &[Message]) -> Vec<Option<Option<Counts>>> {
    let mut found: Vec<Option<Option<Counts>>> = vec![None; messages.len()];
    // The first and the latest message of the response so far.
    let mut open: Option<(usize, usize)> = None;
    for (index, message) in messages.iter().enumerate() {
        let has_work =
            message.content.0.iter().any(|block| matches!(&*block.kind, "text" | "thinking" | "toolRequest"));
        if !message.is_assistant || message.metadata.is_hidden() || !has_work {
            open = open.filter(|_| message.content.has("toolResponse"));
            continue;
        }
        let own = message.metadata.usage;
        let joined = open.filter(|&(first, latest)| {
            let is_counted = found[first].flatten().is_some();
            let follows = latest + 1 == index;
            let is_further_call =
                message.content.has("toolRequest") && (is_counted || message.at == messages[latest].at);
            if own.is_some() { follows && !is_counted } else { follows || is_further_call }
        });
        let first = joined.map_or(index, |(first, _)| first);
        found[first] = Some(found[first].flatten().or(own));
        open = Some((first, index));
    }
    found
}

impl<'a> Conversation<'a> {
    pub(super) fn new(head: Head, model: Option<&'a str>, ledger: Vec<Charge>, out: &mut Collector) -> Self {
        let ledger_began = ledger.first().and_then(|charge| charge.at);
        Self { talk: Talk::new(head, out), model, ledger: ledger.into(), ledger_began, last_prompt: None }
    }

    pub(super) fn tell(mut self, messages: &[Message], out: &mut Collector) {
        for (index, (message, response)) in messages.iter().zip(responses(messages)).enumerate() {
            let before = index.checked_sub(1).map(|before| &messages[before]);
            let follows_hidden = before.is_some_and(|before| before.metadata.is_hidden());
            if let Some(counts) = response {
                self.response(message, counts, out);
            }
            if !message.is_assistant {
                self.user(message, follows_hidden && before.is_some_and(|before| before.is_assistant), out);
            } else if !message.metadata.is_hidden() {
                self.assistant(message, out);
            } else if follows_hidden {
                // It tells the model to go on from the summary before it.
                self.event(message, EventKind::Compaction, out);
            }
        }
        self.charge_first(self.ledger.len(), out);
    }

    fn response(&mut self, message: &Message, counts: Option<Counts>, out: &mut Collector) {
        let inference = &message.metadata.inference;
        let model = inference.resolved_model.as_deref().or(inference.requested_model.as_deref()).or(self.model);
        self.talk.author = out.author(model, None, None);
        self.talk.batch.clone_from(&message.key);
        let place = counts.and_then(|counts| self.ledger.iter().position(|charge| counts.are_of(charge)));
        if let Some(place) = place {
            self.charge_first(place, out);
            if let Some(charge) = self.ledger.pop_front() {
                self.charge(charge, Some(message.key.clone()), out);
            }
        } else if counts.is_none() && self.ledger_began.is_none_or(|began| message.at < Some(began)) {
            self.talk.response(message.at, &message.key, Usage::default(), out);
        }
    }

    /// Rows that have no message: summaries, and responses that were deleted or are not stored yet.
    fn charge_first(&mut self, count: usize, out: &mut Collector) {
        let author = Arc::clone(&self.talk.author);
        for charge in self.ledger.drain(..count).collect::<Vec<_>>() {
            self.charge(charge, None, out);
        }
        self.talk.author = author;
    }

    fn charge(&mut self, charge: Charge, batch: Option<String>, out: &mut Collector) {
        self.talk.author = out.author(charge.model.as_deref().or(self.model), None, None);
        let response = Response { batch, ..Response::new(charge.usage, Arc::clone(&self.talk.author)) };
        let mark = out.mark(charge.at);
        out.response(self.talk.thread, mark, charge.key, response);
    }

    fn assistant(&mut self, message: &Message, out: &mut Collector) {
        let Message { key, at, content, .. } = message;
        // Each message of a response repeats its thoughts.
        self.talk.say(*at, &self.talk.batch, MessageRole::Reasoning, &content.thoughts(), out);
        self.talk.say(*at, key, MessageRole::Assistant, &content.texts().concat(), out);
        for (index, block) in content.of_kind("toolRequest").enumerate() {
            let (call, arguments) = calls::asked(block);
            self.talk.call(*at, format!("{key}:{index}"), call, arguments.as_deref(), out);
        }
        if content.has("error") {
            self.event(message, EventKind::ApiError, out);
        }
    }

    fn user(&mut self, message: &Message, follows_summary: bool, out: &mut Collector) {
        // A result's message is made before its call runs, so its time says nothing.
        for block in message.content.of_kind("toolResponse") {
            self.talk.result(None, block.id.as_deref(), out, |asked| Some(calls::ending(&asked.tool, block)));
        }
        let is_persons = !message.metadata.is_hidden() && !message.content.has("toolResponse");
        let words = message.content.typed().filter(|words| is_persons && !LOCAL_COMMANDS.contains(words));
        // After a summary, Goose sends the latest prompt again.
        let words = words.filter(|words| !(follows_summary && self.last_prompt == Some(crate::hash(words))));
        if let Some(words) = words {
            self.last_prompt = Some(crate::hash(words));
            self.charge_first(self.ledger.iter().take_while(|charge| charge.at < message.at).count(), out);
        }
        let kind = if message.metadata.steer { PromptKind::MidTurn } else { PromptKind::Typed };
        let at = message.at.filter(|_| !message.content.has("toolResponse"));
        self.talk.user(at, &message.key, words.map(|words| (kind, words)), &message.content, out);
    }

    fn event(&self, message: &Message, kind: EventKind, out: &mut Collector) {
        let mark = out.mark(message.at);
        out.event(self.talk.thread, mark, message.key.clone(), kind, None);
    }
}
