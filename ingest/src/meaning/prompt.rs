//! What a person's prompt asks for and whether it pushes back, in English and Chinese, by a small linear
//! classifier. `docs/reference/rules.md` has the method.
//!
//! `checks/prompts/` finds the same features in Python, to train the weights. Change both, then train again.

mod blame;
mod cues;
mod denial;
mod features;
mod frame;
mod model;
mod parts;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use tracewheel_store::TaskType;

pub use blame::blame;
pub use denial::refusal_reason;
pub use frame::{own_words, typed_words};
pub(crate) use model::{Context, Scores};
pub(crate) use parts::Parts;

/// The kind of work asked for. `None` is a follow-up, which keeps the type before it.
pub fn task_type(prompt: &str) -> Option<TaskType> {
    Scores::of(prompt).own_task_type()
}

/// Whether the words alone push back on what the agent just did.
pub fn is_correction(prompt: &str) -> bool {
    Scores::of(prompt).pushback(Context::default()).is_some()
}
