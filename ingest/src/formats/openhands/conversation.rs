//! What both generations of events say: prompts, responses, calls and their results.

use std::sync::Arc;

use serde_json::Value;
use tracewheel_store::{ErrorClass, EventKind, MessageRole, Time};

use super::endings;
use super::spending::{Spending, Spent};
use super::wire::{Event, owned};
use crate::evidence::{Author, Call, Ending, LOCAL_KEY, Mark, PromptKind, Reply, Response, Usage};
use crate::formats::injected::typed_words;
use crate::formats::mcp;
use crate::meaning::Fault;
use crate::read::{Collector, Thread};
use crate::{HashMap, HashSet};

/// How the agent and its harness start what they say in the user's role.
const NUDGES: [&str; 3] = [
    "Please continue working on the task on whatever approach",
    "Your last response did not include a function call",
    "Your previous response was blocked by the model's content filter",
];
/// No event marks that the agent was killed, so after a longer silence a prompt starts a new turn.
const BUSY_MS: i64 = 60_000;
const INTERRUPT_KEY: &str = "C-c";

pub(super) struct Conversation {
    pub(super) thread: Thread,
    pub(super) spending: Spending,
    /// A trial's task, until an event gives it or the first response comes.
    pub(super) task: Option<String>,
    pub(super) last_at: Option<Time>,
    /// The agent has started on a prompt, and not come to an end.
    pub(super) is_busy: bool,
    /// What tells the latest response from others, while more of its calls may follow.
    pub(super) open: Option<String>,
    /// In 0.x, the running sum of tokens at the last action, if that had one.
    pub(super) counted: Option<Usage>,
    /// In 0.x, a sub-agent is at work, whose events lie among these.
    pub(super) is_delegating: bool,
    has_prompt: bool,
    batch: String,
    author: Arc<Author>,
    response_ids: HashSet<String>,
    /// By the id of its event, and by the model's id for it.
    calls: HashMap<String, Asked>,
    /// The key and the output so far of the command that outlasted its call.
    running: Option<(String, String)>,
    cwd: Option<String>,
}

#[derive(Clone)]
struct Asked {
    key: String,
    batch: String,
    /// What it typed into the running command. Empty for a poll, which is no call.
    input: Option<String>,
}

pub(super) struct Action<'a> {
    pub(super) tool: &'a str,
    pub(super) call_id: Option<&'a str>,
    /// As the model wrote them, and as the agent understood them.
    pub(super) arguments: String,
    pub(super) understood: &'a Value,
    pub(super) is_mcp: bool,
    pub(super) omits_result: bool,
}

impl Conversation {
    pub(super) fn new(thread: Thread) -> Self {
        Self {
            thread,
            spending: Spending::default(),
            task: None,
            last_at: None,
            is_busy: false,
            open: None,
            counted: Some(Usage::default()),
            is_delegating: false,
            has_prompt: false,
            batch: String::new(),
            author: Arc::default(),
            response_ids: HashSet::default(),
            calls: HashMap::default(),
            running: None,
            cwd: None,
        }
    }

    /// A message in the user's role.
    pub(super) fn user(&mut self, mark: Mark, key: String, text: &str, images: usize, out: &mut Collector) {
        out.drop_images(images);
        let head = out.head(self.thread);
        if head.parent.is_some() || self.is_delegating {
            return out.message(self.thread, mark, key, MessageRole::User, text);
        }
        // After a trial's task, the user is the harness.
        let is_harness = head.trial.case.is_some() && self.has_prompt;
        let is_persons = !is_harness && !NUDGES.iter().any(|opening| text.starts_with(opening));
        let Some(typed) = typed_words(text).or((images > 0).then_some("[image]")).filter(|_| is_persons) else {
            return out.message(self.thread, mark, key, MessageRole::System, text);
        };
        let is_soon = mark.at.zip(self.last_at).is_some_and(|(at, last)| at.0 - last.0 <= BUSY_MS);
        self.is_busy &= is_soon;
        (self.has_prompt, self.task) = (true, None);
        let kind = if self.is_busy { PromptKind::MidTurn } else { PromptKind::Typed };
        out.prompt(self.thread, mark, key, kind, Some(typed));
    }

    /// Starts the response that the next calls belong to. A gateway may give every response the same id.
    pub(super) fn response(&mut self, mut mark: Mark, fallback_key: String, spent: Spent, out: &mut Collector) {
        if let Some(task) = self.task.take() {
            self.user(mark, format!("{LOCAL_KEY}task"), &task, 0, out);
            mark = out.mark(mark.at);
        }
        self.batch = spent.id.filter(|id| self.response_ids.insert(id.clone())).unwrap_or(fallback_key);
        self.author = out.author(spent.model.as_deref().or(self.author.model.as_deref()), None, None);
        out.response(self.thread, mark, self.batch.clone(), Response::new(spent.usage, self.author.clone()));
    }

