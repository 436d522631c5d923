//! The body of a PEM private key.
//!
//! Each line is masked on its own. That keeps line counts, and works whatever stands between the
//! lines: escapes, line numbers, diff marks, or the quotes of an array.

use std::ops::Range;

use super::Pattern;

const MIN_LINE_BYTES: usize = 32;
/// A key that was cut off ends where this much passes without a line. An encrypted key's headers fit.
const MAX_GAP_BYTES: usize = 160;

/// A run of base64, or an escape, whose letters would otherwise join the next run.
static RUN: Pattern = Pattern::new(r"(?:[[:alnum:]+/=]|\\+/|\\+u00(?:2[bB]|3[dD]))+|\\+(?:u[[:xdigit:]]{4}|[bfnrt])?");

/// The lines of the key whose header ends at `from`.
pub(super) fn lines(text: &str, from: usize) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    // The last line can be as short as a word, so it counts only if the key is seen to end there.
    let mut short: Option<Range<usize>> = None;
    for run in RUN.get().find_iter(&text.as_bytes()[from..]) {
        let range = from + run.start()..from + run.end();
        let run = &text[range.clone()];
        if run == "END" {
            break;
        }
        let gap = range.start - lines.last().map_or(from, |line| line.end);
        if gap > MAX_GAP_BYTES || run.ends_with("BEGIN") || run == "masked" {
            short = short.filter(|short| text[short.clone()].ends_with('='));
            break;
        }
        // A capital other than E rules out JSON's numbers and keywords.
        if !run.contains(|c: char| c.is_ascii_uppercase() && c != 'E') {
            continue;
        }
        if run.len() >= MIN_LINE_BYTES || run.starts_with("MII") {
            lines.push(range);
            short = None;
        } else if !lines.is_empty() {
            short.get_or_insert(range);
        }
    }
    lines.extend(short);
    lines
}
