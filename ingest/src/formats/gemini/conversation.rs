//! The messages of one session. A message is written again, whole, each time that it changes.

use itertools::Itertools;
use tracewheel_store::{EventKind, MessageRole, Time};

use super::calls;
use super::wire::{Header, Message, Tokens, images, texts};
use crate::HashSet;
use crate::evidence::{Call, LOCAL_KEY, PromptKind, Response, Usage};
use crate::formats::Unreadable;
use crate::formats::ids::{Ids, is_counter};
use crate::formats::json::{between, rfc3339};
use crate::read::{Collector, Thread};

/// Starts of the `user` text that the agent itself writes.
const INJECTED: [&str; 3] = ["<session_context>", "<hook_context>", "System: Please continue."];
const SUMMARY: &str = "<state_snapshot>";
const ATTACHED_FILES: &str = "--- Content from referenced files ---";

pub(super) struct Conversation {
    thread: Thread,
    /// Whether the history is being written again, under new ids and times.
    is_replaying: bool,
    prompts: HashSet<u64>,
    /// The turn's latest response.
    response: Option<String>,
    /// The user messages, notices and calls that have been stated.
    stated: HashSet<String>,
    answered: HashSet<String>,
    call_ids: Ids,
    was_refused: bool,
}

impl Conversation {
    pub(super) fn new(thread: Thread) -> Self {
        Self {
            thread,
            is_replaying: false,
            prompts: HashSet::default(),
            response: None,
            stated: HashSet::default(),
            answered: HashSet::default(),
            call_ids: Ids::default(),
            was_refused: false,
        }
    }

    pub(super) fn update(&mut self, update: &Header, out: &mut Collector) {
        extend(update.last_updated.as_deref().and_then(rfc3339), out);
        let has_history = !self.stated.is_empty();
        for message in &update.messages {
            self.is_replaying |= has_history;
            let read = serde_json::from_str(message.get()).map_err(Unreadable::from);
            if let Err(unreadable) = read.and_then(|message| self.message(&message, out)) {
                out.skip_unreadable(&unreadable);
            }
        }
        self.end_replay();
    }

    pub(super) fn end_replay(&mut self) {
        self.is_replaying = false;
    }

