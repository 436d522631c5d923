//! Where a record is in its session, and the id that the store knows it by.

use crate::evidence::Head;

/// Where a counted record is in its session.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) seq: i64,
    pub(super) turn: Option<Id>,
    pub(super) call: Option<Id>,
}

/// The store's id for a record. It stays the same as the session grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id(u64);

impl Id {
    pub(super) fn of(head: &Head, family: &str, key: &str) -> Self {
        Self(crate::hash_all([head.id.as_str(), family, key]))
    }

    pub(super) fn text(self) -> String {
        format!("{:016x}", self.0)
    }
}
