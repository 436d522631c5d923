//! Tracewheel's tables, and the Parquet files and commits that hold them.
//!
//! A store is a set of immutable files and a series of numbered manifests. Creating the next
//! manifest is the only thing that changes the tables, so a commit is whole or absent. Small writes wait in a journal.
//! Rows live in *segments*: one file a table, holding whole sessions.
//!
//! This crate knows nothing of log formats or SQL.

mod checked;
mod checksums;
mod claims;
mod column;
mod commits;
mod data_file;
mod disk;
mod error;
mod file;
mod file_text;
mod history;
mod journal;
mod layout;
mod manifest;
mod objects;
mod overlay;
mod retirement;
mod s3;
mod snapshot;
mod splice;
mod store;
mod sweep;
pub mod tables;
#[cfg(test)]
mod tests;
mod version;
mod vocabulary;

pub use claims::Claim;
pub use column::{Column, Row, Time};
pub use data_file::DataFile;
pub use disk::{create_private_folder, write_private_file};
pub use error::{Error, Result};
pub use file::{Encoded, Encoder, decode, filter_roots};
pub use file_text::FileText;
pub use journal::Entry;
pub use manifest::{Manifest, Segment, table_of};
pub use snapshot::Snapshot;
pub use store::Store;
pub use version::FORMAT_VERSION;
pub use vocabulary::*;
