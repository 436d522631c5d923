//! The records of one session. Each is keyed by its own `uuid`, which a fork's copy keeps and no provider repeats.

use tracewheel_store::{EventKind, MessageRole, Time};

use super::calls;
use super::telemetry::{self, API_ERROR, CALL, Helpers, RESPONSE};
use super::wire::{Counts, Event, Payload, Row};
use crate::evidence::{Call, Ending, Mark, PromptKind, Usage};
use crate::formats::Unreadable;
use crate::formats::injected::typed_words;
use crate::formats::json::{parse, rfc3339};
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::read::{Collector, Reason, Thread};

/// A custom command's expansion is logged at once. Nobody types a prompt so soon after another command.
const EXPANSION_MS: i64 = 1_000;

#[derive(Clone)]
pub(super) struct Conversation {
    pub(super) thread: Thread,
    /// The key and usage of each response that an event has stated, and whose message has not come.
    announced: Vec<(String, Usage)>,
    /// The key of the latest response that had a message, until a result or a prompt follows it.
    response: Option<String>,
    /// The usage of a message that came before its event.
    unannounced: Option<Usage>,
    waiting: Vec<Waiting>,
    /// The slash command that the next prompt may be the expansion of, and until when.
    command: Option<(String, Time)>,
    skips_approval: bool,
    helpers: Helpers,
}

/// A call that has no result yet.
#[derive(Clone)]
struct Waiting {
    id: Option<String>,
    tool: String,
    key: String,
}

impl Conversation {
    pub(super) fn new(thread: Thread) -> Self {
        Self {
            thread,
            announced: Vec::new(),
            response: None,
            unannounced: None,
            waiting: Vec::new(),
            command: None,
            skips_approval: false,
            helpers: Helpers::default(),
        }
    }

