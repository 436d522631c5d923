//! The settings that change what a log means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracewheel_store::Kind;

use crate::meaning::Fault;

/// Raise this with any change to `meaning`, `mask`, `derive` or the facts' SQL. Stored sessions are then
/// derived again, and a binary with a lower number refuses the store.
pub const RULES_VERSION: u32 = 6;

/// A team's additions to the built-in rule tables. They win over the built-in ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// A tool's name, to its kind.
    pub(crate) tools: BTreeMap<String, Kind>,
    /// A piece of an error's text, to its class, or to `denied` or `cancelled`.
    pub(crate) errors: BTreeMap<String, Fault>,
    /// A model's name, to the name that it counts under.
    pub(crate) models: BTreeMap<String, String>,
    /// A project's name, to the name that it counts under.
    pub(crate) projects: BTreeMap<String, String>,
    /// Commands that are tests, builds or lints, each as a call's `target` spells it.
    pub(crate) checks: Vec<String>,
}

impl Rules {
    /// Differs whenever the same evidence could give other rows.
    pub fn rules_hash(&self) -> u64 {
        crate::hash(&format!("{RULES_VERSION} {self:?}"))
    }
}
