//! A file to read, as it was when it was found.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct LogFile {
    pub path: PathBuf,
    /// The size of the file and its partners together.
    pub bytes: u64,
    /// The files that are read with it, and not by themselves.
    pub partners: Vec<PathBuf>,
    /// This changes when the file or a partner does.
    pub(crate) version: String,
}
