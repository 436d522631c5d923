//! What a store's latest commit says of it. Opening an engine can take long and write; this does neither.

use std::path::Path;

use chrono::{DateTime, Utc};
use tracewheel_store::Store;
use tracewheel_writer::sections;

use crate::Result;

pub struct Glance {
    pub is_demo: bool,
    /// It has no session, and nothing waits in its journal.
    pub is_empty: bool,
    /// The time of its newest work. It is unknown for logs without times, and while any wait in the journal.
    pub last_at: Option<DateTime<Utc>>,
}

/// None where there is no store.
pub async fn glance(folder: &Path) -> Result<Option<Glance>> {
    let store = match Store::find(folder).await {
        Err(tracewheel_store::Error::Absent { .. }) => return Ok(None),
        found => found?,
    };
    let entries = store.entries().await?;
    let manifest = store.snapshot().await?.manifest;
    let is_settled = manifest.pending(&entries).is_empty();
    let last = manifest.segments.iter().filter_map(|segment| segment.span).map(|(_, last)| last.0).max();
    Ok(Some(Glance {
        is_demo: manifest.settings.contains_key(sections::DEMO),
        is_empty: is_settled && manifest.segments.is_empty(),
        last_at: last.filter(|_| is_settled).and_then(DateTime::from_timestamp_millis),
    }))
}
