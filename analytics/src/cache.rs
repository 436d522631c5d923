//! The cache folder, whose files only save time.

use std::fs;
use std::path::Path;
use std::time::Duration;

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

/// Deletes the old files of one of its folders, whichever store they were of.
pub(crate) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age > Some(KEPT_FOR) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
