//! The results that a server keeps in memory, up to a size. The one that was used longest ago goes first.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use tracewheel_store::Segment;
use xxhash_rust::xxh3::Xxh3;

/// The writer merges the segments below this size as commits come.
const SETTLED_BYTES: u64 = 4 << 20;
/// Fewer segments than fill this many times that size are read in less time than a second query is planned in.
const LEAST_SETTLED: u64 = 16;

/// The results that every view with a clone of it shares. The default keeps nothing.
#[derive(Clone, Default)]
pub struct Kept(Option<Arc<Shelf>>);

struct Shelf {
    most_bytes: usize,
    settled_bytes: u64,
    /// The most recently used first.
    results: Mutex<VecDeque<Stored>>,
}

struct Stored {
    key: u128,
    bytes: usize,
    value: Arc<dyn Any + Send + Sync>,
}

impl fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Kept").field(&self.0.as_ref().map(|shelf| shelf.most_bytes)).finish()
    }
}

impl Kept {
    pub fn up_to(most_bytes: usize) -> Self {
        Self::of_segments_from(SETTLED_BYTES, most_bytes)
    }

    pub(crate) fn of_segments_from(settled_bytes: u64, most_bytes: usize) -> Self {
        Self(Some(Arc::new(Shelf { most_bytes, settled_bytes, results: Mutex::default() })))
    }

    /// Whether a segment is of those that commits keep changing, so that nothing of it is kept.
    pub(crate) fn is_changing(&self, segment: &Segment) -> bool {
        self.0.as_ref().is_some_and(|shelf| segment.bytes() < shelf.settled_bytes)
    }

    pub(crate) fn is_worth_keeping(&self, settled: &[&Segment]) -> bool {
        let bytes: u64 = settled.iter().map(|segment| segment.bytes()).sum();
        self.0.as_ref().is_some_and(|shelf| bytes >= LEAST_SETTLED * shelf.settled_bytes)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self, key: u128) -> Option<Arc<T>> {
        let mut results = self.0.as_ref()?.results.lock().unwrap_or_else(PoisonError::into_inner);
        let place = results.iter().position(|stored| stored.key == key)?;
        results.make_contiguous()[..=place].rotate_right(1);
        Arc::clone(&results.front()?.value).downcast().ok()
    }

    pub(crate) fn put<T: Any + Send + Sync>(&self, key: u128, bytes: usize, value: Arc<T>) {
        // A least size keeps their number small, and a search of them all short.
        let bytes = bytes.max(64 << 10);
        let Some(shelf) = self.0.as_ref().filter(|shelf| bytes <= shelf.most_bytes / 2) else { return };
        let mut results = shelf.results.lock().unwrap_or_else(PoisonError::into_inner);
        results.retain(|stored| stored.key != key);
        results.push_front(Stored { key, bytes, value });
        let mut room = Some(shelf.most_bytes);
        results.retain(|stored| {
            room = room.and_then(|room| room.checked_sub(stored.bytes));
            room.is_some()
        });
    }
}

/// What a result of this type is kept under.
pub(crate) fn key<T: Any>(inputs: u128, question: &str) -> u128 {
    let mut hash = Xxh3::new();
    (inputs, TypeId::of::<T>()).hash(&mut hash);
    hash.write(question.as_bytes());
    hash.digest128()
}
