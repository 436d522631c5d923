//! Codex's rollouts, in all three generations: bare items, `{type, payload}` lines, and paginated history.

mod calls;
mod cells;
mod items;
pub(super) mod output;
mod polls;
mod responses;
pub(super) mod script;
mod session;
#[cfg(test)]
mod tests;
mod turns;
mod wire;

use tracewheel_store::{Channel, EventKind};

pub(super) use self::calls::Calls;
use self::session::Session;
pub(super) use self::turns::is_injected;
pub(super) use self::wire::AGENT;
use self::wire::{IGNORED_TYPES, Line, Payload};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::Holds;
use super::json::{Shape, rfc3339};
use super::{Adapter, Format, LineAdapter, Shows, Unreadable, paths};
use crate::evidence::session_id;
use crate::read::Collector;

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        roots("CODEX_HOME", &[".codex"])
            .iter()
            .flat_map(|root| [root.join("sessions"), root.join("archived_sessions")])
            .collect()
    },
    places: &[Whereabouts {
        agent: "Codex",
        folders: "`~/.codex/sessions`, `~/.codex/archived_sessions`",
        variables: &["CODEX_HOME"],
    }],
    ..Agent::of(&[&ROLLOUT, &EXEC_JSON])
};

static ROLLOUT: Format = Format {
    name: "Codex rollout",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "In early code mode, a command's exit code; a patch failure that a script catches; a sandbox refusal that \
        looks like exit 1. The first generation has no model, tokens or times",
    ),
    recognises: |shape, _| {
        let types = ["session_meta", "turn_context", "response_item", "event_msg"];
        let is_bare_header = !shape.is_array
            && !shape.has("type")
            && shape.has("id")
            && shape.has("timestamp")
            && (shape.has("instructions") || shape.has("git"));
        is_bare_header || shape.has("record_type") || (shape.has("payload") && shape.is("type", &types))
    },
    adapter: Adapter::Lines(|path| {
        // rollout-<time>-<thread id>.jsonl, which names the session when its first line is damaged.
        let name = paths::name(path);
        let named_id = name.strip_prefix("rollout-").and_then(|rest| rest.get(20..56)).map(str::to_owned);
        Box::new(Rollout { named_id, session: None })
    }),
};

static EXEC_JSON: Format = Format {
    name: "codex exec --json",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| shape.is("type", &["thread.started", "turn.started", "turn.completed", "item.completed"]),
    adapter: Adapter::Refused(
        "it omits failed patches, invalid calls, models and times; ingest the same run's rollout from ~/.codex/sessions",
    ),
};

#[derive(Clone)]
struct Rollout {
    named_id: Option<String>,
    session: Option<Session>,
}

impl LineAdapter for Rollout {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, text: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let line: Line = match serde_json::from_str(text) {
            // A record that is not read may have any fields.
            Err(_) if Shape::of(text).is_some_and(|shape| shape.is("type", IGNORED_TYPES)) => return Ok(()),
            parsed => parsed?,
        };
        if line.record_type.is_some() {
            return Ok(());
        }
        let is_bare = line.payload.is_none();
        let payload = match line.payload {
            Some(payload) => payload,
            None => serde_json::from_str(text)?,
        };
        let kind = match line.kind.as_deref() {
            None if payload.id.is_some() => "session_meta",
            None => return Err(Unreadable::missing("type")),
            Some(kind) if is_bare && !IGNORED_TYPES.contains(&kind) => "response_item",
            Some(kind) => kind,
        };
        let mark = out.mark(line.timestamp.as_deref().and_then(rfc3339));
        let session = match &mut self.session {
            Some(session) => session,
            None => {
                let header = Some(&payload).filter(|_| kind == "session_meta");
                let id = header.and_then(|header| header.id.as_deref()).or(self.named_id.as_deref());
                let id = id.ok_or_else(|| Unreadable::Bad("no `session_meta` comes before the record".into()))?;
                self.session = Some(Session::open(id, header.unwrap_or(&Payload::default()), mark, out));
                return if kind == "session_meta" { Ok(()) } else { self.line(text, out) };
            }
        };
        if line.ordinal.is_some_and(|ordinal| ordinal < session.first_own_ordinal) {
            return Ok(());
        }
        match kind {
            // A later header is that of the session whose history follows.
            "session_meta" => {
                let head = out.head(session.thread);
                head.copies_from.extend(payload.id.map(|id| session_id(AGENT, &id)).filter(|id| *id != head.id));
            }
            "turn_context" => session.configure(&payload, out),
            "response_item" | "compacted" if session.is_imported => {}
            "response_item" => session.item(&payload, is_bare, mark, out)?,
            "event_msg" => session.event(&payload, mark, out),
            "token_usage_record" => session.responses.record(&payload, session.thread, mark, &session.author, out),
            "compacted" => {
                out.event(session.thread, mark, session.key("compacted", ""), EventKind::Compaction, None);
                session.responses.end();
            }
            kind if IGNORED_TYPES.contains(&kind) => {}
            kind => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Collector) {
        if let Some(session) = self.session {
            session.calls.finish(out);
        }
    }
}
