//! Parquet files made from others, whose row groups are copied without being decoded where they can be.

use arrow::datatypes::SchemaRef;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::RowGroupMetaData;

use crate::file::ROWS_PER_READ;
use crate::tables::ROOT_COLUMN;
use crate::{Encoded, Encoder, Result, Row, filter_roots};

/// A row group that is smaller before compression is encoded again with its neighbours, so that merges leave few.
const COPIED_BYTES: i64 = 1 << 20;
/// More than a footer takes for the schema, and for one column of a row group.
const FOOTER_BYTES: usize = 64 << 10;
const COLUMN_FOOTER_BYTES: usize = 512;

/// One row group of a file in memory.
struct Group {
    file: Bytes,
    footer: ArrowReaderMetadata,
    place: usize,
}

impl Group {
    fn all<'a>(files: impl IntoIterator<Item = &'a Bytes>) -> Result<Vec<Self>> {
        let mut groups = Vec::new();
        for file in files {
            let footer = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
            let places = 0..footer.metadata().num_row_groups();
            groups.extend(places.map(|place| Self { file: file.clone(), footer: footer.clone(), place }));
        }
        Ok(groups)
    }

    fn metadata(&self) -> &RowGroupMetaData {
        self.footer.metadata().row_group(self.place)
    }

    fn read(&self, columns: ProjectionMask) -> Result<ParquetRecordBatchReader> {
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file.clone(), self.footer.clone())
            .with_row_groups(vec![self.place])
            .with_projection(columns)
            .with_batch_size(ROWS_PER_READ);
        Ok(reader.build()?)
    }

    /// It reads only the column of the root sessions.
    fn kept_rows(&self, is_kept: impl Fn(&str) -> bool) -> Result<i64> {
        let mut rows = 0;
        for batch in self.read(ProjectionMask::columns(self.footer.parquet_schema(), [ROOT_COLUMN]))? {
            rows += filter_roots(&batch?, &is_kept)?.num_rows() as i64;
        }
        Ok(rows)
    }
}

impl Encoded {
    /// The rows of several files of one table.
    pub fn joined<R: Row>(parts: &[Self]) -> Result<Self> {
        Self::of_groups(R::TABLE, R::schema(), &Group::all(parts.iter().map(|part| &part.bytes))?)
    }

    /// The rows, in order, of the root sessions that are kept, from files with one schema. None if no file has rows.
    pub fn of_roots(table: &str, files: &[Bytes], is_kept: impl Fn(&str) -> bool) -> Result<Option<Self>> {
        let given = Group::all(files)?;
        let Some(schema) = given.first().map(|group| group.footer.schema().clone()) else { return Ok(None) };
        let (mut groups, mut encoder) = (Vec::new(), Encoder::new(table, schema.clone())?);
        for group in given {
            let is_large = group.metadata().total_byte_size() >= COPIED_BYTES;
            let kept_rows = if is_large { Some(group.kept_rows(&is_kept)?) } else { None };
            if kept_rows == Some(0) {
                continue;
            }
            if kept_rows == Some(group.metadata().num_rows()) {
                let before = std::mem::replace(&mut encoder, Encoder::new(table, schema.clone())?);
                groups.extend(Group::all([&before.finish()?.bytes])?);
                groups.push(group);
                continue;
            }
            for batch in group.read(ProjectionMask::all())? {
                encoder.write(&filter_roots(&batch?, &is_kept)?)?;
            }
        }
        let last = encoder.finish()?;
        if groups.is_empty() {
            return Ok(Some(last));
        }
        groups.extend(Group::all([&last.bytes])?);
        Self::of_groups(table, schema, &groups).map(Some)
    }

    fn of_groups(table: &str, schema: SchemaRef, groups: &[Group]) -> Result<Self> {
        let (mut writer, _) = Encoder::new(table, schema)?.writer.into_serialized_writer()?;
        // Without room for the footer, the last bytes would move the whole file to a buffer of twice its size.
        let room =
            |group: &RowGroupMetaData| group.compressed_size() as usize + group.num_columns() * COLUMN_FOOTER_BYTES;
        writer.inner_mut().reserve(FOOTER_BYTES + groups.iter().map(Group::metadata).map(room).sum::<usize>());
        let mut rows = 0;
        for group in groups {
            let (mut copy, rows_written) = (writer.next_row_group()?, group.metadata().num_rows() as u64);
            for column in group.metadata().columns() {
                let written = ColumnCloseResult {
                    bytes_written: column.compressed_size() as u64,
                    rows_written,
                    metadata: column.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                copy.append_column(&group.file, written)?;
            }
            copy.close()?;
            rows += rows_written;
        }
        Ok(Self { table: table.to_owned(), rows, bytes: writer.into_inner()?.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode;
    use crate::tables::Evidence;

    fn row(root: &str, text_bytes: usize) -> Evidence {
        Evidence { root_session_id: root.to_owned(), text: Some(root.repeat(text_bytes)), ..Evidence::default() }
    }

    #[test]
    fn kept_rows_stay_in_order_and_only_small_or_touched_groups_are_merged() {
        let large = COPIED_BYTES as usize;
        let groups = [
            vec![row("a", 1)],
            vec![row("b", 1), row("x", 1)],
            vec![row("c", large)],
            vec![row("d", 1), row("x", large)],
            vec![row("x", large)],
            vec![row("e", 1)],
            vec![row("f", large), row("g", 1)],
        ];
        let files: Vec<_> = groups.iter().map(|rows| Encoded::from_rows(rows).unwrap().bytes).collect();

        let file = Encoded::of_roots(Evidence::TABLE, &files, |root| root != "x").unwrap().unwrap();

        let sizes: Vec<_> =
            Group::all([&file.bytes]).unwrap().iter().map(|group| group.metadata().num_rows()).collect();
        assert_eq!((file.rows, sizes), (7, vec![2, 1, 2, 2]));
        let read: Vec<_> =
            decode(file.bytes).unwrap().flat_map(|batch| Evidence::from_batch(&batch.unwrap())).collect();
        let wanted: Vec<_> = groups.concat().into_iter().filter(|row| row.root_session_id != "x").collect();
        assert!(read == wanted);
    }
}
