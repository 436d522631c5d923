//! Whether a result is an error, where no flag says so.

use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::ErrorClass;

use super::errors::{self, Fault};
use super::shell::output::failed_program;

/// How errors open, in lower case. Only a result's start counts, since a file or a log can mention any error.
const OPENINGS: [&str; 17] = [
    "api error:",
    "mcp error ",
    "### error\n",
    "error performing",
    "error executing",
    "error calling",
    "error running",
    "error invoking",
    "an error occurred while",
    "unknown tool",
    "invalid input for tool",
    "ai_invalidtoolinputerror",
    "ai_nosuchtoolerror",
    "tool error",
    "[error]",
    "<tool_use_error>",
    "traceback (most recent call last)",
];
/// How the first word of `Error: …` or `KeyError: …` ends.
const LABELS: [&str; 2] = ["error:", "exception:"];
const OPENING_BYTES: usize = 64;

#[derive(Deserialize)]
struct Report {
    error: Value,
}

pub(crate) fn reads_as_error(output: &str) -> bool {
    let output = output.trim_start();
    if output.starts_with('{') {
        return serde_json::from_str(output).is_ok_and(|Report { error }| match error {
            Value::String(message) => !message.is_empty(),
            Value::Object(details) => !details.is_empty(),
            other => other == true,
        });
    }
    let start = output[..output.floor_char_boundary(OPENING_BYTES)].to_ascii_lowercase();
    let first_word = start.split_whitespace().next().unwrap_or_default();
    // `grep` prints `path:line:text`, whose text can be such a label.
    let is_label = first_word.matches(':').count() == 1 && LABELS.iter().any(|label| first_word.ends_with(label));
    is_label || OPENINGS.iter().any(|opening| start.starts_with(opening))
}

/// Whether the rules have a class for this text of an error.
pub(crate) fn is_known_error(text: &str) -> bool {
    errors::by_agent_words(text).or_else(|| errors::by_common_words(text)).is_some()
}

/// Whether the output of a command whose exit code is lost shows that it failed. Most failures do not show.
pub(crate) fn shows_failure(output: &str) -> bool {
    let output = output.trim();
    output.starts_with("Traceback (most recent call last)") || failed_program(output).is_some()
}

/// What a short result would mean that was reported as a success. Whether to believe it depends on the tool.
pub(super) fn fault(output: &str) -> Option<Fault> {
    if errors::is_refusal(output) {
        return Some(Fault::Denied);
    }
    reads_as_error(output).then(|| errors::by_common_words(output).unwrap_or(Fault::Failed(ErrorClass::ServiceError)))
}

#[cfg(test)]
mod tests {
    use super::reads_as_error;

    #[test]
    fn only_a_result_that_opens_as_an_error_is_one() {
        for error in ["Error: no seats", " KeyError: 'id'", "Error executing tool", r#"{"error": "no such order"}"#] {
            assert!(reads_as_error(error), "{error}");
        }
        for fine in ["", "Error handling guide", "0 errors", "a.log:3:Error: x", r#"{"error": null, "rows": 2}"#] {
            assert!(!reads_as_error(fine), "{fine}");
        }
    }
}
