//! The three tables of `sessions.db` that are read. Columns have been added over time, so most are optional.

use rusqlite::{Connection, Row};
use serde_json::Value;
use tracewheel_store::{Channel, Time};

use super::conversation::Conversation;
use super::wire::{Charge, Message, Metadata};
use crate::HashMap;
use crate::evidence::{Covers, Head, LOCAL_KEY, Usage, session_id};
use crate::formats::field::Field;
use crate::formats::holds::{Holds, Times};
use crate::formats::json::Count;
use crate::formats::message_blocks::Blocks;
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::{Collector, repair};

const AGENT: &str = "goose";
/// A row that is carried forward is no request, but the part of the session's total that the other rows lack.
const CHARGES: &str =
    "select * from usage_ledger where session_id = ? and cost_source is not 'carried_forward' order by id";

pub(super) static DATABASE: Format = Format {
    name: "Goose database",
    channel: Channel::File,
    shows: Shows { interrupts: false, ..Shows::ALL },
    holds: Holds {
        times: Times::Partly,
        ..Holds::real(
            "Version; interrupts; how long a call took. Older versions give only a session's total of tokens, and no \
            exit codes or sub-agent's parent; they, forks and sub-agents were tried on samples only",
        )
    },
    recognises: |_, _| false,
    adapter: Adapter::Database(|database, _, out| read(database, out)),
};

struct Session {
    id: String,
    created: String,
    cwd: Option<String>,
    parent: Option<String>,
    model: Option<String>,
    total: Usage,
}

/// A row of `messages`, with its JSON unparsed.
struct Stored {
    number: i64,
    id: String,
    role: String,
    created: i64,
    content: String,
    metadata: Option<String>,
    is_repaired: bool,
}

