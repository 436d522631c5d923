//! The messages of one session.
//!
//! A fork copies messages under new ids and may not say whose they were, so keys are made of what a
//! copy keeps: times, text, token counts and call ids. Rows change in place, so a record's mark comes
//! from its own message, and not from how many records were stated before it.

mod breaks;
mod state;

use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::{EventKind, MessageRole};

pub(super) use self::state::Conversation;
use self::state::{Place, Run};
use super::wire::{AGENT, Message, Part, Session, Tokens};
use super::{calls, tokens};
use crate::evidence::{Call, Head, PromptKind, Response, session_id};
use crate::formats::Unreadable;
use crate::formats::injected::is_from_harness;
use crate::read::{Collector, Reason};

/// Parts that say nothing which the others do not.
const IGNORED_PARTS: [&str; 6] = ["step-start", "step-finish", "snapshot", "patch", "file", "agent"];
/// Comes before a command that the person ran, which is logged as if a model had called it.
const RUN_BY_USER: &str = "The following tool was executed by the user";

impl Conversation {
    pub(super) fn new(mut session: Session, out: &mut Collector) -> Self {
        out.set_extent(session.time.updated.and_then(|updated| updated.0).map_or(0, |updated| updated.0 as u64));
        session.directory =
            session.directory.take().or_else(|| session.location["directory"].as_str().map(str::to_owned));
        let parent = session.parent_id.as_deref().map(|parent| session_id(AGENT, parent));
        let thread = out.thread(Head {
            copies_from: session.forked_from.iter().map(|original| session_id(AGENT, original)).collect(),
            cwd: session.directory.clone(),
            agent_version: session.version.clone(),
            started_at: session.time.start(),
            ..Head::new(AGENT, &session.id).with_parent(parent)
        });
        let major = session.version.as_deref().and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        Self {
            thread,
            counted_by: session.version.clone(),
            logs_idle: major >= Some(2),
            session,
            messages: 0,
            variant: None,
            author: Arc::default(),
            busy: None,
            is_users_command: false,
            run: None,
        }
    }

    /// The messages that follow were written by OpenCode 2, whichever version began the session.
    pub(super) fn upgrade(&mut self) {
        (self.counted_by, self.run, self.is_users_command) = (None, None, false);
    }

    pub(super) fn message(&mut self, message: &Message, out: &mut Collector) {
        let Some(created) = message.time.start() else {
            return out.skip(Reason::BadRecord, "a message has no `time.created`");
        };
        out.set_extent(message.time.end().unwrap_or(created).0 as u64);
        self.messages += 1;
        let place = Place { created, number: self.messages };
        match &*message.role {
            "user" => self.user(message, place, out),
            "assistant" if std::mem::take(&mut self.is_users_command) => {}
            "assistant" => self.assistant(message, place, out),
            "compaction" => self.compaction(message, place, out),
            "idle" => self.idle(message, place, out),
            role => out.skip_unreadable(&Unreadable::UnknownType(role.to_owned())),
        }
    }

    fn user(&mut self, message: &Message, place: Place, out: &mut Collector) {
        let mut typed = Vec::new();
        self.is_users_command = false;
        for (slot, part) in (1..).zip(&message.parts) {
            let mark = place.mark(slot, place.created);
            match &*part.kind {
                "text" if part.synthetic || part.ignored || is_from_harness(&part.text) => {
                    if let Some(skill) = &message.name {
                        out.skill_load(self.thread, mark, place.key(skill), skill, &part.text);
                    }
                    self.is_users_command |= part.text == RUN_BY_USER;
                    out.message(self.thread, mark, place.key(&part.text), MessageRole::System, &part.text);
                }
                "text" | "subtask" => typed.push(unquote(&part.text)),
                "file" if part.mime.starts_with("image/") => out.drop_images(1),
                "compaction" => {
                    let trigger = part.auto.map(|is_auto| if is_auto { "auto" } else { "manual" });
                    out.event(self.thread, mark, place.key("compaction"), EventKind::Compaction, trigger);
                }
                _ => ignore(part, out),
            }
        }
        if typed.is_empty() && message.parts.iter().any(|part| part.kind == "file") {
            typed.push("[file]");
        }
        self.variant = message.variant.clone().or_else(|| message.model.variant.clone()).or_else(|| {
            // What the agent sends by itself goes on with the same settings.
            self.variant.take().filter(|_| typed.is_empty())
        });
        let Some(first) = typed.first() else { return };
        let (mark, key, text) = (place.mark(0, place.created), place.key(first), typed.join("\n"));
        let is_calling = self.run.replace(Run::Open) == Some(Run::Calling) && self.logs_idle;
        if self.session.parent_id.is_some() {
            return out.message(self.thread, mark, key, MessageRole::User, &text);
        }
        let is_busy = self.busy.as_ref().is_some_and(|busy| busy.contains(&place.created));
        let kind = if is_busy || is_calling { PromptKind::MidTurn } else { PromptKind::Typed };
        out.prompt(self.thread, mark, key, kind, Some(&text));
    }

