//! Messages that are lists of typed blocks in Anthropic's manner, as Cline, Amp, Droid and Goose keep them.

use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tracewheel_store::{MessageRole, Time};

use super::Unreadable;
use super::ids::{Ids, is_counter};
use super::injected::typed_words;
use super::json::{Content, Parts, Raw, Str, parse};
use super::unreadable::UNMATCHED_RESULT;
use crate::HashMap;
use crate::evidence::{Author, Call, Head, PromptKind, Reply, Response, Usage};
use crate::read::{Collector, Reason, Thread};

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Block<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) text: Option<Str<'a>>,
    thinking: Option<Str<'a>>,
    pub(super) id: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    #[serde(alias = "toolCall")]
    pub(super) input: Raw<'a>,
    #[serde(alias = "toolUseID")]
    pub(super) tool_use_id: Option<Str<'a>>,
    #[serde(alias = "run", alias = "toolResult")]
    pub(super) content: Raw<'a>,
    pub(super) is_error: Option<bool>,
}

impl Block<'_> {
    /// A result's text, or its JSON if it is neither a string nor a list of text and images.
    pub(super) fn output(&self) -> String {
        match parse::<Parts>(self.content) {
            Some(parts) if !parts.pieces().is_empty() || parts.images() > 0 => parts.text().into_owned(),
            _ => self.content.map(RawValue::get).unwrap_or_default().to_owned(),
        }
    }
}

/// A message's content. A bare string is one block of text.
#[derive(Default)]
pub(super) struct Blocks<'a>(pub(super) Vec<Block<'a>>);

impl<'de: 'a, 'a> Deserialize<'de> for Blocks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let content: Content<'a, Block<'a>> = Deserialize::deserialize(deserializer)?;
        Ok(Self(match content {
            Content::Blocks(blocks) => blocks,
            Content::Text(text) => vec![Block { kind: Str("text".into()), text: Some(Str(text)), ..Block::default() }],
        }))
    }
}

impl<'a> Blocks<'a> {
    pub(super) fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Block<'a>> {
        self.0.iter().filter(move |block| &*block.kind == kind)
    }

    pub(super) fn has(&self, kind: &'static str) -> bool {
        self.of_kind(kind).next().is_some()
    }

    pub(super) fn texts(&self) -> Vec<&str> {
        self.of_kind("text").filter_map(|block| block.text.as_deref()).collect()
    }

    /// A block can be as little as one token of the stream.
    pub(super) fn thoughts(&self) -> String {
        let reasoning = self.of_kind("reasoning").filter_map(|block| block.text.as_deref());
        self.0.iter().filter_map(|block| block.thinking.as_deref()).chain(reasoning).collect()
    }

    /// What a person typed. The texts after it are the files that the agent attached.
    pub(super) fn typed(&self) -> Option<&str> {
        let words = self.texts().into_iter().find_map(typed_words);
        words.or((self.has("image") && !self.has("tool_result")).then_some("[image]"))
    }
}

/// The items of a document's list. One that does not parse is reported by its number, and is None.
pub(super) fn each<'a, T: Deserialize<'a>>(
    list: &str,
    items: impl IntoIterator<Item = &'a RawValue>,
    out: &mut Collector,
) -> Vec<Option<T>> {
    let mut parsed = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        let item = serde_json::from_str::<T>(item.get());
        let place = |error: serde_json::Error| Unreadable::within(format!("{list}[{index}]"), error);
        parsed.push(item.map_err(|error| out.skip_unreadable(&place(error))).ok());
    }
    parsed
}

/// A call that a result can answer.
#[derive(Clone)]
pub(super) struct Asked {
    pub(super) key: String,
    pub(super) tool: String,
}

/// States the messages of one session.
pub(super) struct Talk {
    pub(super) thread: Thread,
    pub(super) author: Arc<Author>,
    /// The key of the latest response.
    pub(super) batch: String,
    cwd: Option<String>,
    ids: Ids,
    asked: HashMap<String, Asked>,
}

