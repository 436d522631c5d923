//! The prompts and steps of one session, as all three formats tell them. A step is one response and its calls.

use std::sync::Arc;

use tracewheel_store::{EventKind, MessageRole, Time};

use super::results;
use super::wire::Returned;
use crate::evidence::{Author, Call, Ending, Head, LOCAL_KEY, Mark, PromptKind, Reply, Response, Usage};
use crate::formats::injected::typed_words;
use crate::formats::json::Parts;
use crate::formats::slash;
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::meaning::Fault;
use crate::read::{Collector, Reason, Thread};

#[derive(Clone)]
pub(super) struct Talk {
    pub(super) thread: Thread,
    pub(super) is_main: bool,
    pub(super) author: Arc<Author>,
    pub(super) skips_approval: bool,
    /// The main session's id, after which sub-agents are named.
    root: String,
    step: Step,
}

#[derive(Clone, Default)]
struct Step {
    key: String,
    /// None until the model has answered. A request that fails is no response.
    mark: Option<Mark>,
    texts: usize,
    calls: usize,
    waiting: Vec<Waiting>,
}

/// Ids such as `Shell:0` recur, so a call is keyed by its step.
#[derive(Clone)]
struct Waiting {
    id: String,
    tool: String,
    key: String,
}

impl Talk {
    pub(super) fn open(head: Head, out: &mut Collector) -> Self {
        let (is_main, root) = (head.parent.is_none(), head.root.clone().unwrap_or_else(|| head.id.clone()));
        let step = Step { key: format!("{LOCAL_KEY}start"), ..Step::default() };
        Self { thread: out.thread(head), is_main, author: Arc::default(), skips_approval: false, root, step }
    }

    /// A message in the user's role. `kind` is None where the log says that no person wrote it.
    pub(super) fn user(
        &self,
        at: Option<Time>,
        key: String,
        kind: Option<PromptKind>,
        said: &Parts,
        out: &mut Collector,
    ) {
        let (thread, mark, text) = (self.thread, out.mark(at), said.text());
        out.drop_images(said.images());
        match (typed_words(&text).or((said.images() > 0).then_some("[image]")), kind) {
            (Some(_), _) if !self.is_main => out.message(thread, mark, key, MessageRole::User, &text),
            (Some(typed), Some(kind)) => {
                let command = slash::command(typed).filter(|_| kind == PromptKind::Typed);
                out.prompt(thread, mark, key.clone(), command.map_or(kind, |_| PromptKind::Command), Some(typed));
                if let Some(skill) = command.and_then(|name| name.strip_prefix("skill:")) {
                    out.event(thread, mark, key, EventKind::SkillLoad, Some(skill));
                }
            }
            _ => out.message(thread, mark, key, MessageRole::System, &text),
        }
    }

    pub(super) fn begin(&mut self, key: String) {
        self.step = Step { key, ..Step::default() };
    }

    /// States the step's response, again if its usage has become known.
    pub(super) fn respond(&mut self, at: Option<Time>, usage: Usage, out: &mut Collector) {
        if self.step.mark.is_none() || usage != Usage::default() {
            let mark = *self.step.mark.get_or_insert_with(|| out.mark(at));
            let response = Response::new(usage, Arc::clone(&self.author));
            out.response(self.thread, mark, self.step.key.clone(), response);
        }
    }

    pub(super) fn say(&mut self, at: Option<Time>, think: Option<&str>, text: Option<&str>, out: &mut Collector) {
        self.respond(at, Usage::default(), out);
        self.step.texts += 1;
        let (mark, key) = (out.mark(at), format!("{}:{}", self.step.key, self.step.texts));
        let role = if think.is_some() { MessageRole::Reasoning } else { MessageRole::Assistant };
        out.message(self.thread, mark, key, role, think.or(text).unwrap_or_default());
    }

    pub(super) fn call(
        &mut self,
        at: Option<Time>,
        id: &str,
        tool: &str,
        arguments: Option<&str>,
        out: &mut Collector,
    ) {
        self.respond(at, Usage::default(), out);
        self.step.calls += 1;
        let (mark, key) = (out.mark(at), format!("{}:{}", self.step.key, self.step.calls));
        self.step.waiting.push(Waiting { id: id.to_owned(), tool: tool.to_owned(), key: key.clone() });
        let call = Call {
            tool: tool.to_owned(),
            batch: self.step.key.clone(),
            author: Arc::clone(&self.author),
            cwd: out.head(self.thread).cwd.clone(),
            native_id: Some(id.to_owned()),
            skips_approval: self.skips_approval,
            ..Call::default()
        };
        out.call(self.thread, mark, key, call, arguments);
    }

    /// The key of the call with this id, if it has no result yet.
    pub(super) fn key_of(&self, id: &str) -> Option<&str> {
        self.step.waiting.iter().find(|call| call.id == id).map(|call| call.key.as_str())
    }

    /// `approved_at` is when a person let the call run.
    pub(super) fn result(
        &mut self,
        at: Option<Time>,
        id: &str,
        returned: &Returned,
        approved_at: Option<Time>,
        out: &mut Collector,
    ) {
        let Some(place) = self.step.waiting.iter().position(|call| call.id == id) else {
            return out.skip(Reason::BadRecord, UNMATCHED_RESULT);
        };
        let Waiting { tool, key, .. } = self.step.waiting.remove(place);
        let (mut reply, output) = results::read(&tool, returned);
        reply.duration_ms = at.zip(approved_at).map(|(at, began)| at.0 - began.0).filter(|ran| *ran >= 0);
        reply.spawned = results::subagent(&tool, &output).map(|name| format!("{}/{name}", self.root));
        let (mark, images) = (out.mark(at), returned.output.images());
        out.drop_images(images);
        // All images get the same words.
        out.reply(self.thread, mark, key, reply, (images == 0).then_some(output.as_str()));
    }

    /// Ends the calls that have no result, and returns whether there were any.
    pub(super) fn cancel(&self, out: &mut Collector) -> bool {
        for call in &self.step.waiting {
            let mark = out.mark(None);
            out.reply(self.thread, mark, call.key.clone(), Reply::ended(Ending::Fault(Fault::Cancelled)), None);
        }
        !self.step.waiting.is_empty()
    }

    /// A step has at most one event of each kind.
    pub(super) fn event(&self, at: Option<Time>, kind: EventKind, detail: Option<&str>, out: &mut Collector) {
        if self.is_main || kind != EventKind::Interrupt {
            let (mark, name) = (out.mark(at), <&str>::from(kind));
            out.event(self.thread, mark, format!("{}:{name}", self.step.key), kind, detail);
        }
    }
}
