//! What an output with line numbers shows of a file.

use serde::{Deserialize, Serialize};

use crate::evidence::is_default;

const MOST_EXCERPTS: usize = 32;
/// A match by itself does not show the code around it.
const EXCERPT_LINES: u32 = 3;
/// Lines that an agent may put around a listing.
const NOTE_LINES: usize = 12;
const PAST_END: &str = "<system-reminder>Warning: the file exists but is shorter than the provided offset";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Listing {
    /// The first and last line of each stretch that a search of one file shows.
    #[serde(skip_serializing_if = "is_default")]
    excerpts: Vec<(u32, u32)>,
    /// The last numbered line is empty, as when a tool numbers what follows the final line break.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) ends_empty: bool,
    /// The agent says that the read starts after the file's end.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_past_end: bool,
}

impl Listing {
    pub(super) fn of(text: &str) -> Self {
        let last = text.lines().rev().take(NOTE_LINES).find_map(|line| split(line.trim_start_matches(' ')));
        Self {
            excerpts: excerpts(text),
            ends_empty: last.is_some_and(|(number, rest)| number > 1 && matches!(rest.trim(), "→" | "|" | ":" | "")),
            // The same warning at the first line only says that the file is empty.
            is_past_end: text
                .strip_prefix(PAST_END)
                .is_some_and(|rest| !rest.starts_with(" (1)") && !rest.starts_with(" (0)")),
        }
    }

    pub(crate) fn excerpts(&self) -> impl Iterator<Item = (i64, i64)> {
        self.excerpts.iter().take(MOST_EXCERPTS).map(|&(first, last)| (i64::from(first), i64::from(last)))
    }
}

/// The first and last number of a listing with no gaps. `lines` is how many the text has.
pub(super) fn numbered(text: &str, lines: i64) -> Option<(i64, i64)> {
    let number = |line: &str| {
        let (number, rest) = split(line.trim_start_matches(' '))?;
        let is_set_off = rest.is_empty() || rest.starts_with(" |") || rest.starts_with(['\t', '→', '|', ':']);
        is_set_off.then_some(i64::from(number))
    };
    let find = |lines: &mut dyn Iterator<Item = &str>| {
        lines.take(NOTE_LINES).enumerate().find_map(|(notes, line)| Some((notes as i64, number(line)?)))
    };
    let (before, first) = find(&mut text.lines())?;
    let (after, last) = find(&mut text.lines().rev())?;
    (last - first + 1 == lines - before - after).then_some((first, last))
}

/// A line's number, and what follows it.
fn split(line: &str) -> Option<(u32, &str)> {
    let (digits, rest) = line.split_at(line.bytes().take(9).take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// Grep writes `12:` before a match, `13-` before its context and `--` between stretches.
fn excerpts(text: &str) -> Vec<(u32, u32)> {
    let lines = text.lines().filter(|line| *line != "--");
    let mut stretches: Vec<(u32, u32)> = Vec::new();
    for (number, rest) in lines.map_while(|line| split(line).filter(|(_, rest)| rest.starts_with([':', '-']))) {
        match stretches.last_mut() {
            _ if rest[1..].starts_with("[Omitted") => {}
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => stretches.push((number, number)),
        }
    }
    stretches.retain(|(first, last)| last - first + 1 >= EXCERPT_LINES);
    stretches.truncate(MOST_EXCERPTS);
    stretches
}

#[cfg(test)]
mod tests {
    use super::Listing;

    #[test]
    fn excerpts_are_the_stretches_that_are_shown_whole() {
        let text = "4-a\n5:b\n6-c\n--\n9:d\n--\n20-e\n21:[Omitted long matching line]\n22-f\n--\n30-\n31:g\n32-h\n33-i";
        assert_eq!(Listing::of(text).excerpts, [(4, 6), (30, 33)]);
        assert_eq!(Listing::of("a.py-4-a\na.py:5:b\na.py-6-c"), Listing::default());
    }

    #[test]
    fn an_empty_file_is_not_read_past_its_end() {
        let is_past_end =
            |offset| Listing::of(&format!("{} ({offset}). The file has 1 lines.", super::PAST_END)).is_past_end;
        assert_eq!([1, 40].map(is_past_end), [false, true]);
    }

    #[test]
    fn a_number_with_nothing_after_it_is_an_empty_end() {
        for (text, ends_empty) in [("  1→a\n  2→", true), ("1\ta\n2\t\n\nA note.", true), ("  1→\n  2→b", false)]
        {
            assert_eq!(Listing::of(text).ends_empty, ends_empty, "{text}");
        }
    }
}
