//! What differs between the agents behind a trajectory. ATIF has no field for a failed call, and
//! each agent's converter wraps results in its own way.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::json;

use super::wire::{Extra, Metrics, Step, ToolCall};
use crate::evidence::{Ending, Reply, Usage};
use crate::formats::benchmark::mini_swe_agent;
use crate::formats::json::{Shape, Str, between, count, parse};
use crate::formats::{claude_code, codex};
use crate::meaning::{Fault, reads_as_error};

/// The last line that Harbor adds to a result of Claude Code with `is_error`.
const CLAUDE_ERROR: &str = "[error] tool reported failure";
const EXIT_CODE_FIELDS: [&str; 4] = ["exit_code", "exitCode", "returncode", "exec_exit_code"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Producer {
    ClaudeCode,
    Codex,
    OpenClaw,
    /// It types into a terminal and sees the screen, so no call has a known end.
    Terminus,
    Other,
}

/// A call as the model made it.
pub(super) struct Asked {
    pub(super) id: Option<String>,
    pub(super) tool: String,
    pub(super) arguments: Option<String>,
}

/// A reply of Terminus, in a trajectory that keeps it unparsed.
#[derive(Deserialize)]
struct Batch {
    commands: Vec<Keys>,
}

#[derive(Deserialize)]
struct Keys {
    keystrokes: String,
}

impl Producer {
    pub(super) fn named(agent: &str) -> Self {
        match agent {
            claude_code::AGENT => Self::ClaudeCode,
            codex::AGENT => Self::Codex,
            "openclaw" => Self::OpenClaw,
            _ if agent.starts_with("terminus") => Self::Terminus,
            _ => Self::Other,
        }
    }

    pub(super) fn usage(self, metrics: &Metrics) -> Usage {
        let extra = |path: &[&str]| count(metrics.extra.get(path));
        let cache_read = metrics.cached_tokens.count();
        // OpenClaw's prompt count leaves out the cache, against the format's definition.
        let left_out = cache_read.filter(|_| self == Self::OpenClaw).unwrap_or(0);
        Usage {
            output: metrics.completion_tokens.count(),
            input: metrics.prompt_tokens.count().map(|prompt| prompt + left_out),
            cache_read,
            cache_write: extra(&["cache_creation_input_tokens"]),
            cache_write_1h: extra(&["cache_creation", "ephemeral_1h_input_tokens"]),
            reasoning: extra(&["reasoning_output_tokens"]).or_else(|| extra(&["reasoning_tokens"])),
        }
    }

    pub(super) fn calls(self, step: &Step, message: &str) -> Vec<Asked> {
        if self == Self::Terminus && step.calls().is_empty() {
            let typed = |keys: Keys| Asked {
                id: None,
                tool: "bash_command".to_owned(),
                arguments: Some(json!({ "keystrokes": keys.keystrokes }).to_string()),
            };
            let batch = serde_json::from_str::<Batch>(message).into_iter();
            return batch.flat_map(|batch| batch.commands).map(typed).collect();
        }
        let asked = |call: &ToolCall| Asked {
            id: call.tool_call_id.as_deref().map(str::to_owned),
            tool: call.function_name.to_string(),
            arguments: self.arguments(call, step),
        };
        step.calls().iter().map(asked).collect()
    }

    fn arguments(self, call: &ToolCall, step: &Step) -> Option<String> {
        // Codex's own text shows a duplicated field, and has a patch or a script without a wrapping object.
        let of_codex = || {
            let is_free_text = matches!(&*call.function_name, "exec" | "apply_patch");
            let raw = step.extra.get(&["tool_call_details", call.tool_call_id.as_deref()?, "raw_arguments"]);
            raw.or_else(|| parse::<Shape>(call.arguments).filter(|_| is_free_text)?.get("input"))
        };
        let own = if self == Self::Codex { of_codex() } else { None };
        own.or_else(|| parse(call.arguments)).or_else(|| call.arguments.map(|raw| raw.get().to_owned()))
    }

    /// How a call ended and what it printed, for any agent but Codex. `extras` are the result's and its step's.
    pub(super) fn result<'t>(self, asked: &Asked, text: &'t str, extras: [&Extra; 2]) -> (Reply, Cow<'t, str>) {
        let is_error = extras.iter().find_map(|extra| extra.get::<bool>(&["is_error"]));
        let logged_code =
            || extras.iter().find_map(|extra| EXIT_CODE_FIELDS.iter().find_map(|field| extra.get(&[field])));
        let exited = logged_code().map(|code| (code, text.into())).or_else(|| exit_in(text));
        let has_failed =
            extras[1].get::<Str>(&["exec_status"]).is_some_and(|status| matches!(&*status, "failed" | "error"));
        let reply = match (self, exited) {
            (Self::ClaudeCode, _) => {
                let (reply, output) = claude_result(&asked.tool, text);
                return (reply, output.into());
            }
            (Self::Terminus, _) => Reply::default(),
            // OpenHands gives -1 for a command that is still running.
            (_, Some((-1, _))) => Reply::default(),
            (_, Some((code, output))) => return (Reply { is_native_error: is_error, ..Reply::exited(code) }, output),
            _ if is_error == Some(true) => Reply::flagged(true),
            _ if has_failed => Reply::ended(Ending::Error),
            _ if is_error.is_some() => Reply::flagged(false),
            // A command may print anything, so only its exit code can tell.
            _ if asked.is_command() => Reply::default(),
            _ if reads_as_error(text) || text.starts_with("# Error") => Reply::ended(Ending::Error),
            _ => Reply::ended(Ending::Done),
        };
        (reply, text.into())
    }
}

