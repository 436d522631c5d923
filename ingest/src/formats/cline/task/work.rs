//! States what one response said, the calls that it made and how they ended.

use std::sync::Arc;

use tracewheel_store::{MessageRole, SessionRole};

use super::calls::{Said, Wanted};
use super::results::{self, Answer};
use super::steps::Step;
use super::teller::{Teller, mark_at};
use super::wire::{Entry, FEEDBACK, RESUMPTIONS, Request};
use crate::evidence::{Call, Covers, Ending, Head, Reply, session_id};
use crate::formats::cline::names::CLINE;
use crate::formats::json::between;
use crate::meaning::Fault;
use crate::read::Collector;

/// The entries that come once a response's calls have ended, and before the next request.
const AFTER_RESULTS: [&str; 5] =
    ["task_progress", "checkpoint_created", "subtask_result", "auto_approval_max_req_reached", "mistake_limit_reached"];

impl Teller<'_> {
    /// States the response's words, its calls and their results. Returns whether a person refused one.
    pub(super) fn calls(&self, step: &Step, next: Option<&Step>, out: &mut Collector) -> bool {
        let (entries, shown): (Vec<&Entry>, Vec<Wanted>) =
            step.entries.iter().filter_map(|entry| Some((entry, Wanted::shown(entry)?))).unzip();
        let mut answers = step.exchange.map(|exchange| results::in_history(exchange.after)).unwrap_or_default();
        if answers.is_empty() {
            answers.extend(next.and_then(|next| next.request.request.as_deref()).and_then(results::in_request));
        }
        let said = match step.exchange {
            Some(exchange) => Said::in_history(&exchange.response.content, &shown),
            // The history has yet to get the latest response, and nothing ran of one that was stopped.
            None if (self.has_history && next.is_none()) || step.request.cancel_reason.is_some() => return false,
            None => Said::on_screen(step.entries, shown, answers.first()),
        };
        let ended = step.exchange.and_then(|exchange| exchange.response.ts);
        let last_words = step.entries.iter().rfind(|entry| matches!(entry.kind(), "text" | "reasoning"));
        let spoken = ended.or(entries.first().copied().or(last_words).map(|entry| entry.ts));
        let words = [said.prose.trim()].into_iter().chain(said.calls.iter().filter_map(Wanted::closing_words));
        let words = words.collect::<Vec<_>>().join("\n\n");
        for (role, text) in [(MessageRole::Reasoning, said.thoughts.as_str()), (MessageRole::Assistant, words.trim())] {
            let mark = mark_at(spoken, out);
            out.message(self.thread, mark, self.key(step.start, &format!(":{role}")), role, text);
        }

        let (mut replies, mut is_refused) = (Vec::new(), false);
        for (index, wanted) in said.calls.iter().enumerate() {
            let (key, entry) = (self.key(step.start, &format!(":{index}")), entries.get(index));
            let answer = results::take(&mut answers, wanted.id.as_deref(), &wanted.name);
            let is_closing = wanted.closing_words().is_some();
            is_refused |= !is_closing && answer.as_ref().is_some_and(Answer::is_refusal);
            let reply = self.reply(step, wanted, answer.as_ref(), &key, out);
            let (tool, arguments) = wanted.spelled();
            let is_unasked = entry.is_some_and(|entry| entry.ask.is_none());
            // Cline gives a screenshot no heading, and the panel has only one result of each response.
            let is_unlogged = wanted.name == "browser_action"
                || (step.exchange.is_none() && (index > 0 || step.request.request.is_none()));
            let call = Call {
                tool,
                batch: self.key(step.start, ""),
                author: Arc::clone(&self.author),
                cwd: out.head(self.thread).cwd.clone(),
                native_id: wanted.id.clone(),
                skips_approval: is_unasked,
                omits_result: reply.as_ref().map_or(is_unlogged, |(reply, _)| reply.ending == Ending::Unknown),
                ..Call::default()
            };
            let mark = mark_at(ended.or(entry.map(|entry| entry.ts)).or(spoken), out);
            out.call(self.thread, mark, key.clone(), call, arguments.as_deref().filter(|_| !is_closing));

            let at = match entries.last() {
                _ if is_closing => next.filter(|_| !step.entries.iter().any(Entry::is_break)).map(|next| next.start.ts),
                // The entry is from when the model began to write the call, so the time since is not the tool's.
                _ if ended.is_none() && is_unasked && entry.is_some_and(|entry| entry.kind() == "tool") => None,
                Some(last) => results_time(step, last.ts, next),
                None => ended.and_then(|ended| results_time(step, ended, next)),
            };
            replies.extend(reply.map(|(reply, output)| (key, at, reply, output)));
        }
        for (key, at, reply, output) in replies {
            let mark = mark_at(at, out);
            out.reply(self.thread, mark, key, reply, output.as_deref());
        }
        is_refused
    }

    fn reply(
        &self,
        step: &Step,
        wanted: &Wanted,
        answer: Option<&Answer>,
        key: &str,
        out: &mut Collector,
    ) -> Option<(Reply, Option<String>)> {
        // Such a call has done its work once its words are shown. What comes back is the person's next prompt.
        if wanted.closing_words().is_some() {
            return Some((Reply::ended(Ending::Done), None));
        }
        if wanted.is_cut_off {
            return Some((Reply::ended(Ending::Fault(Fault::Cancelled)), None));
        }
        let answer = answer?;
        let (mut reply, mut output) = answer.ending(&wanted.name);
        let feedback = step.entries.iter().find(|entry| entry.is_break()).filter(|entry| entry.kind() == FEEDBACK);
        if let Some(reason) = feedback.filter(|_| answer.is_refusal()) {
            output = format!("The user denied this operation.\nFeedback: {}", reason.text());
        }
        match &*wanted.name {
            // Cline's tool of this name ends the task, and waits for nothing.
            "new_task" if self.agent != CLINE && reply.ending == Ending::Done => {
                let child = results::finished_task(&output).or(output.strip_prefix("Delegated to child task "));
                reply.spawned = Some(session_id(self.agent, child.unwrap_or(key)));
            }
            "use_subagents" => {
                reply.spawned = self.subagents(step, key, out);
                reply.spawned_calls = between(&output, "Tool calls: ", "\n").and_then(|count| count.parse().ok());
            }
            _ => {}
        }
        Some((reply, Some(output)))
    }

    /// Cline keeps nothing of a call's sub-agents but the sum of their tokens. Returns the session that has it.
    fn subagents(&self, step: &Step, key: &str, out: &mut Collector) -> Option<String> {
        let entry = step.entries.iter().find(|entry| entry.kind() == "subagent_usage")?;
        let usage = serde_json::from_str::<Request>(entry.text()).ok()?.usage(false);
        let parent = Some(out.head(self.thread).id.clone());
        let head = Head { parent, role: SessionRole::Subagent, ..Head::new(self.agent, key) };
        let (id, thread) = (head.id.clone(), out.thread(head));
        let mark = mark_at(Some(entry.ts), out);
        out.total(thread, mark, self.key(entry, ""), Covers::Turn, usage, Arc::clone(&self.author));
        Some(id)
    }
}

/// When the calls that were asked for by `since` had ended. It is unknown where the task was stopped first.
fn results_time(step: &Step, since: i64, next: Option<&Step>) -> Option<i64> {
    let tells = |entry: &&Entry| AFTER_RESULTS.contains(&entry.kind()) || RESUMPTIONS.contains(&entry.kind());
    match step.entries.iter().filter(|entry| entry.ts > since).find(tells) {
        Some(entry) => (!entry.is_break()).then_some(entry.ts),
        None => next.map(|next| next.start.ts),
    }
}
