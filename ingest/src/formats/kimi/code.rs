//! Kimi Code's `wire.jsonl`: one journal for each agent of a session. A fork copies them all, with their times.

use std::collections::BTreeMap;

use serde::Deserialize;
use tracewheel_store::Channel;

use super::journal::Journal;
use super::place::{Place, own_id};
use super::talk::Talk;
use super::wire::check_version;
use crate::evidence::session_id;
use crate::formats::holds::Holds;
use crate::formats::json::{Shape, Str};
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::read::{Collector, read_partner};

const AGENT: &str = "kimi-code";

pub(super) static CODE: Format = Format {
    name: "Kimi Code wire.jsonl",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("Version, branch; API errors before version 1.5 of the format"),
    recognises: |shape, _| {
        let is_header = shape.is("type", &["metadata"]) && shape.has("protocol_version") && shape.has("created_at");
        is_header || (shape.has("time") && shape.is("type", &["turn.prompt", "context.append_loop_event"]))
    },
    adapter: Adapter::Lines(|path| Box::new(Log { place: Place::of(path), journal: None })),
};

/// What is read of `state.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    work_dir: Option<String>,
    cwd: Option<String>,
    forked_from: Option<String>,
    agents: BTreeMap<String, Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    parent_agent_id: Option<String>,
}

struct Log {
    place: Place,
    journal: Option<Journal>,
}

impl LineAdapter for Log {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        // There are over fifty types, and one field's name can mean several things among them.
        let row: Shape = serde_json::from_str(line)?;
        let kind = row.get::<Str>("type").ok_or_else(|| Unreadable::missing("type"))?;
        if &*kind == "metadata" {
            return check_version(row.get::<Str>("protocol_version").as_deref());
        }
        let place = &self.place;
        self.journal.get_or_insert_with(|| open(place, out)).row(&kind, &row, out)
    }
}

fn open(place: &Place, out: &mut Collector) -> Journal {
    let state = read_partner(&place.state_file(), |text| Ok(serde_json::from_str::<State>(text)?));
    let state = state.map_err(|unreadable| out.skip_unreadable(&unreadable)).ok().flatten().unwrap_or_default();
    let mut head = place.head(AGENT, place.subagent.as_deref());
    head.cwd = state.work_dir.or(state.cwd);
    match place.subagent.as_deref() {
        Some(name) => {
            let parent = state.agents.get(name).and_then(|member| member.parent_agent_id.as_deref());
            head.parent = Some(place.head(AGENT, parent.filter(|parent| *parent != "main" && *parent != name)).id);
        }
        None => head.copies_from.extend(state.forked_from.map(|id| session_id(AGENT, own_id(&id)))),
    }
    Journal::new(Talk::open(head, out))
}
