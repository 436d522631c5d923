//! What a judge is asked, what its answer means, and how often it is right.

mod agreement;
mod client;
mod reply;
mod sessions;
mod settings;
mod transcript;
mod verdict;
mod wording;

pub(crate) use agreement::JUDGE_SOURCE;
pub use agreement::outcome;
pub use sessions::{Judge, JudgeOptions};
pub use settings::JudgeSettings;
pub use wording::word_advice;
