//! A sheet's row as text, whatever format it came from.

use itertools::Itertools;

pub(super) struct Row {
    /// As a spreadsheet shows it. In JSON Lines it is the line, and in a JSON array the item.
    pub(super) number: usize,
    /// Trimmed, and without the empty ones at the end.
    pub(super) cells: Vec<String>,
    /// Why the cells cannot be trusted.
    pub(super) fault: Option<String>,
}

impl Row {
    pub(super) fn new(number: usize, cells: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let is_padding = |letter: char| letter.is_whitespace() || "\0\"\u{feff}\u{200b}".contains(letter);
        let mut cells = cells.map(|cell| cell.as_ref().trim_matches(is_padding).to_owned()).collect_vec();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Self { number, cells, fault: None }
    }
}
