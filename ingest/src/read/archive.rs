//! A zip file whose entries are documents. They are read one at a time, and nothing is unpacked to the disk.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipResult;

use super::collector::Collector;
use super::partner::{parse_named, whole};
use crate::formats::Unreadable;

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

pub(crate) struct Archive {
    entries: ZipArchive<BufReader<File>>,
    /// How many have been read. It stands in for a line number.
    number: u64,
}

impl Archive {
    pub(super) fn open(path: &Path) -> ZipResult<Self> {
        Ok(Self { entries: ZipArchive::new(BufReader::new(File::open(path)?))?, number: 0 })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.entries.index_for_name(name).is_some()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.entries.file_names().flatten().map(String::from).collect()
    }

    /// Gives `state` the text of an entry. One that is absent, damaged or refused is reported by its name.
    pub(crate) fn read<T>(
        &mut self,
        name: &str,
        out: &mut Collector,
        state: impl FnOnce(&str, &mut Collector) -> Result<T, Unreadable>,
    ) -> Option<T> {
        self.number += 1;
        let number = self.number;
        let bytes = self.entries.by_name(name).map_err(io::Error::from).and_then(|entry| {
            let size = entry.size();
            whole(entry, size)
        });
        if bytes.is_err() {
            out.next_line(number, false);
        }
        let stated = parse_named(name, bytes, |text, is_repaired| {
            out.next_line(number, is_repaired);
            state(text, out)
        });
        stated.map_err(|unreadable| out.skip_unreadable(&unreadable)).ok()
    }
}
