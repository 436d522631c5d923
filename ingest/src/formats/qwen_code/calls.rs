//! How a call ended, and its output without what Qwen Code wraps it in.

use tracewheel_store::ErrorClass;

use super::wire::{CallResult, Event, Function};
use crate::evidence::{Ending, Reply};
use crate::formats::gemini::command_output;
use crate::formats::json::{Shape, Str, parse};
use crate::meaning::Fault;

const SHELL: &str = "run_shell_command";
const SUBAGENTS: [&str; 2] = ["agent", "task"];
const REFUSAL: &str = "User did not allow";
const INTERRUPTED: &str = "canceled by the user";
/// What the shell tool says, with the status `success`, of a command that did not reach its end.
const UNFINISHED: [(&str, Ending); 2] = [("Command timed out", Ending::Error), ("Background ", Ending::Background)];

pub(super) fn result(answer: &Function, about: Option<&CallResult>) -> (Reply, Option<String>) {
    let fields = parse::<Shape>(answer.response).unwrap_or_default();
    let error = fields.get::<Str>("error");
    let status = about.and_then(|about| about.status.as_deref());
    let mut reply = Reply::flagged(status.map_or(error.is_some(), |status| status != "success"));
    let text = error.or_else(|| fields.get("output"));
    let mut output = text.as_deref().or(answer.response.map(|response| response.get()));

    if status == Some("cancelled") {
        let is_refused = output.is_some_and(|text| text.contains(REFUSAL));
        reply.ending = Ending::Fault(if is_refused { Fault::Denied } else { Fault::Cancelled });
    } else if SUBAGENTS.contains(&&*answer.name) {
        // The call succeeds however its sub-agent ends.
        let shown = parse::<Shape>(about.and_then(|about| about.result_display)).unwrap_or_default();
        if shown.is("status", &["cancelled"]) {
            reply.ending = Ending::Fault(Fault::Cancelled);
        } else if shown.is("status", &["failed"]) {
            reply.ending = Ending::Fault(Fault::Failed(ErrorClass::ServiceError));
        }
    } else if let Some(report) = output.filter(|_| &*answer.name == SHELL) {
        match UNFINISHED.iter().find(|(words, _)| report.starts_with(words)) {
            Some((_, ending)) => reply.ending = *ending,
            None => output = Some(command_output(report, &mut reply)),
        }
    }
    (reply, output.map(str::to_owned))
}

/// An event has neither a call's output nor a command's exit code.
pub(super) fn reported(event: &Event) -> Reply {
    let ending = match &*event.status {
        _ if event.decision.as_deref() == Some("reject") => Ending::Fault(Fault::Denied),
        _ if event.error.as_deref().is_some_and(|error| error.contains(INTERRUPTED)) => Ending::Fault(Fault::Cancelled),
        "cancelled" => Ending::Fault(Fault::Cancelled),
        "error" => Ending::Error,
        // A command that exits with an error is a success too.
        "success" if &*event.function_name != SHELL => Ending::Done,
        _ => Ending::Unknown,
    };
    Reply { ending, is_native_error: Some(&*event.status != "success"), ..Reply::default() }
}
