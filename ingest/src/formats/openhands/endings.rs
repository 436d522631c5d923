//! How a call ended, and the replies that never became one.

use serde_json::Value;
use tracewheel_store::ErrorClass::{self, BadArguments, Timeout, UnknownTool};

use crate::evidence::{Ending, Reply};
use crate::formats::json::between;
use crate::meaning::Fault;

/// How the agent starts its complaint about a malformed reply, and what else that holds. The SDK logs it as if
/// the user had said it, so both are needed.
const COMPLAINTS: [(&str, &str, ErrorClass); 10] = [
    ("Parameter '", "' is not allowed for function '", BadArguments),
    ("Parameter '", "' is expected to be ", BadArguments),
    ("Missing required parameters for function '", "", BadArguments),
    ("Missing required argument \"", " in tool call ", BadArguments),
    ("Unexpected argument ", " in tool call ", BadArguments),
    ("Failed to parse tool call arguments: ", "", BadArguments),
    ("Invalid float passed to 'timeout' argument", "", BadArguments),
    ("Invalid format for \"task_list\"", "", BadArguments),
    ("Function '", "' not found in available tools", UnknownTool),
    ("Tool ", " is not registered. (arguments: ", UnknownTool),
];

pub(super) fn failed(class: ErrorClass) -> Reply {
    Reply { ending: Ending::Fault(Fault::Failed(class)), ..Reply::flagged(true) }
}

/// The tool that such a complaint names, and what was wrong.
pub(super) fn complaint(text: &str) -> Option<(&str, ErrorClass)> {
    let (_, _, class) =
        COMPLAINTS.into_iter().find(|(opening, words, _)| text.starts_with(opening) && text.contains(words))?;
    let after = text.strip_prefix("Tool ").or_else(|| Some(text.split_once(" in tool call ")?.1));
    let tool = after.and_then(|rest| rest.split([' ', '.']).next()).or_else(|| between(text, "unction '", "'"));
    Some((tool.unwrap_or("unknown"), class))
}

/// `about` is the result's own object. A command that is still running has the exit code -1, and a note says why.
pub(super) fn of(about: &Value, is_error: bool) -> Reply {
    let note = about["metadata"]["suffix"].as_str().unwrap_or_default();
    match about["metadata"]["exit_code"].as_i64().or(about["exit_code"].as_i64()) {
        Some(code) if code >= 0 => Reply { is_native_error: Some(is_error), ..Reply::exited(code) },
        _ if note.contains("\" is NOT executed.") => failed(BadArguments),
        _ if note.contains("The command timed out") => failed(Timeout),
        Some(_) if !is_error => Reply { ending: Ending::Background, ..Reply::flagged(false) },
        _ => Reply::flagged(is_error),
    }
}
