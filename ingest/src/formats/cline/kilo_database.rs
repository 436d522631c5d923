//! Kilo Code 7 is built on OpenCode. Only the name of its database tells the two apart.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tracewheel_store::Channel;

use super::names::KILO;
use crate::formats::agent::roots;
use crate::formats::holds::Holds;
use crate::formats::paths::entries;
use crate::formats::{Adapter, Format, Shows, opencode};
use crate::read::Collector;

const USUAL_NAME: &str = "kilo.db";

pub(super) static DATABASE: Format = Format {
    name: "Kilo Code database",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::sampled("As for OpenCode's database. Its export, or a renamed copy, is taken for OpenCode's"),
    recognises: |_, _| false,
    adapter: Adapter::Database(read),
};

/// Each release channel has a database of its own.
pub(super) fn is_named(name: &str) -> bool {
    name.starts_with("kilo") && name.ends_with(".db")
}

fn has_its_name(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(is_named)
}

pub(super) fn files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in roots("XDG_DATA_HOME", &[".local/share"]).iter().map(|root| root.join("kilo")) {
        files.push(folder.join(USUAL_NAME));
        files.extend(entries(&folder).filter(|path| has_its_name(path) && !path.ends_with(USUAL_NAME)));
    }
    files.sort();
    files
}

fn read(database: &Connection, path: &Path, out: &mut Collector) -> rusqlite::Result<bool> {
    let is_own = has_its_name(path) && opencode::read_database(database, out)?;
    if is_own {
        out.start(&DATABASE);
        out.heads().for_each(|head| head.agent = Some(KILO.to_owned()));
    }
    Ok(is_own)
}
