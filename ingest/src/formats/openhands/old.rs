//! The events of 0.x, each of which is an `action` or an `observation`.

use serde_json::Value;
use tracewheel_store::{ErrorClass, EventKind, MessageRole};

use super::conversation::{Action, Conversation};
use super::endings;
use super::spending::{Spent, logged, minus, whole};
use super::wire::{Event, owned, text};
use crate::evidence::{Ending, Mark, Reply, Usage};
use crate::formats::Unreadable;
use crate::formats::json::Shape;
use crate::meaning::Fault;
use crate::read::Collector;

/// The actions that the agent's own machinery takes.
const PASSED_OVER: [&str; 6] =
    ["null", "recall", "start", "condensation_request", "loop_recovery", "change_agent_state"];
/// The tools behind the actions of logs that do not keep the model's response.
const TOOLS: [(&str, &str); 2] = [("run", "execute_bash"), ("run_ipython", "execute_ipython_cell")];
/// The states in which the agent has not ended its work on a prompt.
const AT_WORK: [&str; 4] = ["running", "awaiting_user_confirmation", "user_confirmed", "rate_limited"];
/// IPython's heading, which is all that shows that a cell failed.
const CELL_ERROR: &str = "  Traceback (most recent call last)";

pub(super) fn state(
    event: &Event,
    mark: Mark,
    conversation: &mut Conversation,
    out: &mut Collector,
) -> Result<(), Unreadable> {
    let args = &event.args;
    match (event.action.as_str(), event.source.as_str()) {
        (None, _) => match event.observation.as_str() {
            Some(name) => observation(name, event, mark, conversation, out),
            None => return Err(Unreadable::Bad("the event has no `kind`, `action` or `observation`".into())),
        },
        (Some("system"), _) => {
            out.head(conversation.thread).agent_version = owned(&args["openhands_version"]);
            conversation.say(event, MessageRole::System, &text(&args["content"]), out);
        }
        (Some("message"), "user") => {
            let images = args["image_urls"].as_array().map_or(0, Vec::len);
            conversation.user(mark, event.key(), &text(&args["content"]), images, out);
        }
        (Some("change_agent_state"), "user") if args["agent_state"] == "stopped" || args["agent_state"] == "paused" => {
            conversation.interrupt(mark, event.key(), out);
        }
        (Some(name), "agent") if !PASSED_OVER.contains(&name) => action(name, event, mark, conversation, out),
        // The user's own commands and the set-up script are no calls.
        _ => {}
    }
    Ok(())
}

/// What the running sum of tokens has gained since the last action, as it is logged.
fn gained(event: &Event, conversation: &mut Conversation) -> Usage {
    let sum = Some(logged(&event.llm_metrics["accumulated_token_usage"])).filter(|sum| sum.input.is_some());
    let before = std::mem::replace(&mut conversation.counted, sum);
    sum.zip(before).map(|(sum, before)| minus(sum, before)).unwrap_or_default()
}

fn action(name: &str, event: &Event, mark: Mark, conversation: &mut Conversation, out: &mut Collector) {
    let (about, args, gained) = (&event.tool_call_metadata, &event.args, gained(event, conversation));
    let response = &about["model_response"];
    // A call and its result both hold the whole response, as do the other calls of that response.
    let identity =
        response.is_object().then(|| format!("{}{}{}", response["id"], response["created"], response["usage"]));
    let own = logged(&response["usage"]);
    let usage = whole(if identity.is_some() { own } else { gained });
    if name == "condensation" {
        out.event(conversation.thread, mark, event.key(), EventKind::Compaction, None);
        if usage.input.is_none() {
            return;
        }
    }
    if identity.is_none() || identity != conversation.open {
        // The rest of the gain is that of replies that left no action.
        let unseen = whole(minus(gained, own));
        let model = owned(&response["model"]);
        if own.input.is_some() && unseen.input.is_some() && unseen.output > Some(0) {
            let spent = Spent { id: None, model: model.clone(), usage: unseen };
            conversation.response(mark, format!("{}:unseen", event.key()), spent, out);
        }
        let mark = out.mark(mark.at);
        conversation.response(mark, event.key(), Spent { id: owned(&response["id"]), model, usage }, out);
        conversation.open = identity;
        let reasoning = text(&response["choices"][0]["message"]["reasoning_content"]);
        conversation.say(event, MessageRole::Reasoning, &reasoning, out);
        // A call of `think` has its thought as an argument.
        if name != "think" {
            let said = text(&args[if name == "message" { "content" } else { "thought" }]);
            conversation.say(event, MessageRole::Assistant, &said, out);
        }
    }
    match name {
        "condensation" => {}
        "message" => conversation.is_busy = false,
        _ => call(name, event, conversation, out),
    }
}

