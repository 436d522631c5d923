//! The text of an answer whose rows come a few at a time. Joined, the pieces are the text of the whole answer.

use std::io;

use crate::{Answer, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Json,
    IndentedJson,
    Csv,
}

pub struct Pieces {
    notation: Notation,
    columns: Vec<String>,
    has_rows: bool,
}

impl Pieces {
    pub fn new(notation: Notation, columns: &[String]) -> Self {
        Self { notation, columns: columns.to_vec(), has_rows: false }
    }

    /// The piece for the next rows.
    pub fn rows(&mut self, rows: Vec<Record>) -> io::Result<String> {
        if rows.is_empty() {
            return Ok(String::new());
        }
        let (head, tail) = self.around_rows(&Answer::default())?;
        let mut text = self.whole(&Answer { rows, columns: self.columns.clone(), ..Answer::default() })?;
        text.truncate(text.len() - tail.len());
        if std::mem::replace(&mut self.has_rows, true) {
            text.replace_range(..head.len(), if self.notation == Notation::Csv { "" } else { "," });
        }
        Ok(text)
    }

    /// The last piece. `about` is all of the answer but its rows.
    pub fn end(self, about: &Answer) -> io::Result<String> {
        if self.has_rows { Ok(self.around_rows(about)?.1) } else { self.whole(about) }
    }

    fn whole(&self, answer: &Answer) -> io::Result<String> {
        match self.notation {
            Notation::Json => Ok(serde_json::to_string(answer)?),
            Notation::IndentedJson => Ok(serde_json::to_string_pretty(answer)?),
            Notation::Csv => answer.to_csv(),
        }
    }

    /// What would stand before and after some rows, in an answer that has none yet.
    fn around_rows(&self, about: &Answer) -> io::Result<(String, String)> {
        let text = self.whole(&Answer { columns: self.columns.clone(), ..about.clone() })?;
        // The rows are the first field of the JSON, so theirs is the first bracket to close.
        Ok(match (self.notation, text.split_once(']')) {
            (Notation::Json, Some((head, tail))) => (head.to_owned(), format!("]{tail}")),
            (Notation::IndentedJson, Some((head, tail))) => (head.to_owned(), format!("\n  ]{tail}")),
            _ => (text, String::new()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record;

    #[test]
    fn the_pieces_make_the_text_of_the_whole() {
        let rows = ["=one]", "two\nlines", "three"].map(|text| record! { "text": text, "marks": [text] });
        let columns = vec!["text".to_owned(), "marks".to_owned()];
        let about = Answer { summary: record! { "tags": ["a"] }, columns, ..Answer::default() };
        for notation in [Notation::Json, Notation::IndentedJson, Notation::Csv] {
            for count in 0..=rows.len() {
                let mut pieces = Pieces::new(notation, &about.columns);
                let whole = pieces.whole(&Answer { rows: rows[..count].to_vec(), ..about.clone() }).unwrap();
                let mut text = pieces.rows(Vec::new()).unwrap();
                text.extend(rows[..count].chunks(2).map(|some| pieces.rows(some.to_vec()).unwrap()));
                assert_eq!(text + &pieces.end(&about).unwrap(), whole, "{notation:?}, {count} rows");
            }
        }
    }
}
