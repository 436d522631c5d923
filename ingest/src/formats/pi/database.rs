//! The database in which later versions of OpenClaw keep the same entries. Its credentials are never read.

use std::io::{self, Read};
use std::path::Path;

use rusqlite::{Connection, Row};
use tracewheel_store::Channel;

use super::index::{Listed, state_parents};
use super::session::{Log, OPENCLAW_SHOWS};
use crate::formats::holds::Holds;
use crate::formats::{Adapter, Format, LineAdapter, Unreadable};
use crate::read::{Collector, LIMIT_BYTES, Reason, repair};

pub(super) static DATABASE: Format = Format {
    name: "OpenClaw database",
    channel: Channel::File,
    shows: OPENCLAW_SHOWS,
    holds: Holds::sampled("As for a session; the sessions that it has moved to its archive tables"),
    recognises: |_, _| false,
    adapter: Adapter::Database(read),
};

/// Columns come and go between versions, so they are taken by name.
fn read(database: &Connection, _: &Path, out: &mut Collector) -> rusqlite::Result<bool> {
    if !(database.table_exists(None, "session_windows")? && database.table_exists(None, "transcript_events")?) {
        return Ok(false);
    }
    out.start(&DATABASE);
    let mut windows = database.prepare("select * from session_windows")?;
    let listed = windows.query_map([], |row| {
        let (parent_key, started_at) = (row.get("spawned_by").ok(), row.get("created_at").ok());
        Ok(Listed { key: row.get("session_key")?, id: row.get("session_id")?, parent_key, started_at })
    })?;
    state_parents(&listed.collect::<rusqlite::Result<Vec<_>>>()?, out);

    let mut events = database.prepare("select * from transcript_events order by session_id, seq")?;
    let mut rows = events.query([])?;
    // The log is None once its session has turned out to be of a newer version.
    let (mut session, mut log, mut number) = (None, None, 0);
    while let Some(row) = rows.next()? {
        let id: String = row.get("session_id")?;
        if session.as_ref() != Some(&id) {
            out.restart_marks(0);
            log = Some(Log::of_openclaw(&id));
            session = Some(id);
        }
        let Some(open) = &mut log else { continue };
        let (bytes, mut spare) = (entry(row), String::new());
        let (json, is_repaired) = repair(bytes.as_deref().unwrap_or_default(), &mut spare);
        number += 1;
        out.next_line(number, is_repaired);
        if let Err(error) = &bytes {
            out.skip(Reason::Broken, format!("a row of `transcript_events` cannot be unpacked: {error}"));
        } else if let Err(unreadable) = open.line(json, out) {
            out.skip_unreadable(&unreadable);
            if matches!(unreadable, Unreadable::Newer(..)) {
                log = None;
            }
        }
    }
    Ok(true)
}

/// A large one is compressed.
fn entry(row: &Row) -> io::Result<Vec<u8>> {
    let column = |name: &str| row.get_ref(name).ok()?.as_bytes().ok();
    if let Some(json) = column("event_json") {
        return Ok(json.to_vec());
    }
    let (packed, mut json) = (column("event_zstd").unwrap_or_default(), Vec::new());
    if zstd::Decoder::new(packed)?.take(LIMIT_BYTES as u64 + 1).read_to_end(&mut json)? > LIMIT_BYTES {
        return Err(io::Error::other("it is too large"));
    }
    Ok(json)
}
