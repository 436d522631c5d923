//! A file to read, as it was when it was found.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct LogFile {
    pub path: PathBuf,
    pub bytes: u64,
    /// Changes when the file does.
    pub(crate) version: String,
}
