//! Claude Code's tools: their names, arguments and wording.

use serde_json::{Value, json};

use crate::script::{Action, Call, Fault, Outcome, Setting};
use crate::totals::Totals;
use crate::writers::spelling::diff_lines;

const REJECTION: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

pub(super) struct Reply {
    pub(super) content: String,
    pub(super) is_error: bool,
    /// Added to the record that holds the result.
    pub(super) fields: Value,
}

/// The tool's name and input.
pub(super) fn request(setting: &Setting, call: &Call) -> (&'static str, Value) {
    match &call.action {
        Action::Read { path } if call.outcome == Outcome::Failed(Fault::BadArguments) => {
            ("Read", json!({"path": path}))
        }
        Action::Read { path } => ("Read", json!({"file_path": setting.absolute(path)})),
        Action::Search { pattern } => ("Grep", json!({"pattern": pattern, "path": "src", "output_mode": "content"})),
        Action::List { glob } => ("Glob", json!({"pattern": glob})),
        Action::Edit { path, old, new, .. } => {
            ("Edit", json!({"file_path": setting.absolute(path), "old_string": old, "new_string": new}))
        }
        Action::Create { path, content } => ("Write", json!({"file_path": setting.absolute(path), "content": content})),
        Action::Shell { command, .. } => ("Bash", json!({"command": command})),
        Action::Fetch { url } => ("WebFetch", json!({"url": url, "prompt": "List the limits."})),
        Action::Ticket { key } => ("mcp__tracker__get_issue", json!({"key": key})),
        Action::Skill { name } => ("Skill", json!({"skill": name})),
        Action::Plan { text, .. } => ("ExitPlanMode", json!({"plan": text})),
        Action::Question { text, choices } => {
            let options = choices.map(|label| json!({"label": label}));
            ("AskUserQuestion", json!({"questions": [{"question": text, "header": "Scope", "options": options}]}))
        }
        Action::Delegate { task, .. } => {
            ("Agent", json!({"description": "Search the code", "prompt": task, "subagent_type": "Explore"}))
        }
        Action::Invented { tool } => (*tool, json!({})),
    }
}

pub(super) fn reply(setting: &Setting, call: &Call) -> Reply {
    match (call.outcome, &call.action) {
        (Outcome::Failed(fault), _) => error(failure(setting, call, fault)),
        (Outcome::Denied, _) => refusal(call),
        // Only the session that follows shows that this was an approval.
        (Outcome::Ok, Action::Plan { clears_context: true, .. }) => error(REJECTION.to_owned()),
        (Outcome::Ok, Action::Shell { exit_code, .. }) if *exit_code != 0 => {
            error(format!("Exit code {exit_code}\n{}", call.output))
        }
        (Outcome::Ok, _) => {
            let (content, details) = success(setting, call);
            Reply { content, is_error: false, fields: json!({"toolUseResult": details}) }
        }
    }
}

fn error(content: String) -> Reply {
    let bare = content.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    let fields = json!({"toolUseResult": format!("Error: {bare}")});
    Reply { content, is_error: true, fields }
}

fn refusal(call: &Call) -> Reply {
    let (kind, text) = match &call.action {
        Action::Shell { command, .. } => {
            ("permission-rule", format!("Permission to use Bash with command {command} has been denied."))
        }
        _ => ("user-rejected", format!("{REJECTION} To tell you how to proceed, the user said:\n{}", call.output)),
    };
    let mut reply = error(text);
    reply.fields["toolDenialKind"] = json!(kind);
    reply
}

fn failure(setting: &Setting, call: &Call, fault: Fault) -> String {
    let wrapped = |text: &str| format!("<tool_use_error>{text}</tool_use_error>");
    let (tool, input) = request(setting, call);
    match fault {
        Fault::BadArguments => wrapped(
            "InputValidationError: Read failed due to the following issues:\n\
             The required parameter `file_path` is missing",
        ),
        Fault::UnknownTool => wrapped(&format!("Error: No such tool available: {tool}")),
        Fault::EditMismatch => {
            let old = input["old_string"].as_str().unwrap_or_default();
            wrapped(&format!("String to replace not found in file.\nString: {old}"))
        }
        Fault::NotRead => wrapped("File has not been read yet. Read it first before writing to it."),
        Fault::NotFound => format!("File does not exist. Note: your current working directory is {}.", setting.cwd()),
        Fault::NonzeroExit => format!("Exit code 1\n{}", call.output),
        Fault::StaleFile => wrapped("File has been modified since read, either by the user or by a linter."),
        Fault::TooLarge => "File content (61204 tokens) exceeds maximum allowed tokens (25000).".into(),
        Fault::Timeout => "Exit code 143\nCommand timed out after 2m 0s".into(),
        Fault::ServiceError => "Request failed with status code 503".into(),
        Fault::Other => "The file's encoding could not be determined.".into(),
    }
}

/// The text for the model, and `toolUseResult`. Real logs repeat whole files in the latter; these
/// leave them out to stay small.
fn success(setting: &Setting, call: &Call) -> (String, Value) {
    let output = call.output.trim_end();
    let lines = output.lines().count();
    match &call.action {
        Action::Read { path } => {
            let numbered: Vec<String> =
                output.lines().enumerate().map(|(index, line)| format!("{}\t{line}", index + 1)).collect();
            let file = json!({
                "filePath": setting.absolute(path),
                "numLines": lines,
                "startLine": 1,
                "totalLines": lines,
            });
            (numbered.join("\n"), json!({"type": "text", "file": file}))
        }
        Action::Search { .. } => {
            let text = if lines == 0 { "No matches found" } else { output };
            (text.into(), json!({"mode": "content", "numLines": lines}))
        }
        Action::List { .. } => (output.into(), json!({"numFiles": lines, "truncated": false})),
        Action::Edit { path, line, old, new } => {
            let path = setting.absolute(path);
            let hunk = json!({
                "oldStart": line,
                "oldLines": old.lines().count(),
                "newStart": line,
                "newLines": new.lines().count(),
                "lines": diff_lines(old, new),
            });
            (
                format!("The file {path} has been updated successfully."),
                json!({"filePath": path, "structuredPatch": [hunk]}),
            )
        }
        Action::Create { path, .. } => {
            let path = setting.absolute(path);
            (
                format!("File created successfully at: {path}"),
                json!({"type": "create", "filePath": path, "structuredPatch": []}),
            )
        }
        Action::Shell { .. } => (output.into(), json!({"stdout": output, "stderr": "", "interrupted": false})),
        Action::Fetch { url } => (output.into(), json!({"code": 200, "url": url})),
        Action::Ticket { .. } | Action::Invented { .. } => (output.into(), json!([{"type": "text", "text": output}])),
        Action::Skill { name } => (format!("Launching skill: {name}"), json!({"success": true, "commandName": name})),
        Action::Question { text, .. } => {
            (format!("User has answered your questions: \"{text}\"=\"{output}\"."), json!({"answers": {text: output}}))
        }
        Action::Plan { text, .. } => {
            ("User has approved your plan. You can now start coding.".into(), json!({"plan": text}))
        }
        Action::Delegate { steps, .. } => {
            let mut totals = Totals::default();
            totals.count(steps);
            let details = json!({
                "status": "completed",
                "totalDurationMs": call.duration,
                "totalToolUseCount": totals.tool_calls,
            });
            (output.into(), details)
        }
    }
}