impl Asked {
    /// An editor's verb is also called `command`, but comes with a path.
    fn is_command(&self) -> bool {
        let arguments = self.arguments.as_deref().and_then(Shape::of).unwrap_or_default();
        (arguments.has("command") || arguments.has("cmd")) && !arguments.has("path")
    }
}

/// The exit code and the output, as mini-swe-agent, OpenHands and agents that answer in JSON write them.
fn exit_in(text: &str) -> Option<(i64, Cow<'_, str>)> {
    let of_openhands = || {
        let code = between(text.trim_end().lines().next_back()?, "[Command finished with exit code ", "]")?;
        let output = text.rsplit_once("\n[The command completed with exit code ").map_or(text, |(output, _)| output);
        Some((code.parse().ok()?, output))
    };
    let in_json = || {
        let fields = Shape::of(text).filter(|fields| !fields.is_array)?;
        let code = EXIT_CODE_FIELDS.iter().find_map(|field| fields.get(field))?;
        let streams: Vec<String> =
            ["output", "stdout", "stderr"].iter().filter_map(|field| fields.get(field)).collect();
        Some((code, if streams.is_empty() { text.into() } else { streams.join("\n").into() }))
    };
    mini_swe_agent::returned(text).or_else(of_openhands).map(|(code, output)| (code, output.into())).or_else(in_json)
}

/// Harbor follows what the model saw with the streams again, the other details and the error flag.
fn claude_result<'t>(tool: &str, text: &'t str) -> (Reply, &'t str) {
    let last_line = |text: &'t str, start: &str| {
        let (before, last) = text.rsplit_once('\n').unwrap_or(("", text));
        last.strip_prefix(start).map_or((text, None), |rest| (before.trim_end(), Some(rest)))
    };
    let (text, error) = last_line(text, CLAUDE_ERROR);
    let (text, detail) = last_line(text, "[metadata] ");
    let (text, interrupted) = last_line(text, "[interrupted] ");
    let streams = ["\n\n[stdout]\n", "\n\n[stderr]\n"].iter().filter_map(|start| text.find(start)).min();
    let (mut reply, output) =
        claude_code::converted_result(tool, &text[..streams.unwrap_or(text.len())], error.is_some(), detail);
    if interrupted.is_some() && error.is_none() {
        reply = Reply { ending: Ending::Fault(Fault::Cancelled), exit_code: None, ..reply };
    }
    (reply, output)
}

/// The text of an output of Codex. One that was a list of blocks is kept as Python prints such a list.
pub(super) fn codex_output(text: &str) -> Cow<'_, str> {
    const FIELD: &str = "'text': ";
    if !text.starts_with("[{'") {
        return text.into();
    }
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((_, quoted)) = rest.split_once(FIELD) {
        let mut characters = quoted.char_indices().peekable();
        let Some((_, quote)) = characters.next() else { break };
        pieces.push(codex::script::string(&mut characters, quote));
        rest = characters.peek().map_or("", |(index, _)| &quoted[*index..]);
    }
    pieces.join("\n").into()
}
