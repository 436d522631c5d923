//! A segment's files: written, read back, and rewritten without some sessions.

use std::collections::{BTreeMap, HashSet};

use futures::future::try_join_all;
use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_analytics::TableRows;
use tracewheel_ingest::{Derived, Logs};
use tracewheel_store::tables::Evidence;
use tracewheel_store::{self as store, DataFile, Encoded, Encoder, Row, Segment, Store, decode, filter_roots};

use crate::Result;
use crate::overlap::whole_span;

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
        table(&derived.events)?,
        table(&derived.outcomes)?,
        table(&derived.links)?,
        table(&derived.fingerprints)?,
    ])
}

pub(crate) fn encode_evidence(derived: &Derived, logs: &Logs) -> Result<Encoded> {
    let mut encoder = Encoder::new(Evidence::TABLE, Evidence::schema())?;
    for batch in derived.evidence(logs) {
        encoder.write(&batch?)?;
    }
    Ok(encoder.finish()?)
}

/// Stores the files that have rows.
pub(crate) async fn put(store: &Store, files: Vec<Encoded>) -> Result<BTreeMap<String, DataFile>> {
    let put = |file: Encoded| async { store::Result::<_>::Ok((file.table.clone(), store.put(file).await?)) };
    Ok(try_join_all(files.into_iter().filter(|file| file.rows > 0).map(put)).await?.into_iter().collect())
}

/// The evidence of some root sessions, or of all.
pub(crate) async fn restore(store: &Store, segment: &Segment, roots: Option<&HashSet<String>>) -> Result<Logs> {
    let mut logs = Logs::default();
    let Some(file) = segment.files.get(Evidence::TABLE) else { return Ok(logs) };
    let bytes = store.get(file).await?;
    block_in_place(|| {
        for batch in decode(bytes)? {
            let batch = match roots {
                Some(roots) => filter_roots(&batch?, |root| roots.contains(root))?,
                None => batch?,
            };
            for row in Evidence::from_batch(&batch) {
                logs.restore(row).map_err(|error| store::Error::damaged(&file.path, error))?;
            }
        }
        Ok(logs)
    })
}

/// One segment with the rows of several of one derivation, less some root sessions. None if no row is left.
pub(crate) async fn rewrite(store: &Store, segments: &[Segment], without: &HashSet<String>) -> Result<Option<Segment>> {
    let mut encoded = Vec::new();
    for (table, files) in segments.iter().flat_map(|segment| &segment.files).into_group_map() {
        let files = try_join_all(files.into_iter().map(|file| store.get(file))).await?;
        encoded.extend(block_in_place(|| Encoded::of_roots(table, &files, |root| !without.contains(root)))?);
    }
    let files = put(store, encoded).await?;
    let span = whole_span(segments.iter().map(|segment| segment.span));
    Ok(segments.first().filter(|_| !files.is_empty()).map(|first| Segment {
        rules_hash: first.rules_hash.clone(),
        span,
        files,
    }))
}
