//! VS Code's chats: one document, or a journal of the changes to that document. Both give the same keys.

mod journal;
mod parts;
mod request;
mod results;
mod rounds;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::Channel;

use self::journal::Journal;
use self::request::{Chat, KNOWN_VERSION};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::json::{Shape, Str, parse};
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::Collector;

const HOLDS: Holds = Holds {
    tokens: Tokens::Totals,
    times: Times::Partly,
    ..Holds::real(
        "Input tokens, and so costs; output tokens before April 2026; waits for approval, which count as work; exit \
        codes in older builds; a sub-agent's model, tokens and most results; edits made without a tool",
    )
};
/// The fields that a journal's entries change most often.
const CHANGED: [&str; 2] = ["requests", "inputState"];

pub(super) static DOCUMENT: Format = Format {
    name: "VS Code chat (JSON)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: HOLDS,
    recognises: |shape, _| is_chat(shape),
    adapter: Adapter::Document(read),
};

pub(super) static JOURNAL: Format = Format {
    name: "VS Code chat (JSONL)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds { lacks: "As for JSON", ..HOLDS },
    recognises: |shape, _| match shape.get::<u8>("kind").filter(|_| !shape.is_array) {
        Some(0) => shape.get::<Shape>("v").is_some_and(|chat| is_chat(&chat)),
        Some(_) => {
            let field = shape.get::<Vec<&RawValue>>("k").and_then(|path| path.first().copied());
            parse::<Str>(field).is_some_and(|field| CHANGED.contains(&&*field))
        }
        None => false,
    },
    adapter: Adapter::Lines(|path| Box::new(Journal::new(path))),
};

/// An export has no id.
fn is_chat(shape: &Shape) -> bool {
    let is_saved = shape.has("sessionId") && shape.has("creationDate");
    !shape.is_array && shape.has("requests") && (is_saved || shape.has("responderUsername"))
}

/// A chat can be hundreds of megabytes, so only one request at a time is made into a tree.
fn read(text: &str, _: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let saved: Shape = serde_json::from_str(text)?;
    Unreadable::if_newer(saved.get("version"), KNOWN_VERSION)?;
    let requests: Vec<&RawValue> =
        saved.get("requests").ok_or_else(|| Unreadable::Bad("`requests` is not a list".into()))?;
    let mut chat = Chat::new(saved.get("sessionId"), saved.get("creationDate"), false);
    for (index, request) in requests.iter().enumerate() {
        match serde_json::from_str(request.get()) {
            Ok(fields) => chat.request(&Value::Object(fields), index, index + 1 < requests.len(), out),
            Err(error) => {
                out.skip_unreadable(&Unreadable::within(format!("requests[{index}]"), error));
            }
        }
    }
    Ok(())
}