    pub(super) fn message(&mut self, message: &Message, out: &mut Collector) -> Result<(), Unreadable> {
        let at = message.timestamp.as_deref().and_then(rfc3339);
        extend(at, out);
        match &*message.kind {
            "user" => self.user(message, at, out),
            "gemini" => self.model(message, at, out),
            "info" | "warning" | "error" => self.notice(message, at, out),
            kind => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn user(&mut self, message: &Message, at: Option<Time>, out: &mut Collector) {
        let key = message.id.to_string();
        // Results are repeated as user messages.
        let is_result = message.content.blocks().iter().any(|part| part.function_response.is_some());
        if is_result || !self.stated.insert(key.clone()) {
            return;
        }
        let (thread, mark) = (self.thread, out.mark(at));
        let (injected, mut typed): (Vec<&str>, Vec<&str>) = texts(&message.content)
            .into_iter()
            .take_while(|text| text.trim() != ATTACHED_FILES)
            .partition(|text| INJECTED.iter().any(|start| text.trim_start().starts_with(start)));
        let context = injected.join("\n");
        let head = out.head(thread);
        let is_main = head.parent.is_none();
        head.cwd = head.cwd.take().or_else(|| workspace(&context));
        // Every session's context has the same id.
        out.message(thread, mark, format!("{LOCAL_KEY}{key}"), MessageRole::System, &context);

        if let shown @ [_, ..] = &texts(&message.display_content)[..] {
            typed = shown.to_vec();
        }
        let images = images(&message.content);
        out.drop_images(images);
        let text = if typed.is_empty() && images > 0 { "[image]".to_owned() } else { typed.join("\n") };
        let text = text.trim();
        if text.starts_with('<') && text.contains(SUMMARY) {
            self.is_replaying = true;
            out.event(thread, mark, key.clone(), EventKind::Compaction, None);
            out.message(thread, mark, key, MessageRole::System, text);
        } else if !text.is_empty() && (self.prompts.insert(crate::hash(text)) || !self.is_replaying) {
            (self.response, self.was_refused) = (None, false);
            if is_main {
                out.prompt(thread, mark, key, PromptKind::Typed, Some(text));
            } else {
                out.message(thread, mark, key, MessageRole::User, text);
            }
        }
    }

    fn model(&mut self, message: &Message, at: Option<Time>, out: &mut Collector) {
        let tool_calls = message.tool_calls.as_deref().unwrap_or_default();
        let is_bare = message.model.is_none() && message.tokens.is_none() && tool_calls.is_empty();
        self.is_replaying = is_bare && !message.content.blocks().is_empty();
        if self.is_replaying {
            return;
        }
        let (thread, id) = (self.thread, &*message.id);
        let author = out.author(message.model.as_deref(), None, None);
        let text = texts(&message.content).concat();
        let thoughts = message.thoughts.iter().flatten();
        let thoughts = thoughts.map(|thought| format!("{}\n{}", &*thought.subject, &*thought.description)).join("\n\n");

        // Where a notice comes between a response and its calls, they get an empty message of their own.
        let is_empty = message.tokens.is_none() && text.is_empty() && thoughts.is_empty();
        let batch = self.response.take().filter(|_| is_empty).unwrap_or_else(|| {
            let usage = message.tokens.as_ref().map(usage).unwrap_or_default();
            let mark = out.mark(at);
            out.response(thread, mark, id.to_owned(), Response::new(usage, author.clone()));
            id.to_owned()
        });
        for (part, role, text) in
            [("thoughts", MessageRole::Reasoning, thoughts), ("text", MessageRole::Assistant, text)]
        {
            let mark = out.mark(at);
            out.message(thread, mark, format!("{id}:{part}"), role, &text);
        }

        let keys = tool_calls.iter().enumerate().map(|(index, call)| match call.id.as_deref() {
            Some(call_id) if is_counter(call_id) => self.call_ids.key(call_id, crate::hash(id)),
            // A history that is written again has its calls under new messages.
            Some(call_id) => call_id.to_owned(),
            None => format!("{LOCAL_KEY}{id}:{index}"),
        });
        let keys = keys.collect_vec().into_iter().zip(tool_calls);
        for (key, logged) in keys.clone().filter(|(key, _)| self.stated.insert(key.clone())) {
            let (tool, cwd) = (calls::tool(logged), out.head(thread).cwd.clone());
            let native_id = logged.id.as_deref().filter(|call_id| *call_id != key).map(str::to_owned);
            let call = Call { tool, batch: batch.clone(), author: author.clone(), cwd, native_id, ..Call::default() };
            let mark = out.mark(at);
            out.call(thread, mark, key, call, logged.args.as_ref().map(ToString::to_string).as_deref());
        }
        // The first result is the whole one: old outputs are masked later, to save context.
        for (key, logged) in keys.filter(|(key, call)| calls::has_ended(call) && self.answered.insert(key.clone())) {
            let (reply, output) = calls::result(logged);
            self.was_refused = output.as_deref().is_some_and(calls::is_refusal);
            out.drop_images(images(&logged.result));
            let mark = out.mark(logged.timestamp.as_deref().and_then(rfc3339).or(at));
            out.reply(thread, mark, key, reply, output.as_deref());
        }
        self.response = Some(batch);
    }

    fn notice(&mut self, message: &Message, at: Option<Time>, out: &mut Collector) {
        let key = message.id.to_string();
        if !self.stated.insert(key.clone()) {
            return;
        }
        let (thread, mark) = (self.thread, out.mark(at));
        let text = texts(&message.content).join("\n");
        if text.starts_with("Request cancelled") && out.head(thread).parent.is_none() {
            out.event(thread, mark, key, EventKind::Interrupt, self.was_refused.then_some("refusal"));
        } else if text.starts_with("[API Error") {
            out.event(thread, mark, key.clone(), EventKind::ApiError, None);
            out.message(thread, mark, key, MessageRole::System, &text);
        } else {
            out.message(thread, mark, key, MessageRole::System, &text);
        }
    }
}

/// A document changes in place, and a resumed one goes on as lines, so only time compares their versions.
fn extend(at: Option<Time>, out: &mut Collector) {
    out.set_extent(at.map_or(0, |at| at.0.max(0) as u64));
}

/// The first workspace folder in the context that opens a session.
fn workspace(context: &str) -> Option<String> {
    between(context, "**Workspace Directories:**\n  - ", "\n").map(str::to_owned)
}

/// The log keeps thoughts apart from the output, and what server-side tools added apart from the input.
fn usage(tokens: &Tokens) -> Usage {
    let reasoning = tokens.thoughts.count();
    Usage {
        input: tokens.input.count().map(|prompt| prompt + tokens.tool.count().unwrap_or(0)),
        cache_read: tokens.cached.count(),
        output: tokens.output.count().map(|visible| visible + reasoning.unwrap_or(0)),
        reasoning,
        ..Usage::default()
    }
}
