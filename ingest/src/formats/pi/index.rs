//! OpenClaw's list of sessions, which alone says whose sub-agent a session is.
//!
//! It is read as a log of its own. It changes with every run, and as a partner would have all sessions read again.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde_json::value::RawValue;
use tracewheel_store::{Channel, SessionRole};

use super::session::{OPENCLAW_SHOWS, is_among_openclaws};
use super::wire::OPENCLAW_AGENT;
use crate::evidence::{Head, session_id};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::json::Shape;
use crate::formats::{Adapter, Format, Unreadable};
use crate::read::Collector;

pub(super) static INDEX: Format = Format {
    name: "OpenClaw sessions.json",
    channel: Channel::File,
    shows: OPENCLAW_SHOWS,
    holds: Holds {
        tokens: Tokens::Never,
        model: false,
        times: Times::Never,
        ..Holds::real("Anything but each sub-agent's parent")
    },
    recognises: |shape, path| !shape.is_array && path.ends_with("sessions.json") && is_among_openclaws(path),
    adapter: Adapter::Document(read),
};

/// A key names a conversation, which gets a new session each time that it is reset.
pub(super) struct Listed {
    pub(super) key: String,
    pub(super) id: String,
    pub(super) parent_key: Option<String>,
    pub(super) started_at: Option<i64>,
}

fn read(text: &str, _: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
    let listed = entries.into_iter().filter_map(|(key, entry)| {
        let entry = Shape::of(entry.get())?;
        let (parent_key, started_at) = (entry.get("spawnedBy"), entry.get("sessionStartedAt"));
        Some(Listed { key, id: entry.get("sessionId")?, parent_key, started_at })
    });
    state_parents(&listed.collect_vec(), out);
    Ok(())
}

pub(super) fn state_parents(listed: &[Listed], out: &mut Collector) {
    let by_key = listed.iter().into_group_map_by(|session| session.key.as_str());
    for child in listed {
        let Some(parent_key) = child.parent_key.as_deref() else { continue };
        let is_older = |parent: &&&Listed| child.started_at.is_none() || parent.started_at <= child.started_at;
        let parent = by_key.get(parent_key).into_iter().flatten().filter(is_older).max_by_key(|one| one.started_at);
        out.thread(Head {
            role: SessionRole::Subagent,
            parent: parent.map(|parent| session_id(OPENCLAW_AGENT, &parent.id)),
            spawned_by: Some(child.key.clone()),
            ..Head::new(OPENCLAW_AGENT, &child.id)
        });
    }
}
