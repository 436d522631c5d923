//! What the store keeps of a log, from which every table can be derived again.
//!
//! These types are written to the store as JSON: add fields with defaults, and rename none.

mod ending;
mod garbled;
mod head;
mod logs;
mod piece;
mod privacy;
mod record;
#[cfg(test)]
mod tests;
mod text;
mod times;
mod versions;

pub(crate) use ending::Ending;
pub use head::Labels;
pub(crate) use head::{Head, NAME_BYTES, SHARED_LOGINS, Trial, Verdict, session_id};
pub use logs::Logs;
pub(crate) use logs::{Log, Stored};
pub(crate) use piece::{Part, Piece};
pub(crate) use record::{
    Author, Body, Call, Covers, Event, LOCAL_KEY, Mark, Prompt, PromptKind, Record, Reply, Response, Usage,
};
pub(crate) use text::{Spool, Text};
pub(crate) use times::PossibleTimes;
pub(crate) use versions::revision;

/// Keeps absent values out of the stored JSON.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