impl Talk {
    pub(super) fn new(head: Head, out: &mut Collector) -> Self {
        let (cwd, author, batch) = (head.cwd.clone(), Arc::default(), String::new());
        Self { thread: out.thread(head), author, batch, cwd, ids: Ids::default(), asked: HashMap::default() }
    }

    /// `typed` is None for a message that no person wrote.
    pub(super) fn user(
        &self,
        at: Option<Time>,
        key: &str,
        typed: Option<(PromptKind, &str)>,
        blocks: &Blocks,
        out: &mut Collector,
    ) {
        out.drop_images(blocks.of_kind("image").count());
        let (mark, key) = (out.mark(at), key.to_owned());
        match typed {
            Some((_, words)) if out.head(self.thread).parent.is_some() => {
                out.message(self.thread, mark, key, MessageRole::User, words);
            }
            Some((kind, words)) => out.prompt(self.thread, mark, key, kind, Some(words)),
            None => out.message(self.thread, mark, key, MessageRole::System, &blocks.texts().join("\n")),
        }
    }

    pub(super) fn response(&mut self, at: Option<Time>, key: &str, usage: Usage, out: &mut Collector) {
        let response = Response::new(usage, Arc::clone(&self.author));
        key.clone_into(&mut self.batch);
        let mark = out.mark(at);
        out.response(self.thread, mark, key.to_owned(), response);
    }

    pub(super) fn say(&self, at: Option<Time>, key: &str, role: MessageRole, text: &str, out: &mut Collector) {
        let mark = out.mark(at);
        out.message(self.thread, mark, format!("{key}:{role}"), role, text);
    }

    /// The thoughts, words and calls of an assistant's message. `spell` gives each tool its name in the store.
    pub(super) fn assistant(
        &mut self,
        at: Option<Time>,
        key: &str,
        blocks: &Blocks,
        spell: fn(&str) -> String,
        out: &mut Collector,
    ) {
        self.say(at, key, MessageRole::Reasoning, &blocks.thoughts(), out);
        self.say(at, key, MessageRole::Assistant, blocks.texts().join("\n").trim(), out);
        for (index, block) in blocks.of_kind("tool_use").enumerate() {
            let tool = spell(block.name.as_deref().unwrap_or_default());
            let call = Call { tool, native_id: block.id.as_deref().map(str::to_owned), ..Call::default() };
            self.call(at, format!("{key}:{index}"), call, block.input.map(RawValue::get), out);
        }
    }

    /// A call of the latest response. `place` tells it from any other with the same id.
    pub(super) fn call(
        &mut self,
        at: Option<Time>,
        place: String,
        call: Call,
        arguments: Option<&str>,
        out: &mut Collector,
    ) {
        let id = call.native_id.clone().unwrap_or_default();
        let key = if id.is_empty() || is_counter(&id) { place } else { self.ids.key(&id, crate::hash(&place)) };
        self.asked.insert(id, Asked { key: key.clone(), tool: call.tool.clone() });
        let call = Call { batch: self.batch.clone(), author: Arc::clone(&self.author), cwd: self.cwd.clone(), ..call };
        let mark = out.mark(at);
        out.call(self.thread, mark, key, call, arguments);
    }

    /// `read` says how the call ended and what it printed, or None if it has not ended.
    pub(super) fn result(
        &self,
        at: Option<Time>,
        id: Option<&str>,
        out: &mut Collector,
        read: impl FnOnce(&Asked) -> Option<(Reply, String)>,
    ) {
        let Some(asked) = self.asked.get(id.unwrap_or_default()) else {
            return out.skip(Reason::BadRecord, UNMATCHED_RESULT);
        };
        if let Some((reply, output)) = read(asked) {
            let mark = out.mark(at);
            out.reply(self.thread, mark, asked.key.clone(), reply, Some(&output));
        }
    }
}
