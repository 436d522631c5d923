//! Amp's threads: one document each, which is written again as it grows. They are also what `amp threads export`
//! prints. A sub-agent's work is in none of them, but can be in the stream that a run prints.

mod conversation;
mod stream;
#[cfg(test)]
mod tests;
mod wire;

use tracewheel_store::Channel;

use self::stream::Stream;
use super::agent::{Agent, Whereabouts, roots};
use super::editors::user_folders;
use super::holds::{Holds, Times};
use super::json::{Shape, Str};
use super::{Adapter, Format, Shows};

const EXTENSION: &str = "sourcegraph.amp";
const IN_EXTENSION: &str = "threads3";

pub(super) static DECLARED: Agent = Agent {
    folders: || {
        let shared = roots("XDG_DATA_HOME", &[".local/share"]).into_iter().map(|root| root.join("amp/threads"));
        let older =
            user_folders().into_iter().map(|user| user.join("globalStorage").join(EXTENSION).join(IN_EXTENSION));
        shared.chain(older).collect()
    },
    places: &[Whereabouts {
        agent: "Amp",
        folders: "`~/.local/share/amp/threads`, `EDITOR/globalStorage/sourcegraph.amp/threads3`",
        variables: &["XDG_DATA_HOME"],
    }],
    is_side_entry: |_, names| match names {
        [name, "amp", "share", _] => name != "threads",
        [name, folder, ..] => folder == EXTENSION && name != IN_EXTENSION,
    },
    ..Agent::of(&[&THREAD, &STREAM])
};

static THREAD: Format = Format {
    name: "Amp thread",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds {
        times: Times::Partly,
        ..Holds::real(
            "Sub-agents' calls and tokens, so a turn that has one has unknown tokens; requests for titles; the model \
            and times in early threads. Failures, refusals and interrupts were tried on samples only",
        )
    },
    recognises: |shape, _| is_thread_id(shape, "id") && shape.has("messages"),
    adapter: Adapter::Document(conversation::read),
};

/// It imitates Claude Code's stream in all but the id.
static STREAM: Format = Format {
    name: "Amp stream-json",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds {
        model: false,
        times: Times::Never,
        ..Holds::sampled("Version, branch, interrupts, API errors; the order of a thread's runs in separate files")
    },
    recognises: |shape, _| is_thread_id(shape, "session_id") && shape.is("type", &["system", "user", "assistant"]),
    adapter: Adapter::Lines(|_| Box::<Stream>::default()),
};

fn is_thread_id(shape: &Shape, field: &str) -> bool {
    !shape.is_array && shape.get::<Str>(field).is_some_and(|id| id.starts_with("T-") && id.len() == "T-".len() + 36)
}
