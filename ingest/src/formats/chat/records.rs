//! States a conversation's messages as records.

use tracewheel_store::MessageRole;

use super::conversation::Conversation;
use super::message::{Message, ToolResult};
use crate::evidence::{Call, Ending, Head, LOCAL_KEY, PromptKind, Reply, Response, Usage};
use crate::formats::claude_code;
use crate::formats::injected::is_from_harness;
use crate::formats::json::Shape;
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::meaning::reads_as_error;
use crate::read::{Collector, Reason, Thread};

const EXIT_CODE: [&str; 3] = ["exit_code", "exitCode", "returncode"];

struct Exchange {
    thread: Thread,
    is_trial: bool,
    has_prompt: bool,
    /// The id and key of each call without a result, the latest response's first.
    waiting: Vec<(Option<String>, String)>,
}

pub(super) fn state(conversation: Conversation, out: &mut Collector) {
    let has_answer = conversation.messages.iter().any(|(message, _)| message.role == MessageRole::Assistant);
    // A trial that crashed before its first response still counts.
    if !has_answer && conversation.head.verdict.is_none() {
        return out.skip(Reason::BadRecord, "the conversation has neither an assistant message nor an outcome");
    }
    let (id, is_trial) = (conversation.session_id(), conversation.is_trial());
    let Conversation { head, messages, .. } = conversation;
    let (model, verdict) = (head.model.clone(), head.verdict.clone());
    let thread = out.thread(Head { id, agent: head.agent.or_else(|| Some("chat".to_owned())), ..head });
    if verdict > out.head(thread).verdict {
        out.head(thread).verdict = verdict;
    }
    out.restart_marks(0);
    let mut exchange = Exchange { thread, is_trial, has_prompt: false, waiting: Vec::new() };
    for (message, digest) in &messages {
        let key = format!("{LOCAL_KEY}{digest:016x}");
        out.drop_images(message.images);
        message.results.iter().for_each(|result| exchange.result(message, result, out));
        match message.role {
            MessageRole::Assistant => exchange.assistant(message, model.as_deref(), key, out),
            _ => exchange.other(message, key, out),
        }
    }
}

impl Exchange {
    fn assistant(&mut self, message: &Message, model: Option<&str>, key: String, out: &mut Collector) {
        let mark = out.mark(message.at);
        let author = out.author(message.model.as_deref().or(model), None, None);
        let usage = message.usage;
        // A greeting before anyone has spoken is the harness's text, and cost no model call.
        if self.has_prompt || usage != Usage::default() || !message.calls.is_empty() {
            out.response(self.thread, mark, key.clone(), Response::new(usage, author.clone()));
        }
        out.message(self.thread, mark, format!("{key}:reasoning"), MessageRole::Reasoning, &message.reasoning);
        let mark = out.mark(message.at);
        out.message(self.thread, mark, key.clone(), MessageRole::Assistant, &message.text);
        for (index, logged) in message.calls.iter().enumerate() {
            let (mark, call_key) = (out.mark(message.at), format!("{key}:{index}"));
            self.waiting.insert(index, (logged.id.clone(), call_key.clone()));
            let call = Call {
                tool: logged.tool.clone(),
                batch: key.clone(),
                author: author.clone(),
                native_id: logged.id.clone(),
                ..Call::default()
            };
            out.call(self.thread, mark, call_key, call, logged.arguments.as_deref());
        }
    }

    /// Ids repeat within a conversation, so a result answers the nearest call that has its id.
    fn result(&mut self, message: &Message, result: &ToolResult, out: &mut Collector) {
        let answers = |id: &Option<String>| id.is_none() || result.id.is_none() || *id == result.id;
        let Some(index) = self.waiting.iter().position(|(id, _)| answers(id)) else {
            return out.skip(Reason::BadRecord, UNMATCHED_RESULT);
        };
        let output = result.output.as_deref();
        let mut reply = match result.is_error {
            Some(is_error) => Reply::flagged(is_error),
            None => Reply::ended(if output.is_some_and(reads_as_error) { Ending::Error } else { Ending::Done }),
        };
        reply.exit_code = output.and_then(exit_code);
        let mark = out.mark(message.at);
        out.reply(self.thread, mark, self.waiting.remove(index).1, reply, output);
    }

    fn other(&mut self, message: &Message, key: String, out: &mut Collector) {
        let mark = out.mark(message.at);
        let has_content = !message.text.trim().is_empty() || message.images > 0;
        let is_spoken = message.role == MessageRole::User && message.results.is_empty() && has_content;
        if is_spoken && is_from_harness(&message.text) {
            return out.message(self.thread, mark, key, MessageRole::System, &message.text);
        }
        // After a trial's task, the user is the harness or a simulation.
        if is_spoken && !(self.is_trial && self.has_prompt) {
            self.has_prompt = true;
            out.prompt(self.thread, mark, key, PromptKind::Typed, Some(&message.text));
        } else {
            out.message(self.thread, mark, key, message.role, &message.text);
        }
    }
}

fn exit_code(output: &str) -> Option<i64> {
    let in_object = || {
        let object = Shape::of(output).filter(|shape| !shape.is_array)?;
        EXIT_CODE.iter().find_map(|name| object.get(name))
    };
    claude_code::exit_code(output).map(|(code, _)| code).or_else(in_object)
}
