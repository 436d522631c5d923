//! The events of sub-agents and side requests, of which the session has no other record.

use tracewheel_store::{MessageRole, SessionRole};

use super::calls;
use super::wire::{Event, Row};
use crate::HashMap;
use crate::evidence::{Call, Ending, Head, Mark, Response, Usage};
use crate::formats::side_sessions::below;
use crate::read::{Collector, Thread};

pub(super) const RESPONSE: &str = "qwen-code.api_response";
pub(super) const CALL: &str = "qwen-code.tool_call";
pub(super) const API_ERROR: &str = "qwen-code.api_error";

/// How the ids begin of the requests that the agent makes for itself, and the helper that they count under.
const SIDE_REQUESTS: [(&str, &str, SessionRole); 5] = [
    ("compress", "compaction", SessionRole::Compaction),
    ("side-query:", "side-requests", SessionRole::Warmup),
    ("prompt_suggestion", "side-requests", SessionRole::Warmup),
    ("forked_query", "side-requests", SessionRole::Warmup),
    ("speculation", "side-requests", SessionRole::Warmup),
];

/// The session that an event is of, unless that is the main one. A sub-agent's id is `<session>#<agent>#<round>`.
pub(super) fn helper_of(main: &Head, event: &Event) -> Option<Head> {
    if let [_, name, _] = event.prompt_id.split('#').collect::<Vec<_>>()[..] {
        return Some(below(main, name, SessionRole::Subagent));
    }
    let (_, name, role) = SIDE_REQUESTS.into_iter().find(|(start, ..)| event.prompt_id.starts_with(start))?;
    Some(below(main, name, role))
}

pub(super) fn response(row: &Row, model: Option<&str>, usage: Usage, out: &mut Collector) -> Response {
    Response::new(usage, out.author(model, None, row.version.as_deref()))
}

/// Each helper's latest response, with its key. The calls that follow are its own.
#[derive(Clone, Default)]
pub(super) struct Helpers(HashMap<Thread, (String, Response)>);

impl Helpers {
    pub(super) fn response(
        &mut self,
        thread: Thread,
        mark: Mark,
        row: &Row,
        event: &Event,
        usage: Usage,
        out: &mut Collector,
    ) {
        let (key, response) = (row.uuid.to_string(), response(row, event.model.as_deref(), usage, out));
        out.response(thread, mark, key.clone(), response.clone());
        // Early versions have the raw chunks of the stream here.
        let text = event.response_text.as_deref().filter(|text| !text.starts_with("[{"));
        out.message(thread, mark, key.clone(), MessageRole::Assistant, text.unwrap_or_default());
        self.0.insert(thread, (key, response));
    }

    pub(super) fn call(&self, thread: Thread, mark: Mark, row: &Row, event: &Event, out: &mut Collector) {
        let (key, reply, latest) = (row.uuid.to_string(), calls::reported(event), self.0.get(&thread));
        let call = Call {
            tool: event.function_name.to_string(),
            batch: latest.map_or(&key, |(batch, _)| batch).clone(),
            author: latest.map(|(_, response)| response.author.clone()).unwrap_or_default(),
            cwd: row.cwd.as_deref().map(str::to_owned),
            native_id: event.call_id.as_deref().map(str::to_owned),
            omits_result: reply.ending == Ending::Unknown,
            ..Call::default()
        };
        // The event is written once the call has ended, so nothing says when it began.
        out.call(thread, Mark { at: None, ..mark }, key.clone(), call, event.function_args.map(|args| args.get()));
        out.reply(thread, mark, key, reply, event.error.as_deref());
    }
}