    /// Each step is one response. Early versions put several steps into one message.
    fn assistant(&mut self, message: &Message, place: Place, out: &mut Collector) {
        let (thread, version) = (self.thread, self.session.version.as_deref());
        let model = message.model_id.as_deref().or(message.model.id.as_deref());
        let variant = message.variant.as_deref().or(message.model.variant.as_deref()).or(self.variant.as_deref());
        let author = out.author(model, variant.filter(|variant| *variant != "default"), version);

        self.author = author.clone();
        self.run = Some(match message.finish.as_deref() {
            _ if message.parts.iter().any(calls::is_refused) => Run::Refused,
            Some("tool-calls") => Run::Calling,
            _ => Run::Open,
        });

        let mut steps = message.parts.split_inclusive(|part| part.kind == "step-finish").collect_vec();
        if steps.is_empty() {
            steps.push(&[]);
        }
        let (mut slot, mut call_number) = (0, 0);
        for (index, parts) in steps.into_iter().enumerate() {
            let batch = format!("{}:{index}", place.created.0);
            let logged = parts.last().and_then(|part| part.tokens).or(message.tokens.filter(|_| index == 0));
            let usage = logged
                .and_then(|logged| tokens::usage(logged, self.counted_by.as_deref(), message.provider_id.as_deref()));
            let has = |kinds: &[&str]| parts.iter().any(|part| kinds.contains(&&*part.kind));
            // A response that was cut short has no counts. One that failed before it began is no response.
            let has_ended = has(&["step-finish"]) || message.time.end().is_some();
            if usage.is_some() || (has_ended && has(&["step-start"]) && has(&["text", "reasoning", "tool"])) {
                let Tokens { input, output, cache, .. } = logged.unwrap_or_default();
                let [input, read, output] = [input, cache.read, output].map(|count| count.signed().unwrap_or(0));
                let key = place.key(&format!("{index} {input} {read} {output}"));
                let usage = usage.unwrap_or_default();
                let response = Response { batch: Some(batch.clone()), ..Response::new(usage, author.clone()) };
                out.response(thread, place.mark(slot, place.created), key, response);
            }
            for part in parts {
                slot += 1;
                match &*part.kind {
                    // The arguments are still arriving.
                    "tool" if matches!(&*part.state.status, "pending" | "streaming") => call_number += 1,
                    "tool" => {
                        call_number += 1;
                        let cwd = message.path.cwd.clone().or_else(|| self.session.directory.clone());
                        let call = Call { batch: batch.clone(), author: author.clone(), cwd, ..Call::default() };
                        calls::state(part, call, thread, place.mark(slot, place.created), call_number, out);
                    }
                    "text" | "reasoning" => {
                        let Some(end) = part.time.end().or(message.time.end()) else { continue };
                        let role = match &*part.kind {
                            "reasoning" => MessageRole::Reasoning,
                            _ if message.mode.as_deref() == Some("compaction") => MessageRole::System,
                            _ => MessageRole::Assistant,
                        };
                        out.message(thread, place.mark(slot, end), place.key(&part.text), role, &part.text);
                    }
                    "retry" => self.error(&part.error, place, slot, part.time.start(), out),
                    _ => ignore(part, out),
                }
            }
        }
        if !message.error.is_null() && message.time.end().is_some() {
            self.error(&message.error, place, slot + 1, message.time.end(), out);
            self.run = None;
        }
        self.busy = message.time.end().filter(|_| message.error.is_null()).map(|end| place.created..end);
    }
}

fn ignore(part: &Part, out: &mut Collector) {
    if !IGNORED_PARTS.contains(&&*part.kind) {
        out.skip_unreadable(&Unreadable::UnknownType(part.kind.clone()));
    }
}

/// `opencode run` puts quotation marks around its argument.
fn unquote(text: &str) -> &str {
    let inner = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.replace("\\\"", "").contains('"')).unwrap_or(text)
}
