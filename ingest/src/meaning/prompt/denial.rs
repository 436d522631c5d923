//! Tells whether a person who refused a call also said why.

use super::words::head;

/// An agent's own words come before the person's, and are this long at most.
const NOTICE_BYTES: usize = 400;

/// How an agent opens a refusal, and what it writes just before the person's words.
const REFUSALS: [(&str, &str); 6] = [
    // Cline, Roo Code and Kilo Code.
    ("The user denied this operation", "Feedback:"),
    // Claude Code.
    ("The user doesn't want to", "user said:"),
    ("The user doesn't want to", "reason for the rejection:"),
    ("Permission for this tool use was denied", "user said:"),
    // OpenCode.
    ("The user rejected permission", "following feedback:"),
    // Gemini CLI.
    ("Plan rejected.", "User feedback:"),
];

/// Claude Code writes this in the person's name when they would rather talk about its questions.
const NOT_THE_PERSON: &str = "The user wants to clarify";

/// What the person said, in the result of a call that they refused.
pub fn refusal_reason(output: &str) -> Option<&str> {
    let text = output.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
    let mut refusals = REFUSALS.into_iter().filter(|(opening, _)| text.starts_with(*opening));
    let reason = refusals.find_map(|(_, mark)| Some(text[head(text, NOTICE_BYTES).find(mark)? + mark.len()..].trim()));
    reason.filter(|reason| !reason.is_empty() && !reason.starts_with(NOT_THE_PERSON))
}
