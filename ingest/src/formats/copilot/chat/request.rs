//! One request of a chat: a prompt, or a press of a button that carries a turn on, with all that answered it.
//!
//! A request changes its shape when it ends, so nothing is stated of one that still runs.

use serde_json::{Map, Value};
use tracewheel_store::{EventKind, MessageRole, Time};

use super::rounds::Rounds;
use crate::evidence::{Covers, Head, LOCAL_KEY, Mark, PromptKind, Usage};
use crate::formats::json::between;
use crate::formats::loose::{count, filled, list, time};
use crate::read::{Collector, Thread};

pub(super) const KNOWN_VERSION: u64 = 3;
const AGENT: &str = "copilot-chat";
// The values of `modelState` at a request's end.
const DONE: u64 = 1;
const CANCELLED: u64 = 2;
const FAILED: u64 = 3;
const WORKSPACE: &str = "I am working in a workspace with the following folders:\n- ";

pub(super) struct Chat {
    /// The id that Copilot last gave the conversation, or else the file's. The two differ in older builds, and
    /// Copilot's is the one that an export, a fork and the transcript have.
    id: Option<String>,
    created_ms: Option<i64>,
    /// A document that is saved while a request runs calls it cancelled. A journal does not.
    is_journal: bool,
}

impl Chat {
    pub(super) fn new(id: Option<String>, created_ms: Option<i64>, is_journal: bool) -> Self {
        Self { id, created_ms, is_journal }
    }

    pub(super) fn request(&mut self, request: &Value, index: usize, is_followed: bool, out: &mut Collector) {
        let (result, state) = (&request["result"], request["modelState"]["value"].as_u64());
        let has_ended = match state {
            Some(DONE | CANCELLED | FAILED) => self.is_journal || result.is_object(),
            Some(_) => false,
            None => result.is_object(),
        };
        if !(has_ended || is_followed) || request.as_object().is_none_or(Map::is_empty) {
            return;
        }
        let (metadata, at) = (&result["metadata"], time(&request["timestamp"]));
        let Some(key) = self.key(request, index, at) else { return };
        self.id = filled(&metadata["sessionId"]).map(str::to_owned).or(self.id.take());
        let thread = out.thread(Head::new(AGENT, self.id.get_or_insert_with(|| key.clone())));
        let head = out.head(thread);
        head.cwd = head.cwd.take().or_else(|| workspace(request).map(str::to_owned));
        let cwd = head.cwd.clone();
        let mark = out.mark(at);
        prompt(thread, mark, &key, request, out);

        let error = &result["errorDetails"];
        let is_cancelled = state == Some(CANCELLED) || request["isCanceled"] == true || error["code"] == "canceled";
        let has_failed = state == Some(FAILED) || error.is_object();
        // One with no result is closed when its window is, which can be days later.
        let elapsed = at.zip(count(&result["timings"]["totalElapsed"])).map(|(at, elapsed)| Time(at.0 + elapsed));
        let end = time(&request["modelState"]["completedAt"]).filter(|_| result.is_object()).or(elapsed);
        // What a router chose is logged under the name of a deployment, which changes for one and the same model.
        let chosen = filled(&request["modelId"]).filter(|model| !model.ends_with("auto"));
        let model = chosen.or(filled(&metadata["resolvedModel"]));
        let author = out.author(model, None, request["agent"]["extensionVersion"].as_str());
        let has_answer = result.is_object() && !is_cancelled && !has_failed;
        Rounds::new(thread, &key, request, author.clone(), cwd, is_cancelled).state(end, has_answer, out);

        let mark = out.mark(end);
        for summary in list(&metadata["summaries"]).iter().chain([&metadata["summary"]]) {
            if let Some(round) = filled(&summary["toolCallRoundId"]) {
                out.event(thread, mark, format!("{round}:summary"), EventKind::Compaction, None);
            }
        }
        if is_cancelled || has_failed {
            let kind = if is_cancelled { EventKind::Interrupt } else { EventKind::ApiError };
            out.event(thread, mark, key.clone(), kind, None);
        }
        // The other counts are those of the request's last call alone.
        if let Some(output) = count(&request["completionTokens"]).filter(|output| *output > 0) {
            let usage = Usage { output: Some(output), ..Usage::default() };
            out.total(thread, mark, format!("{key}:total"), Covers::Turn, usage, author);
        }
        out.set_extent(mark.clock.map_or(index as u64, |clock| clock.0.unsigned_abs()));
    }

    /// A fork gives its copies new ids and times, and leaves their results as they were. None for a copy that has
    /// nothing by which it could meet its original.
    fn key(&self, request: &Value, index: usize, at: Option<Time>) -> Option<String> {
        if let Some(id) = filled(&request["result"]["metadata"]["responseId"]) {
            return Some(id.to_owned());
        }
        let is_copy = at.is_some_and(|at| Some(at.0 - index as i64) == self.created_ms);
        (!is_copy).then(|| filled(&request["requestId"]).map_or_else(|| format!("{LOCAL_KEY}{index}"), str::to_owned))
    }
}

fn prompt(thread: Thread, mark: Mark, key: &str, request: &Value, out: &mut Collector) {
    let text = request["message"]["text"].as_str().or(request["message"].as_str());
    if filled(&request["confirmation"]).is_some() || request["isSystemInitiated"] == true {
        out.message(thread, mark, key.to_owned(), MessageRole::System, text.unwrap_or_default());
    } else if text.is_some() || request["requestId"].is_string() {
        out.prompt(thread, mark, key.to_owned(), PromptKind::Typed, text);
    }
}

/// The first folder that the model was told of, or else the one that the answer's links start from.
fn workspace(request: &Value) -> Option<&str> {
    let context = list(&request["result"]["metadata"]["renderedGlobalContext"]);
    let told = context.iter().find_map(|part| between(part["text"].as_str()?, WORKSPACE, "\n"));
    told.map(str::trim_end)
        .or_else(|| list(&request["response"]).iter().find_map(|part| filled(&part["baseUri"]["path"])))
}
