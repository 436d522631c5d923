//! A sample's events. Its `messages` repeat them, but lose sub-agents, usage and all that was compacted.
//!
//! An agent that Inspect only wraps runs its own tools, so its results show only in the next request.

use serde_json::value::RawValue;
use tracewheel_store::{EventKind, MessageRole, SessionRole, Time};

use super::exchange::Exchange;
use super::wire::{Counts, Message, Output, Sample};
use crate::HashMap;
use crate::evidence::{Head, LOCAL_KEY, Response};
use crate::formats::Unreadable;
use crate::formats::json::{Shape, Str, parse, rfc3339};
use crate::read::{Collector, Thread};

/// Events that say nothing of the model's work that others do not.
#[rustfmt::skip]
const PASSED_OVER: &[&str] = &[
    "anchor", "approval", "branch", "checkpoint", "communication", "error", "info", "input", "logger", "review",
    "sample_init", "sandbox", "sentinel", "span_end", "state", "store", "swarm",
];
/// How deep the events of older logs are followed into each other.
const DEEPEST: usize = 32;

/// Whose work an event is.
#[derive(Clone)]
enum Owner {
    Agent,
    /// A model that runs inside the call with this span or id.
    Helper(String),
    /// A scorer's requests are not the agent's, and count nowhere.
    Scorer,
}

pub(super) struct Transcript<'a> {
    sample: &'a Sample<'a>,
    main: Thread,
    exchange: Exchange<'a>,
    spans: HashMap<String, Owner>,
    /// Logs from before there were spans mark a scorer's start and end.
    is_scoring: bool,
    scored_at: Option<Time>,
    has_request: bool,
    events_seen: usize,
}

fn time(event: &Shape, field: &str) -> Option<Time> {
    event.get::<Str>(field).as_deref().and_then(rfc3339)
}

/// The messages after the model's last one, in their order.
fn latest<'a>(messages: impl DoubleEndedIterator<Item = &'a RawValue>) -> Vec<Message<'a>> {
    let backwards = messages.rev().filter_map(|raw| parse::<Message>(Some(raw)));
    let mut latest: Vec<Message> = backwards.take_while(|message| &*message.role != "assistant").collect();
    latest.reverse();
    latest
}

impl<'a> Transcript<'a> {
    /// Returns when the sample was last scored.
    pub(super) fn state(sample: &'a Sample<'a>, main: Thread, out: &mut Collector) -> Option<Time> {
        let mut transcript = Self {
            sample,
            main,
            exchange: Exchange::new(sample),
            spans: HashMap::default(),
            is_scoring: false,
            scored_at: None,
            has_request: false,
            events_seen: 0,
        };
        transcript.events(&sample.events, &Owner::Agent, 0, out);
        transcript.exchange.state_results(None, out);
        if transcript.has_request {
            let last = latest(sample.messages.iter().copied());
            last.iter().for_each(|message| transcript.exchange.result_in(message, out));
        } else {
            transcript.messages_alone(out);
        }
        transcript.scored_at
    }

    /// For a solver that got its answer without asking a model through Inspect.
    fn messages_alone(&mut self, out: &mut Collector) {
        let sample = self.sample;
        for (index, message) in sample.messages.iter().filter_map(|raw| parse::<Message>(Some(*raw))).enumerate() {
            let key = format!("{LOCAL_KEY}message{index}");
            if &*message.role == "assistant" && !message.is_input() {
                let response = Response { author: out.author(None, None, None), ..Response::default() };
                self.exchange.response(self.main, None, key, response, Some(&message), out);
            } else {
                self.exchange.heard(self.main, key, &message, out);
            }
        }
    }

