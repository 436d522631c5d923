//! A list of words that is written as one string.

use std::sync::OnceLock;

pub(super) struct Words {
    list: &'static str,
    split: OnceLock<Vec<&'static str>>,
}

impl Words {
    pub(super) const fn new(list: &'static str) -> Self {
        Self { list, split: OnceLock::new() }
    }

    /// Whether `word` is in the list, in any case.
    pub(super) fn has(&self, word: &str) -> bool {
        let words = self.split.get_or_init(|| self.list.split_ascii_whitespace().collect());
        words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
    }
}
