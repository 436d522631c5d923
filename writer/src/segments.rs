//! A segment's files: written, read back, and rewritten without some sessions.

use std::collections::{BTreeMap, HashSet};

use futures::future::try_join_all;
use itertools::Itertools;
use rayon::prelude::*;
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tracewheel_analytics::{Facts, TableRows};
use tracewheel_ingest::{Derived, Logs};
use tracewheel_store::tables::Evidence;
use tracewheel_store::{self as store, DataFile, Encoded, Row, Segment, Store, decode, filter_roots, table_of};

use crate::Result;
use crate::overlap::whole_span;

/// A segment's files by name.
pub(crate) type Files = BTreeMap<String, DataFile>;

/// Every table that is derived from the evidence without SQL.
pub(crate) fn base_tables(derived: &Derived) -> Result<Vec<TableRows>> {
    fn table<R: Row>(rows: &[R]) -> Result<TableRows> {
        Ok(TableRows { name: R::TABLE, schema: R::schema(), batches: vec![R::to_batch(rows)?] })
    }
    Ok(vec![
        table(&derived.sessions)?,
        table(&derived.turns)?,
        table(&derived.model_calls)?,
        table(&derived.tool_calls)?,
        table(&derived.file_edits)?,
        table(&derived.line_hashes)?,
        table(&derived.events)?,
        table(&derived.outcomes)?,
        table(&derived.links)?,
        table(&derived.fingerprints)?,
    ])
}

/// The files of the base tables and of their facts. It blocks.
pub(crate) fn encode_with_facts(base: &[TableRows], facts: &Facts, runtime: &Handle) -> Result<Vec<Encoded>> {
    let facts = runtime.block_on(facts.derive(base))?;
    let encode = |table: &TableRows| Ok(Encoded::from_batches(table.name, table.schema.clone(), &table.batches)?);
    base.par_iter().chain(&facts).map(encode).collect()
}

/// Stores the files that have rows.
pub(crate) async fn put(store: &Store, files: Vec<Encoded>) -> Result<Files> {
    let put = |file: Encoded| async { store::Result::<_>::Ok((file.table.clone(), store.put(file).await?)) };
    Ok(try_join_all(files.into_iter().filter(|file| file.rows > 0).map(put)).await?.into_iter().collect())
}

/// The evidence of some root sessions, or of all.
pub(crate) async fn restore(store: &Store, segment: &Segment, roots: Option<&HashSet<String>>) -> Result<Logs> {
    let mut logs = Logs::default();
    for file in segment.files_of(Evidence::TABLE) {
        let bytes = store.get(file).await?;
        block_in_place(|| {
            decode(bytes)?.try_for_each(|batch| -> Result<()> {
                let batch = match roots {
                    Some(roots) => filter_roots(&batch?, |root| roots.contains(root))?,
                    None => batch?,
                };
                let restored = Evidence::from_batch(&batch).into_iter().try_for_each(|row| logs.restore(row));
                Ok(restored.map_err(|error| store::Error::damaged(&file.path, error))?)
            })
        })?;
    }
    Ok(logs)
}

/// One segment with the rows of several of one derivation, less some root sessions. None if no row is left.
pub(crate) async fn rewrite<'a>(
    store: &Store,
    segments: &'a [Segment],
    without: &HashSet<String>,
) -> Result<Option<Segment>> {
    let (mut files, mut small) = (Files::new(), Vec::new());
    // One segment keeps its parts. Several are small enough for one file a table.
    let name_of = |name: &'a String| if segments.len() > 1 { table_of(name) } else { name };
    let all = segments.iter().flat_map(|segment| &segment.files).map(|(name, file)| (name_of(name), file));
    for (name, stored) in all.into_group_map() {
        let only = if stored.len() == 1 { Some(stored[0]) } else { None };
        let stored = try_join_all(stored.into_iter().map(|file| store.get(file))).await?;
        let kept = block_in_place(|| Encoded::of_roots(table_of(name), &stored, |root| !without.contains(root)))?;
        match (kept.filter(|file| file.rows > 0), only) {
            // A file that loses no row stays as it is.
            (Some(kept), Some(file)) if kept.rows == file.rows => drop(files.insert(name.to_owned(), file.clone())),
            (Some(part), _) if part.table != name => drop(files.insert(name.to_owned(), store.put(part).await?)),
            (whole, _) => small.extend(whole),
        }
    }
    files.append(&mut put(store, small).await?);
    let span = whole_span(segments.iter().map(|segment| segment.span));
    Ok(segments.first().filter(|_| !files.is_empty()).map(|first| Segment {
        rules_hash: first.rules_hash.clone(),
        span,
        files,
    }))
}
