//! The write path. New evidence is put on top of the stored sessions that it touches, those are
//! derived again into a new segment, and one commit swaps them in together with the read positions.

mod attempts;
mod compact;
mod drafts;
mod forget;
mod hidden_paths;
mod index;
mod outcomes;
mod overlap;
mod projects;
mod prune;
mod segments;
mod sources;
#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tracewheel_analytics::TableRows;
use tracewheel_ingest::{Derived, Logs, TextMode, Tombstones, derive};
use tracewheel_store::{DataFile, Encoded, Manifest, Segment, Store, Time};

pub(crate) use drafts::Draft;
pub use forget::Subject;
pub use projects::Projects;
pub(crate) use prune::Pruned;
pub(crate) use sources::Accounts;
pub(crate) use text::text_mode;

use crate::Result;
use crate::access::mark_earlier_tokens;
use crate::recipe::{Recipe, check_version, is_format_1, is_older};
use attempts::Attempts;

pub(crate) struct Writer {
    store: Store,
    recipe: Recipe,
    index: Mutex<index::Index>,
    /// The file of tombstones that was last read, and what it holds.
    tombstones: Mutex<(Option<DataFile>, Arc<Tombstones>)>,
}

/// What a merge did to the sessions that it touched.
#[derive(Clone, Debug, Default)]
pub(crate) struct Merged {
    pub(crate) copies: u64,
    /// The stored sessions that went to another user, each with the user that it had.
    pub(crate) moved: BTreeMap<String, String>,
}

impl Writer {
    pub(crate) fn new(store: Store, recipe: Recipe) -> Self {
        Self { store: store.for_writer(), recipe, index: Mutex::default(), tombstones: Mutex::default() }
    }

    pub(crate) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Adds evidence. It is durable once this returns.
    pub(crate) async fn merge(&self, logs: Logs, accounts: &Accounts) -> Result<Merged> {
        self.merge_within(logs, accounts, &Projects::default()).await
    }

