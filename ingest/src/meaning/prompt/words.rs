//! Cuts a prompt into clauses of lower-case words. A Chinese character is a word.

use std::borrow::Cow;
use std::{iter, mem};

const APOSTROPHES: [char; 2] = ['\'', '’'];
/// These keep a path or an identifier whole, so that `fix-lint.sh` holds no verb.
const JOINERS: [char; 4] = ['.', '/', '_', '-'];

/// The words between two punctuation marks.
pub(super) struct Clause<'a> {
    pub(super) words: Vec<Cow<'a, str>>,
    pub(super) is_question: bool,
}

/// The clauses of the prose in `text`, without its fenced code and quoted lines.
pub(super) fn clauses(text: &str) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    let mut words = Vec::new();
    let lines = text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.starts_with('>'));
    for piece in lines.flat_map(|line| pieces(line).chain([","])) {
        words.extend(word(piece));
        let asks = matches!(piece, "?" | "？");
        let ends = matches!(piece, "-" | "," | ";" | ":" | "!" | "，" | "。" | "；" | "：" | "！");
        if !words.is_empty() && (asks || ends || piece.ends_with('.')) {
            let is_question = asks || words.last().is_some_and(|last: &Cow<str>| last == "吗");
            clauses.push(Clause { words: mem::take(&mut words), is_question });
        }
    }
    clauses
}

fn is_of_word(c: char) -> bool {
    let is_chinese = ('\u{4e00}'..='\u{9fff}').contains(&c);
    !is_chinese && (c.is_alphanumeric() || JOINERS.contains(&c) || APOSTROPHES.contains(&c))
}

/// Each run of a word's characters, and each other character.
fn pieces(mut line: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let first = line.chars().next()?;
        let end = line.find(|c| !is_of_word(c)).unwrap_or(line.len());
        let (piece, rest) = line.split_at(end.max(first.len_utf8()));
        line = rest;
        Some(piece)
    })
}

/// Numbers, paths and identifiers differ from team to team, so only their sort is kept.
fn word(piece: &str) -> Option<Cow<'_, str>> {
    if !piece.contains(char::is_alphabetic) {
        return piece.contains(char::is_numeric).then_some(Cow::Borrowed("#number"));
    }
    if piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Some(Cow::Borrowed(sort_of(piece).unwrap_or(piece)));
    }
    let text = piece.replace(APOSTROPHES, "").trim_matches(JOINERS).to_lowercase();
    Some(sort_of(&text).map_or(Cow::Owned(text), Cow::Borrowed))
}

fn sort_of(word: &str) -> Option<&'static str> {
    if [".md", ".mdx", ".rst"].into_iter().any(|end| word.ends_with(end)) {
        Some("#doc")
    } else if word.contains(['.', '/', '_']) {
        Some(if word.contains("test") { "#test" } else { "#name" })
    } else {
        ["error", "exception"].into_iter().any(|end| word != end && word.ends_with(end)).then_some("#error")
    }
}

pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
