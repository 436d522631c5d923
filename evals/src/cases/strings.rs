//! Matches and shortens text.

use regex::Regex;

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// A text on one line, cut to so many characters.
pub(super) fn excerpt(text: &str, most: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(most).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// A text without its white space, which a formatter may have changed.
pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