    pub(super) fn row(&mut self, row: &Row, out: &mut Collector) -> Result<(), Unreadable> {
        let mark = out.mark(row.timestamp.as_deref().and_then(rfc3339));
        let payload = parse::<Payload>(row.system_payload).unwrap_or_default();
        match (&*row.kind, row.subtype.as_deref()) {
            ("user", _) => self.user(row, &payload, mark, out),
            ("assistant", _) => self.assistant(row, mark, out),
            ("tool_result", _) => self.results(row, mark, out),
            ("system", Some("ui_telemetry")) => self.event(row, &payload, mark, out)?,
            ("system", Some("chat_compression")) => {
                out.event(self.thread, mark, row.uuid.to_string(), EventKind::Compaction, None);
            }
            ("system", Some("slash_command")) => {
                let until =
                    mark.at.filter(|_| payload.sent_to_model != Some(false)).map(|at| Time(at.0 + EXPANSION_MS));
                self.command = payload.raw_command.as_deref().map(str::to_owned).zip(until);
            }
            // A managed session keeps its conversation in these, in another shape.
            ("system", Some(subtype)) if subtype.starts_with("managed_session") => {
                return Err(Unreadable::UnknownType(subtype.to_owned()));
            }
            ("system", _) => {}
            (kind, _) => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn user(&mut self, row: &Row, payload: &Payload, mark: Mark, out: &mut Collector) {
        let (thread, key, text) = (self.thread, row.uuid.to_string(), row.text(false));
        self.end_response();
        out.drop_images(row.images());
        if let Some(mode) = row.execution_context.as_ref().and_then(|context| context.approval_mode.as_deref()) {
            self.skips_approval = mode == "yolo";
        }
        if out.head(thread).parent.is_some() {
            return out.message(thread, mark, key, MessageRole::User, &text);
        }
        let is_persons = row.provenance.as_deref().is_none_or(|source| source == "real_user");
        let typed = payload.display_text.as_deref().and_then(typed_words).or_else(|| typed_words(&text));
        let typed = typed.or((row.images() > 0).then_some("[image]")).filter(|_| is_persons);
        let command = self.command.take().filter(|(_, until)| mark.at.is_some_and(|at| at <= *until));
        match (row.subtype.as_deref(), typed, command) {
            (None, Some(_), Some((command, _))) => {
                out.prompt(thread, mark, key.clone(), PromptKind::Command, Some(&command));
                out.message(thread, mark, format!("{key}:expansion"), MessageRole::System, &text);
            }
            (None, Some(_), None) => out.prompt(thread, mark, key, PromptKind::Typed, typed),
            (Some("mid_turn_user_message"), Some(_), _) => out.prompt(thread, mark, key, PromptKind::MidTurn, typed),
            _ => out.message(thread, mark, key, MessageRole::System, &text),
        }
    }

    fn end_response(&mut self) {
        self.announced.clear();
        (self.response, self.unannounced) = (None, None);
    }

    fn assistant(&mut self, row: &Row, mark: Mark, out: &mut Collector) {
        let (thread, id) = (self.thread, &*row.uuid);
        let usage = row.usage_metadata.map(Counts::usage).unwrap_or_default();
        let response = telemetry::response(row, row.model.as_deref(), usage, out);
        let author = response.author.clone();
        // An attempt that was thrown away, or a side request, has an event and no message.
        let place = self.announced.iter().rposition(|(_, announced)| is_same(*announced, usage));
        let place = place.or(self.announced.len().checked_sub(1));
        // A sub-agent's transcript gives each call a record of its own.
        let is_further_call = row.agent_id.is_some() && row.usage_metadata.is_none();
        let batch = match (place, self.response.take().filter(|_| is_further_call)) {
            (Some(place), _) => self.announced.remove(place).0,
            (None, Some(open)) => open,
            (None, None) => {
                self.unannounced = Some(usage);
                out.response(thread, mark, id.to_owned(), response);
                id.to_owned()
            }
        };
        if !is_further_call {
            self.waiting.clear();
        }
        for (name, role) in [("thoughts", MessageRole::Reasoning), ("text", MessageRole::Assistant)] {
            let mark = out.mark(mark.at);
            out.message(thread, mark, format!("{id}:{name}"), role, &row.text(role == MessageRole::Reasoning));
        }
        for (index, asked) in row.parts().iter().filter_map(|part| part.function_call.as_ref()).enumerate() {
            let (key, tool) = (format!("{id}:{index}"), asked.name.to_string());
            let native_id = asked.id.as_deref().map(str::to_owned);
            self.waiting.push(Waiting { id: native_id.clone(), tool: tool.clone(), key: key.clone() });
            let call = Call {
                tool,
                batch: batch.clone(),
                author: author.clone(),
                cwd: row.cwd.as_deref().map(str::to_owned),
                native_id,
                skips_approval: self.skips_approval,
                ..Call::default()
            };
            let mark = out.mark(mark.at);
            out.call(thread, mark, key, call, asked.args.map(|args| args.get()));
        }
        self.response = Some(batch);
    }

    /// Where the provider gave a call no id, the agent makes one up for its result.
    fn waiting_for(&self, id: Option<&str>, tool: &str) -> Option<usize> {
        let by_id = self.waiting.iter().position(|call| id.is_some() && call.id.as_deref() == id);
        by_id.or_else(|| self.waiting.iter().position(|call| call.tool == tool && (id.is_none() || call.id.is_none())))
    }

    fn results(&mut self, row: &Row, mark: Mark, out: &mut Collector) {
        self.end_response();
        out.drop_images(row.images());
        for answer in row.parts().iter().filter_map(|part| part.function_response.as_ref()) {
            let Some(place) = self.waiting_for(answer.id.as_deref(), &answer.name) else {
                out.skip(Reason::BadRecord, UNMATCHED_RESULT);
                continue;
            };
            let (reply, output) = calls::result(answer, row.tool_call_result.as_ref());
            // All images get the same words.
            let output = output.filter(|_| row.images() == 0);
            out.reply(self.thread, mark, self.waiting.remove(place).key, reply, output.as_deref());
        }
    }

    fn event(&mut self, row: &Row, payload: &Payload, mark: Mark, out: &mut Collector) -> Result<(), Unreadable> {
        let json = payload.ui_event.ok_or_else(|| Unreadable::missing("uiEvent"))?.get();
        let (event, key): (Event, _) = (serde_json::from_str(json)?, row.uuid.to_string());
        let usage = || serde_json::from_str(json).map(Counts::usage);
        let helper = telemetry::helper_of(out.head(self.thread), &event).map(|head| out.thread(head));
        match (&*event.name, helper) {
            (API_ERROR, _) => {
                let status = event.status_code.count().map(|status| status.to_string());
                out.event(helper.unwrap_or(self.thread), mark, key, EventKind::ApiError, status.as_deref());
            }
            (RESPONSE, Some(helper)) => self.helpers.response(helper, mark, row, &event, usage()?, out),
            (CALL, Some(helper)) => self.helpers.call(helper, mark, row, &event, out),
            (RESPONSE, None) => {
                let usage = usage()?;
                if !self.unannounced.take().is_some_and(|stated| is_same(stated, usage)) {
                    let response = telemetry::response(row, event.model.as_deref(), usage, out);
                    out.response(self.thread, mark, key.clone(), response);
                    self.announced.push((key, usage));
                }
            }
            // A call that is stopped may get no result. One that does come has text, and so takes this one's place.
            (CALL, None) => {
                let reply = calls::reported(&event);
                let place = self.waiting_for(event.call_id.as_deref(), &event.function_name);
                if let Some(place) = place.filter(|_| matches!(reply.ending, Ending::Fault(_))) {
                    out.reply(self.thread, mark, self.waiting[place].key.clone(), reply, None);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn is_same(one: Usage, other: Usage) -> bool {
    (one.input, one.output) == (other.input, other.output)
}
