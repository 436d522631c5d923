//! OpenHands' events, as 0.x and the SDK write them: a folder with a file for each, an export of them all, or a
//! benchmark's `output.jsonl` with a run on each line.
//!
//! A record is keyed by its event, so a fork's or an export's copy of it counts once.

mod conversation;
mod endings;
mod events;
mod folder;
mod old;
mod runs;
mod sdk;
mod spending;
#[cfg(test)]
mod tests;
mod wire;

use tracewheel_store::Channel;

use self::conversation::Conversation;
use self::wire::{AGENT, Event, is_event};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::paths::name;
use super::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::evidence::Head;
use crate::read::Collector;

const SHOWS: Shows = Shows { skills: false, ..Shows::ALL };

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let homes = roots("OPENHANDS_PERSISTENCE_DIR", &[".openhands"]);
        let usual = homes.iter().flat_map(|home| [home.join("conversations"), home.join("sessions")]);
        usual.chain(roots("OPENHANDS_CONVERSATIONS_DIR", &[])).collect()
    },
    places: &[Whereabouts {
        agent: "OpenHands",
        folders: "`~/.openhands/conversations`, `~/.openhands/sessions`",
        variables: &["OPENHANDS_PERSISTENCE_DIR", "OPENHANDS_CONVERSATIONS_DIR"],
    }],
    partners: |path, names| match names {
        [_, folder::EVENTS, ..] => folder::partners(path),
        [runs::OUTPUT, ..] => runs::reports(path),
        _ => Vec::new(),
    },
    is_side_entry: |path, names| match names {
        [name, ".openhands", ..] => !name.ends_with("conversations") && !matches!(name, "sessions" | "users"),
        [name, ..] => folder::is_side_entry(path, name) || runs::is_side_entry(path, name),
    },
    is_companion: |name, _| name == folder::STATE || runs::REPEATS.iter().any(|start| name.starts_with(start)),
    ..Agent::of(&[&EXPORT, &FOLDER, &OUTPUT])
};

static FOLDER: Format = Format {
    name: "OpenHands conversation",
    channel: Channel::File,
    shows: SHOWS,
    holds: Holds::real(
        "The time zone; waits for approval; the server of an MCP tool. The SDK's tokens are only in `base_state.json`",
    ),
    recognises: |shape, _| is_event(shape),
    adapter: Adapter::Document(|_, path, out| folder::read(path, out)),
};

static EXPORT: Format = Format {
    name: "OpenHands export",
    channel: Channel::File,
    shows: SHOWS,
    holds: Holds::sampled("As for a conversation; from the SDK, tokens and model"),
    recognises: |shape, path| is_event(shape) && (shape.is_array || name(path).contains(".jsonl")),
    adapter: Adapter::Lines(|_| Box::new(Export(None))),
};

static OUTPUT: Format = Format {
    name: "OpenHands output.jsonl",
    channel: Channel::File,
    shows: SHOWS,
    holds: Holds::real("As for a conversation; the attempts that a critic threw away"),
    recognises: |shape, _| ["instance_id", "test_result", "history"].iter().all(|field| shape.has(field)),
    adapter: Adapter::Lines(|path| Box::new(runs::Output::at(path))),
};

/// It names no conversation, so its first event does.
struct Export(Option<Conversation>);

impl LineAdapter for Export {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let event: Event = serde_json::from_str(line)?;
        let conversation = self.0.get_or_insert_with(|| {
            Conversation::new(out.thread(Head::new(AGENT, &format!("{:016x}", crate::hash(&event.key())))))
        });
        events::state(&event, conversation, out)
    }
}
