//! A request's responses and calls. They are taken from its rounds, which are what the model sent. The parts that
//! were shown repeat them, so those add only exit codes, refusals and the calls that no round has.

use std::sync::Arc;

use serde_json::Value;
use tracewheel_store::{MessageRole, SessionRole, Time};

use super::parts::{Part, Parts, SUBAGENTS, TERMINAL, provider_id};
use super::results;
use crate::HashMap;
use crate::evidence::{Author, Call, Ending, Reply, Response};
use crate::formats::loose::{list, text_of, time};
use crate::formats::mcp;
use crate::formats::side_sessions::below;
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

pub(super) struct Rounds<'a> {
    thread: Thread,
    /// The request's key.
    key: &'a str,
    request: &'a Value,
    parts: Parts<'a>,
    author: Arc<Author>,
    cwd: Option<String>,
    is_cancelled: bool,
    /// How often each call id has come, since a provider may number each response's calls from 0.
    uses: HashMap<&'a str, usize>,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        thread: Thread,
        key: &'a str,
        request: &'a Value,
        author: Arc<Author>,
        cwd: Option<String>,
        is_cancelled: bool,
    ) -> Self {
        Self { thread, key, request, parts: Parts::of(request), author, cwd, is_cancelled, uses: HashMap::default() }
    }

    pub(super) fn state(mut self, end: Option<Time>, has_answer: bool, out: &mut Collector) {
        let request = self.request;
        let rounds = list(&request["result"]["metadata"]["toolCallRounds"]);
        if rounds.is_empty() {
            return self.without_rounds(end, has_answer, out);
        }
        for (index, round) in rounds.iter().enumerate() {
            let (said, calls) = (round["response"].as_str().unwrap_or_default(), list(&round["toolCalls"]));
            // A request to the model that failed, or was stopped, leaves an empty round.
            if !has_answer && index + 1 == rounds.len() && said.is_empty() && calls.is_empty() {
                break;
            }
            // The last round can be logged just after its request's end, when the next may have begun.
            let at = time(&round["timestamp"]).map(|at| end.map_or(at, |end| at.min(end)));
            let at = at.or(end.filter(|_| index + 1 == rounds.len()));
            let batch = format!("{}:{index}", self.key);
            respond(self.thread, at, &batch, &self.author, out);
            let thought = results::text(&round["thinking"]["text"]);
            let mark = out.mark(at);
            out.message(self.thread, mark, format!("{batch}:thought"), MessageRole::Reasoning, &thought);
            let mark = out.mark(at);
            out.message(self.thread, mark, batch.clone(), MessageRole::Assistant, said);
            calls.iter().for_each(|asked| self.call(asked, at, &batch, out));
        }
    }

    /// Nothing shows how many responses it took, so they count as one.
    fn without_rounds(&mut self, end: Option<Time>, has_answer: bool, out: &mut Collector) {
        let shown = list(&self.request["response"]).iter().filter(|part| part["kind"].is_null());
        let said: String = shown.filter_map(|part| part["value"].as_str()).collect();
        let (own, batch) = (self.parts.owned_by(None), format!("{}:0", self.key));
        if has_answer || !said.is_empty() || !own.is_empty() {
            let author = Arc::clone(&self.author);
            respond(self.thread, None, &batch, &author, out);
            own.into_iter().for_each(|part| self.shown_call(self.thread, part, &batch, &author, out));
            let mark = out.mark(end);
            out.message(self.thread, mark, batch, MessageRole::Assistant, &said);
        }
    }

    fn call_key(&mut self, id: &'a str) -> String {
        let uses = self.uses.entry(id).or_default();
        *uses += 1;
        format!("{}:{id}:{uses}", self.key)
    }

    fn call(&mut self, asked: &'a Value, at: Option<Time>, batch: &str, out: &mut Collector) {
        let [logged_id, name] = ["id", "name"].map(|field| asked[field].as_str().unwrap_or_default());
        let (id, given) = (provider_id(logged_id), text_of(&asked["arguments"]));
        let part = self.parts.take(id, given.as_deref().filter(|_| name == TERMINAL));
        let result = &self.request["result"]["metadata"]["toolCallResults"][logged_id];
        let text = result.is_object().then(|| results::text(result));
        let (mut reply, output) = results::of(name, text.as_deref(), part, self.is_cancelled);
        if self.is_cancelled && reply.ending == Ending::Unknown && text.is_none() {
            reply.ending = Ending::Fault(Fault::Cancelled);
        }
        let omits_result = reply.ending == Ending::Unknown && text.is_some();
        let call = Call { omits_result, ..self.new_call(name, id, batch, &self.author) };
        let (key, mark) = (self.call_key(id), out.mark(at));
        out.call(self.thread, mark, key.clone(), call, given.as_deref());
        self.answer(self.thread, key, (name, id), reply, output, out);
    }

    /// A call that only a part tells of. Unless that says how it ended, nothing does.
    fn shown_call(&mut self, thread: Thread, part: Part<'a>, batch: &str, author: &Arc<Author>, out: &mut Collector) {
        let (reply, output) = results::of(part.tool(), None, Some(part), self.is_cancelled);
        let omits_result = reply.ending == Ending::Unknown;
        let call = Call { omits_result, ..self.new_call(part.tool(), part.id, batch, author) };
        let (key, mark) = (self.call_key(part.id), out.mark(None));
        out.call(thread, mark, key.clone(), call, part.arguments().as_deref());
        self.answer(thread, key, (part.tool(), part.id), reply, output, out);
    }

    fn new_call(&self, name: &str, id: &str, batch: &str, author: &Arc<Author>) -> Call {
        Call {
            tool: mcp::from_prefixed(name),
            batch: batch.to_owned(),
            author: Arc::clone(author),
            cwd: self.cwd.clone(),
            native_id: Some(id.to_owned()),
            ..Call::default()
        }
    }

    /// States the work of the call's sub-agent, if it started one, and then its result.
    fn answer(
        &mut self,
        thread: Thread,
        key: String,
        (tool, id): (&str, &str),
        mut reply: Reply,
        output: Option<&str>,
        out: &mut Collector,
    ) {
        if SUBAGENTS.contains(&tool) && thread == self.thread {
            let shown = self.parts.owned_by(Some(id));
            let head = below(out.head(thread), &format!("{:016x}", crate::hash(&key)), SessionRole::Subagent);
            // Its tokens are in no count, and so the turn's are unknown.
            reply.spawned = (!shown.is_empty() || reply.ending == Ending::Done).then(|| head.id.clone());
            if !shown.is_empty() {
                let (subagent, batch) = (out.thread(head), format!("{key}:responses"));
                let author = out.author(None, None, self.author.agent_version.as_deref());
                respond(subagent, None, &batch, &author, out);
                shown.into_iter().for_each(|part| self.shown_call(subagent, part, &batch, &author, out));
            }
        }
        let mark = out.mark(None);
        if reply.ending != Ending::Unknown || output.is_some() || reply.spawned.is_some() {
            out.reply(thread, mark, key, reply, output);
        }
    }
}

fn respond(thread: Thread, at: Option<Time>, key: &str, author: &Arc<Author>, out: &mut Collector) {
    let mark = out.mark(at);
    out.response(thread, mark, key.to_owned(), Response { author: Arc::clone(author), ..Response::default() });
}
