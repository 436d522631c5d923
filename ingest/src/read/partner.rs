//! Reads a further document that an adapter asks for: a file beside its log, or an entry of its archive.

use std::io::{self, Read};
use std::path::Path;

use super::lines::{LIMIT_BYTES, TOO_LARGE, open, repair};
use crate::formats::Unreadable;

/// Gives `parse` the text of one of the files that an agent declares as `partners`. None if there is no such file.
/// An error names the file.
pub(crate) fn read_partner<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, Unreadable>,
) -> Result<Option<T>, Unreadable> {
    // Opening a pipe would wait for ever.
    if !path.is_file() {
        return Ok(None);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let bytes = path.metadata().and_then(|about| whole(open(path)?, about.len()));
    parse_named(&name, bytes, |text, _| parse(text)).map(Some)
}

/// `size` is what the input claims to have, which compressed data can exceed.
pub(super) fn whole(input: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size > LIMIT_BYTES as u64 || input.take(LIMIT_BYTES as u64 + 1).read_to_end(&mut bytes)? > LIMIT_BYTES {
        return Err(io::Error::other(TOO_LARGE));
    }
    Ok(bytes)
}

/// `parse` is also told whether the text had invalid Unicode.
pub(super) fn parse_named<T>(
    name: &str,
    bytes: io::Result<Vec<u8>>,
    parse: impl FnOnce(&str, bool) -> Result<T, Unreadable>,
) -> Result<T, Unreadable> {
    let parsed = bytes.map_err(|error| Unreadable::Bad(error.to_string())).and_then(|bytes| {
        let mut spare = String::new();
        let (text, is_repaired) = repair(&bytes, &mut spare);
        parse(text, is_repaired)
    });
    parsed.map_err(|unreadable| Unreadable::Within(name.to_owned(), Box::new(unreadable)))
}