    /// Commits nothing if the evidence reaches a session outside `projects`.
    pub(crate) async fn merge_within(
        &self,
        mut logs: Logs,
        accounts: &Accounts,
        projects: &Projects,
    ) -> Result<Merged> {
        let (naming, mut erased) = (&self.recipe.naming, HashSet::new());
        if naming.key()?.is_some() {
            // A user who was forgotten before the store took up pseudonyms is known by the real name.
            let tombstones = self.tombstones(&self.store.snapshot().await?.manifest).await?;
            erased = block_in_place(|| tombstones.erase(&mut logs));
        }
        block_in_place(|| naming.apply(&mut logs))?;
        let accounts = &naming.accounts(accounts);
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            // After a conflict `logs` still hold what was taken from the store, which merges again unharmed.
            logs.keep_given_labels();
            let change = self.merged(base.manifest.clone(), &mut logs, accounts, projects, &mut erased).await;
            if let Some(copies) = attempts.commit(&base, change).await? {
                return Ok(Merged { copies, moved: logs.moved().clone() });
            }
        }
    }

    /// `erased` gathers the forgotten sessions that the logs had, since the next attempt no longer sees them.
    async fn merged(
        &self,
        mut manifest: Manifest,
        logs: &mut Logs,
        accounts: &Accounts,
        projects: &Projects,
        erased: &mut HashSet<String>,
    ) -> Result<(Manifest, u64)> {
        self.recipe.naming.write_to(&mut manifest)?;
        if text_mode(&manifest)? == TextMode::None {
            logs.drop_text();
        }
        let tombstones = self.tombstones(&manifest).await?;
        erased.extend(block_in_place(|| tombstones.erase(logs)));
        let mut copies = 0;
        if !logs.is_empty() {
            projects.check_related(&self.store, &manifest.segments, logs).await?;
            manifest.segments = self.take_related(&manifest.segments, logs).await?;
            // Only the stored sessions may show that a new fork descends from a forgotten one.
            erased.extend(block_in_place(|| tombstones.erase(logs)));
            prune::keep_pruned(&manifest, logs)?;
            self.merge_small(&mut manifest.segments).await?;
            let derived = block_in_place(|| derive(logs, &self.recipe.rules));
            projects.check(&derived.sessions)?;
            manifest.segments.push(self.write(&derived, logs).await?);
            copies = derived.copies;
        }
        accounts.write_to(&self.store, &mut manifest, &tombstones, erased).await?;
        Ok((manifest, copies))
    }

    /// Commits the settings, then derives each segment again that was made under others.
    pub(crate) async fn refresh(&self) -> Result<()> {
        let first = self.store.snapshot().await?.manifest;
        let mut attempts = Attempts::new(&self.store);
        // A reader, which has nothing to change, does not wait for its turn.
        while !self.is_fresh(&self.store.snapshot().await?.manifest)? {
            let base = attempts.begin().await?;
            let change = self.refreshed(base.manifest.clone()).await;
            attempts.commit(&base, change).await?;
        }
        // An idle store would keep the replaced files, with the secrets or names that were just taken out.
        let was_less_private = is_older(&first)? || self.recipe.naming.write_to(&mut first.clone())?;
        if was_less_private && !first.segments.is_empty() { self.purge().await } else { Ok(()) }
    }

    fn is_fresh(&self, manifest: &Manifest) -> Result<bool> {
        check_version(manifest)?;
        let mut wanted = manifest.clone();
        self.recipe.write_to(&mut wanted);
        self.recipe.naming.write_to(&mut wanted)?;
        Ok(wanted == *manifest && manifest.segments.iter().all(|segment| segment.recipe == self.recipe.name))
    }

    async fn refreshed(&self, mut manifest: Manifest) -> Result<(Manifest, ())> {
        if is_format_1(&manifest) {
            self.infer_text_mode(&mut manifest).await?;
            mark_earlier_tokens(&self.store, &mut manifest).await?;
        }
        self.recipe.write_to(&mut manifest);
        if self.recipe.naming.write_to(&mut manifest)? {
            Accounts::rename(&self.store, &mut manifest, &self.recipe.naming).await?;
        }
        let mode = text_mode(&manifest)?;
        if let Some(segment) = manifest.segments.iter_mut().find(|segment| segment.recipe != self.recipe.name) {
            let mut logs = self.restore(segment, None).await?;
            // Format 1 kept whole URLs and web queries even where it kept no text.
            if mode == TextMode::None && !logs.has_text() {
                logs.drop_text();
            }
            let derived = block_in_place(|| derive(&mut logs, &self.recipe.rules));
            *segment = self.write(&derived, &logs).await?;
        }
        Ok((manifest, ()))
    }

    /// Changes the manifest alone. After a conflict, `change` is applied to the newer one.
    pub(crate) async fn amend(&self, change: impl Fn(&mut Manifest) -> Result<()>) -> Result<()> {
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
    async fn restore(&self, segment: &Segment, roots: Option<&HashSet<String>>) -> Result<Logs> {
        let mut logs = segments::restore(&self.store, segment, roots).await?;
        if segment.recipe != self.recipe.name {
            block_in_place(|| logs.reinterpret(&self.recipe.rules))?;
            // Evidence that has its pseudonyms already needs no key, which a reader may lack.
            if !segment.recipe.ends_with(&self.recipe.naming.fingerprint) {
                block_in_place(|| self.recipe.naming.apply(&mut logs))?;
            }
        }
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

    async fn write(&self, derived: &Derived, logs: &Logs) -> Result<Segment> {
        let base = segments::base_tables(derived)?;
        // The evidence takes about as long as the facts and the other tables together.
        let (tables, evidence) = block_in_place(|| {
            std::thread::scope(|scope| {
                let evidence = scope.spawn(|| segments::encode_evidence(derived, logs));
                let tables = self.encode_with_facts(&base);
                (tables, evidence.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        });
        self.put_segment(tables?, evidence?, logs.span()).await
    }

    /// It blocks.
    fn encode_with_facts(&self, base: &[TableRows]) -> Result<Vec<Encoded>> {
        let facts = Handle::current().block_on(self.recipe.facts.derive(base))?;
        let encode = |table: &TableRows| Ok(Encoded::from_batches(table.name, table.schema.clone(), &table.batches)?);
        base.par_iter().chain(&facts).map(encode).collect()
    }

    async fn put_segment(
        &self,
        mut tables: Vec<Encoded>,
        evidence: Encoded,
        span: Option<(Time, Time)>,
    ) -> Result<Segment> {
        tables.push(evidence);
        Ok(Segment { recipe: self.recipe.name.clone(), span, files: segments::put(&self.store, tables).await? })
    }
}
