//! A data file as the manifest lists it, and the checks of its bytes against that entry.

use std::ops::Range;

use object_store::path::Path;
use serde::{Deserialize, Serialize};

use crate::checksums::{BLOCK_DIGITS, DIFFERS, LEAST_BLOCK_BYTES, block_bytes, block_checksums, checksum};
use crate::{Encoded, Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    /// Below the store's root.
    pub path: String,
    pub rows: u64,
    pub bytes: u64,
    /// XXH3 of the whole file, in hexadecimal.
    pub checksum: String,
    /// A short checksum of each block, by which a part can be checked. Empty for a file of one block.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) blocks: String,
}

impl DataFile {
    pub(crate) fn of(path: &Path, file: &Encoded) -> Self {
        let bytes = file.bytes.len() as u64;
        let blocks =
            if bytes > LEAST_BLOCK_BYTES { block_checksums(&file.bytes, block_bytes(bytes)) } else { String::new() };
        Self { path: path.to_string(), rows: file.rows, bytes, checksum: checksum(&file.bytes), blocks }
    }

    pub(crate) fn location(&self) -> Path {
        Path::from(self.path.as_str())
    }

    pub(crate) fn check_size(&self, found: u64) -> Result<()> {
        if found != self.bytes {
            return Err(Error::damaged(&self.path, format!("it has {found} bytes, not {}", self.bytes)));
        }
        Ok(())
    }

    pub(crate) fn check_whole(&self, bytes: &[u8]) -> Result<()> {
        if checksum(bytes) == self.checksum { Ok(()) } else { Err(Error::damaged(&self.path, DIFFERS)) }
    }

    /// The whole blocks that hold a range.
    pub(crate) fn blocks_around(&self, range: &Range<u64>) -> Range<u64> {
        let block = if self.blocks.is_empty() { self.bytes.max(1) } else { block_bytes(self.bytes) };
        range.start / block * block..range.end.next_multiple_of(block).min(self.bytes)
    }

    /// Checks what was read of some whole blocks.
    pub(crate) fn check_blocks(&self, range: &Range<u64>, bytes: &[u8]) -> Result<()> {
        if self.blocks.is_empty() {
            return self.check_whole(bytes);
        }
        let block = block_bytes(self.bytes);
        let [first, last] = [range.start / block, range.end.div_ceil(block)].map(|index| index as usize * BLOCK_DIGITS);
        if self.blocks.get(first..last) != Some(block_checksums(bytes, block).as_str()) {
            return Err(Error::damaged(&self.path, DIFFERS));
        }
        Ok(())
    }
}
