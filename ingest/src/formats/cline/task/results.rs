//! Finds the results in what the model is sent next, and tells how each call ended.
//!
//! Few results have an error flag. Each is text, most under a heading such as `[read_file for 'a.py'] Result:`.

use serde_json::Value;
use tracewheel_store::ErrorClass;

use super::wire::Message;
use crate::evidence::{Ending, Reply};
use crate::formats::json::between;
use crate::meaning::Fault;

const FAILED: &str = "The tool execution failed with the following error:";
const DENIED: &str = "The user denied this";
/// How the notes begin that stand for a call which was passed over.
const SKIPPED: [&str; 4] = ["Tool [", "Skipping tool ", "Skipping MCP tool ", "Tool was interrupted and not"];
/// How any tool says that it did not do its work.
const UNDONE: [&str; 5] = [
    DENIED,
    "Task was interrupted before this tool call",
    "Command was cancelled by the user",
    "Command execution timed out",
    "Command failed to execute in terminal",
];
/// How a tool's own errors begin. A file or a sub-task's report can begin so too.
#[rustfmt::skip]
const ERRORS: &[&str] = &[
    "Error:", "Error ", "<error_details>", "Unable to apply diff", "No match found in", "Occurrence count mismatch",
    "No changes to apply", "File does not exist", "File already exists", "Failed to ", "Missing value for",
    "Missing required parameter", "Changes were rejected", "Delete operation was rejected", "User declined to",
];
/// What the agent adds after the results of a request.
const ADDITIONS: [&str; 5] =
    ["<environment_details>", "# TODO LIST ", "# Todo List (", "# task_progress ", "\n\n[Tool]\n"];
const OUTPUT_HEADINGS: [&str; 3] = ["\nOutput:\n", "\nPreview:\n", "Here's the output so far:\n"];
const STATUS_TYPES: [(&str, Fault); 4] = [
    ("access_denied", Fault::Denied),
    ("invalid_argument", Fault::Failed(ErrorClass::BadArguments)),
    ("unknown_server", Fault::Failed(ErrorClass::UnknownTool)),
    ("unknown_tool", Fault::Failed(ErrorClass::UnknownTool)),
];

#[derive(Default)]
pub(super) struct Answer {
    id: Option<String>,
    heading: Option<String>,
    text: String,
    is_error: bool,
}

/// The heading without its brackets, and what is under it.
fn split_heading(text: &str) -> Option<(&str, &str)> {
    let (heading, body) = text.strip_prefix('[')?.split_once("] Result:")?;
    let is_tool = heading.split(' ').next()?.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    is_tool.then_some((heading, body.trim_start_matches('\n')))
}

