//! What a session's messages so far have said that later ones need.

use std::ops::Range;
use std::sync::Arc;

use tracewheel_store::Time;

use crate::evidence::{Author, Mark};
use crate::formats::opencode::wire::Session;
use crate::read::Thread;

pub(crate) struct Conversation {
    pub(super) thread: Thread,
    pub(super) session: Session,
    pub(super) messages: u64,
    /// The effort of the latest prompt, since responses seldom repeat it.
    pub(super) variant: Option<String>,
    /// The author of the latest response.
    pub(super) author: Arc<Author>,
    /// When the latest response and its calls ran.
    pub(super) busy: Option<Range<Time>>,
    pub(super) is_users_command: bool,
    /// The version that says what the counts mean, or None where they are OpenCode 2's.
    pub(super) counted_by: Option<String>,
    /// Whether the end of each run is logged.
    pub(super) logs_idle: bool,
    /// None before a run's first message, and once its end has been stated.
    pub(super) run: Option<Run>,
}

/// What the latest message says of a run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Run {
    Open,
    /// The model is still to see its calls' results.
    Calling,
    Refused,
}

/// Where a message's records go.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) created: Time,
    pub(super) number: u64,
}

impl Place {
    /// Slot 0 is the message itself, and its parts follow.
    pub(super) fn mark(self, slot: usize, at: Time) -> Mark {
        Mark { clock: Some(self.created), position: self.number << 20 | slot as u64, at: Some(at) }
    }

    pub(super) fn key(self, content: &str) -> String {
        format!("{}-{:016x}", self.created.0, crate::hash(content))
    }
}
