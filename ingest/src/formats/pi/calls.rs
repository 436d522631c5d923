//! Pairs calls with their results, and leaves out the polls and scripts that only stand for other calls.

use super::refusals::Refusals;
use super::results;
use super::wire::{Block, InnerCall, Message};
use crate::evidence::{Call, Ending, Mark, Reply};
use crate::formats::json::{Raw, Shape, parse, time_of};
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::meaning::Fault;
use crate::read::{Collector, Reason, Thread};
use crate::{HashMap, HashSet};

/// OpenClaw makes this up for a call whose result it lost.
const NO_RESULT: &str = "[openclaw] missing tool result";

#[derive(Clone)]
pub(super) struct Calls {
    pub(super) is_openclaw: bool,
    /// What the calls of the latest response share.
    pub(super) asker: Call,
    waiting: Vec<Waiting>,
    /// The hashes of all ids so far. A further result for one of these is a copy, which may have been shortened.
    ids: HashSet<u64>,
    /// The call that started each process that has not been seen to end.
    running: HashMap<String, (Thread, String)>,
    refusals: Refusals,
}

#[derive(Clone)]
struct Waiting {
    id: String,
    thread: Thread,
    key: String,
    tool: String,
    way: Way,
}

#[derive(Clone)]
enum Way {
    Plain,
    /// It starts sub-agents, and its result does not name their logs.
    Delegates,
    /// A poll, or a script whose inner calls are logged.
    NoCall,
    /// What follows decides its key, or whether it counts. These are its mark, the call and its arguments.
    Held(Mark, Box<Call>, Option<String>),
}

impl Calls {
    pub(super) fn new(cwd: Option<String>, is_openclaw: bool) -> Self {
        let asker = Call { cwd, ..Call::default() };
        let (ids, running) = (HashSet::default(), HashMap::default());
        Self { is_openclaw, asker, waiting: Vec::new(), ids, running, refusals: Refusals::default() }
    }

    /// Goes on to the next response. No result comes for a call before it.
    pub(super) fn begin(&mut self, asker: Call, out: &mut Collector) {
        self.asker = Call { cwd: self.asker.cwd.take(), ..asker };
        for Waiting { thread, key, way, .. } in self.waiting.drain(..) {
            if let Way::Held(mark, call, arguments) = way {
                out.call(thread, mark, key, *call, arguments.as_deref());
            }
        }
    }

    /// `is_cut` is set where the response broke off, so that none of its calls ran.
    pub(super) fn ask(
        &mut self,
        thread: Thread,
        asked: &Block,
        mark: Mark,
        key: String,
        is_cut: bool,
        out: &mut Collector,
    ) {
        let [id, tool] = [&asked.id, &asked.name].map(|field| field.as_deref().unwrap_or_default());
        self.ids.insert(crate::hash(id));
        if is_cut {
            out.call(thread, mark, key.clone(), self.call(id, tool), asked.arguments.map(|json| json.get()));
            let mark = out.mark(None);
            return out.reply(thread, mark, key, Reply::ended(Ending::Fault(Fault::Cancelled)), None);
        }
        let waiting = Waiting { id: id.to_owned(), thread, key, tool: tool.to_owned(), way: Way::Plain };
        let waiting = self.state(waiting, asked.arguments, mark, out);
        self.waiting.push(waiting);
    }

    fn call(&self, id: &str, tool: &str) -> Call {
        Call { tool: tool.to_owned(), native_id: (!id.is_empty()).then(|| id.to_owned()), ..self.asker.clone() }
    }

