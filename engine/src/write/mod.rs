//! The write path. Evidence becomes a `change`, which a small write leaves in the `journal`. The `writer`
//! puts it on top of the stored sessions that it touches, derives those again, and commits them.

mod attempts;
mod change;
mod compact;
mod drafts;
mod forget;
mod hidden_paths;
mod index;
mod journal;
mod outcomes;
mod overlap;
mod pending;
mod projects;
mod prune;
mod refresh;
mod segments;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod writer;

pub(crate) use change::{Limits, text_mode};
pub(crate) use drafts::Draft;
pub use forget::Subject;
pub(crate) use journal::{Appended, Journal, is_batch, latest_accounts};
pub(crate) use pending::with_pending;
pub use projects::Projects;
pub(crate) use prune::Pruned;
pub(crate) use sources::Accounts;
pub(crate) use writer::{Merged, Writer};
