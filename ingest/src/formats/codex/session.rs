//! The session of one rollout: its header, its events and the items of its responses.

use std::sync::Arc;

use serde_json::Value;
use tracewheel_store::{EventKind, MessageRole, SessionRole};

use super::calls::Calls;
use super::responses::Responses;
use super::wire::{AGENT, IGNORED_ITEMS, Payload};
use crate::evidence::{Author, Call, Head, LOCAL_KEY, Mark, Response, session_id};
use crate::formats::Unreadable;
use crate::formats::ids::Ids;
use crate::formats::json::{Parts, Str, parse};
use crate::read::{Collector, Thread};

#[derive(Clone)]
pub(super) struct Session {
    pub(super) thread: Thread,
    pub(super) is_main: bool,
    /// Lines below this ordinal are the parent's history.
    pub(super) first_own_ordinal: u64,
    pub(super) author: Arc<Author>,
    pub(super) cwd: Option<String>,
    pub(super) turn_id: Option<String>,
    /// Between a task's start and end: whether it has had its prompt.
    pub(super) task: Option<bool>,
    /// Whether the running turn is another agent's.
    pub(super) is_imported: bool,
    pub(super) goal: Option<String>,
    pub(super) responses: Responses,
    call_ids: Ids,
    pub(super) calls: Calls,
}

