//! Puts new evidence on top of the stored sessions that it touches, and derives those again into a new
//! segment. One commit swaps them in, together with the accounts of the files.

use std::collections::{BTreeMap, HashSet};
use std::future::ready;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tracewheel_ingest::{Derived, Logs, derive};
use tracewheel_store::{Encoded, Manifest, Segment, Store, Time};

use crate::Result;
use crate::attempts::until_committed;
use crate::change::{Change, KnownLimits, Limits};
use crate::derivation::Derivation;
use crate::index::Index;
use crate::projects::Projects;
use crate::sections::{keep, stored};
use crate::segments::Files;
use crate::sources::Accounts;
use crate::{overlap, parts, segments};

pub struct Writer {
    pub(crate) store: Store,
    pub(crate) derivation: Derivation,
    pub(crate) index: Mutex<Index>,
    pub(crate) known_limits: KnownLimits,
}

/// What a merge did to the sessions that it touched.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    pub copies: u64,
    /// The stored sessions that went to another user, each with the user that it had.
    pub moved: BTreeMap<String, String>,
}

impl Writer {
    pub fn new(store: Store, derivation: Derivation) -> Self {
        Self { store: store.for_writer(), derivation, index: Mutex::default(), known_limits: KnownLimits::default() }
    }

    pub fn derivation(&self) -> &Derivation {
        &self.derivation
    }

    pub async fn limits(&self, manifest: &Manifest) -> Result<Limits> {
        self.known_limits.of(&self.store, manifest).await
    }

    /// Adds evidence. It is durable once this returns.
    pub async fn merge(&self, logs: Logs, accounts: &Accounts) -> Result<Merged> {
        let limits = self.limits(&self.store.snapshot().await?.manifest).await?;
        let change = block_in_place(|| Change::new(logs, accounts, &self.derivation.naming, &limits))?;
        self.commit(change, &Projects::default()).await
    }

    /// Commits nothing if the change reaches a session outside `projects`. What the journal has came
    /// earlier, so it is committed first.
    pub async fn commit(&self, change: Change, projects: &Projects) -> Result<Merged> {
        self.derive_journal().await?;
        // Each attempt starts from the new evidence alone, since the winner may have erased what the last one read.
        let attempt = |manifest: Manifest| self.merged(manifest, block_in_place(|| change.duplicate()), projects);
        until_committed(&self.store, attempt).await
    }

    /// The manifest to commit, and what the change does to the sessions.
    pub(crate) async fn merged(
        &self,
        mut manifest: Manifest,
        change: Change,
        projects: &Projects,
    ) -> Result<(Manifest, Merged)> {
        self.derivation.naming.write_to(&mut manifest)?;
        let Some((segment, merged)) = self.take_in(&mut manifest, change, projects).await? else {
            return Ok((manifest, Merged::default()));
        };
        self.merge_small(&mut manifest.segments).await?;
        manifest.segments.push(segment);
        Ok((manifest, merged))
    }

    /// Writes the accounts, and takes the sessions that the change touches out of the manifest. Returns
    /// the segment that has them now.
    pub(crate) async fn take_in(
        &self,
        manifest: &mut Manifest,
        mut change: Change,
        projects: &Projects,
    ) -> Result<Option<(Segment, Merged)>> {
        let limits = self.limits(manifest).await?;
        block_in_place(|| change.hold_to(&limits));
        let mut added = None;
        if !change.logs.is_empty() {
            projects.check_related(&self.store, &manifest.segments, &change.logs).await?;
            let replaced = self.take_related(&mut manifest.segments, &mut change.logs).await?;
            if !replaced.is_empty() {
                // Only the stored sessions may show that a new fork descends from a forgotten one.
                block_in_place(|| change.erase());
            }
            let derived = block_in_place(|| derive(&mut change.logs, &self.derivation.rules));
            projects.check(&derived.sessions)?;
            let merged = Merged { copies: derived.copies, moved: change.logs.moved().clone() };
            added = Some((self.write(derived, &change.logs, &replaced).await?, merged));
        }
        change.accounts.write_to(&self.store, manifest, &limits.tombstones, &change.erased).await?;
        Ok(added)
    }

    /// Changes the manifest alone. After a conflict, `change` is applied to the newer one.
    pub async fn amend(&self, change: impl Fn(&mut Manifest) -> Result<()>) -> Result<()> {
        let attempt = move |mut manifest: Manifest| ready(change(&mut manifest).map(|()| (manifest, ())));
        until_committed(&self.store, attempt).await
    }

    /// Changes one section of the store's settings, as [`Self::amend`] does.
    pub async fn amend_section<T>(&self, section: &str, change: impl Fn(&mut T)) -> Result<()>
    where
        T: Serialize + DeserializeOwned + Default + PartialEq,
    {
        self.amend(|manifest| {
            let mut value: T = stored(manifest, section)?;
            change(&mut value);
            keep(manifest, section, &value);
            Ok(())
        })
        .await
    }

    /// The evidence of some root sessions, or of all, with the meaning that today's rules give it.
    pub(crate) async fn restore(&self, segment: &Segment, roots: Option<&HashSet<String>>) -> Result<Logs> {
        let mut logs = segments::restore(&self.store, segment, roots).await?;
        block_in_place(|| self.derivation.update(&mut logs, &segment.rules_hash))?;
        Ok(logs)
    }

    /// Moves the stored sessions that belong with `logs` out of the segments and into them. Returns the
    /// segments that had any, as they were.
    async fn take_related(&self, segments: &mut Vec<Segment>, logs: &mut Logs) -> Result<Vec<Segment>> {
        let keys = block_in_place(|| overlap::MatchKeys::of(logs));
        let mut index = self.index.lock().await;
        index.keep_only(segments);
        let mut replaced = Vec::new();
        for segment in std::mem::take(segments) {
            let roots = keys.roots_if_any(&self.store, &segment, &mut index).await?;
            if roots.is_empty() {
                segments.push(segment);
                continue;
            }
            let stored = self.restore(&segment, Some(&roots)).await?;
            block_in_place(|| logs.rebase(stored));
            segments.extend(segments::rewrite(&self.store, std::slice::from_ref(&segment), &roots).await?);
            replaced.push(segment);
        }
        Ok(replaced)
    }

    /// The new segment keeps those evidence files of the `replaced` ones that have not changed.
    pub(crate) async fn write(&self, derived: Derived, logs: &Logs, replaced: &[Segment]) -> Result<Segment> {
        let span = overlap::whole_span([logs.span(), derived.span()].into_iter());
        let (base, runtime) = (segments::base_tables(&derived)?, Handle::current());
        let derived = derived.without_rows();
        // The evidence takes about as long as the facts and the other tables together.
        let (tables, evidence) = block_in_place(|| {
            std::thread::scope(|scope| {
                let put = || parts::put(&self.store, &runtime, parts::encode(&derived, logs), replaced);
                let evidence = scope.spawn(put);
                let tables = segments::encode_with_facts(&base, &self.derivation.facts, &runtime);
                (tables, evidence.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        });
        self.put_segment(tables?, evidence?, span).await
    }

    /// `files` are those that are stored already.
    pub(crate) async fn put_segment(
        &self,
        tables: Vec<Encoded>,
        mut files: Files,
        span: Option<(Time, Time)>,
    ) -> Result<Segment> {
        files.append(&mut segments::put(&self.store, tables).await?);
        Ok(Segment { rules_hash: self.derivation.written_hash.clone(), span, files })
    }
}
