//! The words in which agents say that a call did not succeed.
//!
//! They are trusted from any tool of any agent, so each must be too particular for a command to print by chance.

use tracewheel_store::ErrorClass::{self, *};

#[rustfmt::skip]
pub(super) const DENIALS: &[&str] = &[
    "doesn't want to proceed", "doesn't want to take this action", "requires approval", "require approval",
    "requested permissions to", "has been denied", "was blocked. For security", "denied by the Claude Code",
    "Permission for this action", "Permission for this tool use", "Permission denied by", "Blocked by hook",
    "PreToolUse:", "Hook PreToolUse", "operation blocked by hook", "User rejected", "rejected by user",
    "patch rejected", "Rejected(", "policy forbids", "approval policy is", "denied by policy", "User denied execution",
    "User did not allow", "[Operation Cancelled] Reason: User denied",
    "[Operation Cancelled] Reason: User did not allow", "specified a rule which prevents you",
    "rejected permission to use", "user dismissed", "The user denied this edit", "The user denied this patch",
    "User denied the tool execution", "\" was denied by user", "\" is disabled by policy",
    "was blocked by a runtime hook", "Command execution blocked by CLINE_", "Changes were rejected by the user",
    "User declined to update the todo", "The user denied this operation", "The user chose to skip",
    "Permission denied and could not request permission", "Denied by preToolUse hook", "Tool execution denied: ",
    "is configured to be ignored by Copilot", "The user has declined to run this tool",
    "The user rejected this tool call", "\" was not approved", "call was not approved", "call is rejected by the user",
    "was rejected by the user", "was not run because", "Shell blocked by hook", "Exec denied (", "exec denied: ",
    "Plan mode is active. You may only", "Tool execution was blocked", "is blocked by the .clineignore",
    "is blocked by the .rooignore", "Qwen Code requires permission to use",
];

#[rustfmt::skip]
pub(super) const CANCELLATIONS: &[&str] = &[
    "Sibling tool call errored", "Cancelled: parallel tool call", "[Request interrupted by user", "Interrupted by user",
    "aborted by user", "Tool execution aborted", "[Operation Cancelled]", "[Tool call interrupted",
    "Task was interrupted before this tool call", "Tool execution was interrupted before",
    "Tool execution was cancelled because", "Tool execution cancelled by user", "Command was cancelled by the user",
    "Command failed: Command was aborted", "Command failed: Command execution aborted",
    "Interrupted by the user to make a correction", "The user cancelled the tool call",
    "or a previous tool was interrupted", "canceled by the user", "] was not executed because",
    "Skipped due to queued user message", "Stop button pressed. The action has not been executed",
    "Tool call cancelled by interrupt", "Tool call interrupted before completion", "The user manually interrupted",
    "Tool skipped because a previous",
];

