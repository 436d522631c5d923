//! A span or a log record, whichever encoding it came in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tracewheel_store::Time;

use crate::evidence::{Mark, Part, Piece};
use crate::formats::json::{Count, time_of};
use crate::formats::loose::{structure_of, text_of};

pub(super) const NANOS_PER_MS: u64 = 1_000_000;
/// The records of one instant that can be put in order.
const STEPS: u64 = 1 << 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Attributes(pub(super) Map<String, Value>);

#[derive(Debug, Default)]
pub(super) struct Item {
    pub(super) is_span: bool,
    pub(super) resource: Rc<Attributes>,
    pub(super) scope: Rc<str>,
    /// A span's name, or a record's `eventName`.
    pub(super) name: String,
    pub(super) trace: String,
    pub(super) span: String,
    /// The id of a span's parent, or empty.
    pub(super) parent: String,
    /// In nanoseconds, or 0 where there is none. A record ends when it starts.
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) attributes: Attributes,
    pub(super) body: Value,
    /// The message, perhaps empty, of a span that failed.
    pub(super) error: Option<String>,
}

/// A count, given as a number or as a string.
pub(super) fn count_of(value: &Value) -> Option<i64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    Count::try_from(number).ok().map(|count| count.0)
}

/// The fields with these names, in the order of the names. Comparing a few keys costs less than hashing one.
pub(super) fn named<'a>(fields: &'a Map<String, Value>, names: &[&str]) -> impl Iterator<Item = &'a Value> {
    names.iter().filter_map(|name| Some(fields.iter().find(|(key, _)| key == name)?.1))
}

/// Each getter takes the names that one thing goes by, the preferred one first.
impl Attributes {
    pub(super) fn get(&self, names: &[&str]) -> Option<&Value> {
        named(&self.0, names).find(|value| !value.is_null())
    }

    /// A string that is not empty.
    pub(super) fn word(&self, names: &[&str]) -> Option<&str> {
        named(&self.0, names).filter_map(Value::as_str).find(|word| !word.is_empty())
    }

    pub(super) fn text(&self, names: &[&str]) -> Option<Cow<'_, str>> {
        text_of(self.get(names)?)
    }

    pub(super) fn structure(&self, names: &[&str]) -> Value {
        self.get(names).map(structure_of).unwrap_or_default()
    }

    /// A structure of which only a part is needed.
    pub(super) fn typed<T: DeserializeOwned>(&self, names: &[&str]) -> Option<T> {
        match self.get(names)? {
            Value::String(text) => serde_json::from_str(text).ok(),
            nested => T::deserialize(nested).ok(),
        }
    }

    pub(super) fn count(&self, names: &[&str]) -> Option<i64> {
        named(&self.0, names).find_map(count_of)
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.text(&[name])?.parse().ok()
    }

    /// The elements of a list that was flattened to `<prefix><index>.<name>`.
    pub(super) fn list(&self, prefix: &str) -> Vec<Self> {
        let mut elements: BTreeMap<usize, Self> = BTreeMap::new();
        for (key, value) in &self.0 {
            if let Some((index, name)) = key.strip_prefix(prefix).and_then(|rest| rest.split_once('.'))
                && let Ok(index) = index.parse()
            {
                elements.entry(index).or_default().0.insert(name.to_owned(), value.clone());
            }
        }
        elements.into_values().collect()
    }
}

impl Item {
    pub(super) fn service(&self) -> &str {
        self.resource.word(&["service.name"]).unwrap_or("unknown")
    }

    pub(super) fn event_name(&self) -> &str {
        self.attributes.word(&["event.name"]).unwrap_or(&self.name)
    }

    /// From the item, else from its resource.
    pub(super) fn inherited(&self, names: &[&str]) -> Option<&str> {
        self.attributes.word(names).or_else(|| self.resource.word(names))
    }

    pub(super) fn key(&self, part: Part, number: u64, id: &str) -> String {
        Piece { part, trace: &self.trace, span: &self.span, number, id }.key()
    }

    /// The same for a record that is sent again, and for no other.
    pub(super) fn digest(&self) -> u64 {
        let texts = self.attributes.0.iter().map(|(name, value)| (name.as_str(), value)).chain([("", &self.body)]);
        let hashes = texts.map(|(name, value)| crate::hash_all([name, &text_of(value).unwrap_or_default()]));
        hashes.fold(self.start, u64::wrapping_add)
    }
}

pub(super) fn time(nanos: u64) -> Option<Time> {
    time_of((nanos / NANOS_PER_MS) as i64).filter(|_| nanos > 0)
}

/// A place that depends on no other record. `step` orders those of one instant.
pub(super) fn mark(nanos: u64, step: u64) -> Mark {
    Mark { clock: time(nanos), position: nanos % NANOS_PER_MS * STEPS + step.min(STEPS - 1), at: time(nanos) }
}

/// Adds a span to `items`, with what its events say.
pub(super) fn add_span(mut span: Item, events: Vec<Item>, items: &mut Vec<Item>) {
    span.is_span = true;
    span.end = span.end.max(span.start);
    for event in events {
        // A status message can be a whole stack trace.
        if let (Some(error), Some(message)) = (&mut span.error, event.attributes.word(&["exception.message"])) {
            message.clone_into(error);
        } else if event.name.starts_with("gen_ai.") {
            let (resource, scope) = (span.resource.clone(), span.scope.clone());
            let (trace, id) = (span.trace.clone(), span.span.clone());
            items.push(Item { resource, scope, trace, span: id, end: event.start, ..event });
        }
    }
    items.push(span);
}
