//! A tool part's name, arguments and result.

use itertools::Itertools;
use tracewheel_store::ErrorClass;

use super::wire::{AGENT, Part, State};
use crate::evidence::{Call, Ending, Mark, Reply, session_id};
use crate::formats::json::{Shape, Str};
use crate::formats::mcp;
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

/// A call that names no tool, or whose arguments do not parse, is logged as a completed call of this one.
const INVALID: &str = "invalid";
/// Starts of the built-in names that hold `_`. Any other is taken for `<server>_<tool>`, as nothing else marks MCP.
const BUILT_IN: [&str; 7] =
    ["apply_patch", "plan_enter", "plan_exit", "lsp_", "task_status", "list_mcp_resource", "read_mcp_resource"];

/// A call takes its message's time, because its own start is written again as it runs.
pub(super) fn state(part: &Part, call: Call, thread: Thread, mark: Mark, number: usize, out: &mut Collector) {
    let native_id = part.call_id.clone().or_else(|| part.id.clone());
    // Some providers number each response's calls from 0.
    let key = format!("{}:{}:{number}", native_id.as_deref().unwrap_or_default(), call.batch);
    let (tool, arguments) = request(part);
    out.call(thread, mark, key.clone(), Call { tool, native_id, ..call }, arguments.as_deref());
    if let Some((reply, output)) = result(part) {
        let at = part.state.time.unwrap_or(part.time).end().or(mark.at);
        out.drop_images(part.state.attachments.len());
        out.reply(thread, Mark { clock: mark.clock.max(at), at, ..mark }, key, reply, output.as_deref());
    }
}

fn logged_tool(part: &Part) -> &str {
    part.tool.as_deref().or(part.name.as_deref()).unwrap_or_default()
}

/// The tool that the model asked for, and its arguments where the log kept them.
fn request(part: &Part) -> (String, Option<String>) {
    let (tool, input) = (logged_tool(part), part.state.input.as_ref());
    if tool == INVALID {
        return (input.and_then(|input| input["tool"].as_str()).unwrap_or(tool).to_owned(), None);
    }
    let is_built_in = BUILT_IN.iter().any(|start| tool.starts_with(start));
    let tool = if is_built_in { tool.to_owned() } else { mcp::from_separated(tool, "_") };
    (tool, input.map(ToString::to_string))
}

pub(super) fn is_refused(part: &Part) -> bool {
    part.state.error["type"] == "permission.rejected"
}

/// None while the call runs.
fn result(part: &Part) -> Option<(Reply, Option<String>)> {
    let state = &part.state;
    let mut reply = match &*state.status {
        "completed" => Reply::flagged(false),
        "error" => Reply::flagged(true),
        _ => return None,
    };
    let span = state.time.unwrap_or(part.time);
    reply.duration_ms = span.start().zip(span.end()).map(|(start, end)| end.0 - start.0).filter(|waited| *waited >= 0);
    let mut output = text(state);
    let says = |words: &str| output.as_deref().is_some_and(|text| text.contains(words));
    let metadata = || state.metadata.as_deref().and_then(|raw| Shape::of(raw.get())).unwrap_or_default();
    match logged_tool(part) {
        INVALID => {
            let class = if says("unavailable tool") { ErrorClass::UnknownTool } else { ErrorClass::BadArguments };
            reply.ending = Ending::Fault(Fault::Failed(class));
        }
        _ if is_refused(part) => reply.ending = Ending::Fault(Fault::Denied),
        _ if state.error["type"] == "aborted" => reply.ending = Ending::Fault(Fault::Cancelled),
        "task" | "subagent" => {
            let metadata = metadata();
            let child = metadata.get::<Str>("sessionId").or_else(|| metadata.get("sessionID"));
            reply.spawned = child.map(|id| session_id(AGENT, &id));
        }
        "bash" | "shell" if reply.ending == Ending::Done => {
            let metadata = metadata();
            reply.exit_code = metadata.get("exit");
            // A command that was killed is `completed` too: with a null code, or later with the cause.
            let is_killed = metadata.has("exit") || metadata.has("signal") || metadata.has("killed");
            if metadata.is("status", &["running"]) {
                reply.ending = Ending::Background;
            } else if metadata.get("timeout") == Some(true) {
                reply.ending = Ending::Fault(Fault::Failed(ErrorClass::Timeout));
            } else if reply.exit_code.is_none() && is_killed {
                let is_aborted = says("User aborted the command");
                reply.ending = if is_aborted { Ending::Fault(Fault::Cancelled) } else { Ending::Error };
            }
            output.iter_mut().filter(|text| *text == "(no output)").for_each(String::clear);
        }
        _ => {}
    }
    // All images get the same words, and would look like one result.
    Some((reply, output.filter(|_| state.attachments.is_empty())))
}

fn text(state: &State) -> Option<String> {
    let error = state.error.as_str().or(state.error["message"].as_str());
    // OpenCode 2 follows a failed command's output with a block that repeats its code.
    let is_code = |text: &str| text.strip_prefix("Exit code: ").is_some_and(|code| code.parse::<i64>().is_ok());
    let blocks = state.content.iter().filter_map(|block| block["text"].as_str());
    let content = || blocks.filter(|text| !is_code(text)).join("\n");
    error.or(state.output.as_deref()).map(str::to_owned).or_else(|| (!state.content.is_empty()).then(content))
}
