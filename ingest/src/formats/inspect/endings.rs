//! How a call ended. Inspect names the kind of a tool's error, and drops a command's exit code.

use tracewheel_store::ErrorClass::{BadArguments, NonzeroExit, NotFound, ServiceError, Timeout, TooLarge, UnknownTool};

use super::wire::Failure;
use crate::evidence::{Ending, Reply};
use crate::meaning::{Fault, shows_failure};

/// Any other kind is a tool's own error, whose class is read from its text.
const KINDS: [(&str, Fault); 10] = [
    ("approval", Fault::Denied),
    ("cancelled", Fault::Cancelled),
    ("file_not_found", Fault::Failed(NotFound)),
    ("is_a_directory", Fault::Failed(NotFound)),
    ("limit", Fault::Failed(TooLarge)),
    ("output_limit", Fault::Failed(TooLarge)),
    ("parsing", Fault::Failed(BadArguments)),
    ("permission", Fault::Failed(ServiceError)),
    ("sandbox_unavailable", Fault::Failed(ServiceError)),
    ("timeout", Fault::Failed(Timeout)),
];

/// The reply, and its output with the error before it.
pub(super) fn of(tool: &str, error: Option<&Failure>, output: String) -> (Reply, String) {
    let mut reply = Reply::flagged(error.is_some());
    let Some(Failure { kind, message }) = error else {
        match tool {
            "bash" if shows_failure(&output) => reply.ending = Ending::Error,
            "python" if shows_failure(&output) => reply.ending = Ending::Fault(Fault::Failed(NonzeroExit)),
            _ => {}
        }
        return (reply, output);
    };
    if *message == format!("Tool {tool} not found") {
        reply.ending = Ending::Fault(Fault::Failed(UnknownTool));
    } else if let Some((_, fault)) = KINDS.into_iter().find(|(known, _)| *known == kind.as_str()) {
        reply.ending = Ending::Fault(fault);
    }
    (reply, if output.starts_with(message.as_str()) { output } else { format!("{message}\n{output}") })
}
