//! The batches in which `ingest --to` sends evidence: JSON lines, compressed by zstd.
//!
//! ```text
//! {"version":1,"machine":"…"}
//! {"head":{…}}      a session, to which the records below it belong
//! {"record":{…}}
//! {"text":"…"}      of the record above it
//! {"file":{…}}      a file whose records are all in this batch or earlier ones
//! ```
//!
//! Laptops and servers are upgraded at different times, so what version 1 spells must not change,
//! however the store comes to keep evidence. `version_1.jsonl` pins it.

mod limits;
mod pack;
#[cfg(test)]
mod tests;
mod unpack;

use serde::{Deserialize, Serialize};
use tracewheel_store::tables::{Skip, Source};

pub use limits::{BATCH_LIMIT_BYTES, check_machine};
pub use pack::{Packer, Sent};
pub use unpack::{BadBatch, Batch};

use crate::evidence::{Head, Record};

pub const BATCH_VERSION: u32 = 1;

/// The first line. Every version will have `version` here.
#[derive(Serialize, Deserialize)]
struct Opening {
    version: u32,
    #[serde(default)]
    machine: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<H = Box<Head>, R = Record, T = String, F = FileAccount> {
    Head(H),
    Record(R),
    Text(T),
    File(F),
}

type Borrowed<'a> = Line<&'a Head, &'a Record, &'a str, &'a FileAccount>;

/// A file's rows of `sources` and `skips`, as they travel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileAccount {
    /// The path on the sender's machine.
    pub path: String,
    size_bytes: i64,
    pub stamp: u64,
    format: Option<String>,
    agent: Option<String>,
    agent_version: Option<String>,
    records: i64,
    repaired_records: i64,
    #[serde(skip_serializing_if = "crate::evidence::is_default")]
    impossible_times: i64,
    dropped_images: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    session_ids: Vec<String>,
    skips: Vec<Skipped>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Skipped {
    lines: Vec<String>,
    reason: String,
    detail: String,
    count: i64,
}

impl FileAccount {
    pub fn new(source: Source, skips: Vec<Skip>) -> Self {
        let skipped = |Skip { lines, reason, detail, count, .. }| Skipped { lines, reason, detail, count };
        Self {
            path: source.path,
            size_bytes: source.size_bytes,
            stamp: source.stamp,
            format: source.format,
            agent: source.agent,
            agent_version: source.agent_version,
            records: source.records,
            repaired_records: source.repaired_records,
            impossible_times: source.impossible_times,
            dropped_images: source.dropped_images,
            session_ids: source.session_ids,
            skips: skips.into_iter().map(skipped).collect(),
        }
    }

    pub fn into_rows(self) -> (Source, Vec<Skip>) {
        let skip =
            |Skipped { lines, reason, detail, count }| Skip { path: self.path.clone(), lines, reason, detail, count };
        let skips = self.skips.into_iter().map(skip).collect();
        let source = Source {
            path: self.path,
            size_bytes: self.size_bytes,
            stamp: self.stamp,
            format: self.format,
            agent: self.agent,
            agent_version: self.agent_version,
            records: self.records,
            repaired_records: self.repaired_records,
            impossible_times: self.impossible_times,
            dropped_images: self.dropped_images,
            session_ids: self.session_ids,
        };
        (source, skips)
    }
}
