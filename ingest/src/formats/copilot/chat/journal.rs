//! Replays a journal. Only its requests are kept, and those that a later entry removes are kept too: they were made.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::request::{Chat, KNOWN_VERSION};
use crate::formats::paths::name_at;
use crate::formats::{LineAdapter, Unreadable};
use crate::read::Collector;

const WHOLE: u64 = 0;
const SET: u64 = 1;
const APPEND: u64 = 2;
const DELETE: u64 = 3;
/// With the limit on one line's nesting, this bounds the depth of the tree.
const LONGEST_PATH: usize = 16;
/// How many requests a broken line can have held.
const MOST_LOST: usize = 10_000;

#[derive(Deserialize)]
struct Entry {
    kind: u64,
    #[serde(default, rename = "k")]
    path: Vec<Value>,
    #[serde(default, rename = "v")]
    value: Value,
    /// The length to which the list is cut before the new items are added.
    #[serde(rename = "i")]
    length: Option<usize>,
}

pub(super) struct Journal {
    /// The file's name, until the first entry gives it.
    id: String,
    created_ms: Option<i64>,
    /// Every request that there has been, in order.
    all: Vec<Value>,
    /// The places of those that the chat has now.
    listed: Vec<usize>,
}

impl Journal {
    pub(super) fn new(path: &Path) -> Self {
        Self { id: name_at(path, 0), created_ms: None, all: Vec::new(), listed: Vec::new() }
    }

    fn append(&mut self, length: Option<usize>, requests: Value) {
        self.listed.truncate(length.unwrap_or(usize::MAX));
        if let Value::Array(requests) = requests {
            self.listed.extend(self.all.len()..self.all.len() + requests.len());
            self.all.extend(requests);
        }
    }

    /// Requests that a broken line held are filled in with empty ones, so that the later entries find theirs.
    fn request(&mut self, index: &Value) -> Option<&mut Value> {
        let index = usize::try_from(index.as_u64()?).ok()?;
        if self.all.len() < MOST_LOST && (self.listed.len()..MOST_LOST).contains(&index) {
            self.append(None, Value::Array(vec![Value::Object(Map::new()); index + 1 - self.listed.len()]));
        }
        self.all.get_mut(*self.listed.get(index)?)
    }
}

impl LineAdapter for Journal {
    fn line(&mut self, line: &str, _: &mut Collector) -> Result<(), Unreadable> {
        let Entry { kind, path, mut value, length } = serde_json::from_str(line)?;
        match (kind, &path[..]) {
            (WHOLE, _) => {
                Unreadable::if_newer(value["version"].as_u64(), KNOWN_VERSION)?;
                if let Some(id) = value["sessionId"].as_str() {
                    id.clone_into(&mut self.id);
                }
                self.created_ms = value["creationDate"].as_i64();
                self.append(Some(0), value.get_mut("requests").map(Value::take).unwrap_or_default());
            }
            _ if kind > DELETE => return Err(Unreadable::UnknownType(kind.to_string())),
            (APPEND, [field]) if field == "requests" => self.append(length, value),
            (_, [field]) if field == "requests" => self.append(Some(0), value),
            (_, [field, index, below @ ..]) if field == "requests" => {
                let request = self.request(index).filter(|_| below.len() <= LONGEST_PATH);
                let place = request.and_then(|request| below.iter().try_fold(request, step_into));
                let place = place.ok_or_else(|| Unreadable::Bad("it changes a part that the chat lacks".into()))?;
                *place = match kind {
                    SET => value,
                    APPEND => appended(place.take(), length, value),
                    _ => Value::Null,
                };
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Collector) {
        let mut chat = Chat::new(Some(self.id.clone()), self.created_ms, true);
        for (index, request) in self.all.iter().enumerate() {
            chat.request(request, index, index + 1 < self.all.len(), out);
        }
    }
}

fn step_into<'a>(value: &'a mut Value, step: &Value) -> Option<&'a mut Value> {
    match step {
        Value::String(name) => Some(value.as_object_mut()?.entry(name.as_str()).or_insert(Value::Null)),
        index => value.get_mut(usize::try_from(index.as_u64()?).ok()?),
    }
}

fn appended(list: Value, length: Option<usize>, more: Value) -> Value {
    let [mut items, more] = [list, more].map(|value| if let Value::Array(items) = value { items } else { Vec::new() });
    items.truncate(length.unwrap_or(usize::MAX));
    items.extend(more);
    Value::Array(items)
}
