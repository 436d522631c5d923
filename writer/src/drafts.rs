//! The short way in, for logs that belong with nothing else. They are derived and encoded by the thread
//! that read them, while its cache still has them, and the writer only checks that they stand alone.

use std::collections::HashSet;

use arrow::compute::concat_batches;
use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_analytics::TableRows;
use tracewheel_ingest::{Logs, derive};
use tracewheel_store::tables::Evidence;
use tracewheel_store::{Encoded, Manifest, Segment};

use crate::Result;
use crate::attempts::Attempts;
use crate::change::{Change, Limits};
use crate::derivation::Derivation;
use crate::overlap::{Marks, whole_span};
use crate::{Accounts, Writer, segments};

/// The rows that some files have if no other file or stored session belongs with them.
pub struct Draft {
    marks: Marks,
    tables: Vec<TableRows>,
    evidence: Encoded,
    /// The limits that it was made under.
    limits: Limits,
    accounts: Accounts,
    erased: HashSet<String>,
    pub copies: u64,
}

impl Draft {
    pub fn new(logs: Logs, accounts: &Accounts, derivation: &Derivation, limits: Limits) -> Result<Self> {
        let Change { mut logs, accounts, erased } = Change::new(logs, accounts, &derivation.naming, &limits)?;
        let mut marks = Marks::of(&logs);
        let derived = derive(&mut logs, &derivation.rules);
        marks.span = whole_span([marks.span, derived.span()].into_iter());
        let (tables, evidence) = (segments::base_tables(&derived)?, segments::encode_evidence(&derived, &logs)?);
        Ok(Self { marks, tables, evidence, limits, accounts, erased, copies: derived.copies })
    }
}

impl Writer {
    /// Commits the drafts that stand alone, and says of each whether it did. The files of the others have to be merged.
    pub async fn add(&self, drafts: &[Draft]) -> Result<Vec<bool>> {
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let change = self.added(base.manifest.clone(), drafts).await;
            if let Some(is_added) = attempts.commit(&base, change).await? {
                return Ok(is_added);
            }
        }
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
        if alone.iter().any(|draft| draft.evidence.rows > 0) {
            self.merge_small(&mut manifest.segments).await?;
            manifest.segments.push(self.join(&alone).await?);
        }
        let mut accounts = Accounts::default();
        alone.iter().for_each(|draft| accounts.append(draft.accounts.clone()));
        let erased = alone.iter().flat_map(|draft| &draft.erased).cloned().collect();
        accounts.write_to(&self.store, &mut manifest, &limits.tombstones, &erased).await?;
        Ok((manifest, is_alone))
    }

    async fn which_stand_alone(&self, segments: &[Segment], drafts: &[Draft]) -> Result<Vec<bool>> {
        let marks = drafts.iter().map(|draft| &draft.marks).collect_vec();
        let (all, mut is_alone) = block_in_place(|| Marks::together(&marks));
        let mut index = self.index.lock().await;
        index.keep_only(segments);
        for segment in segments {
            if all.roots_if_any(&self.store, segment, &mut index).await?.is_empty() {
                continue;
            }
            for (marks, is_alone) in marks.iter().zip(&mut is_alone) {
                *is_alone = *is_alone && marks.roots_if_any(&self.store, segment, &mut index).await?.is_empty();
            }
        }
        Ok(is_alone)
    }

    async fn join(&self, drafts: &[&Draft]) -> Result<Segment> {
        let joined = |(place, table): (usize, &TableRows)| {
            let batches = drafts.iter().flat_map(|draft| &draft.tables[place].batches);
            Result::<_>::Ok(TableRows { batches: vec![concat_batches(&table.schema, batches)?], ..table.clone() })
        };
        let (mut tables, evidence) = block_in_place(|| {
            let base: Vec<_> =
                drafts.iter().take(1).flat_map(|first| &first.tables).enumerate().map(joined).try_collect()?;
            let evidence = Encoded::joined::<Evidence>(&drafts.iter().map(|draft| &draft.evidence).collect_vec())?;
            Result::<_>::Ok((self.encode_with_facts(&base)?, evidence))
        })?;
        tables.push(evidence);
        self.put_segment(tables, segments::Files::new(), whole_span(drafts.iter().map(|draft| draft.marks.span))).await
    }
}
