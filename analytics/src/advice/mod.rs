//! What a team should tell its agents, from what keeps going wrong, and whether it helped.
//! `docs/reference/rules.md` has the method.
//!
//! `mine` reads the store a `part` at a time, and hands each to four finders: `corrections`, `failures`, `permissions`
//! and `context`. They give patterns, which `list` filters and ranks. The work grows with the store, and compares
//! nothing in pairs.

mod causes;
mod chosen;
mod context;
mod corrections;
mod costs;
mod decide;
mod effect;
mod examples;
mod failures;
mod item;
mod list;
mod log;
mod mine;
mod options;
mod part;
mod pattern;
mod permissions;
mod phrase;
mod prompts;
mod text;

pub use self::log::{ADVICE_LOG, AdviceLog, Decision};
pub use examples::EXAMPLES_LISTED;
pub(crate) use item::Advised;
pub use options::{ADVICE_LISTED, AdviceOptions, InstructionLine, Instructions, Wording};
pub(crate) use phrase::Phrase;
