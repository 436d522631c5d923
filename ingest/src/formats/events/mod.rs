//! Tracewheel's own format, for a team's own agent: one event a line. `docs/reference/telemetry.md` specifies it.

mod keys;
mod line;
mod session;
#[cfg(test)]
mod tests;

use tracewheel_store::{Channel, EventKind, MessageRole};

use self::line::{KINDS, Kind, Line, choose, required, text};
use self::session::{Session, Sessions};
use super::agent::Agent;
use super::holds::Holds;
use super::json::Str;
use super::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::evidence::{Call, Mark, PromptKind, Response, Verdict};
use crate::read::Collector;

/// A call, and the result that its line may hold.
const MARKS_PER_LINE: u64 = 2;

pub(super) static DECLARED: Agent = Agent::of(&[&EVENTS]);

static EVENTS: Format = Format {
    name: "Tracewheel events",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::sampled("Whatever [your own agent](telemetry.md#your-own-events) does not send"),
    // Less than a valid line is enough, so that an emitter's mistake is named.
    recognises: |shape, _| {
        let names_kind = |field| shape.get::<Str>(field).is_some_and(|kind| choose("kind", &kind, KINDS).is_ok());
        let has_session = shape.has("session_id");
        (has_session && (shape.has("kind") || names_kind("event"))) || (shape.has("timestamp") && names_kind("kind"))
    },
    adapter: Adapter::Lines(|_| Box::<Events>::default()),
};

#[derive(Default)]
struct Events {
    sessions: Sessions,
    lines: u64,
}

impl LineAdapter for Events {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let line = Line::parse(line)?;
        let native = required("session_id", line.session_id.as_deref())?;
        let at = required("timestamp", line.timestamp)?;
        let kind = choose("kind", required("kind", line.kind.as_deref())?, KINDS)?;
        let session = self.sessions.of(native, &line, out)?;
        session.keys.tick(at);

        // Sessions share files and span them, so the file's clock says nothing of their order.
        self.lines += 1;
        let mark = Mark { clock: Some(at), position: self.lines * MARKS_PER_LINE, at: Some(at) };
        let thread = session.thread;
        match kind {
            Kind::Session => {}
            Kind::Prompt(kind) => {
                if kind == PromptKind::Typed {
                    session.response = None;
                    session.keys.stop_waiting();
                }
                out.prompt(thread, mark, session.keys.of(&line), kind, text(&line.text));
            }
            Kind::ModelCall => model_call(&line, session, mark, out)?,
            Kind::ToolCall => tool_call(&line, session, mark, out)?,
            Kind::ToolResult => {
                let reply = line.reply()?.unwrap_or_default();
                let key = session.keys.of_result(&line).ok_or_else(|| {
                    Unreadable::Bad("the `tool_result` has no `id`, and no `tool_call` is waiting for one".into())
                })?;
                out.reply(thread, mark, key, reply, line.result_text().as_deref());
            }
            Kind::Event(kind) => match (kind, line.detail.as_deref(), text(&line.text)) {
                (EventKind::SkillLoad, Some(name), Some(text)) => {
                    out.skill_load(thread, mark, session.keys.of(&line), name, text);
                }
                (_, detail, _) => out.event(thread, mark, session.keys.of(&line), kind, detail),
            },
            Kind::Outcome if line.passed.is_none() && line.score.is_none() => {
                return Err(Unreadable::Bad("the `outcome` has neither `passed` nor `score`".into()));
            }
            Kind::Outcome => {
                let verdict = Some(Verdict { at: Some(at), passed: line.passed, score: line.score });
                if verdict > out.head(thread).verdict {
                    out.head(thread).verdict = verdict;
                }
            }
        }
        Ok(())
    }
}

fn model_call(line: &Line, session: &mut Session, mark: Mark, out: &mut Collector) -> Result<(), Unreadable> {
    let key = session.keys.of(line);
    // Even a refused line marks where a response begins, which retries are told by.
    if session.response.replace(key.clone()).as_ref() != Some(&key) {
        session.keys.stop_waiting();
    }
    let response = Response::new(line.usage()?, session.author.clone());
    out.response(session.thread, mark, key.clone(), response);
    out.message(session.thread, mark, key, MessageRole::Assistant, text(&line.text).unwrap_or_default());
    Ok(())
}

fn tool_call(line: &Line, session: &mut Session, mark: Mark, out: &mut Collector) -> Result<(), Unreadable> {
    let reply = line.reply()?;
    let tool = line.tool.as_deref().unwrap_or("unknown");
    let key = session.keys.of_call(line, tool, reply.is_some());
    let named = line.model_call_id.as_deref().map(|id| session.keys.by_id(id));
    let call = Call {
        tool: tool.to_owned(),
        batch: named.or_else(|| session.response.clone()).unwrap_or_else(|| key.clone()),
        author: session.author.clone(),
        cwd: session.cwd.clone(),
        native_id: line.id.clone(),
        ..Call::default()
    };
    out.call(session.thread, mark, key.clone(), call, text(&line.arguments));
    if let Some(reply) = reply {
        // One line has one time. Given to the result too, it would make up a duration of zero.
        out.reply(
            session.thread,
            Mark { at: None, position: mark.position + 1, ..mark },
            key,
            reply,
            line.result_text().as_deref(),
        );
    }
    Ok(())
}
