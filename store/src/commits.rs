//! Makes a manifest the next commit.
//!
//! Old manifests are deleted, which frees their numbers, and a put can land though it reports an
//! error. So what the put says does not decide a commit: the latest manifest's lineage does.

use std::sync::Arc;

use object_store::path::Path;
use object_store::{ObjectStoreExt, PutMode, PutPayload};
use uuid::Uuid;

use crate::snapshot::survey;
use crate::{Error, Manifest, Result, Snapshot, Store, Time, layout};

/// How long a writer may take between its snapshot and its commit.
pub(crate) const WRITER_LIMIT_MS: i64 = 60 * 60_000;
const MANIFESTS_KEPT: u64 = 32;
/// How many commits can follow a put before its writer has looked at what became of it.
const LINEAGE_KEPT: usize = 64;
const TRIES: u32 = 3;

/// Whose commit has a number.
enum Owner {
    We,
    Another,
    Nobody,
}

impl Store {
    /// Makes `manifest` the commit after `base`. It is durable once this returns. After a conflict
    /// nothing has changed. After a crash or another error there is either the whole commit, or only
    /// files that nothing lists.
    pub async fn commit(&self, base: &Snapshot, manifest: Manifest) -> Result<Snapshot> {
        let mut unlisted = self.take_uncommitted();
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
        let now = Time::now();
        let (latest, numbers) = survey(&*self.objects).await?;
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