    /// States the listed usages that have no event and lie before this place in the list.
    pub(super) fn unnamed_responses(&mut self, before: usize, at: Option<Time>, out: &mut Collector) {
        for (place, spent) in self.spending.unnamed_before(before) {
            let mark = out.mark(at);
            self.response(mark, format!("{LOCAL_KEY}usage{place}"), spent, out);
        }
    }

    pub(super) fn say(&self, event: &Event, role: MessageRole, text: &str, out: &mut Collector) {
        let mark = out.mark(event.time());
        out.message(self.thread, mark, format!("{}:{role}", event.key()), role, text);
    }

    pub(super) fn call(&mut self, event: &Event, action: Action, out: &mut Collector) {
        self.is_busy = action.tool != "finish" || self.is_delegating;
        let names = [Some(format!("#{}", event.id)), action.call_id.map(str::to_owned)];
        // 0.x logs an action again once the user has confirmed or refused it.
        let needs_consent = event.args["confirmation_state"].is_string();
        let known =
            action.call_id.and_then(|id| self.calls.get(id)).filter(|call| needs_consent && call.batch == self.batch);
        let asked = known.cloned().unwrap_or_else(|| self.state_call(event, &action, out));
        self.calls.extend(names.into_iter().flatten().map(|name| (name, asked.clone())));
    }

    fn state_call(&self, event: &Event, action: &Action, out: &mut Collector) -> Asked {
        let understood = action.understood;
        let is_for_running = self.running.is_some() && understood["reset"] != true;
        let is_input = |command: &&str| is_for_running && (command.is_empty() || understood["is_input"] == true);
        let input = understood["command"].as_str().filter(is_input).map(str::to_owned);
        if input.as_deref() != Some("") {
            let call = Call {
                tool: if action.is_mcp { mcp::name("unknown", action.tool) } else { action.tool.to_owned() },
                batch: self.batch.clone(),
                author: self.author.clone(),
                cwd: self.cwd.clone().or_else(|| out.head(self.thread).cwd.clone()),
                native_id: action.call_id.map(str::to_owned),
                omits_result: action.omits_result,
                ..Call::default()
            };
            let mark = out.mark(event.time());
            out.call(self.thread, mark, event.key(), call, Some(&action.arguments));
        }
        Asked { key: event.key(), batch: self.batch.clone(), input }
    }

    /// The shell keeps its folder between calls. `about` is a result's own object.
    pub(super) fn note_folder(&mut self, about: &Value, out: &mut Collector) {
        self.cwd = owned(&about["metadata"]["working_dir"]).or(self.cwd.take());
        let head = out.head(self.thread);
        head.cwd = head.cwd.take().or_else(|| self.cwd.clone());
    }

    /// Returns whether the call is known, by the id of its event or else by the model's id for it.
    pub(super) fn result(
        &mut self,
        (event_id, call_id): (&Value, Option<&str>),
        mark: Mark,
        reply: Reply,
        output: &str,
        out: &mut Collector,
    ) -> bool {
        let asked = self.calls.get(&format!("#{event_id}")).or_else(|| self.calls.get(call_id?));
        let Some(Asked { key, input, .. }) = asked.cloned() else { return false };
        let Some(input) = input else {
            if reply.ending == Ending::Background || reply.exit_code.is_some() {
                self.running = reply.exit_code.is_none().then(|| (key.clone(), output.to_owned()));
            }
            out.reply(self.thread, mark, key, reply, Some(output));
            return true;
        };
        if !input.is_empty() {
            out.reply(self.thread, mark, key, Reply::flagged(reply.ending == Ending::Error), Some(output));
        }
        if let Some((_, so_far)) = &mut self.running {
            so_far.extend(["\n", output]);
        }
        if let Some((key, whole)) = self.running.take_if(|_| reply.exit_code.is_some()) {
            let ending = if input == INTERRUPT_KEY { Ending::Fault(Fault::Cancelled) } else { Ending::Done };
            out.reply(self.thread, mark, key, Reply { ending, ..reply }, Some(&whole));
        }
        true
    }

    /// The agent drops a reply that it cannot use, and keeps only its complaint.
    pub(super) fn malformed(&self, event: &Event, (tool, class): (&str, ErrorClass), text: &str, out: &mut Collector) {
        let (key, mark) = (event.key(), out.mark(event.time()));
        let call = Call { tool: tool.to_owned(), batch: key.clone(), author: self.author.clone(), ..Call::default() };
        out.call(self.thread, mark, key.clone(), call, None);
        out.reply(self.thread, mark, key, endings::failed(class), Some(text));
    }

    pub(super) fn interrupt(&mut self, mark: Mark, key: String, out: &mut Collector) {
        if std::mem::take(&mut self.is_busy) {
            out.event(self.thread, mark, key, EventKind::Interrupt, None);
        }
    }
}
