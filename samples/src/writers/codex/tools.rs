//! Codex's tools. It has none for reading or searching, so most actions become shell commands.

use serde_json::{Value, json};

use crate::script::{Action, Call, Fault, Outcome, Setting};
use crate::writers::spelling::diff_lines;

/// The payloads that one call leaves in a rollout.
pub(super) struct Exchange {
    pub(super) request: Value,
    pub(super) event: Option<Value>,
    pub(super) output: Value,
}

pub(super) fn exchange(setting: &Setting, call: &Call, id: &str) -> Exchange {
    match &call.action {
        Action::Read { path } if call.outcome == Outcome::Failed(Fault::BadArguments) => {
            let output = "failed to parse function arguments: missing field `cmd` at line 1 column 9";
            function(id, "exec_command", &json!({"path": path}), output)
        }
        Action::Read { path } if call.outcome != Outcome::Ok => {
            let output = format!("cat: {path}: No such file or directory\n");
            command(id, call, &format!("cat {path}"), 1, &output)
        }
        Action::Read { path } => command(id, call, &format!("cat {path}"), 0, &call.output),
        Action::Search { pattern } => {
            let exit_code = i32::from(call.output.is_empty());
            command(id, call, &format!("rg -n {pattern} src"), exit_code, &call.output)
        }
        Action::List { glob } => command(id, call, &format!("ls {glob}"), 0, &call.output),
        Action::Edit { path, line, old, new } => update(id, call, &setting.absolute(path), *line, old, new),
        Action::Create { path, content } => {
            let path = setting.absolute(path);
            let body = format!("*** Add File: {path}\n{}", diff_lines("", content).join("\n"));
            applied(id, &body, 'A', &path, json!({"type": "add", "content": content}))
        }
        Action::Shell { command: line, exit_code } => shell(id, call, line, *exit_code),
        Action::Fetch { url } if call.outcome != Outcome::Ok => {
            let output = "curl: (22) The requested URL returned error: 503\n";
            command(id, call, &format!("curl -fsS {url}"), 22, output)
        }
        Action::Fetch { url } => command(id, call, &format!("curl -fsS {url}"), 0, &call.output),
        Action::Ticket { key } => ticket(id, call, key),
        Action::Skill { name } => {
            let line = format!("cat /home/{}/.codex/skills/{name}/SKILL.md", setting.user);
            command(id, call, &line, 0, &call.output)
        }
        Action::Plan { text, .. } => {
            let plan: Vec<Value> = text.lines().map(|step| json!({"step": step, "status": "pending"})).collect();
            function(id, "update_plan", &json!({"plan": plan}), "Plan updated")
        }
        Action::Question { text, .. } => {
            function(id, "request_user_input", &json!({"questions": [{"question": text}]}), &call.output)
        }
        Action::Delegate { task, .. } => function(id, "spawn_agent", &json!({"message": task}), &call.output),
        Action::Invented { tool } => function(id, tool, &json!({}), &format!("unsupported call: {tool}")),
    }
}

fn function(id: &str, name: &str, arguments: &Value, output: &str) -> Exchange {
    Exchange {
        request: json!({
            "type": "function_call",
            "name": name,
            "arguments": arguments.to_string(),
            "call_id": id,
        }),
        event: None,
        output: json!({"type": "function_call_output", "call_id": id, "output": output}),
    }
}

fn command(id: &str, call: &Call, line: &str, exit_code: i32, output: &str) -> Exchange {
    let output = format!(
        "Chunk ID: {}\nWall time: {:.4} seconds\nProcess exited with code {exit_code}\n\
         Original token count: {}\nOutput:\n{output}",
        &id[id.len() - 6..],
        call.duration as f64 / 1000.0,
        output.len().div_ceil(4),
    );
    function(id, "exec_command", &json!({"cmd": line}), &output)
}

fn shell(id: &str, call: &Call, line: &str, exit_code: i32) -> Exchange {
    match call.outcome {
        Outcome::Denied => {
            let program = line.split(' ').next().unwrap_or_default();
            let output = format!(
                "exec_command failed: CreateProcess {{ message: \"Rejected(\\\"`/bin/bash -lc '{line}'` \
                 rejected: policy forbids commands starting with `{program}`\\\")\" }}"
            );
            function(id, "exec_command", &json!({"cmd": line}), &output)
        }
        Outcome::Failed(Fault::Timeout) => {
            command(id, call, line, exit_code, "command timed out after 120000 milliseconds\n")
        }
        _ => command(id, call, line, exit_code, &call.output),
    }
}

fn update(id: &str, call: &Call, path: &str, line: usize, old: &str, new: &str) -> Exchange {
    let diff = diff_lines(old, new).join("\n");
    let body = format!("*** Update File: {path}\n@@\n{diff}");
    if call.outcome != Outcome::Ok {
        let reason = format!("Failed to find expected lines in {path}:\n{old}");
        return patch(id, &body, &format!("apply_patch verification failed: {reason}"));
    }
    let hunk = format!("@@ -{line},1 +{line},{} @@\n{diff}\n", new.lines().count());
    applied(id, &body, 'M', path, json!({"type": "update", "unified_diff": hunk}))
}

fn patch(id: &str, body: &str, output: &str) -> Exchange {
    let input = format!("*** Begin Patch\n{body}\n*** End Patch\n");
    Exchange {
        request: json!({
            "type": "custom_tool_call",
            "status": "completed",
            "call_id": id,
            "name": "apply_patch",
            "input": input,
        }),
        event: None,
        output: json!({"type": "custom_tool_call_output", "call_id": id, "output": output}),
    }
}

/// Only a patch that was applied gets an event.
fn applied(id: &str, body: &str, letter: char, path: &str, change: Value) -> Exchange {
    let output = format!(
        "Exit code: 0\nWall time: 0.1 seconds\nOutput:\n\
         Success. Updated the following files:\n{letter} {path}\n"
    );
    let mut event = json!({
        "type": "patch_apply_end",
        "call_id": id,
        "success": true,
        "changes": {},
    });
    event["changes"][path] = change;
    Exchange { event: Some(event), ..patch(id, body, &output) }
}

fn ticket(id: &str, call: &Call, key: &str) -> Exchange {
    let is_error = call.outcome != Outcome::Ok;
    let text = if is_error { "Request failed with status code 503" } else { call.output.as_str() };
    let arguments = json!({"key": key});
    let output = format!("Wall time: {:.4} seconds\nOutput:\n{text}", call.duration as f64 / 1000.0);
    let mut exchange = function(id, "get_issue", &arguments, &output);
    exchange.request["namespace"] = json!("mcp__tracker");
    let result = json!({"content": [{"type": "text", "text": text}], "isError": is_error});
    exchange.event = Some(json!({
        "type": "mcp_tool_call_end",
        "call_id": id,
        "invocation": {"server": "tracker", "tool": "get_issue", "arguments": arguments},
        "result": {"Ok": result},
    }));
    exchange
}
