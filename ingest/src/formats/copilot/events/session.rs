//! One session's events, with those of its sub-agents between them.

use std::sync::Arc;

use serde_json::Value;
use tracewheel_store::{EventKind, MessageRole, SessionRole};

use super::calls::Calls;
use super::totals::Totals;
use super::wire::{self, Row, START};
use crate::HashMap;
use crate::evidence::{Author, Call, Head, Mark, PromptKind, Response, Usage};
use crate::formats::Unreadable;
use crate::formats::injected::typed_words;
use crate::formats::json::{Present, rfc3339};
use crate::formats::loose::list;
use crate::formats::side_sessions::{below, side_request};
use crate::read::{Collector, Thread};

#[derive(Clone)]
pub(super) struct Session {
    main: Thread,
    is_transcript: bool,
    version: Option<String>,
    cwd: Option<String>,
    skips_approval: bool,
    /// By their own ids and by those of the calls that started them, since events name either.
    subagents: HashMap<String, Thread>,
    speakers: HashMap<Thread, Speaker>,
    calls: Calls,
    totals: Totals,
}

/// The main agent, or a sub-agent.
#[derive(Clone, Default)]
struct Speaker {
    /// For the versions whose responses name none.
    model: Option<String>,
    effort: Option<String>,
    /// The key and the output tokens of its latest response.
    response: Option<(String, i64)>,
}

impl Session {
    pub(super) fn new(main: Thread, is_transcript: bool) -> Self {
        Self {
            main,
            is_transcript,
            version: None,
            cwd: None,
            skips_approval: false,
            subagents: HashMap::default(),
            speakers: HashMap::default(),
            calls: Calls::default(),
            totals: Totals::default(),
        }
    }

