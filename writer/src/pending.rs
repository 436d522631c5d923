//! Derives the journal's entries: into the store for a writer, and into memory for a reader.

use std::collections::HashSet;

use itertools::Itertools;
use tracewheel_store::{self as store, Entry, Manifest, Snapshot, Store};

use crate::attempts::Attempts;
use crate::derivation::Derivation;
use crate::entries::{self, BATCH_BYTES, weight};
use crate::projects::Projects;
use crate::writer::Writer;
use crate::{Error, Result};

/// The first of the entries that are derived together.
fn first_batch(entries: &[Entry]) -> &[Entry] {
    let sums = entries.iter().scan(0, |sum, entry| {
        *sum += weight(entry.plain_bytes);
        Some(*sum)
    });
    &entries[..sums.take_while_inclusive(|sum| *sum < BATCH_BYTES).count()]
}

impl Writer {
    /// Commits every entry that the journal has now. Those that come meanwhile may stay, so that this ends.
    pub async fn derive_journal(&self) -> Result<()> {
        let mut due: HashSet<String> = self.store.entries().await?.into_iter().map(|entry| entry.path).collect();
        let mut attempts = Attempts::new(&self.store);
        let mut most = usize::MAX;
        while !due.is_empty() {
            let base = attempts.begin().await?;
            let listed = self.store.entries().await?;
            let pending = base.manifest.pending(&listed);
            if !pending.iter().any(|entry| due.contains(&entry.path)) {
                // A commit that came after `base` may have deleted them, and it is durable too.
                attempts.end(self.store.delete_derived_entries(&base.manifest).await.map_err(Error::from)).await?;
                break;
            }
            let batch = first_batch(&pending[..most.min(pending.len())]);
            let change = match (self.with_entries(base.manifest.clone(), batch, &listed).await, batch) {
                // An entry was acknowledged before it was derived. If its facts fail, halving the batch finds it.
                (Err(Error::Query(error)), [entry]) => Err(store::Error::damaged(&entry.path, error).into()),
                (Err(Error::Query(_)), _) => {
                    most = batch.len() / 2;
                    self.store.discard().await;
                    continue;
                }
                (change, _) => change,
            };
            if attempts.commit(&base, change).await?.is_some() {
                batch.iter().for_each(|entry| _ = due.remove(&entry.path));
            }
        }
        Ok(())
    }

    async fn with_entries(&self, mut manifest: Manifest, batch: &[Entry], listed: &[Entry]) -> Result<(Manifest, ())> {
        let change = entries::read(&self.store, batch, &self.derivation).await?;
        manifest.take_in(batch, listed);
        Ok((self.merged(manifest, change, &Projects::default()).await?.0, ()))
    }
}

/// The store as it will be once some entries are derived. The new files are in memory, so it takes no
/// right to write. None if a later commit has an entry already.
pub async fn with_pending(
    store: &Store,
    snapshot: &Snapshot,
    mut pending: &[Entry],
    derivation: &Derivation,
) -> Result<Option<(Store, Snapshot)>> {
    let (overlay, mut manifest) = (store.overlay(), snapshot.manifest.clone());
    let writer = Writer::new(overlay.clone(), derivation.clone());
    while !pending.is_empty() {
        let batch = first_batch(pending);
        let change = match entries::read(store, batch, derivation).await {
            Err(Error::Store(store::Error::Conflict)) => return Ok(None),
            change => change?,
        };
        let added = writer.take_in(&mut manifest, change, &Projects::default()).await?;
        manifest.segments.extend(added.map(|(segment, _)| segment));
        pending = &pending[batch.len()..];
    }
    Ok(Some((overlay, snapshot.with(manifest))))
}