fn call(name: &str, event: &Event, conversation: &mut Conversation, out: &mut Collector) {
    let about = &event.tool_call_metadata;
    let listed = about["model_response"]["choices"][0]["message"]["tool_calls"].as_array();
    let own = listed.into_iter().flatten().find(|call| call["id"] == about["tool_call_id"]);
    let written = own.and_then(|call| call["function"]["arguments"].as_str());
    let usual = TOOLS.into_iter().find(|(action, _)| *action == name).map_or(name, |(_, tool)| tool);
    let action = Action {
        tool: about["function_name"].as_str().unwrap_or(usual),
        call_id: about["tool_call_id"].as_str(),
        arguments: written.map_or_else(|| without_defaults(&event.args).to_string(), str::to_owned),
        understood: &event.args,
        is_mcp: name == "call_tool_mcp",
        omits_result: matches!(name, "finish" | "reject"),
    };
    conversation.call(event, action, out);
    conversation.is_delegating |= name == "delegate";
}

/// An action has every field of its class, and an empty `content` would read as an empty file.
fn without_defaults(args: &Value) -> Value {
    let fields = args.as_object().into_iter().flatten();
    let given =
        fields.filter(|(name, value)| name.as_str() != "thought" && !value.is_null() && value.as_str() != Some(""));
    given.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn observation(name: &str, event: &Event, mark: Mark, conversation: &mut Conversation, out: &mut Collector) {
    let (about, content) = (&event.extras, text(&event.content));
    let refusal = content.strip_prefix("ERROR:").map(str::trim_start);
    let (reply, output) = match name {
        "agent_state_changed" => {
            conversation.is_busy &= about["agent_state"].as_str().is_some_and(|state| AT_WORK.contains(&state));
            return;
        }
        "user_rejected" => (Reply::ended(Ending::Fault(Fault::Denied)), content.as_str()),
        "error" => (Reply::flagged(true), content.as_str()),
        "mcp" => {
            let is_error = Shape::of(&content).and_then(|result| result.get::<bool>("isError"));
            (Reply::flagged(is_error == Some(true)), content.as_str())
        }
        "run_ipython" if content.contains(CELL_ERROR) => (endings::failed(ErrorClass::NonzeroExit), content.as_str()),
        // A command can print such a word itself, and its exit code then decides.
        _ => match endings::of(about, refusal.is_some() || about["error"] == true) {
            reply if reply.exit_code.is_some() => (Reply { is_native_error: Some(false), ..reply }, content.as_str()),
            reply => (reply, refusal.unwrap_or(&content)),
        },
    };
    conversation.is_delegating &= name != "delegate";
    conversation.note_folder(about, out);
    let call = (&event.cause, event.tool_call_metadata["tool_call_id"].as_str());
    if !conversation.result(call, mark, reply, output, out) && name == "error" {
        match endings::complaint(&content) {
            Some(complaint) => conversation.malformed(event, complaint, &content, out),
            None => conversation.say(event, MessageRole::System, &content, out),
        }
    }
}
