//! Deletes what no reader needs: replaced files after a while, and the files of writers that crashed.

use std::collections::HashSet;

use object_store::ObjectStoreExt;
use object_store::path::Path;

use crate::layout::{self, DATA, JOURNAL, LATEST, MANIFESTS, RETIRED, WAITING};
use crate::{Error, Manifest, Result, Snapshot, Store, Time};

const MINUTE_MS: i64 = 60_000;
/// How long a replaced file stays for the readers that may still use it.
const READER_GRACE_MS: i64 = 15 * MINUTE_MS;
/// How long a writer may take between its snapshot and its commit.
pub(crate) const WRITER_LIMIT_MS: i64 = 60 * MINUTE_MS;
/// When a file that no commit lists can go. It exceeds the writer's limit, so no writer can still commit it.
const ABANDONED_MS: i64 = 2 * WRITER_LIMIT_MS;
/// Past this many, the replaced files move from the manifest to a list of their own.
const RETIRED_IN_MANIFEST: usize = 200;
/// More than the one list that such a commit adds, and few enough that it stays quick.
const LISTS_PER_COMMIT: usize = 4;

/// What is left to do once a commit stands.
pub(crate) struct Retirement {
    expired: Vec<Path>,
    wrote_list: bool,
}

fn is_expired(since: Time, now: Time) -> bool {
    now.0 - since.0 > READER_GRACE_MS
}

impl Store {
    /// Notes in `next` the files that it replaces.
    pub(crate) async fn retire(&self, base: &Manifest, next: &mut Manifest, now: Time) -> Result<Retirement> {
        let mut retired = base.retired.clone();
        let expired = retired.extract_if(.., |_, since| is_expired(*since, now)).map(|(path, _)| path.into()).collect();
        let wrote_list = retired.len() > RETIRED_IN_MANIFEST;
        if wrote_list {
            // Earlier commits replaced these, so the list is true even if this one fails.
            let path = layout::new_retired_list(now);
            let names: Vec<String> = std::mem::take(&mut retired).into_keys().collect();
            let json = serde_json::to_vec(&names).map_err(|error| Error::damaged(&path, error))?;
            self.objects.put(&path, json.into()).await?;
        }
        let live = next.paths();
        retired.extend(base.files().filter(|file| !live.contains(&*file.path)).map(|file| (file.path.clone(), now)));
        next.retired = retired;
        Ok(Retirement { expired, wrote_list })
    }

    pub(crate) async fn finish_retirement(&self, retirement: Retirement, manifest: &Manifest, now: Time) -> Result<()> {
        self.delete(retirement.expired).await?;
        if retirement.wrote_list {
            self.expire_lists(manifest, now, LISTS_PER_COMMIT).await?;
        }
        Ok(())
    }

    /// Deletes some of the lists that are old enough, with their files. Returns the younger ones.
    async fn expire_lists(&self, manifest: &Manifest, now: Time, most: usize) -> Result<Vec<Path>> {
        let lists = self.list(RETIRED).await?.into_iter().map(|file| file.location);
        let (old, young): (Vec<Path>, Vec<Path>) =
            lists.partition(|list| layout::retired_at(list).is_some_and(|since| is_expired(since, now)));
        let live = manifest.paths();
        for list in old.into_iter().take(most) {
            let mut files = self.named_in(&list).await?;
            // A backup that was restored over the store can have made them live again.
            files.retain(|file| !live.contains(file.as_ref()));
            self.delete(files).await?;
            self.delete(vec![list]).await?;
        }
        Ok(young)
    }

    /// The files of a damaged list are swept as abandoned ones.
    async fn named_in(&self, list: &Path) -> Result<Vec<Path>> {
        let names = self.read(list).await?.and_then(|json| serde_json::from_slice::<Vec<String>>(&json).ok());
        Ok(names.into_iter().flatten().map(Path::from).filter(layout::is_data_file).collect())
    }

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
