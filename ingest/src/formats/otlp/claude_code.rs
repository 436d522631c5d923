//! Claude Code's log events. A call that it refuses as invalid, and so every failed edit, leaves none.

use serde_json::{Value, json};
use tracewheel_store::{EventKind, MessageRole, SessionRole};

use super::event::{Event, child_head, main_head};
use super::item::Item;
use crate::evidence::{Call, Ending, Head, PromptKind, Reply, Usage};
use crate::formats::claude_code::AGENT;
use crate::formats::claude_code::user_text::{UserText, classify};
use crate::formats::{Unreadable, mcp};
use crate::meaning::Fault;
use crate::read::Collector;

/// Starts of the `query_source` of a conversation's own requests. The rest make titles, suggestions and the like.
const CONVERSATION: [&str; 4] = ["repl_main_thread", "sdk", "main", "agent"];
/// Programs whose exit code 1 Claude Code reports as success.
const FORGIVEN: [&str; 6] = ["grep", "rg", "find", "diff", "test", "["];
const EDIT_TEXTS: [&str; 5] = ["old_string", "new_string", "content", "edits", "new_source"];

pub(super) fn is_sender(item: &Item) -> bool {
    item.scope.starts_with("com.anthropic.claude_code")
        || item.body.as_str().is_some_and(|name| name.starts_with("claude_code."))
}

pub(super) fn read(item: &Item, out: &mut Collector) -> Result<(), Unreadable> {
    let attributes = &item.attributes;
    let version = item.resource.word(&["service.version"]);
    let event = |out: &mut Collector| head(item, version).map(|head| Event::new(item, head, out));
    match item.event_name().trim_start_matches("claude_code.") {
        _ if item.is_span => {}
        "user_prompt" => prompt(&event(out)?, out),
        "api_request" => event(out)?.respond(usage(item), version, out),
        "api_error" => event(out)?.happened(EventKind::ApiError, "status_code", out),
        "compaction" if attributes.flag("success") != Some(false) => {
            event(out)?.happened(EventKind::Compaction, "trigger", out);
        }
        "skill_activated" => event(out)?.happened(EventKind::SkillLoad, "skill.name", out),
        "assistant_response" => {
            let event = event(out)?;
            let text = attributes.word(&["response"]).filter(|text| *text != "<REDACTED>").unwrap_or_default();
            out.message(event.thread, event.end, event.key, MessageRole::Assistant, text);
        }
        "tool_decision" if attributes.word(&["decision"]) == Some("reject") => call(&event(out)?, true, out),
        "tool_result" => call(&event(out)?, false, out),
        _ => {}
    }
    Ok(())
}

fn head(item: &Item, version: Option<&str>) -> Result<Head, Unreadable> {
    let main = main_head(item, AGENT, "session.id")?;
    let main = Head { hides_invalid_calls: true, agent_version: version.map(str::to_owned), ..main };
    Ok(match (item.attributes.word(&["agent_id"]), item.attributes.word(&["query_source"])) {
        (Some(agent), _) => child_head(main, agent, SessionRole::Subagent),
        (_, Some("compact")) => child_head(main, "compaction", SessionRole::Compaction),
        (_, Some(source)) if !CONVERSATION.iter().any(|start| source.starts_with(start)) => {
            child_head(main, "helper", SessionRole::Warmup)
        }
        _ => main,
    })
}

fn usage(item: &Item) -> Usage {
    let count = |name| item.attributes.count(&[name]);
    Usage {
        input: count("input_tokens"),
        cache_read: count("cache_read_tokens"),
        cache_write: count("cache_creation_tokens"),
        cache_write_1h: count("cache_creation_1h_tokens"),
        output: count("output_tokens"),
        reasoning: None,
    }
    .with_cache_in_input()
}

/// The event also fires for slash commands, and for the notices of background tasks.
fn prompt(event: &Event, out: &mut Collector) {
    let (text, key) = (event.prompt_text(), event.key_by("message.uuid"));
    let is_command = event.item.attributes.get(&["command_name"]).is_some();
    let kind = if is_command { PromptKind::Command } else { PromptKind::Typed };
    match text.map(classify) {
        None => out.prompt(event.thread, event.end, key, kind, None),
        Some(UserText::Prompt(_, typed)) => out.prompt(event.thread, event.end, key, kind, Some(&typed)),
        Some(_) => out.notice(event.thread, event.end, key, text.unwrap_or_default()),
    }
}

fn call(event: &Event, is_denied: bool, out: &mut Collector) {
    let attributes = &event.item.attributes;
    let parameters = attributes.structure(&["tool_parameters"]);
    let tool = match (parameters["mcp_server_name"].as_str(), parameters["mcp_tool_name"].as_str()) {
        (Some(server), Some(tool)) => mcp::name(server, tool),
        _ => attributes.word(&["tool_name"]).unwrap_or_default().to_owned(),
    };
    let arguments = arguments(event.item, &parameters);

    let mut reply = match attributes.flag("success") {
        _ if is_denied => Reply::ended(Ending::Fault(Fault::Denied)),
        Some(succeeded) => Reply::flagged(!succeeded),
        None => Reply::default(),
    };
    reply.duration_ms = event.duration_ms;
    if let (Ending::Done, "Bash", Some(command)) = (reply.ending, &*tool, arguments["command"].as_str()) {
        let has_outlasted =
            event.duration_ms.zip(arguments["timeout"].as_i64()).is_some_and(|(took, most)| took >= most);
        if has_outlasted || arguments["run_in_background"] == true {
            reply.ending = Ending::Background;
        } else if !command
            .split([';', '|', '&'])
            .any(|step| FORGIVEN.contains(&step.split_whitespace().next().unwrap_or("")))
        {
            reply.exit_code = Some(0);
        }
    }

    let key = event.key_by("tool_use_id");
    let batch = attributes.word(&["request_id"]).unwrap_or_default().to_owned();
    let text = (!arguments.is_null()).then(|| arguments.to_string());
    out.call(event.thread, event.start, key.clone(), Call { tool, batch, ..Call::default() }, text.as_deref());
    out.reply(event.thread, event.end, key, reply, attributes.word(&["error"]));
    if parameters["git_commit_id"].is_string() {
        out.event(event.thread, event.end, event.key.clone(), EventKind::Commit, parameters["git_commit_id"].as_str());
    }
}

/// Long values in `tool_input` are cut, and an edit's lines cannot be counted from a part of them.
fn arguments(item: &Item, parameters: &Value) -> Value {
    let attributes = &item.attributes;
    let mut arguments = attributes.structure(&["tool_input"]);
    let size = attributes.count(&["tool_input_size_bytes"]);
    let is_cut = attributes.word(&["tool_input"]).zip(size).is_some_and(|(input, size)| input.len() as i64 != size);
    match (&mut arguments, parameters.get("full_command")) {
        (Value::Object(fields), Some(command)) => drop(fields.insert("command".to_owned(), command.clone())),
        (Value::Object(fields), None) => fields.retain(|name, _| !is_cut || !EDIT_TEXTS.contains(&name.as_str())),
        (_, command) => arguments = command.map(|command| json!({ "command": command })).unwrap_or_default(),
    }
    arguments
}
