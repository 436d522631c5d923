//! The entries of one session.
//!
//! A message is keyed by its own time and content. Version 1 has no ids and gets random ones when it is next opened,
//! and OpenClaw appends messages again under new ones.

use std::sync::Arc;

use tracewheel_store::{EventKind, MessageRole, SessionRole, Time};

use super::calls::Calls;
use super::prompts::{Said, classify};
use super::wire::{Entry, InnerCall, Message};
use crate::HashSet;
use crate::evidence::{Call, Mark, PromptKind, Response, Usage};
use crate::formats::json::{Shape, parse, rfc3339};
use crate::formats::side_sessions::{below, side_request};
use crate::formats::split_usage::SplitUsage;
use crate::formats::{Unreadable, slash};
use crate::read::{Collector, Thread};

/// A prompt that was queued is logged as soon as the calls have ended. A later one follows a run that died.
const QUEUED_MS: i64 = 2_000;
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "session", "session_info", "model_change", "thinking_level_change", "custom", "label", "leaf", "reset",
    "context_edit",
];

#[derive(Clone)]
pub(super) struct Conversation {
    pub(super) main: Thread,
    pub(super) calls: Calls,
    /// The main thread, or during a heartbeat that of the heartbeats.
    thread: Thread,
    effort: Option<String>,
    /// The provider of the latest response that OpenClaw got itself, and not from another agent.
    provider: Option<String>,
    /// The time of the latest result, until a response follows it.
    answered_at: Option<Time>,
    seen: HashSet<u64>,
}

impl Conversation {
    pub(super) fn new(main: Thread, cwd: Option<String>, is_openclaw: bool) -> Self {
        let calls = Calls::new(cwd, is_openclaw);
        Self { main, calls, thread: main, effort: None, provider: None, answered_at: None, seen: HashSet::default() }
    }

