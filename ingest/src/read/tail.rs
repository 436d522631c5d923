//! Reads a growing log from where the last reading stopped.
//!
//! The adapter's state is kept beside the position, with a hash of every byte before it. On any doubt
//! the file is read from its start, which gives the same tables.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3;

use super::collector::Collected;
use super::detect::{DETECT_BYTES, DETECT_LINES, detect_in_line};
use super::lines::Lines;
use super::reader::{FileRead, Reader, TextMode};
use super::{Collector, feed};
use crate::formats::{Adapter, LineAdapter};
use crate::{HashMap, LogFile};

/// A log that has not changed for this long is taken to be finished.
const QUIET_AFTER: Duration = Duration::from_secs(3600);
const MOST_TAILS: usize = 64;
const BLOCK_BYTES: usize = 128 << 10;

/// Where the reading of each live log stands. One set serves all threads and all passes.
#[derive(Default)]
pub struct Tails(Mutex<HashMap<PathBuf, Tail>>);

struct Tail {
    /// The bytes that were read, which end in a line break.
    bytes: u64,
    hash: u64,
    lines: u64,
    adapter: Box<dyn LineAdapter>,
    collected: Collected,
    /// The stamp of the last reading. Only a store with this stamp has all that was read.
    stamp: u64,
    text: TextMode,
    read_at: Instant,
}

impl Tails {
    fn with<T>(&self, change: impl FnOnce(&mut HashMap<PathBuf, Tail>) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// What a file has gained since the reading that gave it `stored_stamp`. None if it must be read whole.
    pub fn read_on(&self, reader: &Reader, file: &LogFile, stored_stamp: u64) -> Option<FileRead> {
        let tail = self
            .with(|tails| tails.remove(&file.path))
            .filter(|tail| tail.stamp == stored_stamp && tail.text == reader.text)?;
        self.advance(tail, reader, file)
    }

    /// All of a file, if it is a live log that can be read on later.
    pub(super) fn read_whole(&self, reader: &Reader, file: &LogFile) -> Option<FileRead> {
        let age = file.path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        let has_room = self.with(|tails| {
            tails.retain(|path, tail| *path != file.path && tail.read_at.elapsed() < QUIET_AFTER);
            tails.len() < MOST_TAILS
        });
        let tail = (has_room && age < QUIET_AFTER).then(|| Tail::at_start(reader, &file.path))??;
        self.advance(tail, reader, file)
    }

    fn advance(&self, tail: Tail, reader: &Reader, file: &LogFile) -> Option<FileRead> {
        let (read, tail) = tail.advance(reader, file).ok()??;
        self.with(|tails| tails.insert(file.path.clone(), tail));
        Some(read)
    }
}

impl Tail {
    /// None unless the file is plain JSON lines, in a format whose adapter can be paused.
    fn at_start(reader: &Reader, path: &Path) -> Option<Self> {
        let mut input = BufReader::new(File::open(path).ok()?.take(DETECT_BYTES as u64));
        input.fill_buf().ok().filter(|start| start.starts_with(b"{\""))?;
        let mut lines = Lines::new(input);
        let format = (0..DETECT_LINES).find_map(|_| detect_in_line(lines.next().ok()??.text?, path))?;
        let Adapter::Lines(start) = format.adapter else { return None };
        let mut out = Collector::new(reader);
        out.start(format);
        let (adapter, collected) = (start(path).fork()?, out.pause());
        Some(Self {
            bytes: 0,
            hash: Xxh3::new().digest(),
            lines: 0,
            adapter,
            collected,
            stamp: 0,
            text: reader.text,
            read_at: Instant::now(),
        })
    }

    /// None if the bytes that were read are no longer the start of the file.
    fn advance(mut self, reader: &Reader, file: &LogFile) -> io::Result<Option<(FileRead, Self)>> {
        let mut opened = File::open(&file.path)?;
        let length = opened.metadata()?.len();
        let whole_lines = end_of_lines(&mut opened, self.bytes..length)?;
        opened.rewind()?;
        let mut input = Hashed { input: opened, hash: Xxh3::new() };
        let mut known = BufReader::with_capacity(BLOCK_BYTES, input.by_ref().take(self.bytes));
        if io::copy(&mut known, &mut io::sink())? != self.bytes || input.hash.digest() != self.hash {
            return Ok(None);
        }

        let mut out = Collector::resume(reader, self.collected).expecting(whole_lines - self.bytes);
        let mut lines = Lines::after(self.lines, input.by_ref().take(whole_lines - self.bytes));
        feed::all(&mut *self.adapter, true, &mut lines, &mut out)?;
        (self.bytes, self.lines) = (whole_lines, lines.breaks());
        (self.hash, self.collected) = (input.hash.digest(), out.pause());

        // What is open, and a last line that has no break yet, are stated now and again once they are whole.
        let Some(mut adapter) = self.adapter.fork() else { return Ok(None) };
        let mut rest = Lines::after(self.lines, input.take(length.saturating_sub(whole_lines)));
        feed::all(&mut *adapter, true, &mut rest, &mut out)?;
        adapter.finish(&mut out);
        let read = reader.account_for(file, out, true);
        (self.stamp, self.read_at) = (read.source.stamp, Instant::now());
        Ok(Some((read, self)))
    }
}

/// The position after the last line feed in a part of a file, or else the part's start.
fn end_of_lines(file: &mut File, mut part: std::ops::Range<u64>) -> io::Result<u64> {
    let mut block = vec![0; BLOCK_BYTES];
    while !part.is_empty() {
        let start = part.end.saturating_sub(BLOCK_BYTES as u64).max(part.start);
        let block = &mut block[..(part.end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(block)?;
        if let Some(at) = memchr::memrchr(b'\n', block) {
            return Ok(start + at as u64 + 1);
        }
        part.end = start;
    }
    Ok(part.start)
}

/// Hashes what is read through it.
struct Hashed {
    input: File,
    hash: Xxh3,
}

impl Read for Hashed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.hash.update(&buffer[..count]);
        Ok(count)
    }
}