    fn events(&mut self, events: &[&'a RawValue], around: &Owner, depth: usize, out: &mut Collector) {
        for &raw in events {
            self.events_seen += 1;
            let event = serde_json::from_str::<Shape>(raw.get()).map_err(Unreadable::from);
            if let Err(unreadable) = event.and_then(|event| self.event(&event, around, depth, out)) {
                let place = format!("the events of {}", out.head(self.main).trial.case.as_deref().unwrap_or_default());
                out.skip_unreadable(&Unreadable::within(place, unreadable));
            }
        }
    }

    fn event(
        &mut self,
        event: &Shape<'a>,
        around: &Owner,
        depth: usize,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        let word = |field: &str| event.get::<String>(field).unwrap_or_default();
        let (kind, key, at) = (word("event"), format!("{LOCAL_KEY}{}", self.events_seen), time(event, "timestamp"));
        let span = word(if kind == "span_begin" { "parent_id" } else { "span_id" });
        let owner = if self.is_scoring { Owner::Scorer } else { self.spans.get(&span).unwrap_or(around).clone() };
        let is_scorers = matches!(owner, Owner::Scorer);
        match kind.as_str() {
            "span_begin" => {
                let inner = match word("type").as_str() {
                    "scorer" | "scorers" => Owner::Scorer,
                    "tool" if !is_scorers => Owner::Helper(word("id")),
                    _ => owner,
                };
                self.spans.insert(word("id"), inner);
            }
            "step" if word("type") == "scorer" => self.is_scoring = word("action") == "begin",
            "score" | "score_edit" => self.scored_at = self.scored_at.max(at),
            _ if is_scorers || event.get::<bool>("pending") == Some(true) => {}
            "model" => {
                let thread = self.thread(&owner, out);
                self.request(thread, event, key, out)?;
            }
            "tool" | "subtask" => {
                let nested = event.get::<Vec<&RawValue>>("events").unwrap_or_default();
                if depth >= DEEPEST {
                    return Err(Unreadable::Bad(format!("events lie more than {DEEPEST} deep in each other")));
                }
                let thread = self.thread(&owner, out);
                let inner = if kind == "tool" { Owner::Helper(self.events_seen.to_string()) } else { owner };
                self.events(&nested, &inner, depth + 1, out);
                if kind == "tool" {
                    self.exchange.tool(thread, event, key, time(event, "completed"), out);
                }
            }
            "compaction" | "interrupt" | "sample_limit" => {
                let thread = self.thread(&owner, out);
                self.exchange.state_results(at, out);
                let mark = out.mark(at);
                match kind.as_str() {
                    "compaction" => out.event(thread, mark, key, EventKind::Compaction, None),
                    "interrupt" if word("source") == "user_cancel" => {
                        out.event(thread, mark, key, EventKind::Interrupt, None);
                    }
                    _ => out.message(thread, mark, key, MessageRole::System, &word("message")),
                }
            }
            other if other == "step" || PASSED_OVER.contains(&other) => {}
            other => return Err(Unreadable::UnknownType(other.to_owned())),
        }
        Ok(())
    }

    fn thread(&self, owner: &Owner, out: &mut Collector) -> Thread {
        let Owner::Helper(call) = owner else { return self.main };
        let main = out.head(self.main);
        let (id, parent, agent) = (format!("{}/{call}", main.id), Some(main.id.clone()), main.agent.clone());
        out.thread(Head { id, parent, agent, role: SessionRole::Subagent, ..Head::default() })
    }

    fn request(
        &mut self,
        thread: Thread,
        event: &Shape<'a>,
        key: String,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        self.has_request = true;
        let output: Output = serde_json::from_str(event.get::<&RawValue>("output").map_or("{}", RawValue::get))?;
        let taken_ms = output.time.filter(|seconds| (0.0..1e6).contains(seconds)).map_or(0.0, |seconds| seconds * 1e3);
        let started_at = time(event, "timestamp");
        let at = time(event, "completed").or(started_at.map(|start| Time(start.0 + taken_ms as i64)));
        self.exchange.state_results(at, out);
        if let Some(error) = event.get::<Str>("error") {
            if !error.starts_with("Cancelled by ") {
                let mark = out.mark(at);
                out.event(thread, mark, key, EventKind::ApiError, None);
            }
            return Ok(());
        }

        let sample = self.sample;
        let pool = sample.events_data.as_ref().map(|pool| pool.messages.as_slice()).unwrap_or_default();
        let ranges = event.get::<Vec<(usize, usize)>>("input_refs").unwrap_or_default();
        let pooled = ranges.into_iter().flat_map(|(start, end)| pool.get(start..end).unwrap_or_default()).copied();
        let inline = event.get::<Vec<&RawValue>>("input").unwrap_or_default();
        for (index, message) in latest(inline.into_iter().chain(pooled)).iter().enumerate() {
            self.exchange.heard(thread, format!("{key}:input{index}"), message, out);
        }

        let (asked, config) = (event.get::<Str>("model"), event.get::<Shape>("config").unwrap_or_default());
        let model = output.model.as_deref().filter(|model| !model.is_empty()).or(asked.as_deref());
        let author = out.author(model, config.get::<Str>("reasoning_effort").as_deref(), None);
        let response = Response::new(output.usage.map(Counts::usage).unwrap_or_default(), author);
        self.exchange.response(thread, at, key, response, output.choices.first().map(|choice| &choice.message), out);
        Ok(())
    }
}
