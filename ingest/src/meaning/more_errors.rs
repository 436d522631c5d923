//! The words of the agents in editors, the other command-line agents and the benchmark harnesses.
//!
//! They are trusted from any tool of any agent, so each must be too particular for a command to print by chance.

use tracewheel_store::ErrorClass::{self, *};

pub(super) const DENIALS: &[&str] = &[
    "The user denied this operation",
    "The user chose to skip",
    "The user has declined to run this tool",
    "The user rejected this tool call",
    "\" was not approved",
    "call was not approved",
    "call is rejected by the user",
    "was rejected by the user",
    "was not run because",
    "Shell blocked by hook",
    "Tool execution was blocked",
    "is blocked by the .clineignore",
    "is blocked by the .rooignore",
    "Qwen Code requires permission to use",
];

pub(super) const CANCELLATIONS: &[&str] = &[
    "The user cancelled the tool call",
    "canceled by the user",
    "] was not executed because",
    "Skipped due to queued user message",
];

#[rustfmt::skip]
pub(super) const FAILURES: &[(ErrorClass, &[&str])] = &[
    (BadArguments, &[
        "Your input to the tool was invalid",
        "Invalid input path:",
        "\": Required",
        "failed with message: Reasoning effort",
        "Missing value for required parameter",
        "Invalid JSON argument used with",
        "Validation failed for tool",
        "is beyond end of file",
        "Error parsing JSON arguments",
        "Error validating JSON arguments",
        "Error validating args",
        "is not an absolute path",
        "should be an absolute path",
        "is expected to be one of",
        "Invalid `view_range`",
        "Invalid `insert_line`",
        "Usage: edit ",
        // The edit was refused, as the file would not have parsed.
        "Your proposed edit has introduced",
    ]),
    (UnknownTool, &[
        "' not found. Available tools",
        "ERROR: The tool \"",
        // Roo offers each of its modes only some of the tools.
        "_file\" is not allowed in ",
        "_files\" is not allowed in ",
        "_diff\" is not allowed in ",
        "_command\" is not allowed in ",
    ]),
    (EditMismatch, &[
        "String replacement failed",
        "Invalid context at character",
        "File already exists. You must",
        "File already exists at",
        "does not match anything in the file",
        "No sufficiently similar match found",
        "Could not find the exact text",
        "Could not find edits[",
        "occurrences of the text in",
        "occurrences of edits[",
        "The replacement produced identical content",
        "No replacements were made",
    ]),
    (NotRead, &[
        "has not been read in this session",
    ]),
    (NotFound, &[
        "Unable to resolve nonexistent file",
        "does not exist. Please provide a valid path",
        "not found. Use load()",
    ]),
    (Timeout, &[
        "Command killed by timeout",
    ]),
    (ServiceError, &[
        "Error decoding bytes to",
    ]),
];