#[rustfmt::skip]
pub(super) const FAILURES: &[(ErrorClass, &[&str])] = &[
    (BadArguments, &[
        "InputValidationError", "failed to parse function arguments", "invalid patch", "invalid hunk",
        "handler received", "params must", "params/", "called with invalid arguments", "Path must be absolute",
        "File path must be absolute", "Your input to the tool was invalid", "Invalid input path:",
        "is outside of the workspace, and not open", "Line numbers are 1-indexed", "Cannot read image files with",
        "Invalid line. Consider splitting each change", "File Error: Duplicate Path",
        "Applying patch failed with error: Invalid patch", "Applying patch failed with error: Invalid Line",
        "Applying patch failed with error: Invalid Add File", "Applying patch failed with error: Unknown Line",
        "Applying patch failed with error: Missing End Patch", "\": Required", "failed with message: Reasoning effort",
        "Missing value for required parameter", "' parameter was empty", "missing nativeArgs", "; received keys: ",
        "Invalid file range: ", "Invalid insert_line: ", "Invalid JSON argument used with",
        "Validation failed for tool", "Edit tool input is invalid", "oldText must not be empty",
        "the response hit the output token limit", "Invalid args for tool \"", "starts with '**' which is not allowed",
        "` is outside the workspace", "is beyond end of file", "Error parsing JSON arguments",
        "Error validating JSON arguments", "Error validating args", "is not an absolute path",
        "should be an absolute path", "is expected to be one of", "Invalid `view_range`", "Invalid `insert_line`",
        "` is required for command: ", "Error validating tool '", "Cannot execute multiple commands at once",
        "No previous running command to ", "Usage: edit ",
        // The edit was refused, as the file would not have parsed.
        "Your proposed edit has introduced",
    ]),
    (UnknownTool, &[
        "No such tool available", "Unknown skill", "unsupported call", "unsupported custom tool call",
        "TypeError: tools.", " is unavailable in ", "not found in registry", "\" not found. Did you mean",
        "\" not found. Available skills", "call unavailable tool", "' not found. Available agents",
        "Unknown agent type", "is not a prompt-based skill", "cannot be used with Skill tool",
        "' not found. Available tools", "' not found. Available: [", "ERROR: The tool \"",
        "' is not available in PLAN MODE", "Every tool this session can load", "is currently disabled by the user",
        // Gemini CLI lists the skills in its tool's schema.
        "params/name must be equal to one of the allowed values",
        // Roo offers each of its modes only some of the tools.
        "_file\" is not allowed in ", "_files\" is not allowed in ", "_diff\" is not allowed in ",
        "_command\" is not allowed in ",
    ]),
    (EditMismatch, &[
        "String to replace not found", "matches of the string to replace", "No changes to make",
        "Failed to find expected lines", "Failed to find context", "Could not find an exact match",
        "0 occurrences found", "occurrence but found", "occurrences but found", "No changes to apply",
        "Could not find oldString", "oldString not found", "Found multiple matches for oldString",
        "No replacement was performed", "String not found in file", "file already exists", "String replacement failed",
        "Invalid context at character", "Invalid EOF context at character", "File Error: File already exists",
        "The string to replace was not found", "The string to replace was found multiple",
        "File already exists. You must", "File already exists at", "does not match anything in the file",
        "No sufficiently similar match found", "Unable to apply diff to file", "No match found in file",
        "Occurrence count mismatch", "No replacement performed: ", "The text to replace was not found",
        "No match found for the specified text", "to identify a unique match", "Could not find the exact text",
        "Could not find edits[", "Merge them into one edit", "occurrences of the text in", "occurrences of edits[",
        "The replacement produced identical content", "No replacements were made", "Invalid `new_str` parameter",
    ]),
    (NotRead, &[
        "has not been read yet", "You must read", "has not been read in this session",
        "has not been read by this agent",
    ]),
    (StaleFile, &[
        "modified since read", "modified since it was last read", "unexpectedly modified", "modified externally since",
        "modified on disk since this agent",
    ]),
    (NotFound, &[
        "File does not exist", "Path does not exist", "Directory does not exist", "Failed to read file to",
        "execution error: No such file", "Unable to resolve nonexistent file", "File Error: Missing File",
        "does not exist. Please provide a valid path", "not found. Use load()",
    ]),
    (TooLarge, &[
        "exceeds maximum allowed",
    ]),
    (Timeout, &[
        "Command timed out", "The last command <command>", "Command killed by timeout",
        "Command execution timed out after",
    ]),
    (ServiceError, &[
        "Tool permission request failed", "Tool permission stream closed", "Tool result missing due to internal error",
        "Error decoding bytes to", "A restart occurred while this tool was in progress",
        "has not been executed due to a runtime error", "due to a shell integration error", "Failed to run agent: ",
        "\nsubagent error: ",
    ]),
];

/// How pi and Kimi say that they have no tool of some name. It is too plain to be trusted from a command or a server.
pub(crate) fn names_missing_tool(error: &str) -> bool {
    let after_name = error.strip_prefix("Tool ").and_then(|rest| rest.split_once(' '));
    after_name.is_some_and(|(_, rest)| rest.starts_with("not found"))
}
