//! The tables of one commit as plain Parquet, a folder a table, with each row once.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use arrow::array::{RecordBatch, new_null_array};
use arrow::compute::{filter_record_batch, is_not_null};
use arrow::datatypes::SchemaRef;
use serde_json::json;
use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, record};
use tracewheel_store::tables::{self, Evidence};
use tracewheel_store::{Encoded, Encoder, Manifest, Row, Store, create_private_folder, decode, write_private_file};

use crate::present::Present;
use crate::{Engine, Error, Result};

/// The rows of the evidence that have a role, as in `queries/views/messages.sql`.
const MESSAGES: &str = "messages";
const ROLE: &str = "role";
const NOT_IN_MESSAGES: &str = "record";

impl Engine {
    /// The tables appear in the folder only when all are written. Like the store's, only their owner can read them.
    pub async fn export(&self, folder: &Path) -> Result<Answer> {
        let failed = |error: io::Error| Error::Refused(format!("cannot export to {}: {error}", folder.display()));
        match folder.read_dir().map(|mut entries| entries.next()) {
            Ok(Some(_)) => return Err(failed(io::Error::other("it is not empty; give a new folder"))),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(failed(error)),
            _ => create_private_folder(folder).map_err(failed)?,
        }
        let staged = tempfile::Builder::new().prefix(".unfinished-").tempdir_in(folder).map_err(failed)?;
        let Present { store, snapshot, .. } = self.present().await?;
        let tables = self.exported_tables().await?;
        let mut rows = Vec::new();
        for (table, schema) in &tables {
            let (mut files, mut total) = (0, 0);
            let place = staged.path().join(table);
            create_private_folder(&place).map_err(failed)?;
            let write = |file: Encoded| {
                (files, total) = (files + 1, total + file.rows);
                write_private_file(&place.join(format!("part-{files:05}.parquet")), &file.bytes).map_err(failed)
            };
            Self::export_table(&store, &snapshot.manifest, table, schema, write).await?;
            rows.push(vec![json!(table), json!(files), json!(total)]);
        }
        for (table, _) in tables {
            fs::rename(staged.path().join(table), folder.join(table)).map_err(failed)?;
        }
        let summary = record! {"folder": folder.display().to_string(), "commit": snapshot.number};
        Ok(Answer { summary, ..Answer::table(["table", "files", "rows"], rows) })
    }

    async fn exported_tables(&self) -> Result<Vec<(&'static str, SchemaRef)>> {
        let facts = self.writer.lock().await.derivation().facts.clone();
        let evidence = Evidence::schema();
        let columns = (0..evidence.fields().len()).filter(|index| evidence.field(*index).name() != NOT_IN_MESSAGES);
        let messages = evidence.project(&columns.collect::<Vec<_>>())?;
        let public = tables::public().into_iter().map(|table| (table.name, table.schema));
        // The other derived tables are sums that only make queries quicker.
        let facts = facts.tables().await?.into_iter().filter(|(name, _)| name.ends_with("_facts"));
        Ok(public.chain([(MESSAGES, messages.into())]).chain(facts).collect())
    }

    async fn export_table(
        store: &Store,
        manifest: &Manifest,
        table: &str,
        schema: &SchemaRef,
        mut write: impl FnMut(Encoded) -> Result<()>,
    ) -> Result<()> {
        let stored = if table == MESSAGES { Evidence::TABLE } else { table };
        if manifest.files_of(stored).next().is_none() {
            // A glob that matches nothing is an error in DuckDB.
            return write(Encoded::from_batches(table, schema.clone(), &[])?);
        }
        for file in manifest.files_of(stored) {
            let bytes = store.get(file).await?;
            block_in_place(|| {
                let mut encoder = Encoder::new(table, schema.clone())?;
                for batch in decode(bytes)? {
                    let mut batch = batch?;
                    if table == MESSAGES {
                        batch = filter_record_batch(&batch, &is_not_null(&batch[ROLE])?)?;
                    }
                    encoder.write(&with_schema(&batch, schema)?)?;
                }
                write(encoder.finish()?)
            })?;
        }
        Ok(())
    }
}

/// A file from before a column was added lacks it, and a glob needs the same columns in every file.
fn with_schema(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = schema.fields().iter().map(|field| {
        batch
            .column_by_name(field.name())
            .cloned()
            .unwrap_or_else(|| new_null_array(field.data_type(), batch.num_rows()))
    });
    Ok(RecordBatch::try_new(schema.clone(), columns.collect())?)
}
