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

/// The first long word after `from`. Whole blocks are passed over without a branch for each word.
fn long_word(bytes: &[u8], mut from: usize) -> Option<Range<usize>> {
    let is_outside = |byte: &u8| !is_word(*byte);
    while let Some(block) = bytes.get(from..)?.first_chunk() {
        // A bit stays set if 2, 4, 8, 16 and then 20 in a row begin there.
        let starts = [1, 2, 4, 8, 4].into_iter().fold(word_bits(block), |bits, shift| bits & (bits >> shift));
        if starts != 0 {
            from += starts.trailing_zeros() as usize;
            break;
        }
        from += block.len() - (LONG_WORD_BYTES - 1);
    }
    while let Some(outside) = bytes.get(from..from + LONG_WORD_BYTES)?.iter().rposition(is_outside) {
        from += outside + 1;
    }
    let rest = &bytes[from + LONG_WORD_BYTES..];
    Some(from..from + LONG_WORD_BYTES + rest.iter().position(is_outside).unwrap_or(rest.len()))
}

/// A bit for each byte that belongs to a word. It is written so that the compiler takes many bytes at a time.
fn word_bits(block: &[u8; 128]) -> u128 {
    let mut flags = [0_u8; 128];
    for (flag, byte) in flags.iter_mut().zip(block) {
        let (is_letter, is_digit) = ((byte | 0x20).wrapping_sub(b'a') < 26, byte.wrapping_sub(b'0') < 10);
        *flag = u8::from(is_letter | is_digit | (*byte == b'_') | (*byte == b'-'));
    }
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gather = |eight: [u8; 8]| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let (eights, _) = flags.as_chunks();
    u128::from_le_bytes(std::array::from_fn(|index| gather(eights[index])))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_word_is_found_wherever_it_lies() {
        for (at, length) in (0..300).flat_map(|at| [19, 20, 150].map(|length| (at, length))) {
            let word = "aZ09_-".chars().cycle().take(length).collect::<String>();
            let text = format!("{}{word}{}", &"`@[{/: ".repeat(50)[..at], "é{ ".repeat(50));
            assert_eq!(long_word(text.as_bytes(), 0), (length >= 20).then_some(at..at + length));
        }
    }
}
