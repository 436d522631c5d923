//! A segment's evidence as a series of files, so that neither memory nor a rewrite depends on how much a session said.

use tokio::runtime::Handle;
use tracewheel_ingest::{Derived, Logs};
use tracewheel_store::tables::Evidence;
use tracewheel_store::{DataFile, Encoded, Encoder, Row, Segment, Store};

use crate::Result;
use crate::segments::Files;

/// The files are made one at a time. `logs` are those that the rows were derived from.
pub(crate) fn encode<'a>(derived: &'a Derived, logs: &'a Logs) -> impl Iterator<Item = Result<Encoded>> {
    derived.evidence(logs).map(|batches| -> Result<Encoded> {
        let mut encoder = Encoder::new(Evidence::TABLE, Evidence::schema())?;
        for batch in batches {
            encoder.write(&batch?)?;
        }
        Ok(encoder.finish()?)
    })
}

/// Stores the parts that the `replaced` segments do not have already. Those segments must be in the
/// commit that this one builds on, since any other file may be deleted at any time. It blocks.
pub(crate) fn put(
    store: &Store,
    runtime: &Handle,
    parts: impl Iterator<Item = Result<Encoded>>,
    replaced: &[Segment],
) -> Result<Files> {
    let stored: Vec<&DataFile> = replaced.iter().flat_map(|segment| segment.files_of(Evidence::TABLE)).collect();
    let mut files = Files::new();
    for part in parts {
        let number = if files.is_empty() { String::new() } else { format!("/{:06}", files.len()) };
        files.insert(format!("{}{number}", Evidence::TABLE), runtime.block_on(keep_or_put(store, part?, &stored))?);
    }
    Ok(files)
}

/// A file is kept only if it has the very bytes that would be written, so it cannot hold anything that was erased.
async fn keep_or_put(store: &Store, part: Encoded, stored: &[&DataFile]) -> Result<DataFile> {
    for &file in stored {
        if (file.rows, file.bytes) == (part.rows, part.bytes.len() as u64) && store.get(file).await? == part.bytes {
            return Ok(file.clone());
        }
    }
    Ok(store.put(part).await?)
}
