//! Snapshots and commits.
//!
//! Old manifests are deleted, which frees their numbers, and a put can land though it reports an
//! error. So what the put says does not decide a commit: the latest manifest's lineage does.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::Utc;
use object_store::path::Path;
use object_store::{ObjectStoreExt, PutMode, PutPayload};
use uuid::Uuid;

use crate::checked::Files;
use crate::sweep::WRITER_LIMIT_MS;
use crate::{Error, Manifest, Result, Store, Time, layout};

const MANIFESTS_KEPT: u64 = 32;
/// How many commits can follow a put before its writer has looked at what became of it.
const LINEAGE_KEPT: usize = 64;
const TRIES: u32 = 3;

/// The store as of one commit.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// 0 before the first commit.
    pub number: u64,
    pub manifest: Manifest,
    pub(crate) taken_at: Time,
    pub(crate) files: Arc<Files>,
}

impl Snapshot {
    /// The same commit with other files, for reading.
    pub fn with(&self, manifest: Manifest) -> Self {
        Self { number: self.number, manifest, taken_at: self.taken_at, files: Arc::default() }
    }
}

/// Whose commit has a number.
enum Owner {
    We,
    Another,
    Nobody,
}

pub(crate) fn now() -> Time {
    Time(Utc::now().timestamp_millis())
}

impl Store {
    /// The number of the latest commit.
    pub async fn latest(&self) -> Result<u64> {
        Ok(self.survey().await?.0)
    }

    /// That number, and those of the manifests that are there.
    async fn survey(&self) -> Result<(u64, Vec<u64>)> {
        let marked = self.marked().await?;
        let listed = self.list(layout::MANIFESTS).await?;
        let numbers: Vec<u64> = listed.iter().filter_map(|file| layout::manifest_number(&file.location)).collect();
        if let Some(latest) = numbers.iter().copied().chain(marked).max() {
            return Ok((latest, numbers));
        }
        // The mark is written before the first data file, so it is read again after the listing.
        let has_data = self.list(layout::DATA).await?.iter().any(|file| layout::is_data_file(&file.location));
        if has_data && self.marked().await?.is_none() {
            return Err(Error::damaged(layout::MANIFESTS, "there are data files, but no manifest that lists them"));
        }
        Ok((0, numbers))
    }

    /// A commit that was made. The mark is written after it, so there can be later ones.
    async fn marked(&self) -> Result<Option<u64>> {
        let Some(bytes) = self.read(&layout::mark()).await? else { return Ok(None) };
        let number = String::from_utf8_lossy(&bytes).trim().parse();
        number.map(Some).map_err(|_| Error::damaged(layout::mark(), "it holds no number; delete it"))
    }

