//! What one commit says the store holds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use object_store::path::Path;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::checksums::{DIFFERS, checksum};
use crate::{DataFile, Error, FORMAT_VERSION, Result, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The settings that derived rows depend on, and the store's own marks, by section.
    pub settings: BTreeMap<String, serde_json::Value>,
    pub segments: Vec<Segment>,
    /// Tables that belong to no session, by name. Read positions are among them, so they commit
    /// together with the rows. A table can have more files, each named `table/part`.
    pub tables: BTreeMap<String, DataFile>,
    /// The journal's entries that the tables have, and that may not be deleted yet.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) derived_entries: BTreeSet<String>,
    /// The files that the last few commits replaced, and when. A reader may still be using them.
    pub(crate) retired: BTreeMap<String, Time>,
    /// The ids of the latest commits, this one last. A writer learns from them whether its own landed.
    pub(crate) lineage: Vec<u64>,
}

/// Whole root sessions, with a file for each table that has rows of them. Much evidence has more files,
/// each named `evidence/number`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The hash of the rules, SQL and settings that the rows were derived with. Format 1 gave it its stored name.
    #[serde(rename = "recipe")]
    pub rules_hash: String,
    /// The times of the first and last record or row.
    pub span: Option<(Time, Time)>,
    pub files: BTreeMap<String, DataFile>,
}

impl Manifest {
    /// The same store as if it had only these segments, for reading.
    pub fn with_only(&self, segments: Vec<Segment>) -> Self {
        Self { settings: self.settings.clone(), segments, tables: self.tables.clone(), ..Self::default() }
    }

    /// The files that make up a table.
    pub fn files_of<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a DataFile> {
        let in_segments = self.segments.iter().flat_map(move |segment| segment.files_of(table));
        let parts = self.tables.iter().filter(move |(name, _)| table_of(name) == table);
        in_segments.chain(parts.map(|(_, file)| file))
    }

    pub fn rows_in(&self, table: &str) -> u64 {
        self.files_of(table).map(|file| file.rows).sum()
    }

    pub fn files(&self) -> impl Iterator<Item = &DataFile> {
        self.segments.iter().flat_map(|segment| segment.files.values()).chain(self.tables.values())
    }

    pub(crate) fn paths(&self) -> HashSet<&str> {
        self.files().map(|file| file.path.as_str()).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.files().map(|file| file.bytes).sum()
    }
}

/// The table of a file that is listed under this name.
pub fn table_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(table, _)| table)
}

impl Segment {
    /// The files of a table, in the order of its rows.
    pub fn files_of<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a DataFile> {
        self.files.iter().filter(move |(name, _)| table_of(name) == table).map(|(_, file)| file)
    }

    /// False only if none of its rows began in these milliseconds.
    pub fn may_reach(&self, times: &Range<i64>) -> bool {
        self.span.is_some_and(|(first, last)| first.0 < times.end && times.start <= last.0)
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|file| file.bytes).sum()
    }
}

/// A manifest as it is written: the version stands outside, so that it can be read alone.
#[derive(Serialize, Deserialize)]
struct Envelope {
    format_version: u32,
    /// Of the manifest's text. Damage can leave valid JSON that lists fewer files.
    checksum: String,
    manifest: Box<RawValue>,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

impl Manifest {
    pub(crate) fn encode(&self) -> serde_json::Result<Vec<u8>> {
        let manifest = serde_json::value::to_raw_value(self)?;
        let checksum = checksum(manifest.get().as_bytes());
        serde_json::to_vec(&Envelope { format_version: FORMAT_VERSION, checksum, manifest })
    }

    pub(crate) fn decode(bytes: &[u8], path: &Path, place: &str) -> Result<Self> {
        let damaged = |error| Error::damaged(path, error);
        let found = serde_json::from_slice::<Version>(bytes).map_err(damaged)?.format_version;
        if found > FORMAT_VERSION {
            return Err(Error::NewerFormat { place: place.to_owned(), found });
        }
        let envelope: Envelope = serde_json::from_slice(bytes).map_err(damaged)?;
        let text = envelope.manifest.get();
        if envelope.checksum != checksum(text.as_bytes()) {
            return Err(Error::damaged(path, DIFFERS));
        }
        serde_json::from_str(text).map_err(damaged)
    }
}
