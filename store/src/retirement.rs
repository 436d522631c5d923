//! Keeps the files that a commit replaces for their readers, and deletes them once that time is over.

use object_store::ObjectStoreExt;
use object_store::path::Path;

use crate::layout::{self, RETIRED};
use crate::{Error, Manifest, Result, Store, Time};

/// How long a replaced file stays for the readers that may still use it.
const READER_GRACE_MS: i64 = 15 * 60_000;
/// Past this many, the replaced files move from the manifest to a list of their own.
const RETIRED_IN_MANIFEST: usize = 200;
/// More than the one list that such a commit adds, and few enough that it stays quick.
const LISTS_PER_COMMIT: usize = 4;

/// What is left to do once a commit stands.
pub(crate) struct Retirement {
    expired: Vec<Path>,
    wrote_list: bool,
}

pub(crate) fn is_expired(since: Time, now: Time) -> bool {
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
    pub(crate) async fn expire_lists(&self, manifest: &Manifest, now: Time, most: usize) -> Result<Vec<Path>> {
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
    pub(crate) async fn named_in(&self, list: &Path) -> Result<Vec<Path>> {
        let names = self.read(list).await?.and_then(|json| serde_json::from_slice::<Vec<String>>(&json).ok());
        Ok(names.into_iter().flatten().map(Path::from).filter(layout::is_data_file).collect())
    }
}
