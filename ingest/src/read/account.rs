//! Ends the reading of a file, with its size, its stamp and its tie to a trial.

use super::collector::Collector;
use super::reader::{FileRead, Reader};
use crate::{LogFile, formats};

impl Reader {
    pub(super) fn account_for(&self, file: &LogFile, out: Collector, was_read: bool) -> FileRead {
        let mut read = out.finish(&file.path.display().to_string());
        formats::tie_to_trial(&file.path, &mut read.logs);
        read.source.size_bytes = file.bytes as i64;
        // A file that could not be read gets no stamp, so the next run tries it again.
        read.source.stamp = if was_read { self.stamp(file) } else { 0 };
        read
    }
}
