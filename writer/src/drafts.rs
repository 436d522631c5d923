//! The short way in, for logs that belong with nothing else. They are derived and encoded by the thread
//! that read them, while its cache still has them, and the writer only checks that they stand alone.

use std::collections::HashSet;

use arrow::compute::concat_batches;
use itertools::Itertools;
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tracewheel_analytics::TableRows;
use tracewheel_ingest::derive;
use tracewheel_store::tables::Evidence;
use tracewheel_store::{Encoded, Manifest, Segment};

use crate::Result;
use crate::attempts::until_committed;
use crate::change::{Change, Limits};
use crate::derivation::Derivation;
use crate::held_parts::HeldParts;
use crate::overlap::{MatchKeys, whole_span};
use crate::{Accounts, Writer, parts, segments};

/// The rows that some files have if no other file or stored session belongs with them.
pub struct Draft {
    keys: MatchKeys,
    evidence: HeldParts,
    /// The base tables of a short draft, which shares a segment and one run of the facts with the others.
    base: Vec<TableRows>,
    /// The tables and facts of a long draft, which is a segment of its own.
    encoded: Vec<Encoded>,
    /// The limits that it was made under.
    limits: Limits,
    accounts: Accounts,
    erased: HashSet<String>,
    pub copies: u64,
}

impl Draft {
    /// It blocks, and may run on a thread that is not the runtime's.
    pub fn new(change: Change, derivation: &Derivation, runtime: &Handle) -> Result<Self> {
        let Change { mut logs, accounts, erased, limits } = change;
        let mut keys = MatchKeys::of(&logs);
        let derived = derive(&mut logs, &derivation.rules);
        keys.span = whole_span([keys.span, derived.span()].into_iter());
        let (base, copies) = (segments::base_tables(&derived)?, derived.copies);
        let derived = derived.without_rows();
        let evidence = HeldParts::of(parts::encode(&derived, &logs))?;
        // The allocator hands what a thread has freed to that thread first, so facts that are made here add no memory.
        drop((logs, derived));
        let (base, encoded) = if evidence.is_long() {
            (Vec::new(), segments::encode_with_facts(&base, &derivation.facts, runtime)?)
        } else {
            (base, Vec::new())
        };
        Ok(Self { keys, evidence, base, encoded, limits, accounts, erased, copies })
    }
}

impl Writer {
    /// Commits the drafts that stand alone, and says of each whether it did. The files of the others have to be merged.
    pub async fn add(&self, drafts: &[Draft]) -> Result<Vec<bool>> {
        until_committed(&self.store, |manifest| self.added(manifest, drafts)).await
    }

    async fn added(&self, mut manifest: Manifest, drafts: &[Draft]) -> Result<(Manifest, Vec<bool>)> {
        self.derivation.naming.write_to(&mut manifest)?;
        // The owner can have tightened the limits since the drafts were read.
        let limits = self.limits(&manifest).await?;
        if drafts.iter().any(|draft| draft.limits != limits) {
            return Ok((manifest, vec![false; drafts.len()]));
        }
        let is_alone = self.which_stand_alone(&manifest.segments, drafts).await?;
        let alone =
            drafts.iter().zip(&is_alone).filter_map(|(draft, is_alone)| is_alone.then_some(draft)).collect_vec();
        if alone.iter().any(|draft| !draft.evidence.is_empty()) {
            self.merge_small(&mut manifest.segments).await?;
            manifest.segments.extend(self.put_drafts(&alone).await?);
        }
        let mut accounts = Accounts::default();
        alone.iter().for_each(|draft| accounts.append(draft.accounts.clone()));
        let erased = alone.iter().flat_map(|draft| &draft.erased).cloned().collect();
        accounts.write_to(&self.store, &mut manifest, &limits.tombstones, &erased).await?;
        Ok((manifest, is_alone))
    }

    async fn which_stand_alone(&self, segments: &[Segment], drafts: &[Draft]) -> Result<Vec<bool>> {
        let keys = drafts.iter().map(|draft| &draft.keys).collect_vec();
        let (all, mut is_alone) = block_in_place(|| MatchKeys::together(&keys));
        let mut index = self.index.lock().await;
        index.keep_only(segments);
        for segment in segments {
            if all.roots_if_any(&self.store, segment, &mut index).await?.is_empty() {
                continue;
            }
            for (keys, is_alone) in keys.iter().zip(&mut is_alone) {
                *is_alone = *is_alone && keys.roots_if_any(&self.store, segment, &mut index).await?.is_empty();
            }
        }
        Ok(is_alone)
    }

    async fn put_drafts(&self, drafts: &[&Draft]) -> Result<Vec<Segment>> {
        let (mut added, mut short) = (Vec::new(), Vec::new());
        for &draft in drafts {
            if draft.evidence.is_long() {
                let files = block_in_place(|| parts::put(&self.store, &Handle::current(), draft.evidence.read(), &[]))?;
                added.push(self.put_segment(draft.encoded.clone(), files, draft.keys.span).await?);
            } else if !draft.evidence.is_empty() {
                short.push(draft);
            }
        }
        if !short.is_empty() {
            added.push(self.join(&short).await?);
        }
        Ok(added)
    }

    async fn join(&self, drafts: &[&Draft]) -> Result<Segment> {
        let joined = |(place, table): (usize, &TableRows)| {
            let batches = drafts.iter().flat_map(|draft| &draft.base[place].batches);
            Result::<_>::Ok(TableRows { batches: vec![concat_batches(&table.schema, batches)?], ..table.clone() })
        };
        let mut tables = block_in_place(|| {
            let base: Vec<TableRows> =
                drafts.iter().take(1).flat_map(|first| &first.base).enumerate().map(joined).try_collect()?;
            segments::encode_with_facts(&base, &self.derivation.facts, &Handle::current())
        })?;
        // This copy comes last, so that it is not in memory beside the facts.
        let held: Vec<Encoded> = drafts.iter().flat_map(|draft| draft.evidence.read()).try_collect()?;
        tables.push(block_in_place(|| Encoded::joined::<Evidence>(&held))?);
        self.put_segment(tables, segments::Files::new(), whole_span(drafts.iter().map(|draft| draft.keys.span))).await
    }
}
