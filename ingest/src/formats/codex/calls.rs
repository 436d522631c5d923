//! Pairs calls with their outputs. A poll is not a call: what it reports belongs to the command that it polls.

use serde_json::Value;
use tracewheel_store::Time;

use super::cells::Cell;
use super::items::Ran;
use super::output::Output;
use super::polls::{Poll, Running, id_text};
use super::wire::Payload;
use crate::HashMap;
use crate::evidence::{Call, Ending, Mark, Reply};
use crate::formats::json::{Parts, Str, parse};
use crate::formats::mcp;
use crate::read::{Collector, Thread};

#[derive(Clone)]
pub(crate) struct Calls {
    thread: Thread,
    /// What each call that has no output yet is waiting for.
    pending: HashMap<String, Pending>,
    /// Scripts that have not ended, the latest last.
    cells: Vec<Cell>,
    /// Commands that have not been seen to end.
    running: Vec<Running>,
    /// Whether the log has an item for each patch that a script applied.
    has_items: bool,
}

#[derive(Clone)]
enum Pending {
    Direct {
        asked_at: Option<Time>,
        /// What an event has already said of its result.
        known: Option<Box<Reply>>,
    },
    Poll(Poll),
    Script,
    Wait {
        cell: String,
    },
}

impl Calls {
    pub(crate) fn new(thread: Thread) -> Self {
        Self { thread, pending: HashMap::default(), cells: Vec::new(), running: Vec::new(), has_items: true }
    }

    /// For a log converted from a rollout, which keeps only the calls and their outputs.
    pub(crate) fn without_items(thread: Thread) -> Self {
        Self { has_items: false, ..Self::new(thread) }
    }

    pub(super) fn call(&mut self, item: &Payload, key: String, mut call: Call, mark: Mark, out: &mut Collector) {
        let name = item.name.as_deref().unwrap_or_else(|| item.kind.trim_end_matches("_call"));
        call.tool = mcp::from_namespace(item.namespace.as_deref(), name);
        // A function's arguments are JSON inside a string; those of built-in tools are an object.
        let raw = item.arguments.or(item.action);
        let quoted = parse::<Str>(raw);
        let arguments = quoted.as_deref().or(raw.map(|raw| raw.get()));
        if matches!(&*item.kind, "web_search_call" | "image_generation_call") {
            // The provider runs these, and no output follows.
            let has_failed = parse::<Str>(item.status).as_deref() == Some("failed");
            out.reply(
                self.thread,
                mark,
                key.clone(),
                Reply::ended(if has_failed { Ending::Error } else { Ending::Done }),
                None,
            );
        }
        self.start(key, call, arguments, mark, out);
    }

    /// Takes a call whose `tool` is set.
    pub(crate) fn start(&mut self, key: String, call: Call, arguments: Option<&str>, mark: Mark, out: &mut Collector) {
        let object = || serde_json::from_str::<Value>(arguments?).ok();
        let pending = match &*call.tool {
            "exec" => {
                self.cells.push(Cell::new(key.clone(), call.clone(), arguments.unwrap_or_default(), mark));
                Some(Pending::Script)
            }
            "wait" => object().and_then(|wait| Some(Pending::Wait { cell: id_text(wait.get("cell_id")?) })),
            "write_stdin" => object().as_ref().and_then(Poll::of).map(Pending::Poll),
            _ => None,
        };
        let pending = pending.unwrap_or(Pending::Direct { asked_at: mark.at, known: None });
        if matches!(pending, Pending::Direct { .. } | Pending::Poll(Poll { is_input: true, .. })) {
            out.call(self.thread, mark, key.clone(), call, arguments);
        }
        self.pending.insert(key, pending);
    }

    pub(super) fn output(&mut self, key: &str, content: &Parts, mark: Mark, out: &mut Collector) {
        out.drop_images(content.images());
        let text = content.text();
        if content.images() > 0 && text.is_empty() && !matches!(self.pending.get(key), Some(Pending::Script)) {
            return out.reply(self.thread, mark, key.to_owned(), Reply::ended(Ending::Done), None);
        }
        self.end(key, &text, mark, out);
    }

