//! Ids that come from the model's provider. A gateway may give every response the same one, or
//! number each response's calls from 0.

use crate::HashMap;
use crate::evidence::{LOCAL_KEY, session_id};

/// The most digits of an id that is taken for a counter. One with more holds a time or a random number.
const COUNTER_DIGITS: usize = 4;

/// The keys of one log's records. The first use of an id keeps it, so that copies still meet.
#[derive(Clone, Default)]
pub(super) struct Ids(HashMap<u64, Uses>);

#[derive(Clone)]
struct Uses {
    first: u64,
    latest: u64,
}

impl Ids {
    /// `occasion` is a hash that differs between two uses of the id, and not between two copies of one use.
    pub(super) fn key(&mut self, id: &str, occasion: u64) -> String {
        let uses = self.0.entry(crate::hash(id)).or_insert(Uses { first: occasion, latest: occasion });
        uses.latest = occasion;
        self.latest(id)
    }

    /// The key of the id's latest use, which is the one that a result answers.
    pub(super) fn latest(&self, id: &str) -> String {
        match self.0.get(&crate::hash(id)) {
            Some(uses) if uses.latest != uses.first => format!("{LOCAL_KEY}{id}:{:x}", uses.latest),
            _ => id.to_owned(),
        }
    }
}

/// Whether an id such as `call_0` or `functions.shell:3` is likely to be used again.
pub(super) fn is_counter(id: &str) -> bool {
    let end = id.rsplit(['_', '-', ':']).next().unwrap_or(id);
    end.parse::<u32>().is_ok() && id.bytes().filter(u8::is_ascii_digit).count() <= COUNTER_DIGITS
}

/// Only a UUID is the store's id for a session as it stands.
pub(super) fn is_uuid(id: &str) -> bool {
    session_id("", id) == id
}
