//! How a call ended. A result has no error flag, so that is read from the editor's own words and from the call's part.

use serde_json::Value;
use tracewheel_store::ErrorClass;

use super::parts::{Part, TERMINAL};
use crate::evidence::{Ending, Reply};
use crate::formats::loose::count;
use crate::meaning::Fault;

/// What closes every error that the editor catches. A file or a command can begin with `ERROR` too.
const ADVICE: &str = "Please check your input and try again.";
/// How the results begin of calls that did not run, or changed nothing.
const OPENINGS: [&str; 5] = [
    "Applying patch failed",
    "String replacement failed",
    "The user cancelled the tool call",
    "The user chose to skip",
    "Tool execution denied: ",
];
const SEVERAL_EDITS: &str = "multi_replace_string_in_file";
/// It follows the list of the files that were edited.
const ONE_EDIT_FAILED: &str = "\nString replacement failed";
const MISSING_FILE: &str = "File does not exist: ";
const EXITED: &str = "Command exited with code ";
const RUNS_ON: &str = "running in terminal ";
// The values of `isConfirmed.type`.
const DENIED: u64 = 0;
const SKIPPED: u64 = 5;

/// A result is a list of texts and of trees, whose leaves are the pieces of a prompt.
pub(super) fn text(result: &Value) -> String {
    let mut text = String::new();
    add_text(result, &mut text);
    text
}

fn add_text(value: &Value, text: &mut String) {
    match value {
        Value::String(piece) => text.push_str(piece),
        Value::Array(pieces) => pieces.iter().for_each(|piece| add_text(piece, text)),
        Value::Object(_) => {
            if value["lineBreakBefore"] == true && !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            ["text", "content", "value", "node", "children"].iter().for_each(|field| add_text(&value[*field], text));
        }
        _ => {}
    }
}

/// The reply, and the output without the editor's wrapping.
pub(super) fn of<'a>(
    tool: &str,
    text: Option<&'a str>,
    part: Option<Part<'a>>,
    is_cancelled: bool,
) -> (Reply, Option<&'a str>) {
    let shown = part.map_or(&Value::Null, |part| part.json);
    let confirmed = &shown["isConfirmed"];
    match confirmed["type"].as_u64().or((confirmed == false).then_some(DENIED)) {
        // Stopping a request also denies the call that it was waiting on.
        Some(DENIED) if is_cancelled => return (Reply::ended(Ending::Fault(Fault::Cancelled)), text),
        Some(DENIED | SKIPPED) => return (Reply::ended(Ending::Fault(Fault::Denied)), text),
        _ => {}
    }
    if let Some(error) = text.and_then(|text| error_in(tool, text.trim())) {
        let mut reply = Reply::flagged(true);
        if error.starts_with("ERROR while calling tool: File ") && error.ends_with(" does not exist") {
            reply.ending = Ending::Fault(Fault::Failed(ErrorClass::NotFound));
        }
        return (reply, Some(error));
    }
    if tool == TERMINAL {
        return command(text, part.map_or(&Value::Null, Part::terminal));
    }
    let is_error = shown["resultDetails"]["isError"].as_bool().or(text.map(|_| false));
    (is_error.map(Reply::flagged).unwrap_or_default(), text)
}

fn error_in<'a>(tool: &str, text: &'a str) -> Option<&'a str> {
    let caught = text.strip_suffix(ADVICE).filter(|_| text.starts_with("ERROR")).map(str::trim_end);
    let is_missing = tool.ends_with("replace_string_in_file") && text.starts_with(MISSING_FILE);
    let is_refused = is_missing || OPENINGS.iter().any(|opening| text.starts_with(opening));
    let in_part = || text.find(ONE_EDIT_FAILED).filter(|_| tool == SEVERAL_EDITS).map(|at| text[at..].trim_start());
    caught.or(is_refused.then_some(text)).or_else(in_part)
}

/// Older builds, and terminals without shell integration, lose the exit code. Such a command's end is unknown.
fn command<'a>(text: Option<&'a str>, terminal: &'a Value) -> (Reply, Option<&'a str>) {
    let told = text.and_then(|text| {
        let (printed, code) = text.trim_end().rsplit_once(EXITED)?;
        Some((printed, code.parse::<i64>().ok()?))
    });
    let (printed, told) = told.unzip();
    let state = &terminal["terminalCommandState"];
    let reply = match state["exitCode"].as_i64().or(told) {
        Some(code) => Reply { duration_ms: count(&state["duration"]), ..Reply::exited(code) },
        None if text.is_some_and(|text| text.contains(RUNS_ON)) => Reply::ended(Ending::Background),
        None => Reply::default(),
    };
    (reply, printed.or(text).or(terminal["terminalCommandOutput"]["text"].as_str()))
}
