//! Factory's Droid: a file of messages for each session, and beside it the session's settings, which alone have its
//! tokens. Those are one running total, of the session's own requests: a fork starts from zero.

mod session;
#[cfg(test)]
mod tests;
mod wire;

use tracewheel_store::Channel;

use self::session::{Log, settings_of};
use super::agent::{Agent, Whereabouts, roots};
use super::holds::{Holds, Tokens};
use super::json::Str;
use super::{Adapter, Format, Shows};

const UUID_BYTES: usize = 36;

pub(super) static DECLARED: Agent = Agent {
    folders: || roots("FACTORY_HOME_OVERRIDE", &[""]).iter().map(|home| home.join(".factory/sessions")).collect(),
    places: &[Whereabouts {
        agent: "Factory Droid",
        folders: "`~/.factory/sessions`",
        variables: &["FACTORY_HOME_OVERRIDE"],
    }],
    partners: |path, [name, _, above, _]| {
        // Claude Code has many files with such names, which need not each cost a look at the disk.
        let may_be_own = above != "projects" && name.strip_suffix(".jsonl").is_some_and(|id| id.len() == UUID_BYTES);
        if may_be_own { vec![settings_of(path)] } else { Vec::new() }
    },
    is_side_entry: |_, [name, folder, ..]| folder == ".factory" && name != "sessions",
    is_companion: |name, _| name.ends_with(".settings.json.bak"),
    ..Agent::of(&[&SESSION, &STDOUT])
};

static SESSION: Format = Format {
    name: "Factory Droid session",
    channel: Channel::File,
    shows: Shows { interrupts: false, ..Shows::ALL },
    holds: Holds {
        tokens: Tokens::Totals,
        ..Holds::real(
            "Version; interrupts in older versions, where all of a session also has its latest model; the model of \
            the tokens, if it changed. Failures, forks and sub-agents were tried on samples only",
        )
    },
    recognises: |shape, _| {
        let has_details = ["title", "owner", "cwd"].iter().any(|field| shape.has(field));
        shape.is("type", &["session_start"]) && shape.has("id") && has_details && !shape.has("session_id")
    },
    adapter: Adapter::Lines(|path| Box::new(Log::new(path))),
};

/// It opens as Claude Code's stream does, but with other tools.
static STDOUT: Format = Format {
    name: "droid exec --output-format",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, _| {
        let tools = || shape.get::<Vec<Str>>("tools").unwrap_or_default();
        shape.is("subtype", &["init"]) && shape.has("session_id") && tools().iter().any(|tool| &**tool == "Execute")
    },
    adapter: Adapter::Refused("it omits sub-agents; ingest the same run's session from ~/.factory/sessions"),
};
