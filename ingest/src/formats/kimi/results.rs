//! How a call ended, and its output without the agent's words about it.

use tracewheel_store::ErrorClass;

use super::wire::Returned;
use crate::evidence::{Ending, Reply};
use crate::meaning::{Fault, is_known_error, names_missing_tool};

const SHELLS: [&str; 2] = ["Shell", "Bash"];
const EXITED: &str = "Command failed with exit code: ";
/// Kimi Code has these at the end of a command's output, and Kimi CLI apart from it.
const CLOSINGS: [&str; 3] = [EXITED, "Command killed by timeout", "Interrupted by user"];
const SILENT: &str = "Command executed successfully.";
const FILE_TOOLS: [&str; 9] =
    ["Read", "ReadFile", "ReadMediaFile", "Edit", "StrReplaceFile", "Write", "WriteFile", "Glob", "Grep"];
/// Words that are too common to be trusted from any other tool.
const MISSING: [&str; 2] = ["does not exist", "is not a file"];
/// The lines at a result's start in which the agent names what it started.
const HEADING_LINES: usize = 8;

pub(super) fn read(tool: &str, returned: &Returned) -> (Reply, String) {
    let (is_error, whole) = (returned.is_error == Some(true), returned.output.text());
    let (mut message, mut output) = (returned.message.as_deref().unwrap_or_default(), &*whole);
    let mut reply = Reply::flagged(is_error);
    if SHELLS.contains(&tool) {
        let (before, last) = output.trim_end().rsplit_once('\n').unwrap_or(("", output.trim_end()));
        let is_closing = if is_error { CLOSINGS.iter().any(|words| last.starts_with(words)) } else { output == SILENT };
        if is_closing && message.is_empty() {
            (message, output) = (last, before);
        }
        if is_error {
            reply.exit_code = message.strip_prefix(EXITED).and_then(|rest| rest.split('.').next()?.parse().ok());
        } else if heading(output, "task_id: ").is_some() {
            reply.ending = Ending::Background;
        } else {
            reply.exit_code = Some(0);
        }
        if !is_error || reply.exit_code.is_some() {
            return (reply, output.to_owned());
        }
    }
    if !is_error {
        // A search that finds nothing says so only in the message.
        return (reply, if output.is_empty() { message } else { output }.to_owned());
    }
    let text = [message, output].join("\n").trim().to_owned();
    // A hook gives its reason in its own words.
    if returned.display.is_some_and(|shown| shown.get().contains("\"Hook blocked\"")) {
        reply.ending = Ending::Fault(Fault::Denied);
    } else if names_missing_tool(&text) {
        reply.ending = Ending::Fault(Fault::Failed(ErrorClass::UnknownTool));
    } else if FILE_TOOLS.contains(&tool) && MISSING.iter().any(|words| text.contains(words)) && !is_known_error(&text) {
        reply.ending = Ending::Fault(Fault::Failed(ErrorClass::NotFound));
    }
    (reply, text)
}

/// The name of the sub-agent that a call started or resumed.
pub(super) fn subagent<'a>(tool: &str, text: &'a str) -> Option<&'a str> {
    heading(text, "agent_id: ").filter(|_| tool == "Agent")
}

fn heading<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().take(HEADING_LINES).find_map(|line| line.strip_prefix(label)).map(str::trim)
}
