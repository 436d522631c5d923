//! Pairs calls with their results, and commands that outlast their call with the polls that report on them.

use serde_json::{Value, json};
use tracewheel_store::Time;

use super::results::{self, Outcome};
use super::wire::Row;
use crate::HashMap;
use crate::evidence::{Call, Ending, Mark, Reply};
use crate::formats::loose::{filled, text_of};
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::formats::{Unreadable, mcp};
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

const POLLS: [&str; 2] = ["read_bash", "read_powershell"];

#[derive(Clone, Default)]
pub(super) struct Calls {
    /// A provider may use an id again, so these are the latest of each.
    asked: HashMap<(Thread, String), Asked>,
    /// Who last used each id.
    askers: HashMap<String, Thread>,
    /// The keys of the calls of each one's latest response that have no result yet.
    open: Vec<(Thread, String)>,
    /// By the id of their shell.
    running: HashMap<String, Running>,
}

#[derive(Clone)]
struct Asked {
    key: String,
    tool: String,
    /// The shell that its arguments name.
    shell: Option<String>,
    /// A poll is a call only if it fails, so it is held back with its arguments.
    poll: Option<Box<(Mark, Call, Option<String>)>>,
    refusal: Option<Fault>,
    approved_at: Option<Time>,
}

#[derive(Clone)]
struct Running {
    thread: Thread,
    key: String,
    output: String,
}

impl Calls {
    pub(super) fn begin_response(&mut self, thread: Thread) {
        self.open.retain(|(asker, _)| *asker != thread);
    }

    /// `call` has all but what the request says.
    pub(super) fn asked(
        &mut self,
        thread: Thread,
        mark: Mark,
        key: String,
        request: &Value,
        mut call: Call,
        out: &mut Collector,
    ) {
        call.tool = match filled(&request["mcpServerName"]).zip(filled(&request["mcpToolName"])) {
            Some((server, tool)) => mcp::name(server, tool),
            None => mcp::from_prefixed(request["name"].as_str().unwrap_or_default()),
        };
        let id = request["toolCallId"].as_str().unwrap_or_default().to_owned();
        call.native_id = Some(id.clone());
        let given = text_of(&request["arguments"]);
        let shell = ["shellId", "sessionId"].iter().find_map(|name| filled(&request["arguments"][*name]));
        let (tool, shell) = (call.tool.clone(), shell.map(str::to_owned));
        let mut asked = Asked { key: key.clone(), tool, shell, poll: None, refusal: None, approved_at: None };
        if POLLS.contains(&&*call.tool) {
            asked.poll = Some(Box::new((mark, call, given.map(String::from))));
        } else {
            self.open.push((thread, key.clone()));
            out.call(thread, mark, key, call, given.as_deref());
        }
        self.askers.insert(id.clone(), thread);
        self.asked.insert((thread, id), asked);
    }

    pub(super) fn knows(&self, thread: Thread, row: &Row) -> bool {
        self.asked.contains_key(&(thread, row.text("toolCallId").unwrap_or_default()))
    }

    /// A call whose response is lost.
    pub(super) fn started(&mut self, thread: Thread, mark: Mark, row: &Row, call: Call, out: &mut Collector) {
        let request = json!({
            "toolCallId": row.text("toolCallId"),
            "name": row.text("toolName"),
            "arguments": row.data.get::<Value>("arguments"),
            "mcpServerName": row.text("mcpServerName"),
            "mcpToolName": row.text("mcpToolName"),
        });
        self.asked(thread, mark, row.id.to_string(), &request, call, out);
    }

    /// Who made the latest call with this id, and its key.
    pub(super) fn latest(&self, id: &str) -> Option<(Thread, String)> {
        let thread = *self.askers.get(id)?;
        Some((thread, self.asked.get(&(thread, id.to_owned()))?.key.clone()))
    }

    /// Not every event of a sub-agent's call names the sub-agent.
    fn find(&mut self, thread: Thread, row: &Row) -> Option<(Thread, &mut Asked)> {
        let id = row.text("toolCallId").unwrap_or_default();
        let thread = if self.knows(thread, row) { thread } else { *self.askers.get(&id)? };
        Some((thread, self.asked.get_mut(&(thread, id))?))
    }

    pub(super) fn decided(&mut self, thread: Thread, mark: Mark, row: &Row) {
        let Some((_, asked)) = self.find(thread, row) else { return };
        match row.inner("result").get::<String>("kind").as_deref() {
            Some(kind) if kind.starts_with("denied") => asked.refusal = Some(Fault::Denied),
            Some("cancelled") => asked.refusal = Some(Fault::Cancelled),
            _ => asked.approved_at = mark.at,
        }
    }

    pub(super) fn completed(
        &mut self,
        thread: Thread,
        mark: Mark,
        row: &Row,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        let found = self.find(thread, row).map(|(thread, asked)| (thread, asked.clone()));
        let (thread, asked) = found.ok_or_else(|| Unreadable::Bad(UNMATCHED_RESULT.into()))?;
        self.open.retain(|(_, key)| *key != asked.key);
        let Outcome { mut reply, output, shell } = results::of(&asked.tool, row);
        let has_failed = reply.is_native_error == Some(true);
        if let Some(poll) = asked.poll {
            if !has_failed {
                self.went_on(asked.shell.as_deref(), reply.exit_code, output.as_deref(), mark, out);
                return Ok(());
            }
            let (asked_at, call, given) = *poll;
            out.call(thread, asked_at, asked.key.clone(), call, given.as_deref());
        }
        if let Some(refusal) = asked.refusal.filter(|_| has_failed) {
            reply.ending = Ending::Fault(refusal);
        }
        reply.duration_ms = mark.at.zip(asked.approved_at).map(|(end, start)| end.0 - start.0).filter(|ms| *ms >= 0);
        if let Some(shell) = shell.or(asked.shell).filter(|_| reply.ending == Ending::Background) {
            let output = output.clone().unwrap_or_default();
            self.running.insert(shell, Running { thread, key: asked.key.clone(), output });
        }
        out.reply(thread, mark, asked.key, reply, output.as_deref());
        Ok(())
    }

    pub(super) fn notified(&mut self, mark: Mark, row: &Row, out: &mut Collector) {
        let about = row.inner("kind");
        self.went_on(about.get::<String>("shellId").as_deref(), about.get("exitCode"), None, mark, out);
    }

    /// Adds to a running command's output, and states its result if it has ended.
    fn went_on(&mut self, shell: Option<&str>, exit: Option<i64>, more: Option<&str>, mark: Mark, out: &mut Collector) {
        let Some((shell, mut running)) = shell.and_then(|shell| self.running.remove_entry(shell)) else { return };
        running.output.extend(more.into_iter().flat_map(|more| ["\n", more]));
        match exit {
            Some(code) => {
                let reply = Reply { exit_code: Some(code), ..Reply::flagged(false) };
                out.reply(running.thread, mark, running.key, reply, Some(running.output.trim_start_matches('\n')));
            }
            None => _ = self.running.insert(shell, running),
        }
    }

    /// A call that is stopped may get no result. One that does come has text, and so takes this one's place.
    pub(super) fn abort(&mut self, mark: Mark, out: &mut Collector) {
        for (thread, key) in self.open.drain(..) {
            out.reply(thread, mark, key, Reply::ended(Ending::Fault(Fault::Cancelled)), None);
        }
    }
}
