//! The events of one of Kimi CLI's agents, which have no ids. A step is keyed by its prompt and its number.

use serde::de::IgnoredAny;
use tracewheel_store::{EventKind, Time};

use super::talk::Talk;
use super::wire::{Envelope, Payload};
use crate::HashMap;
use crate::evidence::{LOCAL_KEY, PromptKind, Usage};
use crate::formats::Unreadable;
use crate::read::Collector;

#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "ApprovalRequestResolved", "BtwBegin", "BtwEnd", "CompactionBegin", "HookRequest", "HookResolved", "HookTriggered",
    "MCPLoadingBegin", "MCPLoadingEnd", "Notification", "PlanDisplay", "QuestionRequest", "ToolCallRequest",
];

#[derive(Clone, Default)]
pub(super) struct Approvals {
    /// The id of the call that each open request is about.
    asked: HashMap<String, String>,
    /// When each call was answered.
    answered: HashMap<String, Time>,
}

#[derive(Clone)]
pub(super) struct Run {
    pub(super) talk: Talk,
    subagent: Option<String>,
    /// How often a sub-agent has been given each prompt.
    prompts: HashMap<u64, u32>,
    turn: String,
    steps: usize,
    stage: Stage,
    streaming: Option<Streaming>,
    last_at: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    NoStep,
    Asking,
    Answered,
}

/// A call whose arguments have not all come.
#[derive(Clone)]
struct Streaming {
    id: String,
    tool: String,
    arguments: String,
    at: Option<Time>,
}

impl Run {
    pub(super) fn new(talk: Talk, subagent: Option<&str>) -> Self {
        Self {
            talk,
            subagent: subagent.map(str::to_owned),
            prompts: HashMap::default(),
            turn: subagent.map_or_else(|| format!("{LOCAL_KEY}start"), str::to_owned),
            steps: 0,
            stage: Stage::NoStep,
            streaming: None,
            last_at: None,
        }
    }

    pub(super) fn event(
        &mut self,
        event: &Envelope,
        at: Option<Time>,
        approvals: &mut Approvals,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        let kind = &*event.kind;
        if IGNORED.contains(&kind) {
            return Ok(());
        }
        let payload = event.payload()?;
        match kind {
            "TurnBegin" => self.turn(&payload, at, out),
            "TurnEnd" => self.end_turn(at, out),
            "SteerInput" => {
                self.talk.user(at, self.key_at(at, &payload), Some(PromptKind::MidTurn), &payload.user_input, out)
            }
            "StepBegin" => self.step(out),
            // Despite its name, this is only sent when the step fails.
            "StepInterrupted" | "StepRetry" => {
                self.state_call(out);
                let status = payload.status_code.count().map(|status| status.to_string());
                self.talk.event(at, EventKind::ApiError, status.as_deref(), out);
                if kind == "StepRetry" {
                    self.step(out);
                } else {
                    self.stage = Stage::NoStep;
                }
            }
            "ContentPart" if self.stage == Stage::NoStep => {
                let (mark, key) = (out.mark(at), format!("{}:notice", self.turn));
                out.notice(self.talk.thread, mark, key, payload.text.as_deref().unwrap_or_default());
            }
            "ContentPart" => self.talk.say(at, payload.think.as_deref(), payload.text.as_deref(), out),
            "ToolCall" => {
                self.state_call(out);
                self.talk.respond(at, Usage::default(), out);
                let (id, tool) = (payload.id.to_string(), payload.function.name.to_string());
                self.streaming = Some(Streaming { id, tool, arguments: String::new(), at });
                self.add_arguments(payload.function.arguments.as_deref(), at, out);
            }
            "ToolCallPart" => self.add_arguments(payload.arguments_part.as_deref(), at, out),
            "StatusUpdate" => {
                if self.stage == Stage::Asking {
                    self.stage = Stage::Answered;
                }
                if let Some(usage) = payload.token_usage {
                    self.talk.respond(at, usage.usage(), out);
                }
            }
            "ToolResult" => {
                let missing = || Unreadable::Bad("the result has no `return_value`".into());
                let (id, returned) = (&*payload.tool_call_id, payload.return_value.as_ref().ok_or_else(missing)?);
                if self.streaming.as_ref().is_some_and(|call| call.id == id) {
                    self.state_call(out);
                }
                self.talk.result(at, id, returned, approvals.answered.remove(id), out);
            }
            "ApprovalRequest" => _ = approvals.asked.insert(payload.id.to_string(), payload.tool_call_id.to_string()),
            "ApprovalResponse" => approvals.answered.extend(approvals.asked.remove(&*payload.request_id).zip(at)),
            "CompactionEnd" => self.talk.event(at, EventKind::Compaction, None, out),
            _ => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        self.last_at = at;
        Ok(())
    }

    fn key_at(&self, at: Option<Time>, payload: &Payload) -> String {
        let when = at.map_or_else(|| self.turn.clone(), |at| at.0.to_string());
        format!("{:016x}", crate::hash_all([when.as_str(), &*payload.user_input.text()]))
    }

    fn turn(&mut self, payload: &Payload, at: Option<Time>, out: &mut Collector) {
        self.end_turn(self.last_at, out);
        self.turn = match &self.subagent {
            // Its own log and its parent's have other times for the same event.
            Some(name) => {
                let prompt = crate::hash_all([name.as_str(), &*payload.user_input.text()]);
                let given = self.prompts.entry(prompt).or_default();
                *given += 1;
                format!("{prompt:016x}:{given}")
            }
            None => self.key_at(at, payload),
        };
        self.steps = 0;
        self.talk.begin(format!("{}:0", self.turn));
        self.talk.user(at, self.turn.clone(), Some(PromptKind::Typed), &payload.user_input, out);
    }

    /// Nothing marks an interrupt. It shows as a turn that ends in the middle of a step.
    fn end_turn(&mut self, at: Option<Time>, out: &mut Collector) {
        self.state_call(out);
        let stage = std::mem::replace(&mut self.stage, Stage::NoStep);
        if stage != Stage::NoStep && (self.talk.cancel(out) || stage == Stage::Asking) {
            self.talk.event(at, EventKind::Interrupt, None, out);
        }
    }

    fn step(&mut self, out: &mut Collector) {
        self.state_call(out);
        (self.steps, self.stage) = (self.steps + 1, Stage::Asking);
        self.talk.begin(format!("{}:{}", self.turn, self.steps));
    }

    fn add_arguments(&mut self, part: Option<&str>, at: Option<Time>, out: &mut Collector) {
        let (Some(call), part) = (&mut self.streaming, part.unwrap_or_default()) else { return };
        call.arguments.push_str(part);
        call.at = at;
        if part.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok() {
            self.state_call(out);
        }
    }

    /// Arguments that never become JSON are stated once it is clear that no more will come.
    fn state_call(&mut self, out: &mut Collector) {
        if let Some(Streaming { id, tool, arguments, at }) = self.streaming.take() {
            self.talk.call(at, &id, &tool, Some(&arguments), out);
        }
    }
}
