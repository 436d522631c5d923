//! Puts new evidence on top of the stored sessions that it touches, and derives those again into a new
//! segment. One commit swaps them in, together with the accounts of the files.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tracewheel_analytics::TableRows;
use tracewheel_ingest::{Derived, Logs, derive};
use tracewheel_store::{Encoded, Manifest, Segment, Store, Time};

use crate::Result;
use crate::attempts::Attempts;
use crate::change::{Change, KnownLimits, Limits, TEXT_DROPS};
use crate::derivation::Derivation;
use crate::index::Index;
use crate::projects::Projects;
use crate::sections::stored;
use crate::segments::Files;
use crate::sources::Accounts;
use crate::{overlap, segments};

pub struct Writer {
    pub(crate) store: Store,
    pub(crate) derivation: Derivation,
    pub(crate) index: Mutex<Index>,
    known_limits: KnownLimits,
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
        self.merge_within(logs, accounts, &Projects::default()).await
    }

    /// Commits nothing if the evidence reaches a session outside `projects`.
    pub async fn merge_within(&self, logs: Logs, accounts: &Accounts, projects: &Projects) -> Result<Merged> {
        let limits = self.limits(&self.store.snapshot().await?.manifest).await?;
        self.commit(block_in_place(|| Change::new(logs, accounts, &self.derivation.naming, &limits))?, projects).await
    }

    /// What the journal has came earlier, so it is committed first.
    pub async fn commit(&self, mut change: Change, projects: &Projects) -> Result<Merged> {
        self.derive_journal().await?;
        let (mut attempts, mut text_drops) = (Attempts::new(&self.store), None);
        loop {
            let base = attempts.begin().await?;
            // After a conflict the logs still hold what was taken from the store, which merges again unharmed.
            change.logs.keep_given_labels();
            // Only, it must not bring back what `store prune --all` has dropped meanwhile.
            let drops: u64 = stored(&base.manifest, TEXT_DROPS)?;
            if text_drops.replace(drops).is_some_and(|before| before != drops) {
                change.logs.drop_text();
            }
            let merged = self.merged(base.manifest.clone(), &mut change, projects).await;
            if let Some(copies) = attempts.commit(&base, merged).await? {
                return Ok(Merged { copies, moved: change.logs.moved().clone() });
            }
        }
    }

    /// The manifest to commit, and the number of copies that were removed.
    pub(crate) async fn merged(
        &self,
        mut manifest: Manifest,
        change: &mut Change,
        projects: &Projects,
    ) -> Result<(Manifest, u64)> {
        self.derivation.naming.write_to(&mut manifest)?;
        let Some((segment, copies)) = self.take_in(&mut manifest, change, projects).await? else {
            return Ok((manifest, 0));
        };
        self.merge_small(&mut manifest.segments).await?;
        manifest.segments.push(segment);
        Ok((manifest, copies))
    }

    /// Writes the accounts, and takes the sessions that the change touches out of the manifest. Returns
    /// the segment that has them now, with the number of copies.
    pub(crate) async fn take_in(
        &self,
        manifest: &mut Manifest,
        change: &mut Change,
        projects: &Projects,
    ) -> Result<Option<(Segment, u64)>> {
        let limits = self.limits(manifest).await?;
        change.drop_text(&limits);
        block_in_place(|| change.erase(&limits));
        let mut added = None;
        if !change.logs.is_empty() {
            projects.check_related(&self.store, &manifest.segments, &change.logs).await?;
            manifest.segments = self.take_related(&manifest.segments, &mut change.logs).await?;
            // Only the stored sessions may show that a new fork descends from a forgotten one.
            block_in_place(|| change.erase(&limits));
            let derived = block_in_place(|| derive(&mut change.logs, &self.derivation.rules));
            projects.check(&derived.sessions)?;
            added = Some((self.write(&derived, &change.logs).await?, derived.copies));
        }
        change.accounts.write_to(&self.store, manifest, &limits.tombstones, &change.erased).await?;
        Ok(added)
    }

    /// Changes the manifest alone. After a conflict, `change` is applied to the newer one.
    pub async fn amend(&self, change: impl Fn(&mut Manifest) -> Result<()>) -> Result<()> {
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let mut manifest = base.manifest.clone();
            let changed = change(&mut manifest).map(|()| (manifest, ()));
            if attempts.commit(&base, changed).await?.is_some() {
                return Ok(());
            }
        }
    }

    /// The evidence of some root sessions, or of all, with the meaning that today's rules give it.
    pub(crate) async fn restore(&self, segment: &Segment, roots: Option<&HashSet<String>>) -> Result<Logs> {
        let mut logs = segments::restore(&self.store, segment, roots).await?;
        block_in_place(|| self.derivation.update(&mut logs, &segment.rules_hash))?;
        Ok(logs)
    }

    /// Moves the stored sessions that belong with `logs` into them, and returns the segments that are left.
    async fn take_related(&self, segments: &[Segment], logs: &mut Logs) -> Result<Vec<Segment>> {
        let marks = block_in_place(|| overlap::Marks::of(logs));
        let mut index = self.index.lock().await;
        index.keep_only(segments);
        let mut left = Vec::new();
        for segment in segments {
            let roots = marks.roots_if_any(&self.store, segment, &mut index).await?;
            if roots.is_empty() {
                left.push(segment.clone());
                continue;
            }
            let stored = self.restore(segment, Some(&roots)).await?;
            block_in_place(|| logs.rebase(stored));
            left.extend(segments::rewrite(&self.store, std::slice::from_ref(segment), &roots).await?);
        }
        Ok(left)
    }

    pub(crate) async fn write(&self, derived: &Derived, logs: &Logs) -> Result<Segment> {
        let (base, runtime) = (segments::base_tables(derived)?, Handle::current());
        // The evidence takes about as long as the facts and the other tables together.
        let (tables, evidence) = block_in_place(|| {
            std::thread::scope(|scope| {
                let evidence = scope.spawn(|| segments::put_evidence(&self.store, &runtime, derived, logs));
                let tables = self.encode_with_facts(&base);
                (tables, evidence.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        });
        self.put_segment(tables?, evidence?, overlap::whole_span([logs.span(), derived.span()].into_iter())).await
    }

    /// It blocks.
    pub(crate) fn encode_with_facts(&self, base: &[TableRows]) -> Result<Vec<Encoded>> {
        let facts = Handle::current().block_on(self.derivation.facts.derive(base))?;
        let encode = |table: &TableRows| Ok(Encoded::from_batches(table.name, table.schema.clone(), &table.batches)?);
        base.par_iter().chain(&facts).map(encode).collect()
    }

    /// `files` are those that are stored already.
    pub(crate) async fn put_segment(
        &self,
        tables: Vec<Encoded>,
        mut files: Files,
        span: Option<(Time, Time)>,
    ) -> Result<Segment> {
        files.append(&mut segments::put(&self.store, tables).await?);
        Ok(Segment { rules_hash: self.derivation.hash.clone(), span, files })
    }
}
