//! Finds things in text from logs, and makes such text fit to stand in a sentence.

use itertools::Itertools;
use regex::bytes::{Captures, Regex, RegexBuilder};

const QUOTED_CHARACTERS: usize = 200;

/// A pattern over ASCII. With Unicode's word boundaries, one symbol in an output would make the search many times slower.
pub(super) struct Rule(Regex);

pub(super) struct Found<'a> {
    text: &'a str,
    captures: Captures<'a>,
}

impl Rule {
    pub(super) fn new(source: &str) -> Self {
        Self(RegexBuilder::new(source).unicode(false).multi_line(true).build().expect("the pattern is a constant"))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    pub(super) fn first<'a>(&self, text: &'a str) -> Option<Found<'a>> {
        self.0.captures(text.as_bytes()).map(|captures| Found { text, captures })
    }

    pub(super) fn all<'a>(&self, text: &'a str) -> Vec<Found<'a>> {
        self.0.captures_iter(text.as_bytes()).map(|captures| Found { text, captures }).collect()
    }

    pub(super) fn removed_from(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.0.replace_all(text.as_bytes(), &b""[..])).into_owned()
    }
}

impl<'a> Found<'a> {
    pub(super) fn group(&self, name: &str) -> Option<&'a str> {
        self.text.get(self.captures.name(name)?.range())
    }

    /// The line on which the match begins.
    pub(super) fn line(&self) -> &'a str {
        let at = self.text.floor_char_boundary(self.captures.get(0).map_or(0, |whole| whole.start()));
        let start = self.text[..at].rfind('\n').map_or(0, |before| before + 1);
        self.text[start..].lines().next().unwrap_or_default()
    }
}

/// One short line. A full path names somebody's home folder, so only its end stays.
pub(super) fn excerpt(text: &str) -> String {
    let mut words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let line = words.by_ref().take(QUOTED_CHARACTERS).map(without_folders).join(" ");
    match line.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

fn without_folders(word: &str) -> String {
    let path = word.trim_start_matches(['\'', '"', '`', '(', '[', '@']);
    let is_full = path.starts_with('/') || path.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/");
    match path.rsplit_once(['/', '\\']) {
        Some((folders, name)) if is_full && folders.matches(['/', '\\']).count() > 1 => {
            format!("{}…/{name}", &word[..word.len() - path.len()])
        }
        _ => word.to_owned(),
    }
}

pub(super) fn code(text: &str) -> String {
    format!("`{}`", excerpt(text).replace('`', "'"))
}

/// In lower case and without apostrophes, as the tables' patterns expect.
pub(super) fn plain(text: &str) -> String {
    text.to_lowercase().replace(['\'', '’'], "")
}

/// Whether a text has a term that is no part of a longer word.
pub(super) fn mentions(text: &str, term: &str) -> bool {
    let is_of_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let stands_alone =
        |at: usize| !text[..at].ends_with(is_of_word) && !text[at + term.len()..].starts_with(is_of_word);
    !term.is_empty() && text.match_indices(term).any(|(at, _)| stands_alone(at))
}

/// The paragraphs of a table of rules, each as its lines. Lines that begin with `#` are comments.
pub(super) fn paragraphs(table: &'static str) -> Vec<Vec<&'static str>> {
    let lines = table.lines().filter(|line| !line.starts_with('#')).collect_vec();
    lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).map(<[_]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_one_line_without_home_folders() {
        assert_eq!(excerpt("see\n'/home/ana/shop/cart.py'\u{1b} and  src/a/b.py"), "see '…/cart.py' and src/a/b.py");
        assert_eq!(code("a`b"), "`a'b`");
        assert_eq!(excerpt(&"é".repeat(300)).chars().count(), 201);
    }

    #[test]
    fn a_term_is_not_found_inside_a_word() {
        assert!(mentions("run `dupl` first", "dupl") && !mentions("no duplicates", "dupl"));
    }
}
