//! The checksums of a file and of its blocks.
//!
//! The `parquet` crate writes neither page checksums nor zstd's own, so a flipped bit can decode to
//! other numbers. A query reads only parts of a file, so the manifest has a checksum of each block.

use xxhash_rust::xxh3::xxh3_64;

// These three are part of the format.
pub(crate) const LEAST_BLOCK_BYTES: u64 = 64 << 10;
const MOST_BLOCKS: u64 = 32;
pub(crate) const BLOCK_DIGITS: usize = 8;

pub(crate) const DIFFERS: &str = "its checksum differs";

pub(crate) fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub(crate) fn block_bytes(file_bytes: u64) -> u64 {
    file_bytes.div_ceil(MOST_BLOCKS).max(LEAST_BLOCK_BYTES)
}

pub(crate) fn block_checksums(bytes: &[u8], block_bytes: u64) -> String {
    bytes.chunks(block_bytes as usize).map(|block| checksum(block)[..BLOCK_DIGITS].to_owned()).collect()
}
