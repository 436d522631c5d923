//! Record batches to Parquet bytes and back.

use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::SchemaRef;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};

use crate::tables::ROOT_COLUMN;
use crate::{Result, Row};

/// Columns whose values seldom repeat, where a dictionary costs time and saves nothing.
const UNIQUE_COLUMNS: [&str; 9] = [
    "text",
    "record",
    "fingerprint",
    "call_id",
    "model_call_id",
    "native_call_id",
    "native_model_call_id",
    "arguments_hash",
    "result_hash",
];
/// Columns whose least and greatest value take time to find, and would rule out hardly any file.
const MIXED_COLUMNS: [&str; 10] =
    ["turn_id", "model", "agent_version", "task_type", "tool", "kind", "next_kind", "status", "target", "path"];
const COUNTING_COLUMNS: [&str; 4] = ["seq", "call_number", "response_number", "started_at"];
/// Small enough that opening one session reads little text of others.
const ROW_GROUP_BYTES: usize = 2 << 20;
/// Few enough that a batch of the longest texts stays small.
pub(crate) const ROWS_PER_READ: usize = 512;

/// A Parquet file in memory, not yet in the store.
#[derive(Clone)]
pub struct Encoded {
    pub table: String,
    pub rows: u64,
    pub bytes: Bytes,
}

/// Writes one table's file a batch at a time, holding only compressed pages.
pub struct Encoder {
    table: String,
    rows: u64,
    pub(crate) writer: ArrowWriter<Vec<u8>>,
}

impl Encoder {
    pub fn new(table: &str, schema: SchemaRef) -> Result<Self> {
        // The writer copies a page of version 1 twice more on its way to the compressor.
        let mut properties = WriterProperties::builder()
            .set_writer_version(WriterVersion::PARQUET_2_0)
            .set_encoding(Encoding::PLAIN)
            .set_compression(Compression::ZSTD(ZstdLevel::try_new(1)?))
            .set_statistics_enabled(EnabledStatistics::Chunk);
        for column in UNIQUE_COLUMNS {
            properties = properties
                .set_column_dictionary_enabled(column.into(), false)
                .set_column_statistics_enabled(column.into(), EnabledStatistics::None);
        }
        for column in MIXED_COLUMNS {
            properties = properties.set_column_statistics_enabled(column.into(), EnabledStatistics::None);
        }
        for column in COUNTING_COLUMNS {
            properties = properties
                .set_column_dictionary_enabled(column.into(), false)
                .set_column_encoding(column.into(), Encoding::DELTA_BINARY_PACKED);
        }
        let writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties.build()))?;
        Ok(Self { table: table.to_owned(), rows: 0, writer })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.rows += batch.num_rows() as u64;
        self.writer.write(batch)?;
        if self.writer.in_progress_size() > ROW_GROUP_BYTES {
            self.writer.flush()?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Encoded> {
        Ok(Encoded { table: self.table, rows: self.rows, bytes: self.writer.into_inner()?.into() })
    }
}

impl Encoded {
    pub fn from_batches(table: &str, schema: SchemaRef, batches: &[RecordBatch]) -> Result<Self> {
        let mut encoder = Encoder::new(table, schema)?;
        batches.iter().try_for_each(|batch| encoder.write(batch))?;
        encoder.finish()
    }

    pub fn from_rows<R: Row>(rows: &[R]) -> Result<Self> {
        Self::from_batches(R::TABLE, R::schema(), &[R::to_batch(rows)?])
    }
}

/// Reads a Parquet file a batch at a time.
pub fn decode(bytes: Bytes) -> Result<ParquetRecordBatchReader> {
    Ok(ParquetRecordBatchReaderBuilder::try_new(bytes)?.with_batch_size(ROWS_PER_READ).build()?)
}

/// The rows of the root sessions that are kept.
pub fn filter_roots(batch: &RecordBatch, is_kept: impl Fn(&str) -> bool) -> Result<RecordBatch> {
    let roots = batch[ROOT_COLUMN].as_string::<i32>();
    Ok(filter_record_batch(batch, &BooleanArray::from_unary(roots, is_kept))?)
}
