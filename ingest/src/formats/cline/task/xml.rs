//! Calls that the model writes into its text, as `<read_file><path>a.py</path></read_file>`.
//!
//! Nothing in them is escaped, so they are no XML that a parser would take. Like the agents, this goes by tags alone.

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::formats::json::between;

/// Any other element is prose, as it is to the agents.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "access_mcp_resource", "act_mode_respond", "apply_diff", "apply_patch", "ask_followup_question",
    "attempt_completion", "browser_action", "codebase_search", "condense", "delete_file", "edit_file",
    "execute_command", "fast_edit_file", "fetch_instructions", "generate_explanation", "generate_image",
    "insert_content", "list_code_definition_names", "list_files", "load_mcp_documentation", "new_rule", "new_task",
    "plan_mode_respond", "plan_mode_response", "read_file", "replace_in_file", "report_bug", "run_slash_command",
    "search_and_replace", "search_files", "summarize_task", "switch_mode", "update_todo_list", "use_mcp_tool",
    "use_skill", "use_subagents", "web_fetch", "web_search", "write_to_file",
];
/// These hold a file's text, which can have the closing tag in it.
const FILE_TEXTS: [&str; 3] = ["content", "diff", "args"];

pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) body: &'a str,
    pub(super) is_closed: bool,
}

/// The text before the first tag whose name passes, that name, and the text after the tag.
fn next_tag(text: &str, passes: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    text.match_indices('<').find_map(|(at, _)| {
        let rest = &text[at + 1..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let (name, rest) = rest.split_at(length);
        let rest = rest.strip_prefix('>').filter(|_| length > 0 && passes(name))?;
        Some((&text[..at], name, rest))
    })
}

/// The prose, and the calls.
pub(super) fn split(mut text: &str) -> (String, Vec<Element<'_>>) {
    let (mut prose, mut calls) = (String::new(), Vec::new());
    while let Some((before, name, rest)) = next_tag(text, |name| TOOLS.contains(&name)) {
        let closed = rest.split_once(&format!("</{name}>"));
        let (body, after) = closed.unwrap_or((rest, ""));
        prose.push_str(before);
        calls.push(Element { name, body, is_closed: closed.is_some() });
        text = after;
    }
    (prose + text, calls)
}

fn fields(mut body: &str) -> Vec<(&str, &str)> {
    let mut fields = Vec::new();
    while let Some((_, name, rest)) = next_tag(body, |_| true) {
        let close = format!("</{name}>");
        let is_text = FILE_TEXTS.contains(&name);
        let closed = if is_text { rest.rsplit_once(&close) } else { rest.split_once(&close) };
        let (value, after) = closed.unwrap_or((rest, ""));
        fields.push((name, if is_text { value.trim_matches(['\r', '\n']) } else { value.trim() }));
        body = after;
    }
    fields
}

pub(super) fn arguments(body: &str) -> Value {
    let mut arguments = Map::new();
    for (name, value) in fields(body) {
        match name {
            "args" => arguments.insert("files".to_owned(), value.split("<file>").skip(1).map(file).collect()),
            _ => arguments.insert(name.to_owned(), value.into()),
        };
    }
    arguments.into()
}

/// One of the files that Roo Code reads or edits in a single call.
fn file(body: &str) -> Value {
    let mut file = Map::new();
    for name in ["path", "line_range"] {
        if let Some(value) = between(body, &format!("<{name}>"), &format!("</{name}>")) {
            file.insert(name.to_owned(), value.trim().into());
        }
    }
    let diffs = body.split("<content>").skip(1).filter_map(|rest| rest.split("</content>").next());
    let diff = diffs.map(|diff| diff.trim().trim_start_matches("<![CDATA[").trim_end_matches("]]>")).join("\n");
    if !diff.is_empty() {
        file.insert("diff".to_owned(), diff.into());
    }
    file.into()
}
