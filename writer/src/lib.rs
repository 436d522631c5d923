//! The write path.
//!
//! ```text
//! evidence ─▶ change ─┬▶ journal ─▶ pending ─┐
//!                     ├──────────────────────┴▶ writer ─▶ segment ─▶ commit
//!                     └▶ draft ─────────────────────────────┘
//! ```
//!
//! A change is evidence after the store's limits and pseudonyms. A small one waits in the [`Journal`]. The
//! [`Writer`] puts it on top of the stored sessions that it touches, derives those again, and commits them.
//! A [`Draft`] is a change that the thread which read it has derived already.
//!
//! This crate knows nothing of where evidence comes from, or of questions.

mod attempts;
mod blanking;
mod change;
mod compact;
mod derivation;
mod drafts;
mod entries;
mod error;
mod forget;
mod held_parts;
mod hidden_paths;
mod index;
mod journal;
mod naming;
mod outcomes;
mod overlap;
mod parts;
mod pending;
mod projects;
mod prune;
mod refresh;
pub mod sections;
mod segments;
mod sources;
mod text;
mod writer;

pub use change::{Change, Limits, text_mode};
pub use derivation::{Derivation, Wanted};
pub use drafts::Draft;
pub use entries::is_batch;
pub use error::{Error, Result};
pub use forget::{Forgotten, Subject};
pub use journal::{Appended, Journal};
pub use naming::{Naming, PseudonymSettings};
pub use pending::with_pending;
pub use projects::Projects;
pub use prune::Pruned;
pub use sources::Accounts;
pub use writer::{Merged, Writer};