    pub(super) fn row(&mut self, row: &Row, out: &mut Collector) -> Result<(), Unreadable> {
        let mark = out.mark(row.timestamp.as_deref().and_then(rfc3339));
        let (thread, key) = (self.thread_of(row, out), row.id.to_string());
        match &*row.kind {
            START | "session.resume" => self.open(row, out),
            "session.context_changed" => self.cwd = row.text("cwd").or(self.cwd.take()),
            "session.model_change" => self.choose(thread, row, "newModel"),
            "session.auto_mode_resolved" => self.speakers.entry(thread).or_default().model = row.text("chosenModel"),
            "subagent.started" => self.choose(thread, row, "model"),
            "session.permissions_changed" => self.skips_approval = row.is_set("allowAllPermissions"),
            "user.message" => self.user(thread, mark, row, out),
            "assistant.message" => self.assistant(thread, mark, row, out),
            "tool.execution_start" if !self.calls.knows(thread, row) => {
                let author = self.author(thread, row, out);
                let call = self.call(&key, author);
                self.calls.started(thread, mark, row, call, out);
            }
            "tool.execution_complete" if !self.is_transcript && !row.is_set("isUserRequested") => {
                self.learn_model(thread, row.text("model"), out);
                self.calls.completed(thread, mark, row, out)?;
            }
            "permission.completed" => self.calls.decided(thread, mark, row),
            "system.notification" => {
                self.calls.notified(mark, row, out);
                out.message(thread, mark, key, MessageRole::System, &row.text("content").unwrap_or_default());
            }
            "abort" => {
                self.calls.abort(mark, out);
                if !row.data.is("reason", &["autopilot_credit_limit"]) {
                    out.event(thread, mark, key, EventKind::Interrupt, None);
                }
            }
            "skill.invoked" => {
                let [name, text] = ["name", "content"].map(|field| row.text(field).unwrap_or_default());
                out.skill_load(thread, mark, key, &name, &text);
            }
            "session.error" => {
                let status = row.count("statusCode").map(|status| status.to_string());
                out.event(thread, mark, key, EventKind::ApiError, status.as_deref());
            }
            "session.compaction_complete" => self.compacted(thread, mark, row, out),
            "session.info" if row.data.is("infoType", &["rewind"]) => self.totals.may_restart(),
            "session.context_cleared" => self.totals.may_restart(),
            "session.shutdown" => self.totals.shutdown(self.main, mark, row, self.version.as_deref(), out),
            kind if wire::is_known(kind) => {}
            kind => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn thread_of(&mut self, row: &Row, out: &mut Collector) -> Thread {
        let call = row.text(if &*row.kind == "subagent.started" { "toolCallId" } else { "parentToolCallId" });
        let names: Vec<&str> = row.agent_id.as_deref().into_iter().chain(call.as_deref()).collect();
        let (Some(own), Some(spawner)) = (names.first(), names.last()) else { return self.main };
        if let Some(thread) = self.subagents.get(*own) {
            return *thread;
        }
        let (parent, spawned_by) = self.calls.latest(spawner).unzip();
        let head = below(out.head(parent.unwrap_or(self.main)), own, SessionRole::Subagent);
        let thread = out.thread(Head { spawned_by, ..head });
        self.subagents.extend(names.iter().map(|name| ((*name).to_owned(), thread)));
        thread
    }

    fn open(&mut self, row: &Row, out: &mut Collector) {
        let (context, head) = (row.inner("context"), out.head(self.main));
        if &*row.kind == START {
            self.version = row.text("copilotVersion");
            head.started_at = row.text("startTime").as_deref().and_then(rfc3339);
            (head.cwd, head.repository) = (context.get("cwd"), context.get("repository"));
            (head.branch, head.commit) = (context.get("branch"), context.get("headCommit"));
        }
        self.cwd = context.get::<String>("cwd").or(self.cwd.take());
        self.choose(self.main, row, "selectedModel");
        self.totals.may_restart();
    }

    fn choose(&mut self, thread: Thread, row: &Row, field: &str) {
        let speaker = self.speakers.entry(thread).or_default();
        (speaker.model, speaker.effort) = (row.text(field), row.text("reasoningEffort"));
    }

    /// Some versions name the model only on results. The first such name also holds for the responses before it.
    fn learn_model(&mut self, thread: Thread, model: Option<String>, out: &mut Collector) {
        let Some(model) = model else { return };
        if self.speakers.entry(thread).or_default().model.replace(model.clone()).is_none() {
            out.head(thread).model.get_or_insert(model);
        }
    }

    fn author(&mut self, thread: Thread, row: &Row, out: &mut Collector) -> Arc<Author> {
        let (named, speaker) = (row.text("model"), self.speakers.entry(thread).or_default());
        out.author(named.as_deref().or(speaker.model.as_deref()), speaker.effort.as_deref(), self.version.as_deref())
    }

    fn call(&self, batch: &str, author: Arc<Author>) -> Call {
        let (cwd, skips_approval) = (self.cwd.clone(), self.skips_approval);
        Call { batch: batch.to_owned(), author, cwd, skips_approval, ..Call::default() }
    }

    fn user(&self, thread: Thread, mark: Mark, row: &Row, out: &mut Collector) {
        let (key, text) = (row.id.to_string(), row.text("content").unwrap_or_default());
        if thread != self.main {
            return out.message(thread, mark, key, MessageRole::User, &text);
        }
        let has_attachment = row.data.get::<Vec<Present>>("attachments").is_some_and(|all| !all.is_empty());
        let is_persons =
            row.text("source").is_none_or(|source| source == "user") && !row.is_set("isAutopilotContinuation");
        let kind = if row.data.is("delivery", &["steering"]) { PromptKind::MidTurn } else { PromptKind::Typed };
        match typed_words(&text).or(has_attachment.then_some("[attachment]")).filter(|_| is_persons) {
            Some(typed) => out.prompt(thread, mark, key, kind, Some(typed)),
            None => {
                let sent = row.text("transformedContent");
                out.message(thread, mark, key, MessageRole::System, sent.as_deref().unwrap_or(&text));
            }
        }
    }

    /// A response that reasons between its parts comes as several chunks, of which any can have the count.
    fn assistant(&mut self, thread: Thread, mark: Mark, row: &Row, out: &mut Collector) {
        let (id, output, author) = (&*row.id, row.count("outputTokens"), self.author(thread, row, out));
        let latest = &mut self.speakers.entry(thread).or_default().response;
        let continued = latest.take().filter(|_| row.count("chunkIndex").is_some_and(|index| index > 0));
        let is_new = continued.is_none();
        let (key, before) = continued.unwrap_or_else(|| (id.to_owned(), 0));
        let added = (output.unwrap_or(0) - before).max(0);
        *latest = Some((key.clone(), before + added));
        self.totals.add(mark, author.model.as_deref(), is_new, added);
        if is_new {
            self.calls.begin_response(thread);
        }
        if is_new || added > 0 {
            let response = Response::new(Usage { output, ..Usage::default() }, Arc::clone(&author));
            out.response(thread, mark, key.clone(), response);
        }
        for (field, role) in [("reasoningText", MessageRole::Reasoning), ("content", MessageRole::Assistant)] {
            let mark = out.mark(mark.at);
            out.message(thread, mark, format!("{id}:{field}"), role, &row.text(field).unwrap_or_default());
        }
        let requests: Value = row.data.get("toolRequests").unwrap_or_default();
        for (index, request) in list(&requests).iter().enumerate() {
            let (mark, call) = (out.mark(mark.at), self.call(&key, Arc::clone(&author)));
            self.calls.asked(thread, mark, format!("{id}:{index}"), request, call, out);
        }
    }

    /// The request for the summary is in no total.
    fn compacted(&mut self, thread: Thread, mark: Mark, row: &Row, out: &mut Collector) {
        self.totals.may_restart();
        if row.data.get::<bool>("success") != Some(false) {
            out.event(thread, mark, row.id.to_string(), EventKind::Compaction, None);
        }
        let counts = row.inner("compactionTokensUsed");
        let usage = wire::usage(&counts);
        if usage.input.is_some() {
            let author = out.author(counts.get::<String>("model").as_deref(), None, self.version.as_deref());
            side_request(thread, true, mark, row.id.to_string(), Response::new(usage, author), out);
        }
    }
}
