//! Replaces secrets in text with `[masked]`.
//!
//! Nearly all text holds none, so a vectorised search for short literals does most of the work,
//! and a rule runs only where its literal occurs. Vendors' prefixes have a search of their own.
//! A rule that finds nothing reads a bounded stretch, or one that it will not read again, which
//! keeps the whole linear.
//!
//! The text may be JSON, or JSON inside a JSON string. No secret starts or ends inside an escape
//! or spans the end of a string, so what parsed before still parses.

mod assignment;
mod bytes;
mod manifest;
mod names;
mod pattern;
mod private_key;
mod random;
mod rules;
mod stand_in;
#[cfg(test)]
mod tests;
mod tokens;
mod value;
mod vendors;
mod words;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use itertools::Itertools;

use bytes::stretch_before;
use pattern::Pattern;
use rules::{RULES, Rule};
use stand_in::{MASK, is_label, is_placeholder};
use value::Value;

/// Masking shortens text, which can bring another secret within a rule's reach. Without a limit,
/// a crafted chain of those would take quadratic time.
const MAX_PASSES: usize = 4;

/// A search tells literals apart by their first four bytes, or three if any is that short. Together
/// they cause so many false starts that two searches are three times as fast as one.
static SCANNERS: LazyLock<[Scanner; 2]> = LazyLock::new(|| {
    let literals = RULES.iter().flat_map(|(literals, _)| literals.iter().copied()).unique();
    let (short, long): (Vec<&str>, Vec<&str>) = literals.partition(|literal| literal.len() < 4);
    [short, long].map(Scanner::new)
});

/// `text` with its secrets replaced, borrowed when it has none.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let secrets = secrets(&text);
        if secrets.is_empty() {
            break;
        }
        text = Cow::Owned(replace(&text, secrets));
    }
    text
}

pub(crate) fn mask_in_place<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    for text in texts {
        if let Cow::Owned(masked) = mask(text) {
            *text = masked;
        }
    }
}

fn replace(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        if secret.start >= done {
            masked.push_str(&text[done..secret.start]);
            masked.push_str(MASK);
        }
        done = done.max(secret.end);
    }
    masked.push_str(&text[done..]);
    masked
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for scanner in &*SCANNERS {
        scanner.find(text, &mut secrets);
    }
    tokens::find(text, &mut secrets);
    secrets
}

/// Some of the literals in [`RULES`].
struct Scanner {
    searcher: AhoCorasick,
    /// For each literal, its rules.
    rules: Vec<Vec<&'static Rule>>,
}

impl Scanner {
    fn new(literals: Vec<&'static str>) -> Self {
        let rules = literals
            .iter()
            .map(|literal| RULES.iter().filter(|(of, _)| of.contains(literal)).map(|(_, rule)| rule).collect())
            .collect();
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::DFA))
            .build(literals)
            .expect("the table is far below the automaton's size limit");
        Self { searcher, rules }
    }

    fn find(&self, text: &str, secrets: &mut Vec<Range<usize>>) {
        let mut from = 0;
        while let Some(hit) = self.searcher.find(Input::new(text).range(from..)) {
            if let Some(secret) = secrets.last().filter(|secret| secret.contains(&hit.start())) {
                from = secret.end;
            } else {
                for rule in &self.rules[hit.pattern().as_usize()] {
                    apply(rule, text, hit.start(), secrets);
                }
                from = hit.start() + 1;
            }
        }
    }
}

fn apply(rule: &Rule, text: &str, at: usize, secrets: &mut Vec<Range<usize>>) {
    let end_of = |pattern: &Pattern| pattern.get().find(&text.as_bytes()[at..]).map(|found| at + found.end());
    match rule {
        Rule::Name => secrets.extend(assignment::secret(text, at)),
        Rule::Part(pattern) => secrets.extend(group(pattern, text, at..text.len())),
        Rule::Before(pattern) => secrets.extend(group(pattern, text, at - stretch_before(text, at).len()..at)),
        Rule::Lead(lead) => secrets.extend(end_of(lead).and_then(|end| Value::after(text, at..end)?.literal())),
        Rule::Flag { program, lead } => {
            let end = end_of(lead).filter(|_| program.get().is_match(stretch_before(text, at)));
            secrets.extend(end.and_then(|end| Value::after(text, at..end)?.literal()));
        }
        Rule::PrivateKey(header) => {
            secrets.extend(end_of(header).into_iter().flat_map(|end| private_key::lines(text, end)));
        }
        Rule::Manifest => secrets.extend(manifest::values(text, at)),
    }
}

/// The group of `pattern` that matches within `range`, unless it is a stand-in.
fn group(pattern: &Pattern, text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let (pattern, stretch) = (pattern.get(), &text.as_bytes()[range.clone()]);
    // Finding groups allocates, and most URLs hold no password.
    if !pattern.is_match(stretch) {
        return None;
    }
    let group = pattern.captures(stretch)?.iter().skip(1).flatten().next()?.range();
    let group = range.start + group.start..range.start + group.end;
    // A bounded group can end within a character.
    let secret = text.get(group.clone())?;
    (!is_placeholder(secret) && !is_label(secret)).then_some(group)
}
