//! A tool call's name and result, without what Gemini CLI wraps them in.

use super::wire::{AGENT, ToolCall, images, texts};
use crate::evidence::{Ending, Reply, session_id};
use crate::formats::json::{Shape, Str};
use crate::formats::mcp;
use crate::meaning::Fault;

const SHELL: &str = "run_shell_command";
const CANCELLED: &str = "[Operation Cancelled]";
/// What the shell tool says, with the status `success`, of a command that did not reach its end.
const UNFINISHED: [(&str, Ending); 4] = [
    ("Command was cancelled by user", Ending::Fault(Fault::Cancelled)),
    ("Command was automatically cancelled", Ending::Error),
    ("Command moved to background", Ending::Background),
    ("Command is running in background", Ending::Background),
];

/// `mcp_<server>_<tool>` is ambiguous where a name holds `_`, so the display name comes first.
pub(super) fn tool(call: &ToolCall) -> String {
    let displayed = call.display_name.as_deref().and_then(|name| name.strip_suffix(" MCP Server)")?.rsplit_once(" ("));
    displayed.map_or_else(|| mcp::from_prefixed(&call.name), |(tool, server)| mcp::name(server, tool))
}

pub(super) fn has_ended(call: &ToolCall) -> bool {
    matches!(&*call.status, "success" | "error" | "cancelled")
}

/// Refusing a call also cancels the request.
pub(super) fn is_refusal(output: &str) -> bool {
    output.starts_with(CANCELLED) && (output.contains("User denied") || output.contains("User did not allow"))
}

pub(super) fn result(call: &ToolCall) -> (Reply, Option<String>) {
    let mut reply = Reply::flagged(&*call.status != "success");
    reply.spawned = call.agent_id.as_deref().map(|agent| session_id(AGENT, agent));
    let text = text(call);
    let mut output = text.as_deref().map(|text| {
        let inner = text.strip_prefix("<untrusted_context>\n");
        inner.and_then(|inner| inner.strip_suffix("\n</untrusted_context>")).unwrap_or(text)
    });
    // After these words comes the reason, which tells a refusal from an interrupt.
    if &*call.status == "cancelled" && !output.is_some_and(|text| text.starts_with(CANCELLED)) {
        reply.ending = Ending::Fault(Fault::Cancelled);
    } else if &*call.name == SHELL {
        output = output.map(|report| command_output(report, &mut reply));
    }
    (reply, output.map(str::to_owned))
}

/// None for an image, since all images get the same words.
fn text(call: &ToolCall) -> Option<String> {
    if images(&call.result) > 0 {
        return None;
    }
    // After a resume, each call of a batch holds the results of them all.
    let mut responses = call.result.blocks().iter().filter_map(|part| part.function_response.as_ref());
    let own = responses.find(|response| response.id.is_none() || response.id == call.id);
    let said = own.and_then(|own| own.response).map(|response| {
        let fields = Shape::of(response.get()).unwrap_or_default();
        let text = fields.get::<Str>("error").or_else(|| fields.get("output"));
        text.map_or_else(|| response.get().to_owned(), |text| text.to_string())
    });
    let pieces: Vec<&str> = said.as_deref().into_iter().chain(texts(&call.result)).collect();
    (!pieces.is_empty()).then(|| pieces.join("\n"))
}

/// Takes apart the shell tool's report, which is the only place that has the exit code.
pub(crate) fn command_output<'a>(report: &'a str, reply: &mut Reply) -> &'a str {
    if let Some((_, ending)) = UNFINISHED.iter().find(|(words, _)| report.starts_with(words)) {
        reply.ending = *ending;
        return report;
    }
    // Early versions repeat the command and write every field. Later ones leave out what is empty or zero.
    let early = || Some(report.strip_prefix("Command: ")?.split_once("\nDirectory: ")?.1.split_once("\nOutput: ")?.1);
    let labelled = report.strip_prefix("Output: ").or_else(early);
    let mut output = labelled.unwrap_or(report);
    let mut last_field = |label: &str| {
        let (before, line) = output.rsplit_once('\n')?;
        let value = line.strip_prefix(label)?;
        output = before;
        Some(value)
    };
    let [group, _, signal, code, _] =
        ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"].map(&mut last_field);
    if signal.is_some_and(|signal| !matches!(signal, "0" | "(none)")) {
        reply.ending = Ending::Error;
    } else if let Some(code) = code {
        reply.exit_code = code.parse().ok();
    } else if reply.ending == Ending::Done && (labelled.is_some() || group.is_some()) {
        reply.exit_code = Some(0);
    }
    if output == "(empty)" { "" } else { output }
}
