//! Code mode: the model sends one script, and the calls inside it are the rows.
//!
//! Three things tell of them. Items say what ran, but legacy rollouts have them only for patches,
//! and a refused call has none. The source says what was planned. The output says whether it threw.

use super::items::Ran;
use super::output::Output;
use super::polls::{Poll, Running};
use super::script::{self, Planned};
use crate::evidence::{Call, Ending, Mark, Reply};
use crate::formats::loose::text_of;
use crate::read::{Collector, Thread};

/// A script that has not ended.
#[derive(Clone)]
pub(super) struct Cell {
    pub(super) key: String,
    /// What `wait` calls it, once it has yielded.
    pub(super) id: Option<String>,
    call: Call,
    mark: Mark,
    source: String,
    planned: Vec<Planned>,
    pub(super) ran: Vec<Ran>,
    pub(super) output: String,
}

impl Cell {
    pub(super) fn new(key: String, call: Call, source: &str, mark: Mark) -> Self {
        let planned = script::planned_calls(source);
        Self { key, id: None, call, mark, source: source.to_owned(), planned, ran: Vec::new(), output: String::new() }
    }

    /// Whether the script itself runs this command.
    pub(super) fn expects(&self, ran: &Ran) -> bool {
        self.planned.iter().any(|planned| planned.command().is_some() && planned.command() == ran.command.as_deref())
    }

    /// The planned calls that no item accounts for.
    fn unseen(&mut self) -> Vec<Planned> {
        let mut planned = std::mem::take(&mut self.planned);
        let mut inexact = Vec::new();
        for ran in &self.ran {
            match planned.iter().position(|plan| plan.tool == ran.tool && plan.command() == ran.command.as_deref()) {
                Some(index) => drop(planned.remove(index)),
                None => inexact.push(&ran.tool),
            }
        }
        for tool in inexact {
            planned.iter().position(|plan| plan.tool == *tool).map(|index| planned.remove(index));
        }
        planned
    }

    /// States a script's calls. They are numbered in the order that they become known, so a longer
    /// log only adds to what a shorter one stated. Commands that it leaves running join `running`.
    pub(super) fn state(
        mut self,
        end: Option<(Ending, Mark)>,
        thread: Thread,
        has_items: bool,
        running: &mut Vec<Running>,
        out: &mut Collector,
    ) {
        let mut unseen = self.unseen();
        let poll = |plan: &Planned| (plan.tool == "write_stdin").then(|| Poll::of(&plan.arguments)).flatten();
        let is_call = |plan: &Planned| plan.tool != "write_stdin" || poll(plan).is_some_and(|poll| poll.is_input);
        let is_only_polls = !unseen.is_empty() && !unseen.iter().any(is_call);
        let mut rows = 0;
        let mut state = |tool: &str, arguments: Option<&str>, out: &mut Collector| {
            let key = format!("{}#{rows}", self.key);
            let native_id = self.call.native_id.clone().or_else(|| Some(self.key.clone()));
            let call = Call { tool: tool.to_owned(), native_id, ..self.call.clone() };
            out.call(thread, Mark { position: self.mark.position + rows, ..self.mark }, key.clone(), call, arguments);
            rows += 1;
            key
        };
        for ran in &self.ran {
            let key = state(&ran.tool, Some(&ran.arguments), out);
            out.reply(thread, ran.mark, key, ran.reply.clone(), Some(&ran.output));
        }
        let Some((ending, mark)) = end else {
            if self.ran.is_empty() && !is_only_polls {
                let first = unseen.iter().find(|plan| is_call(plan));
                let arguments = first.and_then(|plan| text_of(&plan.arguments));
                state(first.map_or("exec", |plan| &plan.tool), arguments.as_deref(), out);
            }
            return;
        };

        let error = self.output.rsplit_once("Script error:").map_or(&*self.output, |(_, error)| error.trim_start());
        let has_thrown = ending != Ending::Done;
        let thrower = unseen.iter().position(|plan| error.contains(&plan.tool)).unwrap_or(0);
        // An error of the language is the script's own, whatever it had planned.
        let is_own_error = ["SyntaxError", "ReferenceError"].iter().any(|name| error.starts_with(name));
        if has_thrown {
            unseen.truncate(if is_own_error { 0 } else { thrower + 1 });
        }
        if unseen.is_empty() && (has_thrown || self.ran.is_empty()) && !is_only_polls {
            let key = state("exec", Some(&self.source), out);
            out.reply(thread, mark, key, Reply::ended(ending), Some(error));
        }

        // What the script printed can be told to a call only when there is one.
        let printed = Some(&*self.output).filter(|_| unseen.len() + self.ran.len() == 1);
        for (index, plan) in unseen.iter().enumerate() {
            let shown = printed.and_then(Output::structured);
            let key = is_call(plan).then(|| state(&plan.tool, text_of(&plan.arguments).as_deref(), out));
            let (reply, text) = match (poll(plan), shown) {
                _ if has_thrown && index == thrower => (Reply::ended(ending), Some(error.into())),
                (Some(poll), shown) => {
                    shown.into_iter().for_each(|shown| poll.answered(running, thread, shown, mark, out));
                    (Reply::ended(Ending::Done), None)
                }
                (None, Some(shown)) if shown.running.is_none() => (shown.reply, Some(shown.text)),
                (None, shown) if plan.tool == "exec_command" => {
                    let output = shown.as_ref().map_or(printed.unwrap_or_default(), |shown| &shown.text).to_owned();
                    let (process, command) = (shown.and_then(|shown| shown.running), plan.command().map(str::to_owned));
                    running.extend(key.map(|key| Running { key, process, command, output, mark, began: None }));
                    continue;
                }
                // A patch that applied has an item, so this one failed and was caught, or was never reached.
                _ if plan.tool == "apply_patch" && has_items => (Reply::default(), None),
                _ => (Reply::ended(Ending::Done), printed.map(Into::into)),
            };
            if let Some(key) = key {
                out.reply(thread, mark, key, reply, text.as_deref());
            }
        }
    }
}

impl Planned {
    fn command(&self) -> Option<&str> {
        self.arguments.get("cmd")?.as_str()
    }
}
