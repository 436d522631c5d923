//! Deletes what no reader needs: replaced files after a while, and the files of writers that crashed.

use std::collections::HashSet;

use object_store::path::Path;

use crate::commits::WRITER_LIMIT_MS;
use crate::layout::{self, DATA, JOURNAL, LATEST, MANIFESTS, RETIRED, WAITING};
use crate::retirement::is_expired;
use crate::{Manifest, Result, Snapshot, Store};

/// When a file that no commit lists can go. It exceeds the writer's limit, so no writer can still commit it.
const ABANDONED_MS: i64 = 2 * WRITER_LIMIT_MS;

impl Store {
    /// Deletes the replaced files that readers are done with, old manifests, and the files of writers that crashed.
    pub async fn sweep(&self) -> Result<()> {
        let Snapshot { number, manifest, taken_at: now, .. } = self.snapshot().await?;
        if number == 0 {
            // Without a manifest, any data file may be the remains of a damaged store and must stay.
            return Ok(());
        }
        let young_lists = self.expire_lists(&manifest, now, usize::MAX).await?;
        let (live, current) = (manifest.paths(), layout::manifest(number));
        let mut done_with = HashSet::new();
        for folder in [DATA, JOURNAL, MANIFESTS, RETIRED, WAITING, LATEST] {
            for file in self.list(folder).await? {
                let path = file.location;
                let is_over = match manifest.retired.get(path.as_ref()) {
                    Some(since) => is_expired(*since, now),
                    None => now.0 - file.last_modified.timestamp_millis() > ABANDONED_MS,
                };
                if is_over && layout::is_ours(&path) && !live.contains(path.as_ref()) && path != current {
                    done_with.insert(path);
                }
            }
        }
        if !done_with.is_empty() {
            for list in &young_lists {
                self.named_in(list).await?.iter().for_each(|file| _ = done_with.remove(file));
            }
        }
        self.delete(done_with.into_iter().collect()).await
    }

    /// The size of the data files that the manifest does not list, most of which wait for their readers.
    pub async fn replaced_bytes(&self, manifest: &Manifest) -> Result<u64> {
        let (live, files) = (manifest.paths(), self.list(DATA).await?);
        let others =
            files.iter().filter(|file| layout::is_ours(&file.location) && !live.contains(file.location.as_ref()));
        Ok(others.map(|file| file.size).sum())
    }

    /// Deletes at once the replaced files and the old manifests. Readers of those fail. It writes nothing,
    /// so it works on a full disk, and is safe beside a writer, which never commits a replaced file again.
    pub async fn delete_replaced(&self) -> Result<()> {
        // Listed first, so that a file which one of them names is live in the snapshot only after a restore.
        let lists = self.list(RETIRED).await?.into_iter().map(|file| file.location);
        let lists: Vec<Path> = lists.filter(|list| layout::retired_at(list).is_some()).collect();
        let Snapshot { number, manifest, .. } = self.snapshot().await?;
        let mut files: Vec<Path> = manifest.retired.keys().map(|path| path.as_str().into()).collect();
        for list in &lists {
            files.extend(self.named_in(list).await?);
        }
        let live = manifest.paths();
        files.retain(|file| !live.contains(file.as_ref()));
        self.delete(files).await?;
        let manifests = self.list(MANIFESTS).await?.into_iter().map(|file| file.location);
        let old = manifests.filter(|path| layout::manifest_number(path).is_some_and(|old| old < number));
        self.delete(old.chain(lists).collect()).await
    }

    /// Deletes at once every manifest up to `base`, and every data file that `base` does not list.
    /// Readers of those fail.
    ///
    /// The files are listed first, and then a commit is made. Whoever was about to commit one of
    /// them can no longer do so, and begins again.
    pub async fn purge(&self, base: &Snapshot) -> Result<()> {
        if base.number == 0 {
            return Ok(());
        }
        let mut files = Vec::new();
        for folder in [DATA, JOURNAL, MANIFESTS, RETIRED] {
            files.extend(self.list(folder).await?.into_iter().map(|file| file.location).filter(layout::is_ours));
        }
        let mut base = base.clone();
        base.manifest.retired.clear();
        self.commit(&base, base.manifest.clone()).await?;
        self.delete_derived_entries(&base.manifest).await?;
        let live = base.manifest.paths();
        files.retain(|file| !live.contains(file.as_ref()));
        self.delete(files).await
    }
}
