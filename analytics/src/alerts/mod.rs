//! Which findings of the weekly scan are news, to whom, and in what words.
//!
//! A check gives what a scan has [`Seen`] to the [`Ledger`], which puts a [`Notice`] of each new incident, and of its
//! end, in its [`Outbox`]. Each [`Filter`] has findings of its own. Nothing here commits or posts.

mod alert;
mod filter;
mod ledger;
mod limit;
mod notice;
mod outbox;
mod scan;
mod shown;
#[cfg(test)]
mod tests;

pub use alert::{Alert, Seen};
pub use filter::Filter;
pub use ledger::Ledger;
pub use limit::Limit;
pub use notice::{Digest, Event, Notice, Recipient};
pub use outbox::Outbox;
