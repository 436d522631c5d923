//! A session's records, and writing them to their files.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::examples::write_file;

pub(crate) struct Logs {
    /// The session's id, then its sequel's if it has one.
    pub(crate) session_ids: Vec<String>,
    /// Each file's relative path and records.
    pub(super) files: Vec<(PathBuf, Vec<Value>)>,
}

impl Logs {
    pub(crate) fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, records) in &self.files {
            let mut bytes: Vec<u8> = Vec::new();
            for record in records {
                serde_json::to_writer(&mut bytes, record)?;
                bytes.push(b'\n');
            }
            write_file(&folder.join(path), &bytes)?;
        }
        Ok(())
    }
}
