//! Finds vendors' credentials.
//!
//! There are too many prefixes for the vectorised search, and some are as common as `pat`. But every
//! credential holds a long word, and a search for those can skip most bytes. A prefix is then looked
//! up only at the start of such a word, and in the shorter words that are joined to its front.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};

use super::bytes::is_word;
use super::random::reads_as_words;
use super::vendors::{UNPREFIXED, VENDORS, Vendor};

/// Every credential has this many letters, digits, `_` and `-` in a row.
const LONG_WORD_BYTES: usize = 20;
/// A word can begin with the end of an escape and a diff's mark, of which `u001b-` is the longest.
const ESCAPE_BYTES: usize = 6;

/// [`is_word`] as a table, which takes no branches.
static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = is_word(byte);
        byte += 1;
    }
    table
};

/// The prefixes, and for each its vendor.
static PREFIXES: LazyLock<(AhoCorasick, Vec<&'static Vendor>)> = LazyLock::new(|| {
    let (prefixes, vendors): (Vec<&str>, Vec<&Vendor>) =
        VENDORS.iter().flat_map(|vendor| vendor.prefixes.split(' ').map(move |prefix| (prefix, vendor))).unzip();
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .start_kind(StartKind::Anchored)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(prefixes)
        .expect("the table is far below the automaton's size limit");
    (searcher, vendors)
});

pub(super) fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let mut from = 0;
    while let Some(word) = long_word(bytes, from) {
        let joined =
            bytes[from..word.start].iter().rev().take_while(|byte| is_word(**byte) || b".+/=:|%~".contains(byte));
        let mut at = word.start - joined.count();
        while at <= word.start + ESCAPE_BYTES {
            if starts_word(&bytes[..at])
                && let Some(body) = body(&bytes[at..])
            {
                let end = at + body.end;
                let body = &text[at + body.start..end];
                // Documents show the form with words or a row of one letter, and code has such names.
                if !reads_as_words(body) && !body.contains("xxxxxx") && !body.contains("XXXXXX") {
                    secrets.push(at..end);
                }
                at = end;
            } else {
                at += 1;
            }
        }
        from = word.end.max(at);
    }
}

/// The first long word after `from`. A window is read from its end, so one space rules out all before it.
fn long_word(bytes: &[u8], mut from: usize) -> Option<Range<usize>> {
    let is_outside = |byte: &u8| !IS_WORD[usize::from(*byte)];
    while let Some(outside) = bytes.get(from..from + LONG_WORD_BYTES)?.iter().rposition(is_outside) {
        from += outside + 1;
    }
    let rest = &bytes[from + LONG_WORD_BYTES..];
    Some(from..from + LONG_WORD_BYTES + rest.iter().position(is_outside).unwrap_or(rest.len()))
}

/// What follows the prefix of the credential that `bytes` start with.
fn body(bytes: &[u8]) -> Option<Range<usize>> {
    let (searcher, vendors) = &*PREFIXES;
    let prefixed = searcher.find(Input::new(bytes).anchored(Anchored::Yes)).and_then(|prefix| {
        let rest = vendors[prefix.pattern().as_usize()].rest.get().find(&bytes[prefix.end()..])?;
        Some(prefix.end()..prefix.end() + rest.end())
    });
    prefixed.or_else(|| UNPREFIXED.get().find(bytes).map(|token| token.range()))
}

/// Whether a word can start after `before`. The letter that ends an escape is no part of a word,
/// and neither is the lone `-` of a diff line.
fn starts_word(before: &[u8]) -> bool {
    match before.strip_suffix(b"-").unwrap_or(before) {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] | [.., b'%', b'2' | b'3', _] => true,
        // The end of a terminal colour.
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !is_word(*last) && *last != b'\\',
    }
}
