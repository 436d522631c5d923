//! The requests of `themes.txt`, which people word too differently to be grouped by their words.

use std::sync::LazyLock;

use crate::advice::text::{Rule, paragraphs};

pub(super) struct Theme {
    pub(super) name: &'static str,
    pub(super) cause: &'static str,
    pub(super) title: &'static str,
    pub(super) line: &'static str,
    /// For a line of instructions.
    pub(super) says: Rule,
    /// For a sentence of pushback.
    pub(super) asks: Rule,
}

pub(super) static THEMES: LazyLock<Vec<Theme>> = LazyLock::new(|| {
    let theme = |lines: Vec<&'static str>| {
        let &[name, cause, title, line, says, ref asks @ ..] = lines.as_slice() else { return None };
        Some(Theme { name, cause, title, line, says: Rule::new(says), asks: Rule::new(&asks.join("|")) })
    };
    paragraphs(include_str!("themes.txt")).into_iter().filter_map(theme).collect()
});
