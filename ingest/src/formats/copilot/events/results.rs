//! How a call ended, and its output without the note that the CLI adds to a command's.

use tracewheel_store::ErrorClass;

use super::wire::Row;
use crate::evidence::{Ending, Reply};
use crate::meaning::Fault;

const SHELLS: [&str; 4] = ["bash", "powershell", "read_bash", "read_powershell"];
const CODES: [(&str, Fault); 3] =
    [("denied", Fault::Denied), ("rejected", Fault::Denied), ("timeout", Fault::Failed(ErrorClass::Timeout))];
/// How an error begins, and words within it. They are too common to be trusted from other agents.
const ERRORS: [(&str, &str, ErrorClass); 5] = [
    ("No match found", "", ErrorClass::EditMismatch),
    ("Multiple matches found", "", ErrorClass::EditMismatch),
    ("Path ", "already exists", ErrorClass::EditMismatch),
    ("Parent directory ", "does not exist", ErrorClass::NotFound),
    ("Tool '", "' does not exist", ErrorClass::UnknownTool),
];

pub(super) struct Outcome {
    pub(super) reply: Reply,
    pub(super) output: Option<String>,
    /// The shell in which the command runs on.
    pub(super) shell: Option<String>,
}

pub(super) fn of(tool: &str, row: &Row) -> Outcome {
    let error = row.inner("error");
    let output = error.get::<String>("message").or_else(|| row.inner("result").get("content"));
    let reply = row.data.get::<bool>("success").map(|success| Reply::flagged(!success)).unwrap_or_default();
    let mut outcome = Outcome { reply, output: None, shell: None };
    let text = output.as_deref().unwrap_or_default();
    if outcome.reply.ending == Ending::Error {
        let by_code = CODES.iter().find(|(code, _)| error.is("code", &[*code])).map(|(_, fault)| *fault);
        let by_words = ERRORS.iter().find(|(start, within, _)| text.starts_with(start) && text.contains(within));
        let fault = by_code.or(by_words.map(|(.., class)| Fault::Failed(*class)));
        outcome.reply.ending = fault.map_or(Ending::Error, Ending::Fault);
    } else if let Some((printed, note)) = split_note(text).filter(|_| SHELLS.contains(&tool)) {
        // A command is a success whatever its exit code.
        outcome.reply.exit_code = note.rsplit_once("with exit code ").and_then(|(_, code)| code.parse().ok());
        if outcome.reply.exit_code.is_some() {
            outcome.output = Some(printed.to_owned());
        } else if note.starts_with("command ") && (note.contains("still running") || note.contains("background")) {
            let shell = note.split_once("d: ").and_then(|(_, rest)| rest.split(' ').next());
            outcome.reply.ending = Ending::Background;
            (outcome.output, outcome.shell) = (Some(printed.to_owned()), shell.map(str::to_owned));
        }
    }
    outcome.output = outcome.output.take().or(output);
    outcome
}

/// The note is the last line: `<shellId: 0 completed with exit code 1>`, or
/// `<command with shellId: 2 is still running after 30 seconds>`.
fn split_note(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end();
    let (printed, last) = text.rsplit_once('\n').unwrap_or(("", text));
    Some((printed, last.strip_prefix('<')?.strip_suffix('>')?))
}