    /// Takes the output of the call with this key.
    pub(crate) fn end(&mut self, key: &str, text: &str, mark: Mark, out: &mut Collector) {
        let output = Output::of(text);
        let since = |start: Option<Time>| Some(mark.at?.0 - start?.0);
        match self.pending.remove(key).unwrap_or(Pending::Direct { asked_at: None, known: None }) {
            Pending::Script => self.cell_output(|cell| cell.key == key, output, mark, out),
            Pending::Wait { cell: id } => self.cell_output(|cell| cell.id.as_ref() == Some(&id), output, mark, out),
            Pending::Poll(poll) => {
                if poll.is_input {
                    let ending = if output.reply.ending == Ending::Error { Ending::Error } else { Ending::Done };
                    out.reply(self.thread, mark, key.to_owned(), Reply::ended(ending), Some(&output.text));
                }
                poll.answered(&mut self.running, self.thread, output, mark, out);
            }
            Pending::Direct { asked_at, known: None } if output.running.is_some() => self.running.push(Running {
                began: output.running_time(since(asked_at)).zip(mark.at).map(|(ran, at)| Time(at.0 - ran)),
                key: key.to_owned(),
                process: output.running,
                command: None,
                output: output.text.into_owned(),
                mark,
            }),
            Pending::Direct { asked_at, known } => {
                let duration_ms = output.running_time(since(asked_at));
                let reply = known.filter(|_| output.reply.exit_code.is_none() && output.reply.ending != Ending::Error);
                let mut reply = reply.map_or(output.reply, |known| *known);
                reply.duration_ms = reply.duration_ms.or(duration_ms);
                out.reply(self.thread, mark, key.to_owned(), reply, Some(&output.text));
            }
        }
    }

    fn cell_output(&mut self, is_it: impl Fn(&Cell) -> bool, output: Output, mark: Mark, out: &mut Collector) {
        let Some(index) = self.cells.iter().rposition(is_it) else { return };
        self.cells[index].output.push_str(&output.text);
        if output.running.is_some() {
            self.cells[index].id = output.running;
        } else {
            let cell = self.cells.remove(index);
            cell.state(Some((output.reply.ending, mark)), self.thread, self.has_items, &mut self.running, out);
        }
    }

    /// Takes an event or item that says what ran under this key.
    pub(super) fn ran(&mut self, id: &str, payload: &Payload, mark: Mark, out: &mut Collector) {
        let is_inner = id.starts_with("exec-");
        let is_mcp = payload.server.is_some() || payload.invocation.is_some();
        // Most only repeat an output that follows, and need not be parsed.
        let running = self.running.iter().rposition(|running| running.key == id);
        if !is_inner && !is_mcp && running.is_none() {
            return;
        }
        let Some(ran) = Ran::of(payload, mark) else { return };
        if let Some(Pending::Direct { known, .. }) = self.pending.get_mut(id) {
            *known = Some(Box::new(ran.reply));
            return;
        }
        let is_expected = self.cells.last().is_some_and(|cell| cell.expects(&ran));
        let by_command =
            || self.running.iter().rposition(|running| ran.command.is_some() && running.command == ran.command);
        if let Some(index) = running.or_else(|| by_command().filter(|_| !is_expected)) {
            out.reply(self.thread, mark, self.running.remove(index).key, ran.reply, Some(&ran.output));
        } else if let Some(cell) = self.cells.last_mut().filter(|_| is_inner) {
            cell.ran.push(ran);
        }
    }

    pub(crate) fn finish(mut self, out: &mut Collector) {
        for cell in std::mem::take(&mut self.cells) {
            cell.state(None, self.thread, self.has_items, &mut self.running, out);
        }
        for running in self.running {
            out.reply(self.thread, running.mark, running.key, Reply::default(), Some(&running.output));
        }
    }
}