    fn state(&self, waiting: Waiting, arguments: Raw, mark: Mark, out: &mut Collector) -> Waiting {
        let (call, json) = (self.call(&waiting.id, &waiting.tool), arguments.map(|json| json.get()));
        let fields = || parse::<Shape>(arguments).unwrap_or_default();
        let held = || Way::Held(mark, Box::new(call.clone()), json.map(str::to_owned));
        let way = match (self.is_openclaw, &*waiting.tool) {
            (false, "subagent") if !fields().has("action") => Way::Delegates,
            (true, "process") if fields().is("action", &["poll", "log"]) => Way::NoCall,
            (true, "wait") => Way::NoCall,
            (true, "exec") if fields().has("code") => held(),
            (true, "sessions_spawn" | "tool_call") => held(),
            _ => Way::Plain,
        };
        if matches!(way, Way::Plain | Way::Delegates) {
            out.call(waiting.thread, mark, waiting.key.clone(), call, json);
        }
        Waiting { way, ..waiting }
    }

    pub(super) fn answer(&mut self, result: &Message, text: &str, mark: Mark, out: &mut Collector) {
        let id = result.tool_call_id.as_deref().unwrap_or_default();
        match self.waiting.iter().position(|call| call.id == id) {
            Some(_) if text.starts_with(NO_RESULT) => {}
            Some(place) => {
                let waiting = self.waiting.remove(place);
                self.end(waiting, result, text, result.is_error == Some(true), mark, out);
            }
            None if self.ids.contains(&crate::hash(id)) => {}
            None => out.skip(Reason::BadRecord, UNMATCHED_RESULT),
        }
    }

    pub(super) fn inner(&mut self, thread: Thread, inner: &InnerCall, mark: Mark, key: String, out: &mut Collector) {
        let script = self.waiting.iter_mut().find(|call| Some(&*call.id) == inner.parent_tool_call_id.as_deref());
        if let Some(script) = script.filter(|script| matches!(script.way, Way::Held(..))) {
            script.way = Way::NoCall;
        }
        let (id, tool) = (inner.tool_call_id.to_string(), inner.tool_name.to_string());
        let asked = Mark { at: inner.started_at.and_then(time_of), ..mark };
        let waiting = self.state(Waiting { id, thread, key, tool, way: Way::Plain }, inner.input, asked, out);
        let nothing = Message::default();
        let result = inner.result.as_ref().unwrap_or(&nothing);
        self.end(waiting, result, &result.text(), inner.is_error == Some(true), mark, out);
    }

    fn end(&mut self, waiting: Waiting, result: &Message, text: &str, is_error: bool, mark: Mark, out: &mut Collector) {
        let Waiting { mut thread, mut key, mut tool, way, .. } = waiting;
        let details = parse::<Shape>(result.details).unwrap_or_default();
        let (process, delegates) = (details.get::<String>("sessionId"), matches!(way, Way::Delegates));
        match way {
            Way::Plain | Way::Delegates => {}
            Way::NoCall => {
                let ended = process.as_ref().filter(|_| details.is("status", &["completed", "failed"]));
                let Some(started) = ended.and_then(|process| self.running.remove(process)) else { return };
                (thread, key) = started;
                tool = "exec".to_owned();
            }
            // OpenClaw's list of sessions knows a sub-agent by this key, and so can name the call that spawned it.
            Way::Held(asked, call, arguments) => {
                key = details.get::<String>("childSessionKey").unwrap_or(key);
                out.call(thread, asked, key.clone(), *call, arguments.as_deref());
            }
        }
        let (mut reply, output) = results::read(&tool, text, is_error, self.is_openclaw.then_some(&details));
        if !self.is_openclaw {
            reply.duration_ms = parse::<u32>(result.duration_ms).map(i64::from);
            self.refusals.mark(&tool, text, &mut reply);
        }
        if reply.ending == Ending::Background {
            self.running.extend(process.map(|process| (process, (thread, key.clone()))));
        }
        // Such a sub-agent then counts as absent, unless there is a log that can be its own.
        if reply.ending == Ending::Done && (delegates || tool == "sessions_spawn") {
            reply.ending = Ending::Background;
        }
        // All images get the same words.
        out.reply(thread, mark, key, reply, (result.images() == 0).then_some(output.as_str()));
    }
}
