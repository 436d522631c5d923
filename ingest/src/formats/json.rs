//! Borrowed JSON types that the adapters share.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use chrono::DateTime;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use tracewheel_store::Time;

use crate::HashMap;

/// A string that is borrowed unless it has escapes. A bare `Cow` inside an `Option` is always copied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Str<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Str<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// A field left unparsed, because it is seldom needed or its type differs between versions.
pub(crate) type Raw<'a> = Option<&'a RawValue>;

/// The field's value, if it has this type.
pub(crate) fn parse<'a, T: Deserialize<'a>>(field: Raw<'a>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

/// A token count. One that is negative or absurd is no count, and would overflow a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Count(pub(crate) i64);

impl TryFrom<f64> for Count {
    type Error = &'static str;
    fn try_from(count: f64) -> Result<Self, Self::Error> {
        if (0.0..1e12).contains(&count) { Ok(Self(count as i64)) } else { Err("a token count is out of range") }
    }
}

pub(crate) fn count(field: Option<Count>) -> Option<i64> {
    field.map(|count| count.0)
}

/// The start of the year 2200. Queries count in nanoseconds, which end in 2262, so one later time would fail them all.
pub(crate) const END_OF_TIME_MS: i64 = 7_258_118_400_000;

/// A time before 1970 or after 2199 is unknown.
pub(crate) fn time_of(ms: i64) -> Option<Time> {
    (0..END_OF_TIME_MS).contains(&ms).then_some(Time(ms))
}

pub(crate) fn rfc3339(text: &str) -> Option<Time> {
    // The second takes the spellings that other programs write, such as `+0100`.
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse()).ok()?;
    // An impossible time is kept, so that it can be counted.
    Some(Time(time.timestamp_millis().clamp(0, END_OF_TIME_MS - 1)))
}

/// The text from the first `open` to the `close` after it.
pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// Message content: a string, or a list of blocks.
#[derive(Debug)]
pub(crate) enum Content<'a, B> {
    Text(Cow<'a, str>),
    Blocks(Vec<B>),
}

impl<B> Content<'_, B> {
    /// A bare string has none.
    pub(crate) fn blocks(&self) -> &[B] {
        match self {
            Self::Text(_) => &[],
            Self::Blocks(blocks) => blocks,
        }
    }
}

impl<B> Default for Content<'_, B> {
    fn default() -> Self {
        Self::Blocks(Vec::new())
    }
}

// `#[serde(untagged)]` would first copy the whole value into a tree.
impl<'de: 'a, 'a, B: Deserialize<'de>> Deserialize<'de> for Content<'a, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<'a, B>(PhantomData<(&'a (), B)>);
        impl<'de: 'a, 'a, B: Deserialize<'de>> Visitor<'de> for Either<'a, B> {
            type Value = Content<'a, B>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("text or a list of blocks")
            }
            fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(Content::Text(text.into()))
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Content::Text(text.to_owned().into()))
            }
            fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
                Ok(Content::default())
            }
            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Content::Blocks)
            }
            fn visit_map<A: MapAccess<'de>>(self, block: A) -> Result<Self::Value, A::Error> {
                B::deserialize(MapAccessDeserializer::new(block)).map(|block| Content::Blocks(vec![block]))
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A block of which only the text is kept.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Part<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<Str<'a>>,
    #[serde(borrow)]
    text: Option<Str<'a>>,
}

pub(crate) type Parts<'a> = Content<'a, Part<'a>>;

impl Parts<'_> {
    pub(crate) fn pieces(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::Blocks(parts) => parts.iter().filter_map(|part| part.text.as_deref()).collect(),
        }
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self.pieces()[..] {
            [only] => only.into(),
            ref several => several.join("\n").into(),
        }
    }

    pub(crate) fn images(&self) -> usize {
        let is_image = |kind: &str| kind.contains("image") || kind == "document";
        self.blocks().iter().filter(|part| part.kind.as_deref().is_some_and(is_image)).count()
    }
}

/// The top-level fields of an object, or of an array's first element, by which a format is told.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Shape<'a> {
    #[serde(skip)]
    pub(crate) is_array: bool,
    #[serde(borrow)]
    fields: HashMap<Str<'a>, &'a RawValue>,
}

impl<'a> Shape<'a> {
    pub(crate) fn of(json: &'a str) -> Option<Self> {
        if json.trim_start().starts_with('[') {
            let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            return Some(Self { is_array: true, fields: parse(elements.first().copied())? });
        }
        Some(Self { is_array: false, fields: serde_json::from_str(json).ok()? })
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.fields.contains_key(field)
    }

    pub(crate) fn get<T: Deserialize<'a>>(&self, field: &str) -> Option<T> {
        parse(self.fields.get(field).copied())
    }

    /// Whether this is an object whose `field` is one of the words.
    pub(crate) fn is(&self, field: &str, words: &[&str]) -> bool {
        !self.is_array && self.get::<Str>(field).is_some_and(|word| words.contains(&&*word))
    }
}

/// Present with any value but null.
pub(crate) type Present = Option<IgnoredAny>;
