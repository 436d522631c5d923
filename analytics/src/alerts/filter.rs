//! The work that a check, a limit or a webhook is about.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::slice::{Dimension, Selection, Source};
use crate::{Result, Scope, Slice, View};

/// These rows have every dimension.
const CALLS: &str = "select * from call_facts";

/// Terms such as `project=shop`, in one spelling and one order, so that the same work always has the same findings.
/// With none, it is the whole store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Filter(Vec<String>);

impl View {
    /// Reads terms as people type them. It refuses those that a scan would.
    pub async fn alert_filter(&self, typed: &[String]) -> Result<Filter> {
        if typed.is_empty() {
            return Ok(Filter::default());
        }
        self.check_filters(typed, CALLS).await?;
        let (selection, mut terms) = (Selection::new(self, CALLS, &Slice::default()).await?, Vec::new());
        for text in typed {
            terms.push(selection.respell(text).await?);
        }
        Ok(Filter::new(terms))
    }
}

/// It ends in `!` if the term is negated.
fn key_of(term: &str) -> &str {
    term.split_once('=').map_or(term, |(key, _)| key)
}

impl Filter {
    pub(super) fn new(terms: impl IntoIterator<Item = String>) -> Self {
        Self(terms.into_iter().sorted().dedup().collect())
    }

    pub fn terms(&self) -> &[String] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.0.iter().any(|term| key_of(term) == key)
    }

    /// Whether what was decided under this filter holds under another. That of the whole store holds under all.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.is_empty() || self == other
    }

    /// The work that both select, unless there can be none. The values of one key are alternatives, so only those
    /// that both have remain.
    pub(super) fn and(&self, other: &Self) -> Option<Self> {
        let allows = |filter: &Self, term: &String| {
            key_of(term).ends_with('!') || filter.0.contains(term) || !filter.has_key(key_of(term))
        };
        let both =
            Self::new(self.0.iter().chain(&other.0).filter(|term| allows(self, term) && allows(other, term)).cloned());
        self.0.iter().all(|term| both.has_key(key_of(term))).then_some(both)
    }

    /// Without the values that need a full token, such as the names of branches.
    pub(super) fn for_readers(&self) -> Self {
        let reader = Scope { is_metrics_only: true, ..Scope::default() };
        let may_see = |key: &str| match Dimension::parse(key.trim_end_matches('!'), &["root_session_id".to_owned()]) {
            Ok(Dimension { source: Source::Session(column), .. }) => reader.may_see(column),
            Ok(Dimension { source: Source::PullRequest { .. }, .. }) => reader.may_see("pull_request"),
            _ => true,
        };
        let shown = |term: &String| if may_see(key_of(term)) { term.clone() } else { format!("{}=…", key_of(term)) };
        Self::new(self.0.iter().map(shown))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join(", "))
    }
}

/// An ending that sets an id or a key apart from those under other filters. It is empty for the whole store, and
/// otherwise a hash, since `store forget` does not rewrite ids and keys.
pub(super) fn suffix(filters: &[&Filter]) -> String {
    if filters.iter().all(|filter| filter.is_empty()) {
        return String::new();
    }
    let text = filters.iter().map(|filter| filter.0.join("\0")).join("\n");
    format!("-{:08x}", xxh3_64(text.as_bytes()) >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(terms: &str) -> Filter {
        Filter::new(terms.split_whitespace().map(str::to_owned))
    }

    #[test]
    fn two_filters_together_select_no_more_than_either() {
        for (one, other, both) in [
            ("", "project=shop", Some("project=shop")),
            ("team=pay", "kind=edit", Some("kind=edit team=pay")),
            ("project=shop project=web", "project=web project=api", Some("project=web")),
            ("project!=shop", "project!=web", Some("project!=shop project!=web")),
            ("project=shop team=pay", "project=web", None),
        ] {
            assert_eq!(filter(one).and(&filter(other)), both.map(filter), "{one} and {other}");
            assert_eq!(filter(other).and(&filter(one)), both.map(filter), "{other} and {one}");
        }
    }

    #[test]
    fn a_reader_is_not_shown_the_name_of_a_branch() {
        let shown = filter("branch!=takeover project=shop pull_request=acme/shop#7").for_readers();
        assert_eq!(shown.to_string(), "branch!=…, project=shop, pull_request=…");
    }
}
