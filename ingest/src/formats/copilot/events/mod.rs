//! The events of Copilot's CLI, which VS Code also writes for its hooks, with less in them.
//!
//! Records are keyed by their event's id, which a fork's copy keeps and no provider repeats.

mod calls;
mod results;
mod session;
#[cfg(test)]
mod tests;
mod totals;
mod wire;

use std::path::Path;

use tracewheel_store::Channel;

use self::session::Session;
use self::wire::{Row, START};
use crate::evidence::Head;
use crate::formats::holds::{Holds, Tokens};
use crate::formats::json::{Shape, Str};
use crate::formats::paths::name_at;
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::read::Collector;

const KNOWN_VERSION: u64 = 1;

pub(super) static CLI: Format = Format {
    name: "Copilot CLI session",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds {
        tokens: Tokens::Totals,
        ..Holds::real("Input tokens by turn, and any before a crash or a rewind. Edits were tried on samples only")
    },
    recognises: |shape, _| is_event(shape),
    adapter: Adapter::Lines(|path| Box::new(Log::new(path, false))),
};

/// Its `success` only says that the tool threw no exception, which a failed edit or command does not.
pub(super) static TRANSCRIPT: Format = Format {
    name: "VS Code chat transcript",
    channel: Channel::Transcript,
    shows: Shows::NOTHING,
    holds: Holds {
        results: false,
        tokens: Tokens::Never,
        model: false,
        ..Holds::real("The project; which prompts were a button such as Try Again")
    },
    recognises: |shape, path| {
        let names_editor = || shape.get::<Shape>("data").is_some_and(|data| data.has("vscodeVersion"));
        is_event(shape) && if shape.is("type", &[START]) { names_editor() } else { name_at(path, 1) == "transcripts" }
    },
    adapter: Adapter::Lines(|path| Box::new(Log::new(path, true))),
};

fn is_event(shape: &Shape) -> bool {
    !shape.is_array
        && ["data", "id", "timestamp", "parentId"].iter().all(|field| shape.has(field))
        && shape.get::<Str>("type").is_some_and(|kind| kind.contains('.') && wire::is_known(&kind))
}

#[derive(Clone)]
struct Log {
    is_transcript: bool,
    /// The session's id by the file's path, for a log that has lost its first line.
    named: String,
    session: Option<Session>,
}

impl Log {
    fn new(path: &Path, is_transcript: bool) -> Self {
        Self { is_transcript, named: name_at(path, usize::from(name_at(path, 0) == "events")), session: None }
    }
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Row = serde_json::from_str(line)?;
        if &*row.kind == START {
            Unreadable::if_newer(row.data.get("version"), KNOWN_VERSION)?;
            self.session = None;
        }
        let (is_transcript, named) = (self.is_transcript, &self.named);
        let session = self.session.get_or_insert_with(|| {
            let id = row.text("sessionId").filter(|_| &*row.kind == START);
            let agent = if is_transcript { "copilot-chat" } else { "copilot-cli" };
            Session::new(out.thread(Head::new(agent, id.as_deref().unwrap_or(named))), is_transcript)
        });
        session.row(&row, out)
    }
}
