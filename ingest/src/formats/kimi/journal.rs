//! The records of one of Kimi Code's agents. A step is keyed by its own `uuid`, which a fork's copy keeps.

use serde_json::value::RawValue;
use tracewheel_store::{EventKind, Time};

use super::talk::Talk;
use super::wire::{Returned, Words};
use crate::HashMap;
use crate::evidence::{PromptKind, Response};
use crate::formats::Unreadable;
use crate::formats::json::{Parts, Shape, Str, time_of};
use crate::formats::side_sessions::side_request;
use crate::formats::split_usage::SplitUsage;
use crate::read::Collector;

/// How the types begin that hold only the agent's own state, or repeat what others say.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "context.", "cron.", "forked", "full_compaction.", "goal.", "interaction.", "interruptionReminder.", "llm.", "mcp.",
    "micro_compaction.", "permission.", "plan", "plugin.", "prompt.", "runtime.", "staleGuard.", "swarm_mode.", "task.",
    "token_counting.", "tools.", "tower_mode.",
];

pub(super) struct Journal {
    talk: Talk,
    is_running: bool,
    is_compacting: bool,
    /// The time of the step's latest record.
    last_at: Option<Time>,
    /// When a person answered for each call that has no result yet.
    approvals: HashMap<String, Option<Time>>,
}

impl Journal {
    pub(super) fn new(talk: Talk) -> Self {
        Self { talk, is_running: false, is_compacting: false, last_at: None, approvals: HashMap::default() }
    }

    pub(super) fn row(&mut self, kind: &str, row: &Shape, out: &mut Collector) -> Result<(), Unreadable> {
        let (at, thread) = (row.get::<i64>("time").and_then(time_of), self.talk.thread);
        let key = |text: &str| {
            format!("{:016x}", crate::hash_all([kind, at.unwrap_or_default().0.to_string().as_str(), text]))
        };
        match kind {
            "turn.prompt" | "turn.steer" => {
                let said = row.get::<Parts>("input").unwrap_or_default();
                self.prompt(kind == "turn.steer" && self.is_running, row, &said, at, key(&said.text()), out);
                self.is_running = true;
            }
            "turn.cancel" if !row.is("target", &["queued"]) => {
                // It is logged even when nothing runs.
                if std::mem::take(&mut self.is_running) && self.talk.is_main && !row.is("reason", &["aborted"]) {
                    let mark = out.mark(at);
                    out.event(thread, mark, key(""), EventKind::Interrupt, None);
                }
            }
            "turn.cancel" => {}
            "turn.ended" => self.is_running = false,
            "context.append_loop_event" => self.step(&row.get::<Shape>("event").unwrap_or_default(), at, out)?,
            // A person's own name for a model is logged when it is chosen, and the real one with each request.
            "config.update" | "profile.bind" | "llm.request" => {
                let model = row.get::<Str>("model").or_else(|| row.get("modelAlias"));
                let effort = row.get::<Str>("thinkingEffort").or_else(|| row.get("thinkingLevel"));
                let known = &self.talk.author;
                let (model, effort) =
                    (model.as_deref().or(known.model.as_deref()), effort.as_deref().or(known.effort.as_deref()));
                self.talk.author = out.author(model, effort, None);
                let head = out.head(thread);
                head.cwd = head.cwd.take().or_else(|| row.get("cwd"));
            }
            // Each is of one response, whatever its scope says.
            "usage.record" => {
                let usage = row.get::<SplitUsage>("usage").unwrap_or_default().usage();
                if self.talk.author.model.is_none() {
                    self.talk.author = out.author(row.get::<Str>("model").as_deref(), None, None);
                }
                if row.is("usageScope", &["session"]) {
                    let response = Response::new(usage, self.talk.author.clone());
                    let (mark, key) = (out.mark(at), key(&usage.input.unwrap_or(0).to_string()));
                    side_request(thread, self.is_compacting, mark, key, response, out);
                } else {
                    self.talk.respond(at, usage, out);
                }
            }
            "full_compaction.begin" => self.is_compacting = true,
            "full_compaction.complete" | "full_compaction.cancel" => self.is_compacting = false,
            "context.apply_compaction" => {
                let mark = out.mark(at);
                out.event(thread, mark, key(""), EventKind::Compaction, None);
            }
            "permission.set_mode" => self.talk.skips_approval = !row.is("mode", &["manual"]),
            "permission.record_approval_result" => {
                self.approvals.extend(row.get::<String>("toolCallId").map(|id| (id, at)))
            }
            _ if IGNORED.iter().any(|start| kind.starts_with(start)) => {}
            _ => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn prompt(&self, is_steer: bool, row: &Shape, said: &Parts, at: Option<Time>, key: String, out: &mut Collector) {
        let (origin, thread) = (row.get::<Shape>("origin").unwrap_or_default(), self.talk.thread);
        if !(origin.is("trigger", &["user-slash"]) && self.talk.is_main) {
            let kind = if is_steer { PromptKind::MidTurn } else { PromptKind::Typed };
            return self.talk.user(at, key, origin.is("kind", &["user"]).then_some(kind), said, out);
        }
        // The input is the command's expansion.
        let skill = origin.get::<String>("skillName");
        let name = skill.as_ref().map(|skill| format!("skill:{skill}")).or_else(|| origin.get("commandName"));
        let words: Option<String> = origin.get("skillArgs").or_else(|| origin.get("commandArgs"));
        let (mark, typed) = (out.mark(at), format!("/{} {}", name.unwrap_or_default(), words.unwrap_or_default()));
        out.prompt(thread, mark, key.clone(), PromptKind::Command, Some(typed.trim_end()));
        if let Some(skill) = skill {
            out.skill_load(thread, mark, key, &skill, &said.text());
        }
    }

    fn step(&mut self, event: &Shape, at: Option<Time>, out: &mut Collector) -> Result<(), Unreadable> {
        let lacks = |field: &str| Unreadable::Bad(format!("the event has no valid `{field}`"));
        let text = |field: &str| event.get::<String>(field).ok_or_else(|| lacks(field));
        match text("type")?.as_str() {
            "step.begin" => {
                self.is_running = true;
                self.approvals.clear();
                self.talk.begin(text("uuid")?);
            }
            "content.part" => {
                let part = event.get::<Words>("part").ok_or_else(|| lacks("part"))?;
                self.talk.say(at, part.think.as_deref(), part.text.as_deref(), out);
            }
            "tool.call" => {
                let (id, tool) = (text("toolCallId")?, text("name")?);
                // A call is logged only once it is approved, and the wait for that must not pass for the model's time.
                let asked_at = if self.approvals.is_empty() { at } else { self.last_at };
                let arguments = event.get::<&RawValue>("args").map(|json| json.get());
                self.talk.call(asked_at, &id, &tool, arguments, out);
                return Ok(());
            }
            "tool.result" => {
                let (id, returned) =
                    (text("toolCallId")?, event.get::<Returned>("result").ok_or_else(|| lacks("result"))?);
                self.talk.result(at, &id, &returned, self.approvals.remove(&id).flatten(), out);
            }
            "step.end" if event.is("finishReason", &["error"]) => self.talk.event(at, EventKind::ApiError, None, out),
            "step.end" => self.is_running &= !event.is("finishReason", &["end_turn"]),
            kind => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        self.last_at = at;
        Ok(())
    }
}