    pub(super) fn entry(&mut self, entry: &Entry, out: &mut Collector) -> Result<(), Unreadable> {
        let (kind, time) = (&*entry.kind, entry.timestamp.as_deref().unwrap_or_default());
        if let Some(level) = entry.thinking_level.as_deref() {
            self.effort = Some(level.to_owned());
        }
        let text = entry.content.as_ref().map(|content| content.text()).unwrap_or_default();
        let text = entry.summary.as_deref().unwrap_or(&text);
        let key = || format!("{:016x}", crate::hash_all([kind, time, text]));
        match (kind, &entry.message) {
            ("message", Some(message)) => return self.message(message, time, out),
            ("message", None) => return Err(Unreadable::Bad("the entry has no `message`".into())),
            ("custom_message" | "compaction" | "branch_summary" | "usage", _) => {
                let (mark, is_compaction) = (out.mark(rfc3339(time)), kind == "compaction");
                out.message(self.thread, mark, key(), MessageRole::System, text);
                if is_compaction {
                    out.event(self.main, mark, key(), EventKind::Compaction, None);
                }
                if let Some(usage) = entry.usage.map(SplitUsage::usage).filter(|usage| usage.input.is_some()) {
                    // An extension can have a summary written by any model.
                    let own = self.calls.asker.author.model.as_deref().filter(|_| entry.from_hook != Some(true));
                    let author = out.author(entry.model.as_deref().or(own), None, None);
                    side_request(self.main, is_compaction, mark, key(), Response::new(usage, author), out);
                }
            }
            _ if IGNORED.contains(&kind) => {}
            _ => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn message(&mut self, message: &Message, time: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let (role, text, calls) = (&*message.role, message.text(), message.calls());
        let ids = calls.iter().filter_map(|call| call.id.as_deref()).chain(message.tool_call_id.as_deref());
        let sent = message.timestamp.map_or(time, |sent| sent.get());
        let inner = message.details.filter(|_| role == "custom").map_or("", |details| details.get());
        let identity = crate::hash_all([role, sent, text.as_str(), inner].into_iter().chain(ids));
        if !self.seen.insert(identity) {
            return Ok(());
        }
        let (key, mark) = (format!("{identity:016x}"), out.mark(rfc3339(time)));
        out.drop_images(message.images());
        match role {
            "user" => self.user(message, &text, mark, key, out),
            "assistant" => self.assistant(message, &text, mark, key, out),
            "toolResult" => {
                self.answered_at = mark.at;
                self.calls.answer(message, &text, mark, out);
                // What sub-agents used is in their own logs, where there are any.
                let is_of_subagents = message.tool_name.as_deref().is_some_and(|tool| tool.starts_with("subagent"));
                let usage = message.usage();
                if usage.input.is_some() && !is_of_subagents {
                    side_request(self.main, false, mark, key, Response::new(usage, Arc::default()), out);
                }
            }
            "custom" if message.custom_type.as_deref() == Some("openclaw.nested-tool.v1") => {
                let call: InnerCall = serde_json::from_str(inner)?;
                self.calls.inner(self.thread, &call, mark, key, out);
            }
            "bashExecution" => {
                let command = format!("!{}", message.command.as_deref().unwrap_or_default());
                out.message(self.main, mark, key, MessageRole::System, &command);
            }
            "custom" | "hookMessage" | "branchSummary" | "compactionSummary" => {
                out.message(self.thread, mark, key, MessageRole::System, &text);
            }
            "system" => {}
            _ => return Err(Unreadable::UnknownType(role.to_owned())),
        }
        Ok(())
    }

    fn user(&mut self, message: &Message, text: &str, mark: Mark, key: String, out: &mut Collector) {
        let main = self.main;
        self.thread = main;
        let is_persons = parse::<Shape>(message.provenance).is_none_or(|source| source.is("kind", &["external_user"]));
        let is_queued = self.answered_at.zip(mark.at).is_some_and(|(answered, at)| at.0 - answered.0 <= QUEUED_MS);
        let said = if text.trim().is_empty() && message.images() > 0 { Said::Typed("[image]") } else { classify(text) };
        if said == Said::Task {
            out.head(main).role = SessionRole::Subagent;
        }
        let is_main = out.head(main).role == SessionRole::Main;
        match said {
            // Its cost would otherwise be that of the last thing a person asked for, however long ago.
            Said::Heartbeat => {
                let head = below(out.head(main), "heartbeats", SessionRole::Warmup);
                self.thread = out.thread(head);
                out.message(self.thread, mark, key, MessageRole::System, text);
            }
            Said::Typed(typed) if is_main && is_persons => {
                let kind = if is_queued { PromptKind::MidTurn } else { PromptKind::Typed };
                let kind = slash::command(typed).map_or(kind, |_| PromptKind::Command);
                out.prompt(main, mark, key, kind, Some(typed));
            }
            Said::Skill(name, words) if is_main && is_persons => {
                let typed = format!("/skill:{name} {words}");
                out.prompt(main, mark, key.clone(), PromptKind::Command, Some(typed.trim_end()));
                out.skill_load(main, mark, key, name, text);
            }
            Said::Task | Said::Typed(_) if is_persons => out.message(main, mark, key, MessageRole::User, text),
            _ => out.message(main, mark, key, MessageRole::System, text),
        }
    }

    fn assistant(&mut self, message: &Message, text: &str, mark: Mark, key: String, out: &mut Collector) {
        let (thread, provider) = (self.thread, message.provider.as_deref());
        if matches!(provider, Some("openclaw" | "clawdbot")) {
            return out.notice(thread, mark, key, text);
        }
        // OpenClaw sums up a run of its own in the same way as it logs one of another agent, which has no other record.
        if message.api.as_deref() != Some("cli") {
            self.provider = provider.map(str::to_owned);
        } else if self.provider.as_deref() == provider {
            return;
        }
        let (usage, thinking, calls) = (message.usage(), message.thinking(), message.calls());
        let stop = message.stop_reason.as_deref().unwrap_or_default();
        let is_cut = matches!(stop, "aborted" | "error");
        let model = message.response_model.as_deref().or(message.model.as_deref());
        let author = out.author(model, self.effort.as_deref(), None);
        let is_empty = usage == Usage::default() && calls.is_empty() && (text.trim(), thinking.trim()) == ("", "");
        if !(is_cut && is_empty) {
            let is_output_final = !is_cut && usage.output.is_some();
            let response = Response { usage, is_output_final, author: Arc::clone(&author), ..Response::default() };
            out.response(thread, mark, key.clone(), response);
        }
        for (name, role, words) in
            [("thinking", MessageRole::Reasoning, &*thinking), ("text", MessageRole::Assistant, text)]
        {
            let mark = out.mark(mark.at);
            out.message(thread, mark, format!("{key}:{name}"), role, words);
        }
        self.answered_at = None;
        self.calls.begin(Call { batch: key.clone(), author, ..Call::default() }, out);
        for (index, call) in calls.into_iter().enumerate() {
            let mark = out.mark(mark.at);
            self.calls.ask(thread, call, mark, format!("{key}:{index}"), is_cut, out);
        }

        let mark = out.mark(mark.at);
        if stop == "error" {
            let status = message.error_message.as_deref().and_then(|error| error.split([' ', ':']).next());
            let status = status.filter(|status| status.len() == 3 && status.parse::<u16>().is_ok());
            out.event(thread, mark, key, EventKind::ApiError, status);
        } else if stop == "aborted" && !self.calls.is_openclaw && out.head(thread).role == SessionRole::Main {
            out.event(thread, mark, key, EventKind::Interrupt, None);
        }
        if stop != "toolUse" {
            self.thread = self.main;
        }
    }
}
