//! Reads a SQLite file that its agent may be writing to, and leaves it as it was.
//!
//! The agent is never made to wait. With a write-ahead log a reader holds up no writer. Without one it would, so
//! there the file is read with no lock, and the reading counts only if the file stayed the same.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags};

use super::{Collector, Reason};
use crate::formats;

pub(super) const MAGIC: &str = "SQLite format 3\0";
/// The header's byte that is 2 where commits go to a write-ahead log.
const JOURNAL_MODE_BYTE: usize = 18;
const PAGE_SIZE_BYTE: usize = 16;
/// The header is read as far as its counter of changes.
const HEADER_BYTES: usize = 28;
const TRIES: usize = 3;
const PAUSE: Duration = Duration::from_millis(50);
const KEPT_CHANGING: &str = "its program is writing to it, or left a write unfinished; the next ingest tries again";

/// What differs after any commit to the file itself.
#[derive(PartialEq)]
struct State {
    header: [u8; HEADER_BYTES],
    bytes: u64,
    modified: Option<SystemTime>,
}

/// The file that holds a database's latest commits, while the database itself stays unchanged.
pub(crate) fn write_ahead_log(database: &Path) -> PathBuf {
    beside(database, "-wal")
}

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.canonicalize().unwrap_or_else(|_| database.to_owned()).into_os_string();
    name.push(ending);
    name.into()
}

pub(super) fn read(path: &Path, out: &mut Collector) -> io::Result<()> {
    for _ in 0..TRIES {
        let before = State::of(path)?;
        if !before.header.starts_with(MAGIC.as_bytes()) {
            out.skip_file(Reason::NotALog, "it is a compressed SQLite database; unpack it first");
            return Ok(());
        }
        if before.header[JOURNAL_MODE_BYTE] == 2 && write_ahead_log(path).exists() {
            return read_tables(path, false, out);
        }
        if !is_mid_commit(path) {
            if !before.has_whole_pages() {
                out.skip_file(Reason::HalfWritten, "it is a SQLite database that ends in the middle of a page");
                return Ok(());
            }
            let outcome = read_tables(path, true, out);
            if !is_mid_commit(path) && State::of(path).is_ok_and(|after| after == before) {
                return outcome;
            }
            out.discard();
        }
        std::thread::sleep(PAUSE);
    }
    Err(io::Error::other(KEPT_CHANGING))
}

/// A rollback journal gets its first bytes just before the database is changed, and loses them once that is done.
fn is_mid_commit(path: &Path) -> bool {
    let (journal, mut first) = (beside(path, "-journal"), [0]);
    journal.is_file() && File::open(journal).and_then(|mut file| file.read_exact(&mut first)).is_ok() && first != [0]
}

/// SQLite takes no lock on an immutable file. Nor does it create a log beside it, which fails in a read-only folder.
fn read_tables(path: &Path, is_immutable: bool, out: &mut Collector) -> io::Result<()> {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().flat_map(|byte| ["%".to_owned(), hex::encode([*byte])]).collect();
    let mut read = || {
        let uri = format!("file:{escaped}?immutable={}", u8::from(is_immutable));
        let mut database =
            Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
        // One transaction sees one state, whatever is committed meanwhile.
        let snapshot = database.transaction()?;
        formats::read_database(&snapshot, path, out)
    };
    if !read().map_err(io::Error::other)? {
        out.skip_file(Reason::NotALog, "it is a SQLite database, but in no format that Tracewheel reads");
    }
    Ok(())
}

impl State {
    fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut header) = (File::open(path)?, [0; HEADER_BYTES]);
        file.read_exact(&mut header)?;
        let about = file.metadata()?;
        Ok(Self { header, bytes: about.len(), modified: about.modified().ok() })
    }

    /// SQLite would fill the rest of a cut page with zeros, and read on.
    fn has_whole_pages(&self) -> bool {
        let size = u16::from_be_bytes([self.header[PAGE_SIZE_BYTE], self.header[PAGE_SIZE_BYTE + 1]]);
        // The largest size does not fit in two bytes, and is written as 1.
        self.bytes.is_multiple_of(if size == 1 { 1 << 16 } else { u64::from(size) })
    }
}
