//! The fields of Inspect's samples and messages that are read.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::HashMap;
use crate::evidence::Usage;
use crate::formats::json::{Content, Present, Raw, Shape, Str};
use crate::formats::reported::Reported;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Sample<'a> {
    pub(super) id: Value,
    pub(super) epoch: Value,
    pub(super) uuid: Option<String>,
    /// A string, or a list of messages.
    pub(super) input: Raw<'a>,
    pub(super) messages: Vec<&'a RawValue>,
    pub(super) events: Vec<&'a RawValue>,
    pub(super) events_data: Option<Pool<'a>>,
    pub(super) scores: Value,
    pub(super) metadata: Option<Shape<'a>>,
    pub(super) limit: Value,
    pub(super) error: Present,
    pub(super) invalidation: Value,
    attachments: HashMap<Str<'a>, Str<'a>>,
}

/// The messages of all requests, each once. A model's event names ranges of them.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Pool<'a> {
    pub(super) messages: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Message<'a> {
    pub(super) role: Str<'a>,
    source: Option<Str<'a>>,
    pub(super) content: Blocks<'a>,
    pub(super) tool_calls: Option<Vec<ToolCall>>,
    /// A list in a user's message.
    pub(super) tool_call_id: Value,
    pub(super) error: Option<Failure>,
}

pub(super) type Blocks<'a> = Content<'a, Block<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Block<'a> {
    text: Option<Str<'a>>,
    reasoning: Option<Str<'a>>,
    /// The reasoning is encrypted, and only its summary can be read.
    redacted: Option<bool>,
    summary: Option<Str<'a>>,
    image: Present,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolCall {
    pub(super) id: String,
    pub(super) function: String,
    pub(super) arguments: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Failure {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Output<'a> {
    pub(super) model: Option<Str<'a>>,
    pub(super) choices: Vec<Choice<'a>>,
    pub(super) usage: Option<Counts>,
    /// The seconds that the request took.
    pub(super) time: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Choice<'a> {
    pub(super) message: Message<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Counts {
    input_tokens: Reported,
    output_tokens: Reported,
    total_tokens: Reported,
    input_tokens_cache_read: Reported,
    input_tokens_cache_write: Reported,
    reasoning_tokens: Reported,
}

impl Message<'_> {
    /// Whether it came with the sample.
    pub(super) fn is_input(&self) -> bool {
        self.source.as_deref() == Some("input")
    }
}

impl Sample<'_> {
    /// An event keeps each long text apart, and holds only its hash.
    fn resolve<'t>(&'t self, text: &'t str) -> &'t str {
        let attached = text.strip_prefix("attachment://").and_then(|hash| self.attachments.get(hash));
        attached.map_or(text, |attached| &**attached)
    }

    pub(super) fn resolve_all(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.resolve(text).into(),
            Value::Array(items) => items.iter().map(|item| self.resolve_all(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, item)| (name.clone(), self.resolve_all(item))).collect(),
            other => other.clone(),
        }
    }

    pub(super) fn text(&self, content: &Blocks) -> String {
        match content {
            Content::Text(text) => self.resolve(text).to_owned(),
            Content::Blocks(blocks) => self.joined(blocks.iter().filter_map(|block| block.text.as_deref())),
        }
    }

    pub(super) fn reasoning(&self, content: &Blocks) -> String {
        self.joined(content.blocks().iter().filter_map(|block| {
            block.reasoning.as_deref().filter(|_| block.redacted != Some(true)).or(block.summary.as_deref())
        }))
    }

    fn joined<'t>(&self, pieces: impl Iterator<Item = &'t str>) -> String {
        pieces.map(|piece| self.resolve(piece).to_owned()).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn images(content: &Blocks) -> usize {
    content.blocks().iter().filter(|block| block.image.is_some()).count()
}

impl Counts {
    /// Versions and providers differ in whether the input includes the cache, and the output the reasoning.
    /// The total shows which.
    pub(super) fn usage(self) -> Usage {
        let (cache_read, cache_write) = (self.input_tokens_cache_read.count(), self.input_tokens_cache_write.count());
        let (plain, visible, reasoning) =
            (self.input_tokens.count(), self.output_tokens.count(), self.reasoning_tokens.count());
        let with_cache = plain.map(|plain| plain + cache_read.unwrap_or(0) + cache_write.unwrap_or(0));
        let with_reasoning = visible.map(|visible| visible + reasoning.unwrap_or(0));
        let readings = [(with_cache, visible), (plain, visible), (with_cache, with_reasoning), (plain, with_reasoning)];
        let total = self.total_tokens.count();
        let fitting = readings.into_iter().find(|(input, output)| input.zip(*output).map(|(a, b)| a + b) == total);
        let (input, output) = fitting.unwrap_or(readings[0]);
        // A provider that gave no counts leaves zeros, and no request is empty.
        if input == Some(0) {
            return Usage::default();
        }
        Usage { input, output, cache_read, cache_write, reasoning, cache_write_1h: None }
    }
}