fn rows<T>(
    database: &Connection,
    sql: &str,
    session: Option<&str>,
    read: fn(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let mut statement = database.prepare(sql)?;
    statement.query_map(rusqlite::params_from_iter(session), read)?.collect()
}

fn read(database: &Connection, out: &mut Collector) -> rusqlite::Result<bool> {
    let has = |table: &str, column: &str| database.column_exists(None, table, column);
    if !(has("sessions", "working_dir")? && has("messages", "content_json")? && has("messages", "created_timestamp")?) {
        return Ok(false);
    }
    out.start(&DATABASE);
    // Unlike the number of rows, these counters never fall.
    if let Ok(extent) = database.query_row("select sum(seq) from sqlite_sequence", [], |row| row.get::<_, i64>(0)) {
        out.set_extent(extent.unsigned_abs());
    }
    let installed = database.query_row("select min(applied_at) from schema_version", [], |row| row.get::<_, String>(0));
    let installed = installed.unwrap_or_default();
    let sessions = rows(database, "select * from sessions order by created_at, rowid", None, session)?;
    // Everyone's first session of a day has the same id, so the store's also says when it and the database were made.
    let ids: HashMap<&str, String> = sessions
        .iter()
        .map(|session| {
            let mark = crate::hash_all([installed.as_str(), session.created.as_str()]) as u32;
            (session.id.as_str(), session_id(AGENT, &format!("{}-{mark:08x}", session.id)))
        })
        .collect();

    // By the key of its first message, the first session to have it. Nothing else says where a fork came from.
    let mut originals: HashMap<String, String> = HashMap::default();
    for session in &sessions {
        let (id, of) = (ids[session.id.as_str()].clone(), Some(session.id.as_str()));
        let sql = "select * from messages where session_id = ? order by id";
        let stored = rows(database, sql, of, stored)?;
        let messages: Vec<Message> = stored.iter().filter_map(|row| message(row, out)).collect();
        let mut ledger = Vec::new();
        if database.table_exists(None, "usage_ledger")? {
            ledger = rows(database, CHARGES, of, charge)?;
            ledger.iter_mut().for_each(|charge| charge.key = format!("{LOCAL_KEY}{id}:{}", charge.key));
        }
        let original = messages.first().map(|first| originals.entry(first.key.clone()).or_insert(id.clone()).clone());
        let parent = session.parent.as_deref().and_then(|parent| ids.get(parent)).cloned();
        let head = Head {
            copies_from: original.into_iter().filter(|original| *original != id).collect(),
            id: id.clone(),
            cwd: session.cwd.clone(),
            ..Head::new(AGENT, &session.id).with_parent(parent)
        };
        out.restart_marks(0);
        let (thread, start) = (out.thread(head.clone()), out.mark(messages.first().and_then(|first| first.at)));
        if let Some(usage) = remainder(session.total, &ledger) {
            let author = out.author(session.model.as_deref(), None, None);
            out.total(thread, start, format!("{LOCAL_KEY}{id}:total"), Covers::Session, usage, author);
        }
        Conversation::new(head, session.model.as_deref(), ledger, out).tell(&messages, out);
    }
    Ok(true)
}

/// What the session used before there was a ledger.
fn remainder(total: Usage, ledger: &[Charge]) -> Option<Usage> {
    let left = |count: fn(Usage) -> Option<i64>| {
        let charged: i64 = ledger.iter().filter_map(|charge| count(charge.usage)).sum();
        count(total).map(|all| all - charged).filter(|left| *left > 0)
    };
    let (input, output) = (left(|usage| usage.input), left(|usage| usage.output));
    let (cache_read, cache_write) = (left(|usage| usage.cache_read), left(|usage| usage.cache_write));
    input.map(|_| Usage { input, output, cache_read, cache_write, ..Usage::default() })
}

fn usage(row: &Row, prefix: &str) -> Usage {
    let [input, output, cache_read, cache_write] = ["input", "output", "cache_read", "cache_write"].map(|name| {
        let count = row.get::<_, f64>(format!("{prefix}{name}_tokens").as_str()).ok()?;
        Count::try_from(count).ok().map(|count| count.0)
    });
    Usage { input, output, cache_read, cache_write, ..Usage::default() }
}

fn text(row: &Row, column: &str) -> Option<String> {
    row.get(column).ok()
}

fn session(row: &Row) -> rusqlite::Result<Session> {
    let model = text(row, "model_config_json").and_then(|json| serde_json::from_str::<Value>(&json).ok());
    Ok(Session {
        id: text(row, "id").unwrap_or_default(),
        created: text(row, "created_at").unwrap_or_default(),
        cwd: text(row, "working_dir"),
        parent: text(row, "parent_session_id").filter(|_| text(row, "session_type").as_deref() == Some("sub_agent")),
        model: model.and_then(|model| model["model_name"].as_str().map(str::to_owned)),
        total: usage(row, "accumulated_"),
    })
}

fn charge(row: &Row) -> rusqlite::Result<Charge> {
    let at = row.get::<_, i64>("created_timestamp").ok().and_then(time);
    Ok(Charge { key: row.get::<_, i64>("id")?.to_string(), at, model: text(row, "model"), usage: usage(row, "") })
}

fn stored(row: &Row) -> rusqlite::Result<Stored> {
    let mut spare = String::new();
    let (content, is_repaired) = repair(row.get_ref("content_json")?.as_bytes().unwrap_or_default(), &mut spare);
    Ok(Stored {
        number: row.get("id")?,
        id: text(row, "message_id").unwrap_or_default(),
        role: text(row, "role").unwrap_or_default(),
        created: row.get("created_timestamp").unwrap_or_default(),
        content: content.to_owned(),
        metadata: text(row, "metadata_json"),
        is_repaired,
    })
}

/// Most are in seconds, but some clients write milliseconds.
fn time(number: i64) -> Option<Time> {
    Time::from_json(number.into())
}

/// A bad row is reported with its `id` for a line number.
fn message<'a>(row: &'a Stored, out: &mut Collector) -> Option<Message<'a>> {
    out.next_line(row.number.unsigned_abs(), row.is_repaired);
    let parse = || -> Result<Message<'a>, Unreadable> {
        let content: Blocks = serde_json::from_str(&row.content)?;
        let metadata = row.metadata.as_deref().map(serde_json::from_str::<Metadata>).transpose()?.unwrap_or_default();
        let created = row.created.to_string();
        let calls = content.0.iter().filter_map(|block| block.id.as_deref());
        let hash = crate::hash_all([row.id.as_str(), created.as_str()].into_iter().chain(content.texts()).chain(calls));
        let (key, is_assistant) = (format!("{hash:016x}"), row.role == "assistant");
        Ok(Message { key, is_assistant, at: time(row.created), content, metadata })
    };
    parse().map_err(|unreadable| out.skip_unreadable(&unreadable)).ok()
}
