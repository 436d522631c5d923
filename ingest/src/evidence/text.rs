//! Text kept for replay, held in memory until there is too much of it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use crate::mask::mask;

const KEPT_BYTES: usize = 64 << 10;
/// Masked on each side of a cut before the cut is made, so that no half of a secret is left.
const MASK_MARGIN_BYTES: usize = 8 << 10;
const CUT_NOTE: &str = "\n[… cut by Tracewheel …]\n";
/// The text that one reader holds in memory. One session can have gigabytes.
const SPOOL_AFTER_BYTES: usize = 32 << 20;
/// Holding the first text of a longer log would spare few writes, and its records need the room.
const LONGEST_HELD_LOG_BYTES: u64 = 256 << 20;

/// Masked text of bounded length.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    length: usize,
    hash: u64,
    is_cut: bool,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    // It is shared, since each attempt at a commit works on a copy of the evidence.
    Memory(Arc<String>),
    Spooled { file: Arc<Mutex<File>>, offset: u64 },
}

/// Hands out [`Text`]s, and moves them to a nameless temporary file past a budget.
#[derive(Default)]
pub(crate) struct Spool {
    held_bytes: usize,
    file: Option<Arc<Mutex<File>>>,
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

impl Spool {
    pub(crate) fn for_log(bytes: u64) -> Self {
        Self { held_bytes: if bytes > LONGEST_HELD_LOG_BYTES { SPOOL_AFTER_BYTES } else { 0 }, file: None }
    }

    /// Masks text from a log, and cuts it to its head and tail.
    pub(crate) fn keep(&mut self, text: &str) -> Text {
        let half = (KEPT_BYTES - CUT_NOTE.len()) / 2;
        let cut = |start: &str, end: &str| [head(start, half), CUT_NOTE, tail(end, half)].concat();
        if text.len() > KEPT_BYTES + 2 * MASK_MARGIN_BYTES {
            let wide = half + MASK_MARGIN_BYTES;
            return self.restore(cut(&mask(head(text, wide)), &mask(tail(text, wide))));
        }
        let masked = mask(text);
        self.restore(if masked.len() > KEPT_BYTES { cut(&masked, &masked) } else { masked.into_owned() })
    }

    /// Takes text that [`Self::keep`] once made.
    pub(crate) fn restore(&mut self, text: String) -> Text {
        let (length, hash) = (text.len(), crate::hash(&text));
        let is_cut = length > KEPT_BYTES / 2 && text.contains(CUT_NOTE);
        self.held_bytes += length;
        // Without room for a temporary file the text stays in memory, and nothing is lost.
        let spooled = if self.held_bytes > SPOOL_AFTER_BYTES { self.write(&text).ok() } else { None };
        Text { length, hash, is_cut, place: spooled.unwrap_or_else(|| Place::Memory(Arc::new(text))) }
    }

    fn write(&mut self, text: &str) -> io::Result<Place> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(Mutex::new(tempfile::tempfile()?))),
        };
        let mut open = file.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = open.seek(SeekFrom::End(0))?;
        open.write_all(text.as_bytes())?;
        Ok(Place::Spooled { file: Arc::clone(file), offset })
    }
}

impl Text {
    pub(crate) fn digest(&self) -> (usize, u64) {
        (self.length, self.hash)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.length
    }

    pub(crate) fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub(crate) fn load(&self) -> io::Result<Cow<'_, str>> {
        match &self.place {
            Place::Memory(text) => Ok(text.as_str().into()),
            Place::Spooled { file, offset } => {
                let mut open = file.lock().unwrap_or_else(PoisonError::into_inner);
                open.seek(SeekFrom::Start(*offset))?;
                let mut bytes = vec![0; self.length];
                open.read_exact(&mut bytes)?;
                String::from_utf8(bytes).map(Cow::Owned).map_err(io::Error::other)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_log_has_no_text_in_memory() {
        for (log_bytes, is_held) in [(LONGEST_HELD_LOG_BYTES, true), (LONGEST_HELD_LOG_BYTES + 1, false)] {
            let mut spool = Spool::for_log(log_bytes);
            let texts = ["Fix it.", "Done."].map(|text| (text, spool.keep(text)));
            for (given, kept) in texts {
                assert_eq!(matches!(kept.place, Place::Memory(_)), is_held);
                assert_eq!(kept.load().unwrap(), given);
            }
        }
    }
}
