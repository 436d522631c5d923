//! A call's name and arguments, and how it ended. Goose wraps both in a status.

use itertools::Itertools;
use serde_json::Value;
use tracewheel_store::ErrorClass;

use crate::evidence::{Call, Ending, Reply};
use crate::formats::json::parse;
use crate::formats::mcp;
use crate::formats::message_blocks::Block;
use crate::meaning::Fault;

/// It stands for the name of a call that did not parse.
const INVALID: &str = "invalid";
/// In the versions that give it this name, a command that fails is a success like any other.
const OLD_SHELL: &str = "developer__shell";
/// Goose's own extensions. It names their tools as it does an MCP server's.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "apps", "chatrecall", "code_execution", "developer", "dynamic_task", "extensionmanager", "platform", "recipe",
    "router", "skills", "subagent", "subrecipe", "summon", "todo",
];
/// Older versions give these as the result of a call that succeeded.
const NOT_RUN: [&str; 2] = ["The user has declined to run this tool", "Interrupted by the user to make a correction"];
const EXITED: &str = "\n\nCommand exited with code ";

pub(super) fn asked(block: &Block) -> (Call, Option<String>) {
    let wrapped: Value = parse(block.input).unwrap_or_default();
    let name = wrapped["value"]["name"].as_str().unwrap_or(INVALID);
    let is_built_in = name.split_once("__").is_some_and(|(extension, _)| BUILT_IN.contains(&extension));
    let call = Call {
        tool: if is_built_in { name.to_owned() } else { mcp::from_separated(name, "__") },
        native_id: block.id.as_deref().map(str::to_owned),
        omits_result: name == OLD_SHELL,
        ..Call::default()
    };
    (call, wrapped["value"].get("arguments").map(Value::to_string))
}

pub(super) fn ending(tool: &str, block: &Block) -> (Reply, String) {
    let wrapped: Value = parse(block.content).unwrap_or_default();
    let (value, details) = (&wrapped["value"], &wrapped["value"]["structuredContent"]);
    // Older versions have the list by itself. A tool can give its output once for the model and once for the person.
    let parts = value.as_array().or(value["content"].as_array()).into_iter().flatten();
    let is_for_model = |part: &&Value| {
        let audience = part["annotations"]["audience"].as_array();
        audience.is_none_or(|readers| readers.iter().any(|reader| reader == "assistant"))
    };
    let texts = parts.filter(is_for_model).flat_map(|part| [&part["text"], &part["resource"]["text"]]);
    let output = texts.chain([&wrapped["error"]]).filter_map(Value::as_str).join("\n");

    let has_not_run = NOT_RUN.iter().any(|words| output.starts_with(words));
    let mut reply = Reply::flagged(wrapped["status"] == "error" || value["isError"] == true || has_not_run);
    match tool {
        INVALID => reply.ending = Ending::Fault(Fault::Failed(ErrorClass::BadArguments)),
        "shell" | OLD_SHELL if details["timed_out"] == true => {
            reply.ending = Ending::Fault(Fault::Failed(ErrorClass::Timeout));
        }
        "shell" | OLD_SHELL if details["exit_code"].is_i64() => {
            reply.exit_code = details["exit_code"].as_i64();
            let printed = output.rsplit_once(EXITED).filter(|_| reply.ending == Ending::Error);
            return (reply, printed.map_or(output.as_str(), |(printed, _)| printed).to_owned());
        }
        OLD_SHELL if reply.ending == Ending::Done => reply.ending = Ending::Unknown,
        _ => {}
    }
    (reply, output)
}