fn begins_with(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

pub(super) fn in_history(messages: &[Message]) -> Vec<Answer> {
    let blocks = messages.iter().filter(|message| message.is_from("user")).flat_map(|message| &message.content.0);
    let (mut blocks, mut answers, mut has_parted) = (blocks.peekable(), Vec::new(), false);
    while let Some(block) = blocks.next() {
        if &*block.kind == "tool_result" {
            let output = block.output();
            let text = split_heading(&output).map_or(output.as_str(), |(_, body)| body).to_owned();
            let id = block.tool_use_id.as_deref().map(str::to_owned);
            answers.push(Answer { id, heading: None, text, is_error: block.is_error == Some(true) });
            continue;
        }
        let text = block.text.as_deref().unwrap_or_default();
        match split_heading(text) {
            // Roo Code gives the heading a block of its own. It runs one call, and can report on it twice.
            Some((heading, "")) => {
                let body = blocks.next_if(|next| next.text.is_some()).and_then(|next| next.text.as_deref());
                let body = body.unwrap_or_default();
                if !has_parted && !body.starts_with("The user approved this") {
                    has_parted = true;
                    answers.push(Answer::new(Some(heading), body));
                }
            }
            Some((heading, body)) => answers.push(Answer::new(Some(heading), body)),
            None if finished_task(text).is_some() => answers.push(Answer::new(Some("new_task"), text)),
            None if begins_with(text, &SKIPPED) => answers.push(Answer::new(None, text)),
            None => {}
        }
    }
    answers
}

/// The panel has the same blocks run together, so only the first result can be told from the rest.
pub(super) fn in_request(request: &str) -> Option<Answer> {
    let feedback = request.strip_prefix("The user provided").and_then(|rest| rest.split_once("</feedback>\n\n"));
    let (heading, body) = split_heading(feedback.map_or(request, |(_, rest)| rest).trim_start_matches("[Tool]\n"))?;
    let end = ADDITIONS.iter().filter_map(|words| body.find(words)).min().unwrap_or(body.len());
    Some(Answer::new(Some(heading), body[..end].trim_end()))
}

/// Takes out the call's result. Even a call that has an id can get one without, and those go by order.
pub(super) fn take(answers: &mut Vec<Answer>, id: Option<&str>, tool: &str) -> Option<Answer> {
    let by_id = answers.iter().position(|answer| id.is_some() && answer.id.as_deref() == id);
    let fits = |answer: &Answer| answer.id.is_none() && answer.tool().is_none_or(|named| named == tool);
    let place = by_id.or_else(|| answers.iter().position(fits))?;
    Some(answers.remove(place))
}

/// The id of the sub-task that a result reports on.
pub(super) fn finished_task(text: &str) -> Option<&str> {
    let (id, rest) = text.strip_prefix("Subtask ")?.split_once(' ')?;
    rest.starts_with("completed.").then_some(id)
}

impl Answer {
    fn new(heading: Option<&str>, text: &str) -> Self {
        Self { heading: heading.map(str::to_owned), text: text.to_owned(), ..Self::default() }
    }

    pub(super) fn tool(&self) -> Option<&str> {
        self.heading.as_deref()?.split(' ').next()
    }

    pub(super) fn path(&self) -> Option<&str> {
        let (tool, subject) = self.heading.as_deref()?.split_once(" for '")?;
        subject.strip_suffix('\'').filter(|_| tool.ends_with("_file") || tool == "apply_diff")
    }

    /// How the call ended, and its output without what the agent wraps it in.
    pub(super) fn ending(&self, tool: &str) -> (Reply, String) {
        let approved = self.text.split_once("\n\n").filter(|(first, _)| first.starts_with(r#"{"status":"approved""#));
        let text = approved.map_or(self.text.as_str(), |(_, rest)| rest);
        if let Some(found) = by_status(text) {
            return found;
        }
        let (reply, output) = match tool {
            _ if self.heading.is_none() && begins_with(text, &SKIPPED) => {
                (Reply::ended(Ending::Fault(Fault::Cancelled)), text)
            }
            _ if text.starts_with(FAILED) => {
                (Reply::flagged(true), between(text, "<error>\n", "</error>").unwrap_or(text))
            }
            _ if self.is_error || begins_with(text, &UNDONE) => (Reply::flagged(true), text),
            "read_file" => read_file(text),
            "new_task" => (Reply::flagged(false), text),
            "execute_command" if text.starts_with("Command ") => command(text),
            _ => (Reply::flagged(begins_with(text, ERRORS)), text),
        };
        (reply, output.to_owned())
    }

    pub(super) fn is_refusal(&self) -> bool {
        begins_with(&self.text, &[DENIED, r#"{"status":"denied""#, "Changes were rejected"])
    }
}

/// Later versions of Roo Code and Kilo Code put a refusal or an error on a first line of JSON.
fn by_status(text: &str) -> Option<(Reply, String)> {
    let report: Value =
        serde_json::from_str(text.lines().next().filter(|line| line.starts_with(r#"{"status":""#))?).ok()?;
    let named = STATUS_TYPES.iter().find(|(name, _)| report["type"] == *name).map(|(_, fault)| *fault);
    let ending = match (report["status"].as_str()?, named) {
        ("denied", _) => Ending::Fault(Fault::Denied),
        ("error", Some(fault)) => Ending::Fault(fault),
        ("error", None) if report["message"] == "The tool execution failed" => Ending::Error,
        _ => return None,
    };
    Some((Reply { ending, ..Reply::flagged(true) }, report["error"].as_str().unwrap_or(text).to_owned()))
}

/// Roo Code names the file first, in one of two ways, and then says if it was not read.
fn read_file(text: &str) -> (Reply, &str) {
    let inner = text.trim_start_matches("<files>").trim_start();
    let tagged = inner.strip_prefix("<file><path>").and_then(|rest| rest.split_once("</path>"));
    let plain = text.strip_prefix("File: ").and_then(|rest| rest.split_once('\n'));
    let Some(rest) = tagged.or(plain).map(|(_, rest)| rest).or(text.strip_prefix("<files>")) else {
        return (Reply::flagged(false), text);
    };
    if begins_with(rest, &["<status>Denied by user", "Status: Denied by user"]) {
        return (Reply::ended(Ending::Fault(Fault::Denied)), text);
    }
    let error = rest.strip_prefix("<error>").and_then(|rest| rest.split("</error>").next());
    let error = error.or(rest.strip_prefix("Error: "));
    (Reply::flagged(error.is_some()), error.unwrap_or(text))
}

fn command(text: &str) -> (Reply, &str) {
    let parts = OUTPUT_HEADINGS.iter().filter_map(|heading| text.split_once(heading));
    let (status, output) = parts.min_by_key(|(status, _)| status.len()).unwrap_or((text, ""));
    let code = ["Exit code: ", "exit code "].iter().find_map(|words| {
        let digits = status.rsplit_once(words)?.1.split(|sign: char| sign != '-' && !sign.is_ascii_digit()).next()?;
        digits.parse::<i64>().ok()
    });
    let reply = match code {
        _ if status.starts_with("Command is ") => Reply::ended(Ending::Background),
        Some(code) => Reply::exited(code),
        None if status.contains("by signal SIGINT") => Reply::ended(Ending::Fault(Fault::Cancelled)),
        None if status.contains("terminated by signal") => Reply::ended(Ending::Error),
        None => Reply::ended(Ending::Unknown),
    };
    (reply, output)
}
