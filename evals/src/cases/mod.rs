//! From turns that went badly, and from merged commits, to the cases of an eval set and back out.

mod add;
mod candidate;
mod conduct;
mod draft;
mod export;
mod fairness;
mod fields;
mod files;
mod finder;
mod flags;
mod known_cause;
mod label;
mod list;
mod mine;
mod reading;
mod redact;
mod remove;
mod replay;
mod secrets;
mod start;
mod status;
mod strings;

pub use add::Choice;
pub use export::{Export, ExportOptions, Target, export};
pub use finder::Finder;
pub use label::{CaseLabels, label};
pub use list::CASES_LISTED;
pub use mine::{Mining, mine};
pub use reading::Reading;
pub(crate) use redact::Redactor;
pub use remove::{remove, restore};
pub use start::Clones;
pub use status::{contents, status};
