//! The tables of `opencode.db` that hold conversations. The others, its credentials among them, are never read.

use std::collections::BTreeMap;

use itertools::Itertools;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracewheel_store::Channel;

use super::conversation::Conversation;
use super::parse::parse_or_skip;
use super::whole;
use super::wire::{Message, Millis, Part, Session, Span};
use crate::HashSet;
use crate::formats::holds::Holds;
use crate::formats::{Adapter, Format, Shows};
use crate::read::{Collector, Reason, repair};

pub(super) static DATABASE: Format = Format {
    name: "OpenCode database",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "Branch; which tools are MCP, so an unknown name with `_` is taken as one. Version 2 was tried on samples only",
    ),
    recognises: |_, _| false,
    adapter: Adapter::Database(|database, _, out| read(database, out)),
};

const RESPONSES_IN_PARTS: &str = "select count(*) from message where session_id = ?
    and case when json_valid(data) then data ->> 'role' = 'assistant' end";
const WHOLE_RESPONSES: &str = "select count(*) from session_message where session_id = ? and type = 'assistant'";
/// The second is OpenCode 2's. An upgraded database has both, and a session can be in either or in both.
const SESSION_TABLES: [&str; 2] = ["session", "session_v2"];

/// Returns whether the database is OpenCode's.
pub(crate) fn read(database: &Connection, out: &mut Collector) -> rusqlite::Result<bool> {
    let has = |table: &str| database.table_exists(None, table);
    let (has_parts, has_whole_messages) = (has("message")? && has("part")?, has("session_message")?);
    let mut session_tables: Vec<&str> = Vec::new();
    for table in SESSION_TABLES {
        session_tables.extend(has(table)?.then_some(table));
    }
    if session_tables.is_empty() || !(has_parts || has_whole_messages) {
        return Ok(false);
    }
    out.start(&DATABASE);
    let mut sessions: BTreeMap<String, (Session, bool)> = BTreeMap::new();
    for table in &session_tables {
        let mut rows = database.prepare(&format!("select * from {table}"))?;
        for session in rows.query_map([], session)? {
            let session = session?;
            sessions.insert(session.id.clone(), (session, *table == "session_v2"));
        }
    }
    let mut reader = Rows { database, number: 0 };
    for (id, (session, is_version_2)) in sessions {
        let mut conversation = Conversation::new(session, out);
        let count = |sql: &str| database.query_row(sql, [&id], |row| row.get::<_, i64>(0));
        // Late 1.x writes a session to both places, so the one with more responses is taken.
        let is_whole = !has_parts
            || (has_whole_messages && !is_version_2 && {
                let whole = count(WHOLE_RESPONSES)?;
                whole > 0 && whole > count(RESPONSES_IN_PARTS)?
            });
        // An upgrade's copy lacks the totals, the summaries' requests and more, so the originals come first.
        let originals =
            if is_whole { HashSet::default() } else { reader.messages_in_parts(&id, &mut conversation, out)? };
        if has_whole_messages && (is_whole || is_version_2) {
            if !originals.is_empty() {
                conversation.upgrade();
            }
            reader.whole_messages(&id, &originals, &mut conversation, out)?;
        }
    }

    let known = session_tables.iter().map(|table| format!("select id from {table}")).join(" union ");
    for (table, _) in [("message", has_parts), ("session_message", has_whole_messages)].iter().filter(|(_, has)| *has) {
        let sql = format!("select 1 from {table} where session_id not in ({known})");
        reader.skip(&sql, Reason::BadRecord, &format!("a row of `{table}` belongs to no session"), out)?;
    }
    if has("session_part")? {
        reader.skip(
            "select 1 from session_part",
            Reason::UnknownRecord,
            "the table `session_part` is not read",
            out,
        )?;
    }
    Ok(true)
}

/// Columns come and go between versions, so all but the id are optional.
fn session(row: &Row) -> rusqlite::Result<Session> {
    let time = |column: &str| row.get::<_, f64>(column).ok().map(Millis::from);
    Ok(Session {
        id: row.get("id")?,
        parent_id: row.get("parent_id").ok(),
        directory: row.get("directory").ok(),
        location: Value::Null,
        forked_from: row.get("fork_session_id").ok(),
        version: row.get("version").ok(),
        time: Span { created: time("time_created"), updated: time("time_updated"), ..Span::default() },
    })
}

struct Rows<'a> {
    database: &'a Connection,
    /// How many have been read. It stands in for a line number.
    number: u64,
}

impl Rows<'_> {
    /// Returns the times of the messages.
    fn messages_in_parts(
        &mut self,
        session: &str,
        conversation: &mut Conversation,
        out: &mut Collector,
    ) -> rusqlite::Result<HashSet<i64>> {
        let mut times = HashSet::default();
        let mut messages = self
            .database
            .prepare("select data, id, time_created from message where session_id = ? order by time_created, id")?;
        let mut parts = self.database.prepare("select data from part where message_id = ? order by id")?;
        let mut messages = messages.query([session])?;
        while let Some(row) = messages.next()? {
            let Some(mut message) = self.data::<Message>(row, out)? else { continue };
            let mut parts = parts.query([row.get::<_, String>(1)?])?;
            while let Some(row) = parts.next()? {
                message.parts.extend(self.data::<Part>(row, out)?);
            }
            // The upgrade gives its copy the row's time, which need not be the message's.
            times.extend(message.time.start().map(|created| created.0).into_iter().chain(row.get::<_, i64>(2).ok()));
            conversation.message(&message, out);
        }
        Ok(times)
    }

    /// Leaves out the copies of `originals`. They go by time, as an upgrade splits some messages under new ids.
    fn whole_messages(
        &mut self,
        session: &str,
        originals: &HashSet<i64>,
        conversation: &mut Conversation,
        out: &mut Collector,
    ) -> rusqlite::Result<()> {
        let mut messages =
            self.database.prepare("select data, type from session_message where session_id = ? order by seq")?;
        let mut messages = messages.query([session])?;
        while let Some(row) = messages.next()? {
            let kind: String = row.get(1)?;
            if whole::IGNORED_TYPES.contains(&&*kind) {
                continue;
            }
            let Some(message) = self.data::<Message>(row, out)? else { continue };
            if !message.time.start().is_some_and(|created| originals.contains(&created.0)) {
                conversation.message(&whole::restate(&kind, message), out);
            }
        }
        Ok(())
    }

    /// Accounts for each row of the query.
    fn skip(&mut self, sql: &str, reason: Reason, detail: &str, out: &mut Collector) -> rusqlite::Result<()> {
        let mut rows = self.database.prepare(sql)?;
        let mut rows = rows.query([])?;
        while rows.next()?.is_some() {
            self.count(false, out);
            out.skip(reason, detail);
        }
        Ok(())
    }

    /// The JSON in a row's first column.
    fn data<T: DeserializeOwned>(&mut self, row: &Row, out: &mut Collector) -> rusqlite::Result<Option<T>> {
        let mut spare = String::new();
        let (json, is_repaired) = repair(row.get_ref(0)?.as_bytes().unwrap_or_default(), &mut spare);
        self.count(is_repaired, out);
        Ok(parse_or_skip(json, out))
    }

    fn count(&mut self, is_repaired: bool, out: &mut Collector) {
        self.number += 1;
        out.next_line(self.number, is_repaired);
    }
}
