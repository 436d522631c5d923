//! Codex's rollouts, in all three generations: bare items, `{type, payload}` lines, and paginated history.

mod calls;
mod cells;
mod items;
pub(super) mod output;
mod polls;
mod responses;
pub(super) mod script;
#[cfg(test)]
mod tests;
mod turns;
mod wire;

use std::sync::Arc;

use serde_json::Value;
use tracewheel_store::{Channel, EventKind, MessageRole, SessionRole};

pub(super) use self::calls::Calls;
use self::responses::Responses;
use self::wire::{IGNORED_ITEMS, IGNORED_TYPES, Line, Payload};
use super::agent::{Agent, Whereabouts, roots};
use super::ids::Ids;
use super::json::{Parts, Shape, Str, parse, rfc3339};
use super::{Adapter, Format, LineAdapter, Unreadable};
use crate::evidence::{Author, Call, Head, LOCAL_KEY, Mark, Response, session_id};
use crate::formats::Shows;
use crate::formats::holds::Holds;
use crate::read::{Collector, Thread};

pub(super) const AGENT: &str = "codex";

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        roots("CODEX_HOME", &[".codex"])
            .iter()
            .flat_map(|root| [root.join("sessions"), root.join("archived_sessions")])
            .collect()
    },
    places: &[Whereabouts {
        agent: "Codex",
        folders: "`~/.codex/sessions`, `~/.codex/archived_sessions`",
        variables: &["CODEX_HOME"],
    }],
    ..Agent::of(&[&ROLLOUT, &EXEC_JSON])
};

static ROLLOUT: Format = Format {
    name: "Codex rollout",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "In early code mode, a command's exit code; a patch failure that a script catches; a sandbox refusal that \
        looks like exit 1. The first generation has no model, tokens or times",
    ),
    recognises: |shape, _| {
        let types = ["session_meta", "turn_context", "response_item", "event_msg"];
        let is_bare_header = !shape.is_array
            && !shape.has("type")
            && shape.has("id")
            && shape.has("timestamp")
            && (shape.has("instructions") || shape.has("git"));
        is_bare_header || shape.has("record_type") || (shape.has("payload") && shape.is("type", &types))
    },
    adapter: Adapter::Lines(|path| {
        // rollout-<time>-<thread id>.jsonl, which names the session when its first line is damaged.
        let name = paths::name(path);
        let named_id = name.strip_prefix("rollout-").and_then(|rest| rest.get(20..56)).map(str::to_owned);
        Box::new(Rollout { named_id, session: None })
    }),
};

static EXEC_JSON: Format = Format {
    name: "codex exec --json",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| shape.is("type", &["thread.started", "turn.started", "turn.completed", "item.completed"]),
    adapter: Adapter::Refused(
        "it omits failed patches, invalid calls, models and times; ingest the same run's rollout from ~/.codex/sessions",
    ),
};

/// Starts of the `user` items that Codex itself writes.
pub(super) const INJECTED: [&str; 3] = ["<", "# AGENTS.md instructions", "Warning: "];

#[derive(Clone)]
struct Rollout {
    named_id: Option<String>,
    session: Option<Session>,
}

#[derive(Clone)]
struct Session {
    thread: Thread,
    is_main: bool,
    /// Lines below this ordinal are the parent's history.
    first_own_ordinal: u64,
    author: Arc<Author>,
    cwd: Option<String>,
    turn_id: Option<String>,
    /// Between a task's start and end: whether it has had its prompt.
    task: Option<bool>,
    /// Whether the running turn is another agent's.
    is_imported: bool,
    goal: Option<String>,
    responses: Responses,
    call_ids: Ids,
    calls: Calls,
}

impl LineAdapter for Rollout {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, text: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let line: Line = match serde_json::from_str(text) {
            // A record that is not read may have any fields.
            Err(_) if Shape::of(text).is_some_and(|shape| shape.is("type", IGNORED_TYPES)) => return Ok(()),
            parsed => parsed?,
        };
        if line.record_type.is_some() {
            return Ok(());
        }
        let is_bare = line.payload.is_none();
        let payload = match line.payload {
            Some(payload) => payload,
            None => serde_json::from_str(text)?,
        };
        let kind = match line.kind.as_deref() {
            None if payload.id.is_some() => "session_meta",
            None => return Err(Unreadable::missing("type")),
            Some(kind) if is_bare && !IGNORED_TYPES.contains(&kind) => "response_item",
            Some(kind) => kind,
        };
        let mark = out.mark(line.timestamp.as_deref().and_then(rfc3339));
        let session = match &mut self.session {
            Some(session) => session,
            None => {
                let header = Some(&payload).filter(|_| kind == "session_meta");
                let id = header.and_then(|header| header.id.as_deref()).or(self.named_id.as_deref());
                let id = id.ok_or_else(|| Unreadable::Bad("no `session_meta` comes before the record".into()))?;
                self.session = Some(Session::open(id, header.unwrap_or(&Payload::default()), mark, out));
                return if kind == "session_meta" { Ok(()) } else { self.line(text, out) };
            }
        };
        if line.ordinal.is_some_and(|ordinal| ordinal < session.first_own_ordinal) {
            return Ok(());
        }
        match kind {
            // A later header is that of the session whose history follows.
            "session_meta" => {
                let head = out.head(session.thread);
                head.copies_from.extend(payload.id.map(|id| session_id(AGENT, &id)).filter(|id| *id != head.id));
            }
            "turn_context" => session.configure(&payload, out),
            "response_item" | "compacted" if session.is_imported => {}
            "response_item" => session.item(&payload, is_bare, mark, out)?,
            "event_msg" => session.event(&payload, mark, out),
            "token_usage_record" => session.responses.record(&payload, session.thread, mark, &session.author, out),
            "compacted" => {
                out.event(session.thread, mark, session.key("compacted", ""), EventKind::Compaction, None);
                session.responses.end();
            }
            kind if IGNORED_TYPES.contains(&kind) => {}
            kind => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Collector) {
        if let Some(session) = self.session {
            session.calls.finish(out);
        }
    }
}

impl Session {
    fn open(id: &str, header: &Payload, mark: Mark, out: &mut Collector) -> Self {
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

    fn configure(&mut self, context: &Payload, out: &mut Collector) {
        let model = context.model.as_deref().or(self.author.model.as_deref());
        self.author = out.author(model, context.effort.as_deref(), self.author.agent_version.as_deref());
        self.cwd = context.cwd.as_deref().map(str::to_owned).or(self.cwd.take());
    }

    /// A key for a record that has no id. A fork replays its parent under new times, so the key is
    /// made of what survives that: the content, the turn, and how far the conversation had come.
    fn key(&self, kind: &str, text: &str) -> String {
        let turn = self.turn_id.as_deref().unwrap_or_default();
        format!("{LOCAL_KEY}{:x}", crate::hash_all([kind, text, turn, self.responses.progress()]))
    }

    fn ran(&mut self, payload: &Payload, mark: Mark, out: &mut Collector) {
        if let Some(id) = payload.call_id.as_deref().or(payload.id.as_deref()) {
            self.calls.ran(&self.call_ids.latest(id), payload, mark, out);
        }
    }

    fn event(&mut self, event: &Payload, mark: Mark, out: &mut Collector) {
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

    fn item(&mut self, item: &Payload, is_bare: bool, mark: Mark, out: &mut Collector) -> Result<(), Unreadable> {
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
