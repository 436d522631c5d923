//! Which session a log is, whose it is, and which other it copies or works for.

use std::path::Path;

use tracewheel_store::{Channel, SessionRole};

use super::conversation::Conversation;
use super::wire::{Entry, OPENCLAW_AGENT, PI_AGENT};
use crate::evidence::Head;
use crate::formats::holds::Holds;
use crate::formats::ids::is_uuid;
use crate::formats::json::{Shape, rfc3339};
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::read::Collector;

const PI_VERSION: u64 = 3;
const OPENCLAW_VERSION: u64 = 4;
/// OpenClaw logs a run that timed out as it does one that a person stopped.
pub(super) const OPENCLAW_SHOWS: Shows = Shows { interrupts: false, ..Shows::ALL };

pub(super) static PI: Format = Format {
    name: "pi session",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "Version, branch; the lines that a read showed; sub-agents that an extension keeps no log of. The calls \
        inside a `codemode` script are not read",
    ),
    recognises: |shape, _| is_entry(shape),
    adapter: Adapter::Lines(|path| Box::new(Log::at(path))),
};

pub(super) static OPENCLAW: Format = Format {
    name: "OpenClaw session",
    channel: Channel::File,
    shows: OPENCLAW_SHOWS,
    holds: Holds::real(
        "Version, branch, interrupts, waits for approval; the lines that a read showed; the calls of another agent \
        that it runs as its backend",
    ),
    recognises: |shape, path| is_entry(shape) && is_among_openclaws(path),
    adapter: Adapter::Lines(|path| Box::new(Log::at(path))),
};

/// Droid has the same envelope around a message with other fields.
fn is_entry(shape: &Shape) -> bool {
    let is_header = shape.is("type", &["session"]) && ["id", "cwd", "timestamp"].iter().all(|field| shape.has(field));
    let is_own = |message: Shape| message.is("role", &["toolResult"]) || (message.has("api") && message.has("usage"));
    is_header || (shape.is("type", &["message"]) && shape.get::<Shape>("message").is_some_and(is_own))
}

pub(super) fn is_among_openclaws(path: &Path) -> bool {
    let is_named = |above: usize, name: &str| path.ancestors().nth(above).is_some_and(|folder| folder.ends_with(name));
    is_named(1, "sessions") && is_named(3, "agents")
}

/// The id in a log's name: pi's `<time>_<id>.jsonl`, or OpenClaw's `<id>.jsonl` with whatever it adds.
fn id_in(path: &str) -> Option<&str> {
    let id = path.rsplit(['/', '\\']).next()?.rsplit('_').next()?.get(..36)?;
    is_uuid(id).then_some(id)
}

/// As in `subagent-worker-3fa81c07-1`.
fn names_subagent(name: &str) -> bool {
    name.starts_with("subagent-") && name.rsplit('-').next().is_some_and(|number| number.parse::<u32>().is_ok())
}

#[derive(Clone, Default)]
pub(super) struct Log {
    is_openclaw: bool,
    /// For a log that has lost its header.
    id: Option<String>,
    /// The session that this one works for, if it turns out to be a sub-agent.
    forked_from: Option<String>,
    /// The session whose folder of sub-agents the log is in.
    parent: Option<String>,
    conversation: Option<Conversation>,
}

impl Log {
    fn at(path: &Path) -> Self {
        let names = path.iter().rev().take(4).map(|name| name.to_str().unwrap_or_default());
        let id = names.clone().next().and_then(id_in).map(str::to_owned);
        // The extension `pi-subagents` writes `<the parent's log>/<run>/run-<n>/session.jsonl`.
        let parent = names.skip(1).filter(|name| name.contains("Z_")).find_map(id_in).map(str::to_owned);
        Self { is_openclaw: is_among_openclaws(path), id, parent, ..Self::default() }
    }

    pub(super) fn of_openclaw(id: &str) -> Self {
        Self { is_openclaw: true, id: Some(id.to_owned()), ..Self::default() }
    }

    fn open(&mut self, header: Option<&Entry>, out: &mut Collector) -> Result<(), Unreadable> {
        let (agent, known) = if self.is_openclaw { (OPENCLAW_AGENT, OPENCLAW_VERSION) } else { (PI_AGENT, PI_VERSION) };
        Unreadable::if_newer(header.and_then(|header| header.version), known)?;
        let id = header.and_then(|header| header.id.as_deref()).or(self.id.as_deref());
        let id = id.ok_or_else(|| Unreadable::Bad("no header before it names its session".into()))?;
        let thread = out.thread(Head::new(agent, id));
        let head = out.head(thread);
        if let Some(header) = header {
            head.cwd = header.cwd.as_deref().map(str::to_owned);
            head.started_at = header.timestamp.as_deref().and_then(rfc3339);
            self.forked_from = header.parent_session.as_deref().and_then(id_in).map(str::to_owned);
            head.copies_from.extend(self.forked_from.clone());
        }
        if let Some(parent) = self.parent.clone().filter(|parent| *parent != head.id) {
            (head.role, head.parent) = (SessionRole::Subagent, Some(parent));
        }
        self.conversation = Some(Conversation::new(thread, head.cwd.clone(), self.is_openclaw));
        Ok(())
    }
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let entry: Entry = serde_json::from_str(line)?;
        let is_header = &*entry.kind == "session";
        if is_header || self.conversation.is_none() {
            self.open(is_header.then_some(&entry), out)?;
        }
        let Some(conversation) = &mut self.conversation else { return Ok(()) };
        // Outside its own folders, this entry before the first message is what tells OpenClaw's log from pi's.
        if !self.is_openclaw && entry.custom_type.as_deref() == Some("model-snapshot") {
            self.is_openclaw = true;
            conversation.calls.is_openclaw = true;
            out.start(&OPENCLAW);
            out.head(conversation.main).agent = Some(OPENCLAW_AGENT.to_owned());
        }
        // Nothing but its name says that `pi-subagents` made a fork, and that no person gives the prompts.
        if self.forked_from.is_some() && entry.name.as_deref().is_some_and(names_subagent) {
            let head = out.head(conversation.main);
            (head.role, head.parent) = (SessionRole::Subagent, self.forked_from.clone());
        }
        conversation.entry(&entry, out)
    }
}
