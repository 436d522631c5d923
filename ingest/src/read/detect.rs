//! Tells a file's format from one of its first lines.

use std::path::Path;

use super::records;
use crate::formats::{self, Format};

/// How far into a file its format must show. Broken lines before that point cost only themselves.
pub(super) const DETECT_LINES: usize = 200;
pub(super) const DETECT_BYTES: usize = 16 << 20;

pub(super) fn detect_in_line(text: &str, path: &Path) -> Option<&'static Format> {
    formats::detect(text, path).or_else(|| {
        // An object and a comma are a line of a document, not of a log.
        let parts = records::glued(text).filter(|parts| parts.iter().all(|part| part.starts_with('{')))?;
        parts.into_iter().find_map(|part| formats::detect(part, path))
    })
}
