use std::io::{self, ErrorKind};

use crate::FORMAT_VERSION;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the store at {place}: {reason}")]
    Open { place: String, reason: String },

    #[error("there is no store at {place}; `tracewheel ingest` makes one, and --store names another")]
    Absent { place: String },

    #[error(
        "the store at {place} has format version {found}, and this Tracewheel reads up to {FORMAT_VERSION}: upgrade Tracewheel"
    )]
    NewerFormat { place: String, found: u32 },

    #[error("the store's file {file} is missing or damaged: {reason}")]
    Damaged { file: String, reason: String },

    /// Nothing was changed. Take a new snapshot and derive the change again.
    #[error("another writer committed first")]
    Conflict,

    #[error("cannot tell whether commit {0} was stored, since many others have followed it; try again")]
    Unsettled(u64),

    #[error("storage failed: {0}")]
    Storage(#[from] object_store::Error),

    #[error("cannot read or write Parquet: {0}")]
    Parquet(#[from] parquet::errors::ParquetError),

    #[error("cannot build a table: {0}")]
    Arrow(#[from] arrow::error::ArrowError),
}

impl Error {
    pub fn is_disk_full(&self) -> bool {
        let Self::Storage(object_store::Error::Generic { source, .. }) = self else { return false };
        let kind = source.downcast_ref().map(io::Error::kind);
        matches!(kind, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
    }

    pub fn damaged(file: impl ToString, reason: impl ToString) -> Self {
        Self::Damaged { file: file.to_string(), reason: reason.to_string() }
    }
}
