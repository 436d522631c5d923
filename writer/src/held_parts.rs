//! A draft's evidence, while it waits for a commit.
//!
//! It cannot wait in the store, where a purge would take it for abandoned and delete it before the commit lists it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use tracewheel_store::tables::Evidence;
use tracewheel_store::{Encoded, Row};

use crate::Result;

/// What stays in memory is about what a whole batch of ordinary logs compresses to.
const MEMORY_BYTES: usize = 8 << 20;

/// The first parts are in memory, and the others in a nameless temporary file.
#[derive(Default)]
pub(crate) struct HeldParts {
    places: Vec<Place>,
    bytes: usize,
    file: Option<Arc<File>>,
}

enum Place {
    Memory(Encoded),
    Spooled { file: Arc<File>, offset: u64, length: usize, rows: u64 },
}

impl HeldParts {
    pub(crate) fn of(parts: impl Iterator<Item = Result<Encoded>>) -> Result<Self> {
        let mut held = Self::default();
        for part in parts {
            let part = part?;
            held.bytes += part.bytes.len();
            // Without room for a temporary file the part stays in memory, and nothing is lost.
            let spooled = if held.is_long() { held.spool(&part).ok() } else { None };
            held.places.push(spooled.unwrap_or(Place::Memory(part)));
        }
        Ok(held)
    }

    fn spool(&mut self, part: &Encoded) -> io::Result<Place> {
        let file = match &self.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(self.file.insert(Arc::new(tempfile::tempfile()?))),
        };
        let mut open: &File = &file;
        let offset = open.seek(SeekFrom::End(0))?;
        open.write_all(&part.bytes)?;
        Ok(Place::Spooled { file, offset, length: part.bytes.len(), rows: part.rows })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Whether it is too much to have in memory at once.
    pub(crate) fn is_long(&self) -> bool {
        self.bytes > MEMORY_BYTES
    }

    /// The parts in their order. They share a position in the file, so only one thread may read them at a time.
    pub(crate) fn read(&self) -> impl Iterator<Item = Result<Encoded>> {
        self.places.iter().map(Place::load)
    }
}

impl Place {
    fn load(&self) -> Result<Encoded> {
        match self {
            Self::Memory(part) => Ok(part.clone()),
            Self::Spooled { file, offset, length, rows } => {
                let mut open: &File = file;
                let mut bytes = vec![0_u8; *length];
                open.seek(SeekFrom::Start(*offset))?;
                open.read_exact(&mut bytes)?;
                Ok(Encoded { table: Evidence::TABLE.to_owned(), rows: *rows, bytes: bytes.into() })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_past_the_budget_leave_memory_and_can_be_read_for_each_attempt() {
        let part = |(number, length): (u8, usize)| Encoded {
            table: Evidence::TABLE.to_owned(),
            rows: number.into(),
            bytes: vec![number; length].into(),
        };
        let parts = [(1, MEMORY_BYTES), (2, 5), (3, 7)].map(part);
        assert!(!HeldParts::of(parts[..1].iter().cloned().map(Ok)).unwrap().is_long());

        let held = HeldParts::of(parts.iter().cloned().map(Ok)).unwrap();
        assert!(matches!(held.places[..], [Place::Memory(_), Place::Spooled { .. }, Place::Spooled { .. }]));
        for _attempt in 0..2 {
            let read: Vec<Encoded> = held.read().map(Result::unwrap).collect();
            assert_eq!(read.iter().map(|part| part.rows).collect::<Vec<_>>(), [1, 2, 3]);
            assert!(read.iter().zip(&parts).all(|(read, given)| read.bytes == given.bytes));
        }
    }
}
