//! A file as lines of valid Unicode, streamed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr2, memmem};

use super::records::line_breaks;

/// The limit on one line, and on one whole-document log.
pub(crate) const LIMIT_BYTES: usize = 256 << 20;
pub(super) const TOO_LARGE: &str = "it is over the limit of 256 MiB for one line or document";
const READ_BYTES: usize = 128 << 10;

/// Opens a file as UTF-8, whether it is plain, gzip or zstd, and whatever its byte-order mark says.
pub(crate) fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let mut file = BufReader::new(File::open(path)?);
    let plain: Box<dyn Read> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(file)?),
        _ => Box::new(file),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain))
}

/// The text of a small file that a person wrote. It is decoded as a log would be, but no letter is ever replaced.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    let refused = |cause: &str| io::Error::new(io::ErrorKind::InvalidData, format!("{cause}; save the file as UTF-8"));
    if matches!(bytes[..], [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]) {
        return Err(refused("it is UTF-16 without a byte-order mark"));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + line_breaks(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        refused(&format!("line {line} is in another encoding, such as Windows-1252"))
    })
}

/// A line that is not blank, without the white space around it.
pub(super) struct Line<T> {
    pub(super) number: u64,
    /// None for a line past the limit.
    pub(super) text: Option<T>,
    pub(super) is_repaired: bool,
    /// False for a last line with no line break, which may still be growing.
    pub(super) is_complete: bool,
}

impl<T: AsRef<str>> Line<T> {
    fn with_text<'a, U>(&'a self, convert: impl FnOnce(&'a str) -> U) -> Line<U> {
        let text = self.text.as_ref().map(|text| convert(text.as_ref()));
        Line { number: self.number, text, is_repaired: self.is_repaired, is_complete: self.is_complete }
    }

    pub(super) fn to_owned(&self) -> Line<String> {
        self.with_text(str::to_owned)
    }

    pub(super) fn borrowed(&self) -> Line<&str> {
        self.with_text(|text| text)
    }
}

pub(super) struct Lines<R> {
    input: BufReader<R>,
    /// The length, with its break, of a line that lies whole at the start of the buffer and is read in place.
    buffered: usize,
    /// A copy of a line that does not lie whole in the buffer.
    line: Vec<u8>,
    repaired: String,
    number: u64,
    /// Whether the last line ended in CR, so that an LF after it ends no other.
    is_after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self::after(0, input)
    }

    /// For the rest of a file, of which so many lines were read before.
    pub(super) fn after(lines: u64, input: R) -> Self {
        Self {
            input: BufReader::with_capacity(READ_BYTES, input),
            buffered: 0,
            line: Vec::new(),
            repaired: String::new(),
            number: lines,
            is_after_return: false,
        }
    }

    /// The file's line breaks so far, once an input that ends in one has been read to its end.
    pub(super) fn breaks(&self) -> u64 {
        self.number.saturating_sub(1)
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Line<&str>>> {
        let (is_complete, is_too_long) = loop {
            self.number += 1;
            let (is_complete, is_too_long) = self.fill()?;
            if is_too_long
                || !self.line.trim_ascii().is_empty()
                || !self.input.buffer()[..self.buffered].trim_ascii().is_empty()
            {
                break (is_complete, is_too_long);
            }
            if !is_complete {
                return Ok(None);
            }
        };
        let line = if self.buffered > 0 { &self.input.buffer()[..self.buffered] } else { &self.line };
        let (text, is_repaired) = repair(line.trim_ascii(), &mut self.repaired);
        // Files joined with `cat` keep their byte-order marks in the middle.
        let text = (!is_too_long).then(|| text.trim_start_matches('\u{feff}'));
        Ok(Some(Line { number: self.number, text, is_repaired, is_complete }))
    }

    /// Reads to the next line break. Returns whether there was one, and whether the line was too long to keep.
    fn fill(&mut self) -> io::Result<(bool, bool)> {
        self.line.clear();
        self.input.consume(std::mem::take(&mut self.buffered));
        if std::mem::take(&mut self.is_after_return) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        let mut is_too_long = false;
        loop {
            let available = self.input.fill_buf()?;
            // JSON has no bare CR inside a string, so one can only end a line.
            let end = memchr2(b'\n', b'\r', available);
            self.is_after_return = end.is_some_and(|end| available[end] == b'\r');
            if let Some(end) = end.filter(|_| self.line.is_empty() && !is_too_long) {
                self.buffered = end + 1;
                return Ok((true, false));
            }
            let part = &available[..end.unwrap_or(available.len())];
            is_too_long |= self.line.len() + part.len() > LIMIT_BYTES;
            if is_too_long {
                self.line = Vec::new();
            } else {
                self.line.extend_from_slice(part);
            }
            let taken = part.len() + usize::from(end.is_some());
            self.input.consume(taken);
            if end.is_some() || taken == 0 {
                return Ok((end.is_some(), is_too_long));
            }
        }
    }
}

/// JSON text with U+FFFD for invalid UTF-8 and for escapes of lone surrogates, and whether it had any.
/// Agents write the latter when they cut a string in the middle of an emoji.
pub(crate) fn repair<'a>(bytes: &'a [u8], spare: &'a mut String) -> (&'a str, bool) {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes)
        && lone_surrogates(text).next().is_none()
    {
        return (text, false);
    }
    *spare = String::from_utf8_lossy(bytes).into_owned();
    for start in lone_surrogates(spare).collect::<Vec<_>>() {
        spare.replace_range(start..start + 6, "\\ufffd");
    }
    (spare, true)
}

fn lone_surrogates(text: &str) -> impl Iterator<Item = usize> {
    static ESCAPE: std::sync::LazyLock<memmem::Finder> = std::sync::LazyLock::new(|| memmem::Finder::new(b"\\u"));
    let unit = |start: usize| {
        let digits = text.get(start..start + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut paired = None;
    ESCAPE.find_iter(text.as_bytes()).filter(move |&start| {
        let is_escaped = || text[..start].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        match unit(start) {
            Some(0xd800..=0xdbff) if !is_escaped() => {
                paired = matches!(unit(start + 6), Some(0xdc00..=0xdfff)).then_some(start + 6);
                paired.is_none()
            }
            Some(0xdc00..=0xdfff) => paired != Some(start) && !is_escaped(),
            _ => false,
        }
    })
}
