//! Record batches to Parquet bytes and back.

use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::{DataType, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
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
/// The ending of the tables that most questions read. Their files are small, so the footer is much of what is read.
/// They have only types that Parquet states by itself, and so need no copy of the Arrow schema there.
const SUMS: &str = "_sums";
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
        // Fractions are summed, and hardly any question picks files by one.
        let fractions = schema.fields().iter().filter(|field| *field.data_type() == DataType::Float64);
        for column in fractions.map(|field| field.name().as_str()) {
            properties = properties.set_column_statistics_enabled(column.into(), EnabledStatistics::None);
            // Their dictionaries leave little to compress, and each column would start a compressor of its own.
            if table.ends_with(SUMS) {
                properties = properties.set_column_compression(column.into(), Compression::UNCOMPRESSED);
            }
        }
        for column in MIXED_COLUMNS {
            properties = properties.set_column_statistics_enabled(column.into(), EnabledStatistics::None);
        }
        for column in COUNTING_COLUMNS {
            properties = properties
                .set_column_dictionary_enabled(column.into(), false)
                .set_column_encoding(column.into(), Encoding::DELTA_BINARY_PACKED);
        }
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(table.ends_with(SUMS));
        let writer = ArrowWriter::try_new_with_options(Vec::new(), schema, options)?;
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, Float64Array, Int64Array, StringArray, TimestampMillisecondArray};

    use super::*;

    #[test]
    fn sums_keep_their_types_without_an_arrow_schema_and_fractions_have_no_statistics() {
        let names = [ROOT_COLUMN, "calls", "share", "is_fast", "started_at"];
        let columns: [ArrayRef; 5] = [
            Arc::new(StringArray::from(vec!["a", "b"])),
            Arc::new(Int64Array::from(vec![Some(3), None])),
            Arc::new(Float64Array::from(vec![Some(0.5), None])),
            Arc::new(BooleanArray::from(vec![Some(true), None])),
            Arc::new(TimestampMillisecondArray::from(vec![Some(7), None]).with_timezone("UTC")),
        ];
        let batch = RecordBatch::try_from_iter(names.into_iter().zip(columns)).unwrap();
        let written = Encoded::from_batches("call_sums", batch.schema(), std::slice::from_ref(&batch)).unwrap();
        let rewritten = Encoded::of_roots("call_sums", std::slice::from_ref(&written.bytes), |_| true).unwrap();

        for file in [written, rewritten.unwrap()] {
            let reader = ParquetRecordBatchReaderBuilder::try_new(file.bytes).unwrap();
            let footer = reader.metadata();
            assert_eq!(footer.file_metadata().key_value_metadata().map_or(0, Vec::len), 0);
            let chunks = footer.row_group(0).columns();
            let has_statistics: Vec<bool> = chunks.iter().map(|chunk| chunk.statistics().is_some()).collect();
            assert_eq!(has_statistics, [true, true, false, true, true]);
            assert_eq!(reader.build().unwrap().next().unwrap().unwrap(), batch);
        }
    }
}
