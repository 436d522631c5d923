//! A sample's responses and calls, and the results that answer them.

use serde_json::value::RawValue;
use tracewheel_store::{ErrorClass, MessageRole, Time};

use super::endings;
use super::wire::{Blocks, Failure, Message, Sample, ToolCall, images};
use crate::evidence::{Call, Ending, Reply, Response};
use crate::formats::json::Shape;
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

pub(super) struct Exchange<'a> {
    sample: &'a Sample<'a>,
    /// The calls without a result, the latest response's first, since some providers repeat their ids.
    waiting: Vec<Asked>,
    /// A call's event comes before those of the sub-agent inside it, so its result is held until its time has come.
    held: Vec<Held>,
}

struct Asked {
    id: String,
    tool: String,
    thread: Thread,
    key: String,
}

struct Held {
    call: Asked,
    at: Option<Time>,
    reply: Reply,
    output: Option<String>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(sample: &'a Sample<'a>) -> Self {
        Self { sample, waiting: Vec::new(), held: Vec::new() }
    }

    pub(super) fn response(
        &mut self,
        thread: Thread,
        at: Option<Time>,
        key: String,
        response: Response,
        message: Option<&Message>,
        out: &mut Collector,
    ) {
        let (mark, author) = (out.mark(at), response.author.clone());
        out.response(thread, mark, key.clone(), response);
        let Some(message) = message else { return };
        let (reasoning, text) = (self.sample.reasoning(&message.content), self.sample.text(&message.content));
        out.message(thread, mark, format!("{key}:reasoning"), MessageRole::Reasoning, &reasoning);
        let mark = out.mark(at);
        out.message(thread, mark, key.clone(), MessageRole::Assistant, &text);
        for (index, logged) in message.tool_calls.iter().flatten().enumerate() {
            let call = Call { batch: key.clone(), author: author.clone(), ..Call::default() };
            let asked = self.call(thread, at, format!("{key}.{index}"), call, logged, out);
            self.waiting.insert(index, asked);
        }
    }

    fn call(
        &self,
        thread: Thread,
        at: Option<Time>,
        key: String,
        call: Call,
        logged: &ToolCall,
        out: &mut Collector,
    ) -> Asked {
        let (id, tool, mark) = (logged.id.clone(), logged.function.clone(), out.mark(at));
        let call = Call { tool: tool.clone(), native_id: Some(id.clone()), ..call };
        out.call(thread, mark, key.clone(), call, Some(&self.sample.resolve_all(&logged.arguments).to_string()));
        Asked { id, tool, thread, key }
    }

    fn take(&mut self, id: &str) -> Option<Asked> {
        let place = self.waiting.iter().position(|call| call.id == id)?;
        Some(self.waiting.remove(place))
    }

    /// A call that Inspect ran, and that ended at this time.
    pub(super) fn tool(&mut self, thread: Thread, event: &Shape, key: String, at: Option<Time>, out: &mut Collector) {
        let id = event.get::<String>("id").unwrap_or_default();
        // A solver can read calls out of the model's text, and no response then lists them.
        let call = self.take(&id).unwrap_or_else(|| {
            let (function, arguments) = (event.get("function"), event.get("arguments"));
            let logged =
                ToolCall { id, function: function.unwrap_or_default(), arguments: arguments.unwrap_or_default() };
            self.state_results(at, out);
            self.call(thread, None, key.clone(), Call { batch: key, ..Call::default() }, &logged, out)
        });
        let content = event.get::<Blocks>("result");
        let dropped = content.as_ref().map_or(0, images);
        out.drop_images(dropped);
        let number = || event.get::<&RawValue>("result").map(|raw| raw.get().to_owned()).unwrap_or_default();
        let output = content.map_or_else(number, |content| self.sample.text(&content));
        let (mut reply, output) = endings::of(&call.tool, event.get::<Failure>("error").as_ref(), output);
        // The tool itself raised an exception, which ends the sample.
        if reply.ending == Ending::Done && event.get::<bool>("failed") == Some(true) {
            reply = Reply { ending: Ending::Fault(Fault::Failed(ErrorClass::ServiceError)), ..Reply::flagged(true) };
        }
        let seconds = event.get::<f64>("working_time").filter(|seconds| (0.0..1e9).contains(seconds));
        reply.duration_ms = seconds.map(|seconds| (seconds * 1000.0) as i64);
        // Results with different images have the same text.
        self.held.push(Held { call, at, reply, output: (dropped == 0).then_some(output) });
    }

    /// States the results that had come by this time, or with none, all that are left.
    pub(super) fn state_results(&mut self, until: Option<Time>, out: &mut Collector) {
        self.held.sort_by_key(|held| held.at);
        let due = self.held.partition_point(|held| until.is_none() || held.at <= until);
        for Held { call, at, reply, output } in self.held.drain(..due) {
            let mark = out.mark(at);
            out.reply(call.thread, mark, call.key, reply, output.as_deref());
        }
    }

    /// A message that the model was sent. After the task, the user is the solver.
    pub(super) fn heard(&mut self, thread: Thread, key: String, message: &Message, out: &mut Collector) {
        let is_main = out.head(thread).parent.is_none();
        let role = match (&*message.role, message.is_input()) {
            ("tool", _) => return self.result_in(message, out),
            ("user", true) if is_main => return,
            ("user", true) => MessageRole::User,
            _ => MessageRole::System,
        };
        let mark = out.mark(None);
        out.message(thread, mark, key, role, &self.sample.text(&message.content));
    }

    /// States the message if it is the result of a call that had no event.
    pub(super) fn result_in(&mut self, message: &Message, out: &mut Collector) {
        let Some(call) = message.tool_call_id.as_str().and_then(|id| self.take(id)) else { return };
        let (reply, output) = endings::of(&call.tool, message.error.as_ref(), self.sample.text(&message.content));
        let (mark, dropped) = (out.mark(None), images(&message.content));
        out.drop_images(dropped);
        out.reply(call.thread, mark, call.key, reply, (dropped == 0).then_some(output.as_str()));
    }
}
