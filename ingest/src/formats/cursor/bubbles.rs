//! The messages of a chat in the database, which Cursor calls bubbles: a prompt, a thought, a text or a call each.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::{EventKind, MessageRole, Time};

use super::stored_call::{Contents, StoredCall};
use crate::HashMap;
use crate::evidence::{Author, Call, LOCAL_KEY, Mark, PromptKind, Response};
use crate::formats::injected::typed_words;
use crate::formats::loose::{filled, time};
use crate::read::{Collector, Reason, Thread};

const USER: u64 = 1;
/// The `capabilityType` of the mark that a summary leaves.
const SUMMARY: u64 = 22;
/// No model answers a result so soon, so calls that are closer than this came in one response.
const TOGETHER_MS: i64 = 1_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Bubble {
    #[serde(rename = "_v")]
    pub(super) version: Value,
    pub(super) bubble_id: Value,
    #[serde(rename = "type")]
    kind: Value,
    created_at: Value,
    text: Value,
    thinking: Value,
    model_info: Value,
    capability_type: Value,
    is_simulated_msg: Value,
    error_details: Value,
    tool_former_data: Value,
}

impl Bubble {
    pub(super) fn is_users(&self) -> bool {
        self.kind == USER
    }

    pub(super) fn time(&self) -> Option<Time> {
        time(&self.created_at)
    }
}

/// The order is that of the chat's headers. A message that they lack was rewound, and goes where its time puts it.
pub(super) fn in_order(bubbles: Vec<Bubble>, headers: &[Value], out: &mut Collector) -> Vec<Bubble> {
    let ids = headers.iter().enumerate().filter_map(|(place, header)| Some((header["bubbleId"].as_str()?, place)));
    let places: HashMap<&str, usize> = ids.collect();
    let placed =
        bubbles.into_iter().map(|bubble| (bubble.bubble_id.as_str().and_then(|id| places.get(id).copied()), bubble));
    let (mut clock, mut timed) = (None, Vec::new());
    for (place, bubble) in placed.sorted_by_key(|(place, _)| *place) {
        match (place, bubble.time()) {
            (Some(_), at) => {
                clock = at.max(clock);
                timed.push((clock, bubble));
            }
            (None, None) => out.skip(Reason::BadRecord, "a message has neither a place in its chat nor a time"),
            (None, at) => timed.push((at, bubble)),
        }
    }
    timed.into_iter().sorted_by_key(|(clock, _)| *clock).map(|(_, bubble)| bubble).collect()
}

pub(super) struct Chat<'a> {
    thread: Thread,
    cwd: Option<String>,
    /// The model of the turn, as far as its messages have named one.
    model: Option<&'a str>,
    selected_model: Option<&'a str>,
    /// A hash of the latest prompt.
    turn: u64,
    /// How many messages have had each time.
    times: HashMap<Time, u32>,
    /// The key of the latest response.
    response: Option<String>,
    /// The time of the call that the response has ended with so far, if it has ended with one.
    last_call: Option<Option<Time>>,
}

impl<'a> Chat<'a> {
    pub(super) fn new(thread: Thread, cwd: Option<String>, selected_model: Option<&'a str>) -> Self {
        let times = HashMap::default();
        Self { thread, cwd, model: None, selected_model, turn: 0, times, response: None, last_call: None }
    }

    pub(super) fn bubble(&mut self, bubble: &'a Bubble, contents: Contents, out: &mut Collector) {
        let (thread, text) = (self.thread, bubble.text.as_str().unwrap_or_default());
        if bubble.is_users() {
            (self.turn, self.model, self.response) = (crate::hash(text), None, None);
        }
        self.model = filled(&bubble.model_info["modelName"]).or(self.model);
        let (key, mark) = (self.key(bubble), out.mark(bubble.time()));
        if bubble.is_users() {
            let typed = typed_words(text).or(text.is_empty().then_some("[attachment]"));
            return match typed.filter(|_| bubble.is_simulated_msg != true) {
                Some(_) if out.head(thread).parent.is_some() => out.message(thread, mark, key, MessageRole::User, text),
                Some(typed) => out.prompt(thread, mark, key, PromptKind::Typed, Some(typed)),
                None => out.message(thread, mark, key, MessageRole::System, text),
            };
        }
        let thought = bubble.thinking["text"].as_str().unwrap_or_default();
        let has_words = !text.is_empty() || bubble.thinking.is_object();
        let call = StoredCall::of(&bubble.tool_former_data);
        if has_words || call.is_some() {
            let author = out.author(self.model.or(self.selected_model), None, None);
            let batch = self.respond(&key, mark, has_words, &author, out);
            out.message(thread, mark, format!("{key}:thought"), MessageRole::Reasoning, thought);
            let mark = out.mark(mark.at);
            out.message(thread, mark, key.clone(), MessageRole::Assistant, text);
            self.last_call = call.is_some().then_some(mark.at);
            if let Some(call) = call {
                let asked = Call { batch, author, cwd: self.cwd.clone(), ..Call::default() };
                call.state(thread, mark, &key, asked, contents, out);
            }
        }
        if bubble.capability_type == SUMMARY {
            out.event(thread, mark, key, EventKind::Compaction, None);
        } else if bubble.error_details.is_object() {
            out.event(thread, mark, key, EventKind::ApiError, None);
        }
    }

    /// A duplicated chat can give its copies new ids, so a key is made of what they keep.
    fn key(&mut self, bubble: &Bubble) -> String {
        let Some(at) = bubble.time() else {
            return format!("{LOCAL_KEY}{}", bubble.bubble_id.as_str().unwrap_or_default());
        };
        let seen = self.times.entry(at).or_default();
        *seen += 1;
        format!("{:016x}:{}:{seen}", self.turn, at.0)
    }

    /// Nothing marks where a response ends. It is taken to end with its calls.
    fn respond(&mut self, key: &str, mark: Mark, has_words: bool, author: &Arc<Author>, out: &mut Collector) -> String {
        let is_soon = |last: Option<Time>| last.zip(mark.at).is_some_and(|(last, at)| at.0 - last.0 < TOGETHER_MS);
        let goes_on = self.last_call.is_none_or(|last| !has_words && is_soon(last));
        let response = self.response.take().filter(|_| goes_on).unwrap_or_else(|| {
            let response = Response { author: Arc::clone(author), ..Response::default() };
            out.response(self.thread, mark, key.to_owned(), response);
            key.to_owned()
        });
        self.response.insert(response).clone()
    }
}
