//! Drops old text from the evidence. What the text meant is stored beside it, so no other table changes.

use std::collections::HashSet;

use arrow::array::{Array, AsArray, BooleanArray, RecordBatch};
use arrow::compute::nullif;
use arrow::datatypes::TimestampMillisecondType;
use tokio::task::block_in_place;
use tracewheel_store::tables::Evidence;
use tracewheel_store::{DataFile, Encoded, Encoder, Manifest, Row, Time, decode, table_of};

use crate::Result;
use crate::Writer;
use crate::attempts::Attempts;
use crate::change::PRUNED_BEFORE;

pub(crate) const TEXT: &str = "text";
const ROLE: &str = "role";
const TIME: &str = "started_at";

#[derive(Clone, Copy, Debug, Default)]
pub struct Pruned {
    pub texts: usize,
    /// The texts that stay because they have no time.
    pub untimed: usize,
}

impl Writer {
    /// The journal is derived under the new limit, so none of its text stays behind.
    pub(crate) async fn keep_no_text_before(&self, before: Time) -> Result<()> {
        self.amend_section(PRUNED_BEFORE, |limit: &mut Option<Time>| *limit = (*limit).max(Some(before))).await?;
        self.derive_journal().await
    }

    pub async fn prune(&self, before: Time) -> Result<Pruned> {
        // A date in the future must not take the text of sessions that are yet to come.
        self.keep_no_text_before(before.min(Time::now())).await?;

        // What is written from now on is pruned already, but a merge can move old text into a new file.
        let (mut total, mut done) = (Pruned::default(), HashSet::new());
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let change = self.pruned(base.manifest.clone(), before, &mut done, &mut total.untimed).await;
            match attempts.commit(&base, change).await? {
                Some(0) => return Ok(total),
                texts => total.texts += texts.unwrap_or(0),
            }
        }
    }

    /// Prunes the first file that has old text, and returns how many texts that drops. `done` are
    /// the files that are known to have none.
    async fn pruned(
        &self,
        mut manifest: Manifest,
        before: Time,
        done: &mut HashSet<String>,
        untimed: &mut usize,
    ) -> Result<(Manifest, usize)> {
        let mut texts = 0;
        let files = manifest.segments.iter_mut().flat_map(|segment| &mut segment.files);
        for (_, file) in files.filter(|(name, _)| table_of(name) == Evidence::TABLE) {
            if done.contains(&file.path) {
                continue;
            }
            let found = self.count_old_text(file, before).await?;
            if found.texts > 0 {
                *file = self.store.put(self.without_old_text(file, before).await?).await?;
                texts = found.texts;
                break;
            }
            *untimed += found.untimed;
            done.insert(file.path.clone());
        }
        Ok((manifest, texts))
    }

    async fn count_old_text(&self, file: &DataFile, before: Time) -> Result<Pruned> {
        let bytes = self.store.get(file).await?;
        block_in_place(|| {
            let mut found = Pruned::default();
            for batch in decode(bytes)? {
                let batch = batch?;
                let (texts, is_old) = (&batch[TEXT], is_old(&batch, before));
                for (_, is_old) in is_old.iter().enumerate().filter(|(row, _)| texts.is_valid(*row)) {
                    found.texts += usize::from(is_old == Some(true));
                    found.untimed += usize::from(is_old.is_none());
                }
            }
            Ok(found)
        })
    }

    async fn without_old_text(&self, file: &DataFile, before: Time) -> Result<Encoded> {
        let bytes = self.store.get(file).await?;
        block_in_place(|| {
            let mut encoder = Encoder::new(Evidence::TABLE, Evidence::schema())?;
            for batch in decode(bytes)? {
                let batch = batch?;
                let (schema, is_old) = (batch.schema(), is_old(&batch, before));
                let mut columns = batch.columns().to_vec();
                // A row with a role is a message.
                for index in [schema.index_of(TEXT)?, schema.index_of(ROLE)?] {
                    columns[index] = nullif(&columns[index], &is_old)?;
                }
                encoder.write(&RecordBatch::try_new(schema, columns)?)?;
            }
            Ok(encoder.finish()?)
        })
    }
}

/// Null for a row with no time.
fn is_old(batch: &RecordBatch, before: Time) -> BooleanArray {
    BooleanArray::from_unary(batch[TIME].as_primitive::<TimestampMillisecondType>(), |at| at < before.0)
}
