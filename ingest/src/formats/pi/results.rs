//! How a call ended, and its output without the agent's closing line.

use tracewheel_store::ErrorClass;

use crate::evidence::{Ending, Reply};
use crate::formats::json::{Shape, Str};
use crate::meaning::{Fault, names_missing_tool};

pub(super) const SHELLS: [&str; 3] = ["bash", "exec", "powershell"];
const TIMED_OUT: Ending = Ending::Fault(Fault::Failed(ErrorClass::Timeout));
/// How the last line begins of a command that did not succeed, with the ending if that says more than the flag.
const CLOSINGS: [(&str, Option<Ending>); 5] = [
    ("Command exited with code ", None),
    ("Process exited with ", None),
    ("Command terminated without", None),
    ("Command aborted", Some(Ending::Fault(Fault::Cancelled))),
    ("Command timed out", Some(TIMED_OUT)),
];
/// Openings that are too common to be trusted from any other agent.
const OWN_ERRORS: [(&str, Fault); 8] = [
    ("Operation aborted", Fault::Cancelled),
    ("Invalid timeout: ", Fault::Failed(ErrorClass::BadArguments)),
    ("Path not found: ", Fault::Failed(ErrorClass::NotFound)),
    ("Working directory does not exist", Fault::Failed(ErrorClass::NotFound)),
    ("Custom shell path not found", Fault::Failed(ErrorClass::ServiceError)),
    ("No bash shell found", Fault::Failed(ErrorClass::ServiceError)),
    ("No PowerShell executable found", Fault::Failed(ErrorClass::ServiceError)),
    ("The powershell tool is only available", Fault::Failed(ErrorClass::ServiceError)),
];
/// What pi says of a tool that only a script may call.
const ONLY_IN_SCRIPTS: &str = " is not available as a direct tool call";
/// By OpenClaw's `details.status`, which can tell of a failure that is not flagged.
const STATUSES: [(&[&str], Ending); 3] = [
    (&["error", "failed"], Ending::Error),
    (&["forbidden", "blocked", "approval-unavailable"], Ending::Fault(Fault::Denied)),
    (&["approval-pending"], Ending::Unknown),
];

/// `details` are OpenClaw's. In pi they are an extension's own, and mean nothing that is known.
pub(super) fn read(tool: &str, text: &str, is_error: bool, details: Option<&Shape>) -> (Reply, String) {
    let (mut reply, is_shell) = (Reply::flagged(is_error), SHELLS.contains(&tool));
    match details {
        Some(details) => add_details(&mut reply, details, is_shell),
        None => reply.exit_code = (is_shell && !is_error).then_some(0),
    }
    let error = details.and_then(|details| details.get::<Str>("error")).filter(|_| reply.ending == Ending::Error);
    let text = error.as_deref().unwrap_or(text);
    let output = if is_shell { without_closing(text, &mut reply) } else { None };
    if output.is_none() && reply.ending == Ending::Error && reply.exit_code.is_none() {
        reply.ending = own_fault(text).map_or(Ending::Error, Ending::Fault);
    }
    let output = output.unwrap_or(text);
    (reply, if is_shell && output.trim() == "(no output)" { String::new() } else { output.to_owned() })
}

fn add_details(reply: &mut Reply, details: &Shape, is_shell: bool) {
    if let Some((_, ending)) = STATUSES.iter().find(|(words, _)| details.is("status", words)) {
        reply.ending = *ending;
    }
    if is_shell {
        (reply.exit_code, reply.duration_ms) = (details.get("exitCode"), details.get("durationMs"));
        reply.duration_ms = reply.duration_ms.filter(|ms| (0..=i64::from(u32::MAX)).contains(ms));
        if details.get::<bool>("timedOut") == Some(true) {
            reply.ending = TIMED_OUT;
        } else if details.is("status", &["running"]) {
            reply.ending = Ending::Background;
        }
    }
}

/// None where there is no such line. A command that succeeds can print one itself.
fn without_closing<'a>(text: &'a str, reply: &mut Reply) -> Option<&'a str> {
    let text = text.trim_end();
    let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let has_failed = reply.ending == Ending::Error || reply.exit_code.is_some_and(|code| code != 0);
    if !has_failed {
        return (last == "Process exited with code 0.").then_some(before);
    }
    let last = last.trim_start_matches('(');
    let (rest, ending) = CLOSINGS.iter().find_map(|(words, ending)| Some((last.strip_prefix(words)?, *ending)))?;
    reply.exit_code = reply.exit_code.or_else(|| rest.trim_end_matches(')').parse().ok());
    if reply.ending == Ending::Error {
        reply.ending = ending.unwrap_or(Ending::Error);
    }
    Some(before)
}

fn own_fault(text: &str) -> Option<Fault> {
    let own = OWN_ERRORS.iter().find(|(words, _)| text.starts_with(words)).map(|(_, fault)| *fault);
    let is_missing = names_missing_tool(text) || (text.starts_with("Tool ") && text.contains(ONLY_IN_SCRIPTS));
    own.or(is_missing.then_some(Fault::Failed(ErrorClass::UnknownTool)))
}
