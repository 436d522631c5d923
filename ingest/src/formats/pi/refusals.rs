//! Tells a call that an extension stopped from one that failed. pi logs both as an error, and an extension words its
//! reason as it likes. It can also replace any tool, so unknown words alone show nothing.

use super::results::SHELLS;
use crate::HashSet;
use crate::evidence::{Ending, Reply};
use crate::meaning::{Fault, is_known_error};

/// How pi's own tools say that they succeeded. Their errors are all known.
const SUCCESSES: [(&str, &str); 2] = [("edit", "Successfully replaced "), ("write", "Successfully wrote ")];
/// How those of their errors begin that the rules may have no class for.
const UNCLASSED: [&str; 4] =
    ["Could not edit file: ", "Could not check ", "Cannot preserve unchanged", "Replacement range is outside"];

#[derive(Clone, Default)]
pub(super) struct Refusals {
    /// The tools whose failures cannot pass for a refusal: the log times their runs, or they are pi's own.
    known: HashSet<String>,
}

impl Refusals {
    /// Takes each result in the order of the log. Later versions of pi give a duration for every call that ran.
    pub(super) fn mark(&mut self, tool: &str, text: &str, reply: &mut Reply) {
        let is_own_success = SUCCESSES.iter().any(|(own, opening)| *own == tool && text.starts_with(opening));
        if reply.duration_ms.is_some() || is_own_success {
            self.known.insert(tool.to_owned());
        } else if reply.ending == Ending::Error && reply.exit_code.is_none() && !is_failure(text) {
            // Whoever made the shell, a command that ran and failed says how it exited.
            let has_not_run = SHELLS.contains(&tool) && !text.to_ascii_lowercase().contains("exit");
            if has_not_run || self.known.contains(tool) {
                reply.ending = Ending::Fault(Fault::Denied);
            }
        }
    }
}

/// Whether the words are those of the system, of pi, or of anything else that the rules know.
fn is_failure(text: &str) -> bool {
    let code = text.split(':').next().unwrap_or_default();
    let is_systems = code.starts_with('E') && code.bytes().all(|byte| byte.is_ascii_uppercase());
    is_systems || text.is_empty() || UNCLASSED.iter().any(|opening| text.starts_with(opening)) || is_known_error(text)
}
