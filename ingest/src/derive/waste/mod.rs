//! Which calls the model could have spared, by one walk over a family's calls in order.
//!
//! A call is judged by what its session had been told. Whatever may have changed the files since
//! then excuses it, and so does whatever the agent or a person brought about.

mod changes;
mod seen;
mod step;
mod undone;

use tracewheel_store::tables::ToolCall;
use tracewheel_store::{ErrorClass, EventKind, Kind, Status, Waste};

use self::changes::Changes;
use self::seen::Seen;
pub(super) use self::step::Step;
use self::step::file_key;
use self::undone::Edits;
use super::timeline::Entry;
use crate::evidence::Body;
use crate::meaning::garbled::QUESTION_WORD;
use crate::{HashMap, HashSet};

/// An agent tells its model to look for these, whether or not they exist.
const PROBED_FILES: [&str; 4] = ["/MEMORY.md", "/AGENTS.md", "/CLAUDE.md", "/GEMINI.md"];
/// These ask for a background task by the id that the agent gave out, which it forgets when the task ends.
const TASK_TOOLS: [&str; 4] = ["TaskOutput", "TaskStop", "BashOutput", "KillShell"];

/// What a session has done since its context was last compacted.
#[derive(Default)]
struct Session {
    turn: Option<String>,
    /// The files that the agent's own tools have read or written. It refuses to edit others.
    opened: HashSet<u64>,
    /// The rows of rereads that opened a file, which an edit of it would show to have been needed.
    openings: HashMap<u64, usize>,
    seen: Seen,
    edits: Edits,
}

#[derive(Default)]
pub(super) struct Walk<'a> {
    /// The first call of a session after each compaction, by `seq`.
    after_compaction: HashSet<i64>,
    /// The first call after a person spoke.
    after_prompt: HashSet<i64>,
    sessions: HashMap<&'a str, Session>,
    changes: Changes,
}

impl<'a> Walk<'a> {
    pub(super) fn new(timeline: &[Entry]) -> Self {
        let mut walk = Self::default();
        let mut compacted: HashSet<&str> = HashSet::default();
        let mut has_spoken = false;
        for entry in timeline {
            match &entry.record.body {
                Body::Event(event) if event.kind == EventKind::Compaction => _ = compacted.insert(&entry.head.id),
                Body::Prompt(_) => has_spoken = true,
                Body::Call(_) => {
                    walk.after_compaction.extend(compacted.remove(entry.head.id.as_str()).then_some(entry.seq));
                    walk.after_prompt.extend(std::mem::take(&mut has_spoken).then_some(entry.seq));
                }
                _ => {}
            }
        }
        walk
    }

    /// `earlier` is the rows before this call's, some of which it may show to be waste or not.
    pub(super) fn judge(&mut self, session: &'a str, step: Step, earlier: &mut [ToolCall]) -> Option<Waste> {
        let Step { call, intent, .. } = step;
        let session = self.sessions.entry(session).or_default();
        if self.after_compaction.contains(&call.seq) {
            *session = Session::default();
        }
        if session.turn != call.turn_id {
            session.turn.clone_from(&call.turn_id);
            session.seen = Seen::default();
            session.edits = Edits::default();
        }
        // What is taken back after a person has had a say may be their wish.
        let has_asked = call.status == Status::Denied || call.tool.to_ascii_lowercase().contains(QUESTION_WORD);
        if has_asked || self.after_prompt.contains(&call.seq) {
            session.edits = Edits::default();
        }

        let waste = match call.status {
            Status::Failed => session.of_failure(call),
            Status::Ok if is_broken_search(step) => Some(Waste::BrokenSearch),
            Status::Ok if is_past_end(step) => Some(Waste::PastEnd),
            Status::Ok => session.seen.repeated_by(step, &self.changes),
            _ => None,
        };
        self.changes.add(step);
        if step.has_edited {
            session.edits.add(step, self.changes.unseen, earlier);
        }
        if call.status == Status::Ok {
            session.seen.add(step, &self.changes);
            if intent.command.is_none() && matches!(intent.kind, Kind::Read | Kind::Edit | Kind::Write) {
                session.open(step, waste, earlier);
            }
        }
        waste
    }
}

impl Session {
    fn of_failure(&mut self, call: &ToolCall) -> Option<Waste> {
        let is_probe = || call.kind == Kind::Read && PROBED_FILES.iter().any(|name| call.target.ends_with(name));
        match call.error_class? {
            ErrorClass::BadArguments | ErrorClass::UnknownTool => Some(Waste::BadCall),
            ErrorClass::EditMismatch => Some(Waste::WrongText),
            ErrorClass::NotFound if !is_probe() && !TASK_TOOLS.contains(&call.tool.as_str()) => {
                Some(Waste::MissingPath)
            }
            // The agent has forgotten a read, as when a session is resumed, and will demand the others again too.
            ErrorClass::NotRead if self.opened.contains(&file_key(&call.target)) => {
                self.seen = Seen::default();
                None
            }
            ErrorClass::NotRead => Some(Waste::UnreadEdit),
            ErrorClass::TooLarge if call.kind == Kind::Read => {
                self.seen.was_too_large(call).then_some(Waste::TooLargeAgain)
            }
            _ => None,
        }
    }

    fn open(&mut self, step: Step, waste: Option<Waste>, earlier: &mut [ToolCall]) {
        for file in step.intent.targets.iter().map(|path| file_key(path)) {
            if self.opened.insert(file) && waste == Some(Waste::Reread) {
                self.openings.insert(file, earlier.len());
            } else if step.intent.kind != Kind::Read
                && let Some(row) = self.openings.remove(&file)
            {
                earlier[row].waste = None;
            }
        }
    }
}

fn is_broken_search(step: Step) -> bool {
    step.call.is_empty_result == Some(true) && step.intent.search.as_ref().is_some_and(|search| search.is_suspect)
}

fn is_past_end(step: Step) -> bool {
    step.call.kind == Kind::Read && step.signals.is_some_and(|signals| signals.listing.is_past_end)
}
