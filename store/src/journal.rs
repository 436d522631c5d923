//! Writes that are durable, but in no table yet.
//!
//! An entry is a file of its own, so adding one needs no commit. The commit that takes it in names it
//! in the manifest, and so it counts once, even if it outlives that commit for a while.

use bytes::Bytes;
use chrono::Utc;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path;

use crate::{Error, Manifest, Result, Store, Time, layout};

const READ_AT_ONCE: usize = 16;

/// A file of the journal. Entries sort in the order in which they were written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Below the store's root.
    pub path: String,
    pub written_at: Time,
    /// Its size once it is decompressed.
    pub plain_bytes: u64,
}

impl Entry {
    fn at(path: &Path) -> Option<Self> {
        let (micros, plain_bytes) = layout::entry_numbers(path)?;
        Some(Self { path: path.to_string(), written_at: Time(micros / 1000), plain_bytes })
    }
}

impl Store {
    /// Adds an entry, and returns its path. It is durable once this returns.
    pub async fn append_entry(&self, bytes: Vec<u8>, plain_bytes: u64) -> Result<String> {
        let path = layout::new_entry(Utc::now().timestamp_micros(), plain_bytes);
        if let Err(error) = self.objects.put(&path, bytes.into()).await {
            // It may have landed all the same, and its sender will try again.
            let _ = self.withdraw_entry(path.as_ref()).await;
            return Err(error.into());
        }
        Ok(path.into())
    }

    /// Takes back an entry whose sender has not been answered. A commit may have taken it in already.
    pub async fn withdraw_entry(&self, path: &str) -> Result<()> {
        self.delete(vec![path.into()]).await
    }

    /// Deletes the entries that a commit has taken in.
    pub async fn delete_derived_entries(&self, manifest: &Manifest) -> Result<()> {
        let paths = manifest.derived_entries.iter().map(|path| Path::from(path.as_str()));
        self.delete(paths.filter(|path| layout::entry_numbers(path).is_some()).collect()).await
    }

    /// Every entry that is there, oldest first. To miss none, list them before taking the snapshot.
    pub async fn entries(&self) -> Result<Vec<Entry>> {
        let listed = self.list(layout::JOURNAL).await?;
        let mut entries: Vec<Entry> = listed.iter().filter_map(|file| Entry::at(&file.location)).collect();
        entries.sort();
        Ok(entries)
    }

    /// Fails with a conflict if one is gone, which means that a later commit has it.
    pub async fn read_entries(&self, entries: &[Entry]) -> Result<Vec<Bytes>> {
        let paths: Vec<Path> = entries.iter().map(|entry| entry.path.as_str().into()).collect();
        let read = |path: Path| async move { self.read(&path).await?.ok_or(Error::Conflict) };
        stream::iter(paths).map(read).buffered(READ_AT_ONCE).try_collect().await
    }
}

impl Manifest {
    /// The entries that its tables lack.
    pub fn pending(&self, entries: &[Entry]) -> Vec<Entry> {
        entries.iter().filter(|entry| !self.derived_entries.contains(&entry.path)).cloned().collect()
    }

    /// Notes that its tables now have some entries. `listed` are all that were there after the commit
    /// that it builds on, so any other has been deleted and needs no note.
    pub fn take_in(&mut self, taken: &[Entry], listed: &[Entry]) {
        self.derived_entries.retain(|path| listed.binary_search_by(|entry| entry.path.cmp(path)).is_ok());
        self.derived_entries.extend(taken.iter().map(|entry| entry.path.clone()));
    }
}
