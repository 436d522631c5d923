//! The queries over rows that are written for the purpose, with no logs and no binary.

mod fold;
mod metric_sql;
mod portions;
mod replay;
mod slt;

use std::collections::BTreeMap;

use tracewheel_store::tables::ToolCall;
use tracewheel_store::{Encoded, Manifest, Row, Segment, Store, Time};

use crate::{Facts, Settings, TableRows, Thresholds, View};

fn table<R: Row>(rows: &[R]) -> TableRows {
    TableRows { name: R::TABLE, schema: R::schema(), batches: vec![R::to_batch(rows).unwrap()] }
}

/// A call, counted from 0, of a session whose one turn has the same id.
fn call(id: &str, seq: i64) -> ToolCall {
    ToolCall {
        call_id: format!("{id}:{seq}"),
        session_id: id.to_owned(),
        root_session_id: id.to_owned(),
        turn_id: Some(id.to_owned()),
        seq,
        call_number: seq + 1,
        response_number: seq + 1,
        ..ToolCall::default()
    }
}

/// Stores some base tables with their facts.
async fn segment(
    store: &Store,
    facts: &Facts,
    base: &[TableRows],
    span: Option<(Time, Time)>,
) -> crate::Result<Segment> {
    let mut files = BTreeMap::new();
    for table in base.iter().chain(&facts.derive(base).await?) {
        let file = Encoded::from_batches(table.name, table.schema.clone(), &table.batches)?;
        files.insert(table.name.to_owned(), store.put(file).await?);
    }
    Ok(Segment { rules_hash: String::new(), span, files })
}

async fn view(store: &Store, segments: Vec<Segment>, settings: Settings) -> View {
    let snapshot = store.snapshot().await.unwrap().with(Manifest::default().with_only(segments));
    View::open(store, snapshot, settings, Thresholds::default()).await.unwrap()
}

/// Lists its largest file again and again, under a name that no query reads.
fn padded(mut segment: Segment, bytes: u64) -> Segment {
    let file = segment.files.values().max_by_key(|file| file.bytes).unwrap().clone();
    segment.files.extend((0..=bytes / file.bytes).map(|number| (format!("padding/{number}"), file.clone())));
    segment
}
