//! The editor's `state.vscdb`. It also holds credentials and settings, and can be gigabytes, so only the keys of
//! chats are asked for, and only the fields that these modules name leave it.

use rusqlite::{Connection, OptionalExtension, Row};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracewheel_store::Channel;

use super::bubbles::{self, Bubble, Chat};
use super::calls::head;
use crate::HashMap;
use crate::evidence::Head;
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::loose::{filled, list, time};
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::{Collector, Reason, repair};

pub(super) static DATABASE: Format = Format {
    name: "Cursor database",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        tokens: Tokens::Never,
        times: Times::Partly,
        ..Holds::sampled(
            "How long a call ran; where a response ends, which is inferred; in older builds the project and the model",
        )
    },
    recognises: |_, _| false,
    adapter: Adapter::Database(|database, _, out| read(database, out)),
};

const KNOWN_BUBBLE_VERSION: u64 = 3;
/// The rows whose key starts with the parameter and a colon. Unlike `like`, a range uses the index.
const BELOW: &str = "select key, value from cursorDiskKV
    where key > ?1 || ':' and key < ?1 || ';' and value is not null order by key";
const CONTENT: &str = "select value from cursorDiskKV where key = ?";
const CONTENT_KEYS: &str = "composer.content.";
/// The list of chats, which has their folders: in a table of its own, or before that under one key.
const LISTS: [(&str, &str); 2] = [
    ("composerHeaders", "select composerId, value from composerHeaders"),
    ("ItemTable", "select key, value from ItemTable where key = 'composer.composerHeaders'"),
];

/// A chat, or its entry in the list of chats.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Composer {
    composer_id: Value,
    created_at: Value,
    last_updated_at: Value,
    model_config: Value,
    workspace_identifier: Value,
    tracked_git_repos: Value,
    subagent_info: Value,
    full_conversation_headers_only: Value,
    generating_bubble_ids: Value,
    /// The oldest builds keep the messages here.
    conversation: Option<Vec<Bubble>>,
    /// Only in the list that is under one key.
    all_composers: Option<Vec<Composer>>,
}

impl Composer {
    fn folder(&self) -> Option<&str> {
        let uri = &self.workspace_identifier["uri"];
        filled(&uri["path"]).or(filled(&uri["fsPath"])).or(filled(&self.tracked_git_repos[0]["repoPath"]))
    }
}

fn read(database: &Connection, out: &mut Collector) -> rusqlite::Result<bool> {
    if !database.table_exists(None, "cursorDiskKV")? {
        return Ok(false);
    }
    out.start(&DATABASE);
    let mut reader = Rows { database, number: 0 };
    let folders = reader.folders(out);
    let mut query = database.prepare(BELOW)?;
    let mut chats = query.query(["composerData"])?;
    while let Some(row) = chats.next()? {
        let Some((key, mut composer)) = reader.parse::<Composer>(row, out)? else { continue };
        let id = key.split_once(':').map_or("", |(_, id)| id);
        let bubbles = reader.bubbles(id, &mut composer, out)?;
        if bubbles.is_empty() {
            continue;
        }
        let cwd = composer.folder().or(folders.get(id).map(String::as_str)).map(str::to_owned);
        let parent = filled(&composer.subagent_info["parentComposerId"]);
        let thread = out.thread(Head { cwd: cwd.clone(), started_at: time(&composer.created_at), ..head(id, parent) });
        // This is only the model that is selected now, which need not have answered the earlier prompts.
        let has_one_prompt = bubbles.iter().filter(|bubble| bubble.is_users()).count() <= 1;
        let model = filled(&composer.model_config["modelName"]).filter(|_| has_one_prompt);
        let changed = bubbles.iter().map(Bubble::time).chain([time(&composer.last_updated_at)]).flatten().max();
        out.set_extent(changed.unwrap_or_default().0.unsigned_abs());
        out.restart_marks(0);
        let mut chat = Chat::new(thread, cwd, model);
        for bubble in &bubbles {
            chat.bubble(bubble, &|key: &str| content(database, key), out);
        }
    }
    Ok(true)
}

/// A file's text before or after an edit.
fn content(database: &Connection, key: &str) -> Option<String> {
    let key = Some(key).filter(|key| key.starts_with(CONTENT_KEYS))?;
    database.query_row(CONTENT, [key], |row| text(row, 0)).optional().ok()?
}

/// A value can be text or a blob.
fn text(row: &Row, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

struct Rows<'a> {
    database: &'a Connection,
    /// How many have been read. It stands in for a line number.
    number: u64,
}

impl Rows<'_> {
    /// By the id of a chat. A list that cannot be read costs only the folders.
    fn folders(&mut self, out: &mut Collector) -> HashMap<String, String> {
        let mut folders = HashMap::default();
        for (table, sql) in LISTS {
            if self.add_folders(table, sql, &mut folders, out).is_err() {
                out.skip(Reason::BadRecord, format!("the list of chats in `{table}` cannot be read"));
            }
        }
        folders
    }

    fn add_folders(
        &mut self,
        table: &str,
        sql: &str,
        folders: &mut HashMap<String, String>,
        out: &mut Collector,
    ) -> rusqlite::Result<()> {
        if !self.database.table_exists(None, table)? {
            return Ok(());
        }
        let mut query = self.database.prepare(sql)?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let Some((key, listed)) = self.parse::<Composer>(row, out)? else { continue };
            for entry in listed.all_composers.iter().flatten().chain([&listed]) {
                let Some(folder) = entry.folder() else { continue };
                folders
                    .entry(filled(&entry.composer_id).unwrap_or(&key).to_owned())
                    .or_insert_with(|| folder.to_owned());
            }
        }
        Ok(())
    }

    /// A chat's messages in their order, less those that are still being written.
    fn bubbles(&mut self, id: &str, composer: &mut Composer, out: &mut Collector) -> rusqlite::Result<Vec<Bubble>> {
        let mut bubbles = composer.conversation.take().unwrap_or_default();
        if !bubbles.is_empty() {
            return Ok(bubbles);
        }
        let mut query = self.database.prepare(BELOW)?;
        let mut rows = query.query([format!("bubbleId:{id}")])?;
        while let Some(row) = rows.next()? {
            let Some((key, mut bubble)) = self.parse::<Bubble>(row, out)? else { continue };
            if let Err(newer) = Unreadable::if_newer(bubble.version.as_u64(), KNOWN_BUBBLE_VERSION) {
                out.skip_unreadable(&newer);
                continue;
            }
            bubble.bubble_id = key.rsplit(':').next().unwrap_or_default().into();
            if !list(&composer.generating_bubble_ids).contains(&bubble.bubble_id) {
                bubbles.push(bubble);
            }
        }
        Ok(bubbles::in_order(bubbles, list(&composer.full_conversation_headers_only), out))
    }

    /// A row's key and value. None for one that was deleted, or is reported as broken.
    fn parse<T: DeserializeOwned>(&mut self, row: &Row, out: &mut Collector) -> rusqlite::Result<Option<(String, T)>> {
        let (key, mut spare) = (text(row, 0)?, String::new());
        let (json, is_repaired) = repair(row.get_ref(1)?.as_bytes().unwrap_or(b"null"), &mut spare);
        self.number += 1;
        out.next_line(self.number, is_repaired);
        match serde_json::from_str::<Option<T>>(json) {
            Ok(value) => Ok(value.map(|value| (key, value))),
            Err(error) => {
                out.skip_unreadable(&Unreadable::within(key, error));
                Ok(None)
            }
        }
    }
}
