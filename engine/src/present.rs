//! The store as a reader sees it: the latest commit, and what the journal adds to that.

use std::sync::Arc;

use tracewheel_analytics::View;
use tracewheel_store::{Entry, Snapshot, Store};
use tracewheel_writer::{Derivation, Writer, with_pending};

use crate::kept::KeptView;
use crate::live::is_overdue;
use crate::{Engine, Result};

/// Every write that had been acknowledged when it was taken.
pub(crate) struct Present {
    /// It has the files that were derived from the journal, in memory.
    pub(crate) store: Store,
    pub(crate) snapshot: Snapshot,
    pub(crate) derivation: Derivation,
    /// The entries that were listed for it, oldest first.
    entries: Vec<Entry>,
}

impl Engine {
    pub(crate) async fn present(&self) -> Result<Present> {
        self.present_after(None).await
    }

    /// `listed` are the journal's entries, if the caller has just listed them.
    pub(crate) async fn present_after(&self, mut listed: Option<Vec<Entry>>) -> Result<Present> {
        let mut may_write = true;
        loop {
            let entries = match listed.take() {
                Some(entries) => entries,
                None => self.store.entries().await?,
            };
            let snapshot = self.store.snapshot().await?;
            let derivation = self.settings.stored_derivation(&snapshot.manifest)?;
            let (writer, pending) =
                (Writer::new(self.store.clone(), derivation.clone()), snapshot.manifest.pending(&entries));
            // A writer that began before the rules changed still derives by the old ones.
            if snapshot.manifest.segments.iter().any(|segment| segment.rules_hash != derivation.hash) && may_write {
                may_write = false;
                writer.refresh().await?;
                continue;
            }
            if pending.is_empty() {
                return Ok(Present { store: self.store.clone(), snapshot, derivation, entries });
            }
            if self.settings.has_cluster() {
                // Its executors cannot read this process's memory, and later entries need not be seen.
                writer.derive_journal().await?;
                return Ok(Present {
                    store: self.store.clone(),
                    snapshot: self.store.snapshot().await?,
                    derivation,
                    entries,
                });
            }
            if is_overdue(&pending) && std::mem::take(&mut may_write) {
                // A reader that may not write, or finds the disk full, still has its own memory.
                writer.derive_journal().await.unwrap_or_else(|error| tracing::debug!(%error, "the journal stays"));
                continue;
            }
            if let Some((store, snapshot)) = with_pending(&self.store, &snapshot, &pending, &derivation).await? {
                return Ok(Present { store, snapshot, derivation, entries });
            }
        }
    }

    /// It is kept until something is written, or the user's own metrics change.
    pub async fn view(&self) -> Result<Arc<View>> {
        let (entries, latest) = (self.store.entries().await?, self.store.latest().await?);
        let queries = self.settings.query_files()?;
        let free = self.view.try_lock().ok();
        let has_waited = free.is_none();
        let mut kept = match free {
            Some(kept) => kept,
            None => self.view.lock().await,
        };
        if let Some(KeptView { view, entries: known }) = kept.as_ref()
            && view.snapshot().number >= latest
            && entries.iter().all(|entry| known.binary_search(entry).is_ok())
            && view.settings().queries == queries
        {
            return Ok(Arc::clone(view));
        }
        // After a wait the journal is listed again, so that one view serves all the questions that waited.
        let listed = (!has_waited).then_some(entries);
        let Present { store, snapshot, derivation, entries } = self.present_after(listed).await?;
        let settings = self.settings.for_queries(queries, &derivation.naming)?;
        let view = Arc::new(View::open(&store, snapshot, settings, derivation.thresholds).await?);
        *kept = Some(KeptView { view: Arc::clone(&view), entries });
        Ok(view)
    }
}
