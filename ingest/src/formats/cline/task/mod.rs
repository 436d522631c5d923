//! A task of Cline, Roo Code or Kilo Code: a folder in which two lists tell the same story.
//!
//! What the panel showed has the times, prompts and usage, and is never shortened, so it is the log. The history that
//! the model was sent has the calls and results as they were, and supplies those wherever it still has them.

mod asides;
mod calls;
mod results;
mod steps;
mod teller;
mod wire;
mod work;
mod xml;

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tracewheel_store::Channel;

use self::teller::Teller;
use self::wire::{Entry, Listing, Message, Metadata};
use super::names::{CLINE, KILO, KILO_EXTENSION, ROO};
use crate::evidence::{Head, session_id};
use crate::formats::holds::{Holds, Times};
use crate::formats::ids::is_uuid;
use crate::formats::json::between;
use crate::formats::message_blocks::each;
use crate::formats::{Adapter, Format, Shows, Unreadable, paths};
use crate::read::{Collector, read_partner};

pub(super) const SCREEN: &str = "ui_messages.json";
const HISTORY: &str = "api_conversation_history.json";
const METADATA: &str = "task_metadata.json";
const LISTING: &str = "history_item.json";
pub(super) const PARTNERS: [&str; 3] = [HISTORY, METADATA, LISTING];
const FOLDER_HEADINGS: [&str; 2] = ["# Current Working Directory (", "# Current Workspace Directory ("];

/// It stands for all four until the task has been opened.
pub(super) static CLINE_TASK: Format = Format {
    name: "Cline task",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "Sub-agents' work, but for a total of their tokens; a stop while a tool runs. In older versions, how a command \
        ended, and when a call was fully written, so that writing one which needs approval counts as waiting",
    ),
    recognises: |shape, _| {
        shape.is_array && shape.has("ts") && shape.has("type") && (shape.has("say") || shape.has("ask"))
    },
    adapter: Adapter::Document(read),
};

pub(super) static ROO_TASK: Format = Format {
    name: "Roo Code task",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real(
        "Version; a stop while a tool runs; the tokens of summaries; a sub-task's parent, without `history_item.json`. \
        Native tool calls were tried on samples only",
    ),
    recognises: |_, _| false,
    adapter: Adapter::Document(read),
};

pub(super) static KILO_TASK: Format = Format {
    name: "Kilo Code task",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::sampled("As for Roo Code's task, which it is taken for outside Kilo Code's own folder"),
    recognises: |_, _| false,
    adapter: Adapter::Document(read),
};

pub(super) static WITHOUT_HISTORY: Format = Format {
    name: "Cline, Roo Code or Kilo Code task without its history",
    channel: Channel::Transcript,
    shows: Shows::ALL,
    holds: Holds {
        times: Times::Partly,
        ..Holds::real(
            "Calls that were skipped; some arguments; the model in older Cline; the model and all results in later \
            Roo Code and Kilo Code",
        )
    },
    recognises: |_, _| false,
    adapter: Adapter::Document(read),
};

pub(super) static HISTORY_ALONE: Format = Format {
    name: "api_conversation_history.json alone",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds::UNREAD,
    recognises: |shape, path| shape.is_array && paths::name(path).starts_with(HISTORY),
    adapter: Adapter::Refused("it omits tokens; ingest the task's whole folder, with its ui_messages.json"),
};

/// Cline names a task after the time, and the others by a UUID.
pub(super) fn is_id(name: &str) -> bool {
    is_time(name) || is_uuid(name)
}

fn is_time(name: &str) -> bool {
    name.len() == 13 && name.bytes().all(|byte| byte.is_ascii_digit())
}

fn partner<T: DeserializeOwned>(path: &Path, name: &str) -> Result<Option<T>, Unreadable> {
    // Beside a copy under another name, the files may be another task's.
    if !path.ends_with(SCREEN) {
        return Ok(None);
    }
    read_partner(&path.with_file_name(name), |text| Ok(serde_json::from_str(text)?))
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let entries: Vec<&RawValue> = serde_json::from_str(text)?;
    let entries: Vec<Entry> = each::<Entry>("", entries, out).into_iter().flatten().collect();
    let Some(first) = entries.first() else { return Ok(()) };
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str()).filter(|name| is_id(name));
    let id = folder.map_or_else(|| first.ts.to_string(), str::to_owned);
    let (agent, format) =
        if folder.is_some_and(is_time) || entries.iter().any(|entry| entry.conversation_history_index.is_some()) {
            (CLINE, &CLINE_TASK)
        } else if path.iter().any(|name| name == KILO_EXTENSION || name == ".kilocode") {
            (KILO, &KILO_TASK)
        } else {
            (ROO, &ROO_TASK)
        };
    out.start(format);

    let metadata: Metadata = partner(path, METADATA)?.unwrap_or_default();
    let listing: Listing = partner(path, LISTING)?.unwrap_or_default();
    let history: Option<Vec<Box<RawValue>>> = partner(path, HISTORY)?;
    // A bad message keeps its place, since the entries name messages by their number.
    let messages = each::<Message>(HISTORY, history.iter().flatten().map(|message| &**message), out);
    let messages: Vec<Message> = messages.into_iter().map(Option::unwrap_or_default).collect();
    let (opening, steps) = steps::of(&entries, &messages, out);

    let has_history = history.is_some();
    if !has_history {
        out.start(&WITHOUT_HISTORY);
    }
    let sent = steps.first().and_then(|step| step.request.request.as_deref());
    let mut texts = messages.first().map(|message| message.content.texts()).unwrap_or_default();
    texts.extend(sent);
    let parent = listing.parent_task_id.as_deref().map(|parent| session_id(agent, parent));
    let head = Head {
        cwd: listing.workspace.or_else(|| texts.into_iter().find_map(working_folder).map(str::to_owned)),
        omits_results: !has_history && !steps.is_empty() && sent.is_none(),
        ..Head::new(agent, &id).with_parent(parent)
    };
    out.set_extent(entries.iter().map(|entry| entry.ts).max().unwrap_or(0).unsigned_abs());
    Teller::new(head, agent, first.ts, &metadata, has_history, out).tell(opening, &steps, out);
    Ok(())
}

/// With several folders open, Cline gives only the name of the main one.
fn working_folder(message: &str) -> Option<&str> {
    let details = message.rsplit_once("<environment_details>")?.1;
    let folder = FOLDER_HEADINGS.iter().find_map(|heading| between(details, heading, ") Files"))?;
    (!folder.starts_with("Primary: ")).then_some(folder)
}