    /// Tells a first writer that crashed from a store that has lost its manifests.
    pub(crate) async fn mark_as_begun(&self) -> Result<()> {
        if self.marked().await?.is_some() {
            return Ok(());
        }
        match self.objects.put_opts(&layout::mark(), "0\n".into(), PutMode::Create.into()).await {
            Ok(_) | Err(object_store::Error::AlreadyExists { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        let taken_at = now();
        let mut number = self.latest().await?;
        while number > 0 {
            let path = layout::manifest(number);
            if let Some(bytes) = self.read(&path).await? {
                let manifest = Manifest::decode(&bytes, &path, &self.place)?;
                return Ok(Snapshot { number, manifest, taken_at, files: Arc::default() });
            }
            // Later commits may have had it deleted. Falling back to an earlier one would lose rows without a word.
            let later = self.latest().await?;
            if later <= number {
                return Err(Error::damaged(path, format!("it is not there, though {} says it was", layout::mark())));
            }
            number = later;
        }
        Ok(Snapshot { number, manifest: Manifest::default(), taken_at, files: Arc::default() })
    }

    /// Makes `manifest` the commit after `base`. It is durable once this returns. After a conflict
    /// nothing has changed. After a crash or another error there is either the whole commit, or only
    /// files that nothing lists.
    pub async fn commit(&self, base: &Snapshot, manifest: Manifest) -> Result<Snapshot> {
        let mut unlisted = self.take_drafts();
        let committed = self.append(base, manifest).await;
        match &committed {
            Ok(snapshot) => {
                let live = snapshot.manifest.paths();
                unlisted.retain(|path| !live.contains(path.as_ref()));
            }
            Err(Error::Conflict) => {}
            Err(_) => unlisted.clear(),
        }
        let _ = self.delete(unlisted).await;
        committed
    }

    async fn append(&self, base: &Snapshot, mut manifest: Manifest) -> Result<Snapshot> {
        let now = now();
        let (latest, numbers) = self.survey().await?;
        if latest != base.number || now.0 - base.taken_at.0 > WRITER_LIMIT_MS {
            return Err(Error::Conflict);
        }
        let (number, id) = (base.number + 1, Uuid::new_v4().as_u64_pair().1);
        let earlier = &base.manifest.lineage;
        manifest.lineage = [&earlier[earlier.len().saturating_sub(LINEAGE_KEPT - 1)..], &[id]].concat();
        let retirement = self.retire(&base.manifest, &mut manifest, now).await?;
        let json = manifest.encode().map_err(|error| Error::damaged(layout::manifest(number), error))?;
        self.publish(number, id, json.into()).await?;

        // The commit stands whatever happens from here, and `sweep` finds what is left.
        let _ = self.objects.put(&layout::mark(), format!("{number}\n").into()).await;
        let old = numbers.into_iter().filter(|old| old + MANIFESTS_KEPT <= number).map(layout::manifest).collect();
        let _ = self.delete(old).await;
        let _ = self.delete_derived_entries(&manifest).await;
        let _ = self.finish_retirement(retirement, &manifest, now).await;
        Ok(Snapshot { number, manifest, taken_at: now, files: Arc::default() })
    }

    async fn publish(&self, number: u64, id: u64, json: PutPayload) -> Result<()> {
        let path: Path = layout::manifest(number);
        let mut tries = 0;
        loop {
            tries += 1;
            let put = self.objects.put_opts(&path, json.clone(), PutMode::Create.into()).await;
            let failure = match (self.owner(number, id, put.is_ok()).await, put) {
                (Ok(Owner::We), _) | (Ok(Owner::Nobody), Ok(_)) => return Ok(()),
                (Ok(Owner::Another), put) => {
                    // If the put took, it was of a number that had been freed, and no reader looks there.
                    let _ = self.delete(put.iter().map(|_| path.clone()).collect()).await;
                    return Err(Error::Conflict);
                }
                // S3 says so while another put of the name is under way, which may be an earlier try of this one.
                (Ok(Owner::Nobody), Err(error @ object_store::Error::AlreadyExists { .. })) => error.into(),
                (Ok(Owner::Nobody), Err(error)) => return Err(error.into()),
                (Err(error), _) => error,
            };
            if tries == TRIES {
                return Err(failure);
            }
            tokio::time::sleep(std::time::Duration::from_millis(25 << tries)).await;
        }
    }

    async fn owner(&self, number: u64, id: u64, was_created: bool) -> Result<Owner> {
        match self.latest().await? {
            latest if latest < number => return Ok(Owner::Nobody),
            // The latest manifest is never deleted, so this number was free for the first time.
            latest if latest == number && was_created => return Ok(Owner::We),
            _ => {}
        }
        let latest = self.snapshot().await?;
        let later = latest.number.checked_sub(number).ok_or(Error::Unsettled(number))?;
        let found = latest.manifest.lineage.iter().rev().nth(later as usize).ok_or(Error::Unsettled(number))?;
        Ok(if *found == id { Owner::We } else { Owner::Another })
    }
}

impl Manifest {
    pub(crate) fn paths(&self) -> HashSet<&str> {
        self.files().map(|file| file.path.as_str()).collect()
    }
}
