//! The events and items in which Codex says what really ran.

use std::time::Duration;

use serde_json::json;

use super::output::milliseconds;
use super::wire::{Changes, McpResult, Payload};
use crate::evidence::{Ending, Mark, Reply};
use crate::formats::json::{Str, parse};
use crate::formats::mcp;
use crate::meaning::Fault;

/// A call that ran, as if the model had asked for it directly.
#[derive(Clone)]
pub(super) struct Ran {
    pub(super) tool: String,
    pub(super) arguments: String,
    pub(super) command: Option<String>,
    pub(super) reply: Reply,
    pub(super) output: String,
    pub(super) mark: Mark,
}

impl Ran {
    pub(super) fn of(payload: &Payload, mark: Mark) -> Option<Self> {
        let ending = match parse::<Str>(payload.status).as_deref() {
            Some("declined") => Ending::Fault(Fault::Denied),
            Some("failed") if payload.exit_code.is_none() => Ending::Error,
            _ if payload.success == Some(false) => Ending::Error,
            _ => Ending::Done,
        };
        let duration_ms = parse::<Duration>(payload.duration).and_then(|ran| milliseconds(ran.as_secs_f64()));
        let reply = Reply { ending, exit_code: payload.exit_code, duration_ms, ..Reply::default() };
        let mut ran =
            Self { tool: String::new(), arguments: String::new(), command: None, reply, output: String::new(), mark };
        match &*payload.kind {
            "CommandExecution" | "exec_command_end" => {
                let words: Vec<String> = parse(payload.command)?;
                let command = match &words[..] {
                    [_, flag, script] if flag.starts_with('-') && flag.ends_with('c') => script.clone(),
                    [.., flag, script] if flag == "-Command" => script.clone(),
                    words => shlex::try_join(words.iter().map(String::as_str)).ok()?,
                };
                ran.tool = "exec_command".to_owned();
                ran.arguments = json!({"cmd": command, "workdir": payload.cwd.as_deref()}).to_string();
                ran.command = Some(command);
                ran.output = parse(payload.aggregated_output).unwrap_or_default();
            }
            "FileChange" | "patch_apply_end" => {
                ran.tool = "apply_patch".to_owned();
                ran.arguments = patch(&parse(payload.changes)?);
            }
            "McpToolCall" | "mcp_tool_call_end" => {
                let call = payload.invocation.as_deref().unwrap_or(payload);
                ran.tool = mcp::name(call.server.as_deref()?, &parse::<Str>(call.tool)?);
                call.arguments.map_or("{}", |arguments| arguments.get()).clone_into(&mut ran.arguments);
                let result: McpResult = parse(payload.error.or(payload.result)).unwrap_or_default();
                let result = result.ok.as_deref().unwrap_or(&result);
                if result.is_error == Some(true) || result.message.is_some() {
                    ran.reply.ending = Ending::Error;
                }
                ran.output =
                    result.message.as_deref().map_or_else(|| result.content.text().into_owned(), str::to_owned);
            }
            _ => return None,
        }
        Some(ran)
    }
}

/// The patch that makes these changes. The script may have computed its own, so it cannot be read from there.
fn patch(changes: &Changes) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes {
        let (verb, sign) = match &*change.kind {
            "add" => ("Add", "+"),
            "delete" => ("Delete", "-"),
            _ => ("Update", ""),
        };
        patch.extend(["*** ", verb, " File: ", path, "\n"]);
        patch.extend(change.move_path.iter().flat_map(|moved| ["*** Move to: ", moved, "\n"]));
        let lines = change.unified_diff.as_deref().or(change.content.as_deref()).unwrap_or_default().lines();
        patch.extend(lines.flat_map(|line| [sign, line, "\n"]));
    }
    patch + "*** End Patch\n"
}
