//! What Cursor's formats share: how they give a call's arguments, its output and an edit's lines.

use serde_json::{Value, json};

use crate::evidence::{Head, session_id};
use crate::formats::loose::filled;
use crate::formats::mcp;

const AGENT: &str = "cursor";
/// What Cursor adds to the model's arguments for its own use.
#[rustfmt::skip]
const ADDED: &[&str] = &[
    "adminCommandDenylist", "charsLimit", "classifierResult", "closeStdin", "cloudAgentEdit", "commandDescription",
    "conversationId", "effectiveUri", "fileOutputThresholdBytes", "hardTimeout", "hasInputRedirect",
    "hasOutputRedirect", "noCodeblock", "parsingResult", "requestedSandboxPolicy", "requestId", "simpleCommands",
    "skipApproval", "timeoutBehavior", "toolCallId",
];
/// The fields of a result that hold its text, the fullest first.
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "modelVisibleErrorMessage", "modelVisibleError", "errorMessage", "error", "reason", "interleavedOutput", "output",
    "content", "contents", "message",
];

pub(super) fn head(id: &str, parent: Option<&str>) -> Head {
    Head::new(AGENT, id).with_parent(parent.map(store_id))
}

pub(super) fn store_id(id: &str) -> String {
    session_id(AGENT, id)
}

pub(super) fn mcp_tool(server: &Value, tool: &Value) -> Option<String> {
    Some(mcp::name(filled(server)?, filled(tool)?))
}

/// The model's own arguments, as JSON text.
pub(super) fn own_arguments(arguments: &Value) -> Option<String> {
    let is_unset = |name: &str, value: &Value| value == "" && matches!(name, "cwd" | "workingDirectory");
    let mut fields = arguments.as_object()?.clone();
    fields.retain(|name, value| !ADDED.contains(&name.as_str()) && !is_unset(name, value));
    Some(Value::Object(fields).to_string())
}

/// A result's text, or else the result itself as JSON. A command's is only what it printed.
pub(super) fn output(result: &Value, is_command: bool) -> Option<String> {
    let named = TEXTS.iter().find_map(|field| filled(&result[*field])).or(result.as_str());
    match named {
        Some(text) => Some(text.to_owned()),
        None if is_command => Some(["stdout", "stderr"].iter().filter_map(|field| result[*field].as_str()).collect()),
        None => result.is_object().then(|| result.to_string()),
    }
}

/// The arguments of an edit that logs only its path, made from the file's text before and after it. What is the
/// same at both ends is left out, but for a line that shows that the file was not empty.
pub(super) fn edit_between(path: &str, before: &str, after: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (start, end) = (start.saturating_sub(1), end.saturating_sub(1));
    let [old, new] = [old, new]
        .map(|lines| lines[start..lines.len() - end].iter().flat_map(|line| [*line, "\n"]).collect::<String>());
    json!({"path": path, "old_string": old, "new_string": new}).to_string()
}

/// The arguments of an edit, made from the lines of its diff, each with its sign: `+`, `-` or a space.
pub(super) fn edit_of_diff<'a>(path: &str, lines: impl Iterator<Item = (char, &'a str)>) -> String {
    let (mut before, mut after) = (String::new(), String::new());
    for (sign, line) in lines {
        if matches!(sign, '-' | ' ') {
            before.extend([line, "\n"]);
        }
        if matches!(sign, '+' | ' ') {
            after.extend([line, "\n"]);
        }
    }
    // The diff of a new file removes one empty line.
    edit_between(path, if before == "\n" { "" } else { &before }, &after)
}
