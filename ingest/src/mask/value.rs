//! Where a value starts and ends, in text that is escaped any number of times.

use std::ops::Range;

use super::Pattern;
use super::random::is_random;
use super::stand_in::{is_label, is_placeholder};

/// A value is judged by its start, so that rejecting one takes bounded time.
const SAMPLE_BYTES: usize = 128;

/// The next pair of a query or a connection string, the next command, or a closing tag.
static NEXT: Pattern = Pattern::new(r"^(?:[;&,](?:amp;)?[A-Za-z_][\w.-]{0,32}(?: [A-Za-z]{1,16}){0,2}=|&&|</|\]\]>)");

#[derive(Clone, Copy)]
struct Quote {
    mark: u8,
    /// 0 in plain text, 1 in a JSON string, 3 in a string within that.
    backslashes: usize,
}

/// A value that is not empty.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    text: &'a str,
    start: usize,
    sample_end: usize,
    quote: Option<Quote>,
}

impl<'a> Value<'a> {
    /// The value at `at`, which may be its opening quote.
    pub(super) fn at(text: &'a str, at: usize) -> Option<Self> {
        let rest = &text.as_bytes()[at..];
        let backslashes = count_backslashes(rest);
        match rest.get(backslashes) {
            Some(&mark @ (b'"' | b'\'' | b'`')) => {
                Self::new(text, at + backslashes + 1, Some(Quote { mark, backslashes }))
            }
            _ => Self::new(text, at, None),
        }
    }

    /// The value after `lead`, in which its quote may have opened, as in `-u "app:`.
    pub(super) fn after(text: &'a str, lead: Range<usize>) -> Option<Self> {
        let Some(mark) = text[lead.clone()].find(['"', '\'']) else {
            return Self::at(text, lead.end);
        };
        let mark = lead.start + mark;
        let backslashes = text[..mark].bytes().rev().take_while(|byte| *byte == b'\\').count();
        let quote = Quote { mark: text.as_bytes()[mark], backslashes };
        // A quote that punctuation follows has closed a string.
        Self::new(text, mark + 1, Some(quote))?;
        Self::new(text, lead.end, Some(quote))
    }

    /// What looked like an opening quote closes a string if punctuation or a space follows it,
    /// as in `["password:", "x"]`. Masking from there would break the JSON.
    fn new(text: &'a str, start: usize, quote: Option<Quote>) -> Option<Self> {
        if text[start..].starts_with([',', ':', ';', ')', ']', '}', '\\', ' ']) {
            return None;
        }
        let value = Self { text, start, sample_end: start, quote };
        let sample_end = value.end(start + SAMPLE_BYTES);
        (sample_end > start).then_some(Self { sample_end, ..value })
    }

    /// The value that starts `bytes` further on.
    pub(super) fn skip(self, bytes: usize) -> Option<Self> {
        Self::new(self.text, self.start + bytes, self.quote)
    }

    /// The value with its spaces, as far as a quote or the end of the line.
    pub(super) fn whole_line(self) -> Option<Self> {
        Self::new(self.text, self.start, self.quote.or(Some(Quote { mark: b'\'', backslashes: 0 })))
    }

    /// The value as far as its first space.
    pub(super) fn first_word(self) -> Option<Self> {
        Self::new(self.text, self.start, None)
    }

    pub(super) fn is_quoted(self) -> bool {
        self.quote.is_some()
    }

    pub(super) fn sample(self) -> &'a str {
        &self.text[self.start..self.sample_end]
    }

    pub(super) fn after_sample(self) -> &'a str {
        &self.text[self.sample_end..]
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start..self.end(self.text.len())
    }

    /// The range, unless the value is a placeholder or a label.
    pub(super) fn literal(self) -> Option<Range<usize>> {
        (!is_placeholder(self.sample()) && !is_label(self.sample())).then(|| self.range())
    }

    /// The range with the random words after it: YAML and INI files need no quotes around a space.
    pub(super) fn range_with_words(self) -> Range<usize> {
        let mut range = self.range();
        while !self.is_quoted()
            && self.text[range.end..].starts_with(' ')
            && let Some(word) = Self::new(self.text, range.end + 1, None)
            && word.sample().bytes().all(|byte| byte.is_ascii_alphanumeric())
            && is_random(word.sample())
        {
            range.end = word.range().end;
        }
        range
    }

    fn end(self, limit: usize) -> usize {
        let bytes = &self.text.as_bytes()[self.start..self.text.floor_char_boundary(limit)];
        self.start + self.quote.map_or_else(|| bare_length(bytes), |quote| quoted_length(bytes, quote))
    }
}

/// A bare value runs to a space, but leaves the punctuation that closes what is around it.
fn bare_length(bytes: &[u8]) -> usize {
    let (mut at, mut length, mut depth) = (0, 0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        let mut width = 1;
        let can_end = match byte {
            b'\\' | b'"' | b'\'' | b'`' => {
                width += count_backslashes(&bytes[at..]);
                let is_inside = match bytes.get(at + width - 1) {
                    // No string of JSON closes before a letter or a digit.
                    Some(b'"' | b'\'' | b'`') => bytes.get(at + width).is_some_and(u8::is_ascii_alphanumeric),
                    Some(b'n' | b'r' | b't' | b'u') | None => false,
                    Some(escaped) => escaped.is_ascii_graphic(),
                };
                // After these a quote opens a string of the code.
                if !is_inside || at == 0 || b"([{=,:".contains(&bytes[at - 1]) {
                    break;
                }
                true
            }
            b';' | b'&' | b',' | b'<' | b']' if NEXT.get().is_match(&bytes[at..]) => break,
            b'(' | b'[' | b'{' => {
                depth += 1;
                true
            }
            b')' | b']' | b'}' if depth > 0 => {
                depth -= 1;
                true
            }
            b')' | b']' | b'}' | b',' | b';' | b'.' => false,
            _ if byte.is_ascii_graphic() => true,
            // Letters with accents, but not the prose of a script that has no spaces.
            0xc3..=0xc5 => {
                width = 2;
                true
            }
            _ => break,
        };
        at += width;
        if can_end {
            length = at;
        }
    }
    length
}

fn quoted_length(bytes: &[u8], quote: Quote) -> usize {
    let mut at = 0;
    loop {
        let backslashes = count_backslashes(&bytes[at..]);
        let is_end = match bytes.get(at + backslashes).copied() {
            None | Some(b'\n' | b'\r' | b'\t') => true,
            Some(b'n' | b'r' | b't') => backslashes > 0,
            // A quote within the value is escaped once more than the one that opened it.
            Some(b'"') if quote.mark == b'"' => !(backslashes + 1).is_multiple_of(2 * (quote.backslashes + 1)),
            Some(b'"') => !bytes.get(at + backslashes + 1).is_some_and(u8::is_ascii_alphanumeric),
            Some(byte) => byte == quote.mark,
        };
        if is_end {
            return at;
        }
        at += backslashes + 1;
    }
}

fn count_backslashes(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| **byte == b'\\').count()
}
