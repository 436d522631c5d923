//! A conversation's folder. Its first event stands for the whole, and the other files are that one's partners.
//!
//! ```text
//! sessions/<id>/{events/<n>.json, metadata.json}
//! conversations/<id>/[subagents/<id>/]{events/event-<n>-<uuid>.json, base_state.json}
//! ```

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::conversation::Conversation;
use super::events;
use super::spending::Spending;
use super::wire::{AGENT, Event, is_event, owned};
use crate::evidence::{Head, session_id};
use crate::formats::Unreadable;
use crate::formats::json::Shape;
use crate::formats::paths::{entries, folder, name};
use crate::read::{Collector, read_partner};

pub(super) const EVENTS: &str = "events";
pub(super) const STATE: &str = "base_state.json";
const METADATA: &str = "metadata.json";
/// What else lies beside `events`. The first repeats them in pages.
#[rustfmt::skip]
const BESIDE_EVENTS: &[&str] = &[
    "event_cache", "agent_state.pkl", "conversation_stats.pkl", "exp_config.json", "init.json", "llm_registry.json",
    "meta.json", "owner_lease.json", ".owner_lease.lock", "TASKS.json", "TASKS.md",
];
/// A parent's list of usages repeats its sub-agents' under these names.
const OF_SUBAGENTS: [&str; 2] = ["task:", "delegate:"];

/// The SDK's state and the metadata of 0.x. The former also holds credentials.
#[derive(Default, Deserialize)]
#[serde(default)]
struct About {
    agent: Value,
    workspace: Value,
    stats: Value,
    llm_model: Value,
    selected_repository: Value,
    selected_branch: Value,
    user_id: Value,
}

pub(super) fn is_side_entry(path: &Path, file: &str) -> bool {
    let has_events = || numbered(&path.with_file_name(EVENTS)).first().is_some_and(|(_, first)| is_sound(first));
    file == ".eventlog.lock" || (BESIDE_EVENTS.contains(&file) && has_events())
}

pub(super) fn partners(path: &Path) -> Vec<PathBuf> {
    let Some(mut files) = events_from(path) else { return Vec::new() };
    files.extend([STATE, METADATA].map(|file| folder(path).with_file_name(file)));
    files
}

fn number(path: &Path) -> Option<u64> {
    let file = name(path);
    let (stem, _) = file.split_once(".json").filter(|(_, ending)| matches!(*ending, "" | ".gz" | ".zst"))?;
    stem.strip_prefix("event-").unwrap_or(stem).split('-').next()?.parse().ok()
}

fn numbered(events: &Path) -> Vec<(u64, PathBuf)> {
    entries(events).filter_map(|file| Some((number(&file)?, file))).sorted().collect()
}

/// Other programs have folders of numbered events too.
fn is_sound(file: &Path) -> bool {
    let is_one =
        read_partner(file, |text| Ok(Shape::of(text).is_some_and(|shape| !shape.is_array && is_event(&shape))));
    matches!(is_one, Ok(Some(true)))
}

/// The events from this one on, if it is the one that stands for them. The second does where the first is damaged.
fn events_from(path: &Path) -> Option<Vec<PathBuf>> {
    let own = number(path).filter(|own| *own <= 1 && name(folder(path)) == EVENTS && is_sound(path))?;
    let (earlier, later): (Vec<_>, Vec<_>) = numbered(folder(path)).into_iter().partition(|(number, _)| *number < own);
    (!earlier.iter().any(|(_, file)| is_sound(file))).then(|| later.into_iter().map(|(_, file)| file).collect())
}

/// An early server puts a further folder between a conversation and its events.
fn conversation_above(inner: &Path) -> &Path {
    let above = folder(inner);
    if name(above) == "event_service" { folder(above) } else { above }
}

pub(super) fn read(path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let alone = "it is one event of an OpenHands conversation, which is read from a whole folder of numbered `events`";
    let files = events_from(path).ok_or_else(|| Unreadable::Bad(alone.into()))?;
    let (mut names, mut all) = (Vec::new(), Vec::new());
    for file in &files {
        match read_partner(file, |text| Ok(serde_json::from_str::<Event>(text)?)) {
            Ok(Some(event)) => {
                names.push(name(file));
                all.push(event);
            }
            Ok(None) => {}
            Err(unreadable) => out.skip_unreadable(&unreadable),
        }
    }
    // What this gives is only ever added to the events, so they can be read without it.
    let about = [STATE, METADATA].into_iter().find_map(|file| {
        read_partner(&folder(path).with_file_name(file), |text| Ok(serde_json::from_str::<About>(text)?)).transpose()
    });
    let about = about.and_then(|about| about.map_err(|unreadable| out.skip_unreadable(&unreadable)).ok());
    let about = about.unwrap_or_default();

    let mut conversation = Conversation::new(out.thread(about.head(conversation_above(folder(path)))));
    conversation.spending = Spending::of(about.usages(), &all);
    for (index, (event, file)) in all.iter().zip(names).enumerate() {
        if index > 0 {
            out.next_line(1, false);
        }
        if let Err(unreadable) = events::state(event, &mut conversation, out) {
            out.skip_unreadable(&Unreadable::within(file.into_owned(), unreadable));
        }
    }
    conversation.unnamed_responses(usize::MAX, None, out);
    out.set_extent((all.len() + about.usages().count()) as u64);
    Ok(())
}

impl About {
    fn head(&self, conversation: &Path) -> Head {
        let among = folder(conversation);
        let parent = (name(among) == "subagents").then(|| session_id(AGENT, &name(conversation_above(among))));
        Head {
            model: owned(&self.agent["llm"]["model"]).or_else(|| owned(&self.llm_model)),
            cwd: owned(&self.workspace["working_dir"]),
            repository: owned(&self.selected_repository),
            branch: owned(&self.selected_branch),
            user: owned(&self.user_id),
            ..Head::new(AGENT, &name(conversation)).with_parent(parent)
        }
    }

    fn usages(&self) -> impl Iterator<Item = &Value> {
        let lists = self.stats["usage_to_metrics"].as_object().or(self.stats["service_to_metrics"].as_object());
        let own = lists.into_iter().flatten().filter(|(user, _)| !OF_SUBAGENTS.iter().any(|of| user.starts_with(of)));
        own.filter_map(|(_, metrics)| metrics["token_usages"].as_array()).flatten()
    }
}
