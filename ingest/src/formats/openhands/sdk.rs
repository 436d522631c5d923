//! The events of the SDK, which are told by their `kind`.

use tracewheel_store::{EventKind, MessageRole};

use super::conversation::{Action, Conversation};
use super::endings;
use super::spending::Spent;
use super::wire::{Event, images, text};
use crate::evidence::{Ending, Mark, Reply};
use crate::formats::Unreadable;
use crate::formats::unreadable::UNMATCHED_RESULT;
use crate::meaning::Fault;
use crate::read::Collector;

/// Events that say nothing of the model's work that others do not.
const PASSED_OVER: [&str; 8] = [
    "CondensationRequest",
    "CondensationSummaryEvent",
    "ConversationStateUpdateEvent",
    "HookExecutionEvent",
    "LLMCompletionLogEvent",
    "ServerErrorEvent",
    "StreamingDeltaEvent",
    "TokenEvent",
];

pub(super) fn state(
    kind: &str,
    event: &Event,
    mark: Mark,
    conversation: &mut Conversation,
    out: &mut Collector,
) -> Result<(), Unreadable> {
    let (thread, key) = (conversation.thread, event.key());
    match kind {
        "SystemPromptEvent" => conversation.say(event, MessageRole::System, &text(&event.system_prompt), out),
        "MessageEvent" => message(event, mark, conversation, out),
        "ActionEvent" => action(event, conversation, out),
        "ObservationEvent" | "AgentErrorEvent" | "UserRejectObservation" => {
            return result(kind, event, mark, conversation, out);
        }
        "Condensation" => {
            out.event(thread, mark, key.clone(), EventKind::Compaction, None);
            let id = event.llm_response_id.as_deref();
            if let Some((_, spent)) = id.and_then(|id| conversation.spending.take(Some(id))) {
                let mark = out.mark(mark.at);
                conversation.response(mark, key, spent, out);
            }
        }
        "PauseEvent" | "InterruptEvent" => conversation.interrupt(mark, key, out),
        "ConversationErrorEvent" => {
            conversation.is_busy = false;
            if event.code.as_str().is_some_and(|code| code.starts_with("LLM")) {
                out.event(thread, mark, key, EventKind::ApiError, None);
            }
            conversation.say(event, MessageRole::System, &text(&event.detail), out);
        }
        _ if PASSED_OVER.contains(&kind) => {}
        _ => return Err(Unreadable::UnknownType(kind.to_owned())),
    }
    Ok(())
}

fn response(event: &Event, conversation: &mut Conversation, out: &mut Collector) {
    let id = event.llm_response_id.as_deref();
    let listed = conversation.spending.take(id);
    if let Some((place, _)) = &listed {
        conversation.unnamed_responses(*place, event.time(), out);
    }
    let spent = listed.map(|(_, spent)| spent).unwrap_or_default();
    let (mark, id) = (out.mark(event.time()), id.filter(|id| !id.is_empty()).map(str::to_owned));
    conversation.response(mark, event.key(), Spent { id, ..spent }, out);
}

fn message(event: &Event, mark: Mark, conversation: &mut Conversation, out: &mut Collector) {
    let (content, said) = (&event.llm_message["content"], text(&event.llm_message["content"]));
    conversation.open = None;
    match event.source.as_str() {
        "agent" => {
            response(event, conversation, out);
            conversation.say(event, MessageRole::Reasoning, &text(&event.llm_message["reasoning_content"]), out);
            conversation.say(event, MessageRole::Assistant, &said, out);
            conversation.is_busy = false;
        }
        "user" if event.sender.is_some() => conversation.say(event, MessageRole::User, &said, out),
        "user" => match endings::complaint(&said) {
            Some(complaint) => conversation.malformed(event, complaint, &said, out),
            None => conversation.user(mark, event.key(), &said, images(content), out),
        },
        _ => conversation.say(event, MessageRole::System, &said, out),
    }
}

fn action(event: &Event, conversation: &mut Conversation, out: &mut Collector) {
    if conversation.open.is_none() || conversation.open != event.llm_response_id {
        response(event, conversation, out);
        conversation.open.clone_from(&event.llm_response_id);
    }
    conversation.say(event, MessageRole::Reasoning, &text(&event.reasoning_content), out);
    conversation.say(event, MessageRole::Assistant, &text(&event.thought), out);
    let written = event.tool_call["arguments"].as_str().or(event.tool_call["function"]["arguments"].as_str());
    let action = Action {
        tool: event.tool_name.as_deref().unwrap_or_default(),
        call_id: event.tool_call_id.as_deref(),
        arguments: written.map_or_else(|| event.action.to_string(), str::to_owned),
        understood: &event.action,
        is_mcp: event.action["kind"].as_str().is_some_and(|kind| kind.starts_with("MCP")),
        omits_result: false,
    };
    conversation.call(event, action, out);
}

fn result(
    kind: &str,
    event: &Event,
    mark: Mark,
    conversation: &mut Conversation,
    out: &mut Collector,
) -> Result<(), Unreadable> {
    let seen = &event.observation;
    let (reply, output) = match kind {
        "AgentErrorEvent" => (Reply::flagged(true), text(&event.error)),
        "UserRejectObservation" => {
            (conversation.open, conversation.is_busy) = (None, false);
            (Reply::ended(Ending::Fault(Fault::Denied)), text(&event.rejection_reason))
        }
        _ => {
            conversation.open = None;
            conversation.note_folder(seen, out);
            out.drop_images(images(&seen["content"]));
            // Early versions have a field for each tool's output, and an `error` that is a flag or a text.
            let mut texts = ["error", "content", "output", "message"].into_iter().map(|field| text(&seen[field]));
            let is_error = seen["is_error"] == true || seen["error"] == true || !text(&seen["error"]).is_empty();
            (endings::of(seen, is_error), texts.find(|text| !text.is_empty()).unwrap_or_default())
        }
    };
    let is_known = conversation.result((&event.action_id, event.tool_call_id.as_deref()), mark, reply, &output, out);
    if is_known { Ok(()) } else { Err(Unreadable::Bad(UNMATCHED_RESULT.into())) }
}
