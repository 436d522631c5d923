//! Which scan showed an id, so that the id alone is enough to acknowledge it.
//!
//! An id is a hash, and reading does not write to the store. So the week, the window and the filter are kept in
//! the cache folder, in a file for each id. Without that file, they have to be given again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_128;

use super::filter::Filter;
use crate::{Scan, ScanRequest, View, cache};

/// A filter on one of these is not kept, since `store forget` does not reach the cache.
const ERASABLE: [&str; 6] = ["user", "user!", "session", "session!", "turn", "turn!"];

impl View {
    /// The scan of a token that is limited to projects is of other rows than an acknowledgement is.
    fn folder_of_ids(&self) -> Option<PathBuf> {
        self.settings.cache.as_ref().filter(|_| !self.settings.scope.is_limited()).map(|cache| cache.join("findings"))
    }

    pub(super) fn remember_ids(&self, scan: &Scan, filter: &Filter) {
        let regressions = scan.regressions().flat_map(|one| one.explanation.incident.iter().chain([&one.id]));
        let ids = regressions.chain(scan.broken_limits().map(|limit| &limit.id)).unique().collect_vec();
        let is_kept = !ids.is_empty() && !ERASABLE.iter().any(|key| filter.has_key(key));
        if let Some(folder) = self.folder_of_ids().filter(|_| is_kept)
            && let Err(error) = write(&folder, &ids, scan)
        {
            tracing::debug!("{} was not written: {error}", folder.display());
        }
    }

    /// It may have been a scan of another store.
    pub fn request_that_showed(&self, id: &str) -> Option<ScanRequest> {
        let bytes = fs::read(file(&self.folder_of_ids()?, id)).ok()?;
        let (week, window, filters): (String, u32, Vec<String>) = serde_json::from_slice(&bytes).ok()?;
        Some(ScanRequest { week: Some(week.parse().ok()?), window, filters })
    }
}

/// A limit's id has a model's name in it, which can be any text.
fn file(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{:032x}", xxh3_128(id.as_bytes())))
}

/// It also deletes the old files.
fn write(folder: &Path, ids: &[&String], scan: &Scan) -> io::Result<()> {
    let text = serde_json::to_vec(&(scan.week.to_string(), scan.window, &scan.filters))?;
    fs::create_dir_all(folder)?;
    ids.iter().try_for_each(|id| fs::write(file(folder, id), &text))?;
    cache::sweep(folder);
    Ok(())
}
