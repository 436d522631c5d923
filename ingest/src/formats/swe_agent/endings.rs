//! How a call ended, which only its output shows.

use tracewheel_store::ErrorClass::{self, BadArguments, EditMismatch, NotFound, ServiceError, Timeout, TooLarge};

use super::commands::BASH;
use crate::evidence::Ending;
use crate::meaning::{Fault, shows_failure};

/// How the agent's own tools start a refusal, and what else its first line holds. The first that fits decides.
/// These words are too common for the rule tables, which class the refusals that have no class here.
const REFUSALS: [(&str, &str, Option<ErrorClass>); 22] = [
    ("Your proposed edit", "", None),
    ("No replacement was performed", "", None),
    ("File already exists at", "", None),
    ("The path ", "", None),
    ("Your edit was not applied", "", Some(EditMismatch)),
    ("Your search and replace strings are the same", "", Some(EditMismatch)),
    ("Warning: File '", "already exists", Some(EditMismatch)),
    ("Error: File '", "already exists", Some(EditMismatch)),
    ("Error: ", " not found", Some(NotFound)),
    ("Error: ", " is a directory", Some(NotFound)),
    ("File ", " not found", Some(NotFound)),
    ("Directory ", " not found", Some(NotFound)),
    ("The parent directory ", "", Some(NotFound)),
    ("More than ", "narrow your search", Some(TooLarge)),
    ("Ran into ", " while trying to ", Some(ServiceError)),
    ("Error: ", "", Some(BadArguments)),
    ("Usage: ", "", Some(BadArguments)),
    ("usage: ", "", Some(BadArguments)),
    ("Invalid `", "", Some(BadArguments)),
    ("Parameter `", "", Some(BadArguments)),
    ("The `view_range` parameter", "", Some(BadArguments)),
    ("No file open", "", Some(BadArguments)),
];

pub(super) fn of(tool: &str, output: &str) -> Ending {
    let failed = |class| Ending::Fault(Fault::Failed(class));
    let output = output.trim();
    let is_stopped = output.starts_with("The command '") && output.contains("was cancelled because it took more than");
    if is_stopped || output.contains("\nEXECUTION TIMED OUT") || output.starts_with("EXECUTION TIMED OUT") {
        return failed(Timeout);
    }
    let line = output.lines().next().unwrap_or_default();
    let refusal = REFUSALS.iter().find(|(opening, words, _)| line.starts_with(opening) && line.contains(words));
    match refusal.filter(|_| tool != BASH) {
        Some((_, _, class)) => class.map_or(Ending::Error, failed),
        None if shows_failure(output) && tool == BASH => Ending::Error,
        // The tool is not installed, or its script broke.
        None if shows_failure(output) => failed(ErrorClass::NonzeroExit),
        None => Ending::Done,
    }
}