impl Session {
    pub(super) fn open(id: &str, header: &Payload, mark: Mark, out: &mut Collector) -> Self {
        let owned = |text: &Option<Str>| text.as_deref().map(str::to_owned);
        let source: Value = parse(header.source).unwrap_or_default();
        let spawner = source["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
        let root = header.session_id.as_deref().filter(|root| *root != id);
        let is_subagent = header.parent_thread_id.is_some() || source.get("subagent").is_some();
        let parent = header.parent_thread_id.as_deref().or(spawner).or(root).filter(|_| is_subagent);
        let git = header.git.as_ref();
        let thread = out.thread(Head {
            role: if is_subagent { SessionRole::Subagent } else { SessionRole::Main },
            parent: parent.map(|parent| session_id(AGENT, parent)),
            root: root.filter(|_| is_subagent).map(|root| session_id(AGENT, root)),
            copies_from: header.forked_from_id.iter().map(|original| session_id(AGENT, original)).collect(),
            cwd: owned(&header.cwd),
            repository: git.and_then(|git| owned(&git.repository_url)),
            branch: git.and_then(|git| owned(&git.branch)),
            commit: git.and_then(|git| owned(&git.commit_hash)),
            started_at: mark.at,
            ..Head::new(AGENT, id)
        });
        Self {
            thread,
            is_main: !is_subagent,
            first_own_ordinal: header.subagent_history_start_ordinal.unwrap_or(0),
            author: out.author(None, None, header.cli_version.as_deref()),
            cwd: owned(&header.cwd),
            turn_id: None,
            task: None,
            is_imported: false,
            goal: None,
            responses: Responses::default(),
            call_ids: Ids::default(),
            calls: Calls::new(thread),
        }
    }

    pub(super) fn configure(&mut self, context: &Payload, out: &mut Collector) {
        let model = context.model.as_deref().or(self.author.model.as_deref());
        self.author = out.author(model, context.effort.as_deref(), self.author.agent_version.as_deref());
        self.cwd = context.cwd.as_deref().map(str::to_owned).or(self.cwd.take());
    }

    /// A key for a record that has no id. A fork replays its parent under new times, so the key is
    /// made of what survives that: the content, the turn, and how far the conversation had come.
    pub(super) fn key(&self, kind: &str, text: &str) -> String {
        let turn = self.turn_id.as_deref().unwrap_or_default();
        format!("{LOCAL_KEY}{:x}", crate::hash_all([kind, text, turn, self.responses.progress()]))
    }

    fn ran(&mut self, payload: &Payload, mark: Mark, out: &mut Collector) {
        if let Some(id) = payload.call_id.as_deref().or(payload.id.as_deref()) {
            self.calls.ran(&self.call_ids.latest(id), payload, mark, out);
        }
    }

    pub(super) fn event(&mut self, event: &Payload, mark: Mark, out: &mut Collector) {
        let happened = |kind, session: &Self, out: &mut Collector| {
            out.event(session.thread, mark, session.key(&event.kind, ""), kind, None);
        };
        match (&*event.kind, &event.item) {
            ("task_started" | "turn_started", _) => self.start_task(event.turn_id.as_deref(), out),
            ("task_complete" | "turn_complete", _) if self.is_imported => (self.task, self.is_imported) = (None, false),
            _ if self.is_imported => self.responses.inherit(event),
            ("thread_goal_updated", _) => self.set_goal(event, mark, out),
            ("user_message", _) => self.prompt(&parse::<Str>(event.message).unwrap_or_default(), mark, out),
            ("item_completed", Some(item)) if &*item.kind == "UserMessage" => {
                self.prompt(&item.content.text(), mark, out)
            }
            ("item_completed", Some(item)) => self.ran(item, mark, out),
            ("exec_command_end" | "patch_apply_end" | "mcp_tool_call_end", _) => self.ran(event, mark, out),
            ("token_count", _) => self.responses.count(event, self.thread, mark, &self.author, out),
            ("task_complete" | "turn_complete" | "turn_aborted", _) => {
                if event.error.is_some() {
                    happened(EventKind::ApiError, self, out);
                } else if self.is_main && parse::<Str>(event.reason).as_deref() == Some("interrupted") {
                    happened(EventKind::Interrupt, self, out);
                }
                self.task = None;
                self.responses.end();
            }
            ("error" | "stream_error", _) => happened(EventKind::ApiError, self, out),
            // The other events drive the display, and repeat the items.
            _ => {}
        }
    }

    pub(super) fn item(
        &mut self,
        item: &Payload,
        is_bare: bool,
        mark: Mark,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        match (&*item.kind, item.role.as_deref()) {
            ("message", Some("user")) => self.user_item(&item.content, is_bare, mark, out),
            ("message", Some("assistant")) => {
                self.model_item(is_bare, mark, out);
                let text = item.content.text();
                out.message(self.thread, mark, self.key("said", &text), MessageRole::Assistant, &text);
            }
            ("message", _) => {}
            ("reasoning", _) => {
                self.model_item(is_bare, mark, out);
                let summary = parse::<Parts>(item.summary).unwrap_or_default();
                let text = summary.text();
                out.message(self.thread, mark, self.key("thought", &text), MessageRole::Reasoning, &text);
            }
            (kind, _) if kind.ends_with("_call") => {
                let batch = self.model_item(is_bare, mark, out);
                let id = item.call_id.as_deref().or(item.id.as_deref());
                let key = match id {
                    Some(id) => {
                        self.call_ids.key(id, self.responses.occasion(id, item.arguments.map_or("", |raw| raw.get())))
                    }
                    None => self.key(kind, item.action.map_or("", |action| action.get())),
                };
                self.responses.passed(&key);
                let native_id = id.filter(|id| *id != key).map(str::to_owned);
                let (author, cwd) = (self.author.clone(), self.cwd.clone());
                let call = Call { batch, author, cwd, native_id, ..Call::default() };
                self.calls.call(item, key, call, mark, out);
            }
            (kind, _) if kind.ends_with("_output") => {
                let id = item.call_id.as_deref().ok_or_else(|| Unreadable::Bad("an output has no `call_id`".into()))?;
                self.responses.close();
                self.calls.output(&self.call_ids.latest(id), &item.output, mark, out);
            }
            (kind, _) if IGNORED_ITEMS.contains(&kind) => {}
            (kind, _) => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    /// Returns the name of the response that the item is part of.
    fn model_item(&mut self, is_bare: bool, mark: Mark, out: &mut Collector) -> String {
        let batch = self.responses.item(mark);
        if is_bare {
            // The first generation logs no usage, so its responses are known only by their items.
            let response = Response { author: self.author.clone(), ..Response::default() };
            out.response(self.thread, mark, batch.clone(), response);
            self.responses.passed(&batch);
        }
        batch
    }
}
