//! A regular expression in a table. Most are never needed, so each is compiled at its first use.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// Pieces that patterns share. Each allows for any depth of JSON escapes.
const PIECES: &[(&str, &str)] = &[
    ("‹quote›", r#"(?:\\*["'`])"#),
    // The value's opening quote, which a link needs to see and then gives back.
    ("‹at-quote›", r#"(?:\\*["'])"#),
    ("‹space›", r"(?:[ \t]|\\+t)"),
    ("‹gap›", r"(?:\s|\\+[nrt])"),
    // The rest of a command, which may go on after a backslash at a line's end.
    ("‹arguments›", r#"(?: (?:[^\n|;&\\"]|\\*"[^,\n|;&\\]|\\*"$|\\\r?\n| (?:\\{3}|\\{6})n|\\+"\\+")*)?"#),
];

pub(super) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    /// Classes are ASCII, which compiles many times faster than Unicode.
    pub(super) fn get(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source =
                PIECES.iter().fold(self.source.to_owned(), |source, (name, piece)| source.replace(name, piece));
            RegexBuilder::new(&source).unicode(false).build().expect("the tests use every pattern")
        })
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.get().is_match(text.as_bytes())
    }
}
