//! The steps of one session in one file.

use tracewheel_store::{EventKind, MessageRole, SessionRole};

use super::file::{File, adopt};
use super::producers::{Asked, Producer, codex_output};
use super::wire::{Agent, Observed, Step};
use crate::evidence::{Call, LOCAL_KEY, Mark, PromptKind, Response};
use crate::formats::claude_code::user_text::{SUMMARY, UserText, classify};
use crate::formats::codex::{Calls, is_injected};
use crate::formats::json::{Str, parse, rfc3339};
use crate::read::{Collector, Thread};

pub(super) struct Conversation<'a> {
    file: &'a File<'a>,
    agent: &'a Agent<'a>,
    producer: Producer,
    thread: Thread,
    /// The calls that have no result yet, with their keys.
    pending: Vec<(String, Asked)>,
    codex: Calls,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(file: &'a File<'a>, agent: &'a Agent<'a>, thread: Thread) -> Self {
        let producer = Producer::named(agent.name.as_deref().unwrap_or_default());
        Self { file, agent, producer, thread, pending: Vec::new(), codex: Calls::without_items(thread) }
    }

    pub(super) fn read(mut self, steps: &[&Step], out: &mut Collector) {
        let place = &self.file.place;
        // What follows a task comes from the harness, and starts no turn.
        let is_one_task = place.is_trial || self.producer == Producer::Terminus;
        let task = task(steps).filter(|_| place.part == 0);
        for (index, step) in steps.iter().enumerate() {
            let (text, key) = (step.message.text(), self.key(step));
            let mark = out.mark(step.timestamp.as_deref().and_then(rfc3339));
            out.drop_images(step.message.images());
            let is_compaction = step.extra.get::<Str>(&["context_management", "type"]).as_deref() == Some("compaction")
                || (&*step.source == "user" && text.starts_with(SUMMARY));
            if is_compaction {
                out.event(self.thread, mark, key.clone(), EventKind::Compaction, None);
            }
            let is_follow_up = !is_one_task && !is_compaction && task.is_none_or(|task| index > task);
            // OpenClaw gives each result a step of its own.
            let answers = step.extra.get::<Str>(&["tool_call_id"]).filter(|_| step.calls().is_empty());
            let first_call = self.pending.len();
            match &*step.source {
                _ if answers.is_some() && step.results().is_empty() => {
                    let call = self.position(answers.as_deref());
                    self.result(call, &text, step, &Observed::default(), key.clone(), out);
                }
                _ if answers.is_some() => {}
                "agent" => self.response(step, &text, &key, mark, out),
                "user" if task == Some(index) || (is_follow_up && self.is_typed(&text)) => {
                    out.prompt(self.thread, mark, key.clone(), PromptKind::Typed, Some(&text))
                }
                _ => out.message(self.thread, mark, key.clone(), MessageRole::System, &text),
            }

            // A result without an id is one screen for all the step's calls, unless there is only one.
            let is_only_call = self.pending.len() == first_call + 1 && step.results().len() == 1;
            for (number, result) in step.results().iter().enumerate() {
                let call = match result.source_call_id.as_deref().or(answers.as_deref()) {
                    None => is_only_call.then_some(first_call),
                    id => self.position(id),
                };
                let role = if is_compaction { SessionRole::Compaction } else { SessionRole::Subagent };
                for reference in result.subagent_trajectory_ref.iter().flatten() {
                    if let Some(child) = self.file.referred(reference, &out.head(self.thread).id) {
                        adopt(self.thread, child, role, call.map(|call| &*self.pending[call].0), out);
                    }
                }
                out.drop_images(result.content.images());
                self.result(call, &result.content.text(), step, result, format!("{key}:result{number}"), out);
            }
        }
        self.codex.finish(out);
    }

    fn is_typed(&self, text: &str) -> bool {
        !is_injected(text) && (self.producer != Producer::ClaudeCode || matches!(classify(text), UserText::Prompt(..)))
    }

    /// Every file numbers its steps from 1, so the key also holds a hash of what the step says.
    fn key(&self, step: &Step) -> String {
        let call = step.calls().first().and_then(|call| call.tool_call_id.as_deref());
        let (place, time) = (&self.file.place, step.timestamp.as_deref());
        let hash = crate::hash_all([&*place.stage, &step.message.text()].into_iter().chain(time).chain(call));
        format!("{LOCAL_KEY}{}.{}.{:08x}", place.part, step.step_id, hash as u32)
    }

    /// The latest unanswered call with this id, since ids can repeat.
    fn position(&self, id: Option<&str>) -> Option<usize> {
        self.pending.iter().rposition(|(_, asked)| asked.id.as_deref() == id)
    }

    fn response(&mut self, step: &Step, text: &str, key: &str, mark: Mark, out: &mut Collector) {
        let model = step.model_name.as_deref().or(self.agent.model_name.as_deref());
        let effort = parse::<Str>(step.reasoning_effort);
        let author = out.author(model, effort.as_deref(), self.agent.version.as_deref());
        if step.llm_call_count != Some(0) {
            let usage = step.metrics.as_ref().map(|metrics| self.producer.usage(metrics)).unwrap_or_default();
            out.response(self.thread, mark, key.to_owned(), Response::new(usage, author.clone()));
        }
        let reasoning = step.reasoning_content.as_deref().unwrap_or_default();
        out.message(self.thread, mark, format!("{key}:reasoning"), MessageRole::Reasoning, reasoning);
        let text_mark = out.mark(mark.at);
        out.message(self.thread, text_mark, key.to_owned(), MessageRole::Assistant, text);

        let cwd = step.extra.get(&["cwd"]).or_else(|| out.head(self.thread).cwd.clone());
        for (number, asked) in self.producer.calls(step, text).into_iter().enumerate() {
            let call = Call {
                tool: asked.tool.clone(),
                batch: key.to_owned(),
                author: author.clone(),
                cwd: cwd.clone(),
                native_id: asked.id.clone(),
                ..Call::default()
            };
            let (key, mark) = (format!("{key}:{number}"), out.mark(mark.at));
            match self.producer {
                Producer::Codex => self.codex.start(key.clone(), call, asked.arguments.as_deref(), mark, out),
                _ => out.call(self.thread, mark, key.clone(), call, asked.arguments.as_deref()),
            }
            self.pending.push((key, asked));
        }
    }

    /// Answers the pending call at this position. Without one, the text is kept for replay under `key`.
    fn result(
        &mut self,
        call: Option<usize>,
        text: &str,
        step: &Step,
        result: &Observed,
        key: String,
        out: &mut Collector,
    ) {
        // A result has no time of its own. With its step's, every call would seem to take none.
        let mark = out.mark(None);
        let Some((key, asked)) = call.map(|position| self.pending.remove(position)) else {
            return out.message(self.thread, mark, key, MessageRole::System, text);
        };
        if self.producer == Producer::Codex {
            return self.codex.end(&key, &codex_output(text), mark, out);
        }
        let (reply, output) = self.producer.result(&asked, text, [&result.extra, &step.extra]);
        // All images would otherwise look like the same empty result.
        let output = Some(&*output).filter(|output| result.content.images() == 0 || !output.is_empty());
        out.reply(self.thread, mark, key, reply, output);
    }
}

/// The step that sets the task: the last from the user before the agent starts, context aside.
fn task(steps: &[&Step]) -> Option<usize> {
    let opening = steps.iter().take_while(|step| &*step.source != "agent").enumerate();
    let from_user = opening.filter(|(_, step)| &*step.source == "user");
    from_user.max_by_key(|(_, step)| !is_injected(&step.message.text())).map(|(index, _)| index)
}
