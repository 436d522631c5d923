//! The team's log of what it did with its advice. It is a section of the manifest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pattern::Kind;

pub const ADVICE_LOG: &str = "advice";
const BLANK: &str = "[forgotten]";

/// By the id of the advice.
pub type AdviceLog = BTreeMap<String, Decision>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// Otherwise it was dismissed.
    pub is_adopted: bool,
    pub at_ms: i64,
    /// What was changed, where the team put it in its own words.
    pub change: Option<String>,
    pub note: Option<String>,
    pub(super) kind: Kind,
    pub(super) project: Option<String>,
    /// What should become rarer.
    pub title: String,
    pub proposal: String,
    /// Those whose logs the title and the proposal may quote. `store forget` blanks both with any of them.
    pub(super) sessions: Vec<String>,
}

impl Decision {
    pub fn forget(&mut self, is_gone: impl Fn(&str) -> bool) {
        if self.sessions.iter().any(|session| is_gone(session)) {
            (self.title, self.proposal) = (BLANK.to_owned(), BLANK.to_owned());
            self.sessions.clear();
        }
    }
}
