//! The evidence table. It holds most of a log's bytes, so they go straight into its columns, with no row between.

use std::io;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, BinaryBuilder, Int64Array, RecordBatch, StringArray, StringBuilder, TimestampMillisecondArray,
};
use itertools::Itertools;
use tracewheel_store::tables::Evidence;
use tracewheel_store::{MessageRole, Row};

use super::derived::Derived;
use super::spot::{Id, Spot};
use crate::Logs;
use crate::evidence::{Body, Head, PossibleTimes, Record, Stored, Text};

/// Few enough that a batch of the longest texts stays small.
const BATCH_ROWS: usize = 512;
/// Above the mean, so that the column seldom has to grow.
const RECORD_BYTES: usize = 512;
const ID_BYTES: usize = 16;
/// The weight of the rows of one file. A log that grows has only its last file written again.
const FILE_WEIGHT: usize = 8 << 20;
/// What a row weighs besides the bytes of its text. It is below a record's size, since records compress far better.
const ROW_WEIGHT: usize = 128;

struct Entry<'a> {
    session: &'a str,
    root: &'a str,
    stored: Stored<&'a Head, &'a Record>,
    spot: Option<Spot>,
    /// The weight that a file must have room for to take this row. For a head it is that of the whole log.
    room: usize,
}

fn weight(text: Option<&Text>) -> usize {
    ROW_WEIGHT + text.map_or(0, Text::bytes)
}

impl Derived {
    /// The batches of each file in turn, made one at a time. `logs` are those that these rows were derived from.
    ///
    /// A log that does not fit into what is left of a file begins the next. So where a long log is cut depends
    /// neither on the logs before it nor on what it gains later.
    pub fn evidence<'a>(
        &'a self,
        logs: &'a Logs,
    ) -> impl Iterator<Item = impl Iterator<Item = io::Result<RecordBatch>>> {
        let entries = logs.by_session.values().zip(&self.placed).flat_map(|(log, placed)| {
            let session = placed.session.as_ref().unwrap_or(&log.head.id);
            let whole = ROW_WEIGHT + log.records.iter().map(|record| weight(record.text.as_ref())).sum::<usize>();
            let records = log.records.iter().zip(placed.spots.iter().copied());
            let records = records.map(|(record, spot)| (Stored::Record(record), spot, weight(record.text.as_ref())));
            let all = [(Stored::Head(&log.head), None, whole)].into_iter().chain(records);
            all.map(|(stored, spot, room)| Entry { session, root: &placed.root, stored, spot, room })
        });
        entries.peekable().batching(|entries| {
            let first = entries.next()?;
            let (mut filled, mut file) = (weight(first.text()), vec![first]);
            while let Some(entry) = entries.next_if(|entry| filled + entry.room <= FILE_WEIGHT) {
                filled += weight(entry.text());
                file.push(entry);
            }
            let starts = (0..file.len()).step_by(BATCH_ROWS);
            Some(starts.map(move |start| batch(&file[start..file.len().min(start + BATCH_ROWS)])))
        })
    }
}

fn batch(entries: &[Entry]) -> io::Result<RecordBatch> {
    let ids = |id: fn(Spot) -> Option<Id>| -> StringArray {
        let mut column = StringBuilder::with_capacity(entries.len(), entries.len() * ID_BYTES);
        // Neighbours mostly have the same id.
        let ids = entries.iter().map(|entry| entry.spot.and_then(id)).dedup_with_count();
        for (count, id) in ids {
            match id {
                Some(id) => column.append_value_n(id.text(), count),
                None => column.append_nulls(count),
            }
        }
        column.finish()
    };
    let possible = PossibleTimes::now();
    let time = |entry: &Entry| Some(entry.record()?.time().filter(|time| !possible.excludes(*time))?.0);
    let times: TimestampMillisecondArray = entries.iter().map(time).collect();
    let columns: [ArrayRef; _] = [
        Arc::new(StringArray::from_iter_values(entries.iter().map(|entry| entry.session))),
        Arc::new(StringArray::from_iter_values(entries.iter().map(|entry| entry.root))),
        Arc::new(records(entries)?),
        Arc::new(ids(|spot| spot.turn)),
        Arc::new(ids(|spot| spot.call)),
        Arc::new(entries.iter().map(|entry| Some(entry.spot?.seq)).collect::<Int64Array>()),
        Arc::new(times.with_timezone("UTC")),
        Arc::new(entries.iter().map(|entry| entry.role().map(<&str>::from)).collect::<StringArray>()),
        Arc::new(texts(entries)?),
    ];
    RecordBatch::try_new(Evidence::schema(), columns.into()).map_err(io::Error::other)
}

fn records(entries: &[Entry]) -> io::Result<StringArray> {
    let mut column = BinaryBuilder::with_capacity(entries.len(), entries.len() * RECORD_BYTES);
    for entry in entries {
        serde_json::to_writer(&mut column, &entry.stored)?;
        // This ends the value that was written.
        column.append_value([]);
    }
    StringArray::try_from_binary(column.finish()).map_err(io::Error::other)
}

fn texts(entries: &[Entry]) -> io::Result<StringArray> {
    let bytes = entries.iter().filter_map(Entry::text).map(Text::bytes).sum();
    let mut column = StringBuilder::with_capacity(entries.len(), bytes);
    for entry in entries {
        column.append_option(entry.text().map(Text::load).transpose()?);
    }
    Ok(column.finish())
}

impl Entry<'_> {
    fn record(&self) -> Option<&Record> {
        if let Stored::Record(record) = self.stored { Some(record) } else { None }
    }

    fn text(&self) -> Option<&Text> {
        self.record()?.text.as_ref()
    }

    fn role(&self) -> Option<MessageRole> {
        match &self.record().filter(|record| self.spot.is_some() && record.text.is_some())?.body {
            Body::Prompt(_) => Some(MessageRole::User),
            Body::Message(role) => Some(*role),
            Body::Notice => Some(MessageRole::System),
            Body::Call(_) => Some(MessageRole::ToolCall),
            Body::Reply(_) => Some(MessageRole::ToolResult),
            Body::Response(_) | Body::Event(_) => None,
        }
    }
}

#[cfg(test)]
impl Derived {
    pub(crate) fn evidence_rows(&self, logs: &Logs) -> Vec<Evidence> {
        self.evidence(logs).flatten().flat_map(|batch| Evidence::from_batch(&batch.unwrap())).collect()
    }
}
