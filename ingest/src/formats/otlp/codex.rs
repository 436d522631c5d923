//! Codex's log events.

use tracewheel_store::{EventKind, MessageRole, SessionRole};

use super::event::{Event, main_head};
use super::item::Item;
use super::session;
use crate::evidence::{Call, Ending, Head, Mark, Part, Piece, PromptKind, Reply, Usage, session_id};
use crate::formats::codex::AGENT;
use crate::formats::codex::output::Output;
use crate::formats::ids::is_counter;
use crate::formats::injected::is_from_harness;
use crate::formats::loose::text_of;
use crate::formats::{Unreadable, mcp};
use crate::meaning::Fault;
use crate::read::Collector;

/// With this status a server turns down a websocket, and Codex goes on over HTTP.
const UPGRADE_REQUIRED: i64 = 426;

/// Each front end has a service name of its own, such as `codex_exec`.
pub(super) fn is_sender(item: &Item) -> bool {
    item.event_name().starts_with("codex.") || item.service().starts_with("codex_")
}

pub(super) fn read(item: &Item, out: &mut Collector) -> Result<(), Unreadable> {
    let attributes = &item.attributes;
    let version = attributes.word(&["app.version"]);
    let event = |out: &mut Collector| {
        let head = main_head(item, AGENT, "conversation.id");
        head.map(|head| Event::new(item, Head { agent_version: version.map(str::to_owned), ..head }, out))
    };
    let status = attributes.count(&["http.response.status_code"]);
    let has_failed = attributes.word(&["error.message"]).is_some();
    match item.event_name().trim_start_matches("codex.") {
        _ if item.is_span => {}
        "conversation_starts" => {
            let thread = event(out)?.thread;
            let servers = attributes.word(&["mcp_servers"]).into_iter().flat_map(|names| names.split(','));
            out.head(thread).mcp_servers.extend(servers.map(|name| name.trim().to_owned()));
        }
        "user_prompt" => {
            let event = event(out)?;
            match event.prompt_text() {
                Some(text) if is_from_harness(text) => {
                    out.message(event.thread, event.end, event.key.clone(), MessageRole::System, text);
                }
                text => out.prompt(event.thread, event.end, event.key.clone(), PromptKind::Typed, text),
            }
        }
        // A response's end is logged twice, once with its counts.
        "sse_event" | "websocket_event" if attributes.get(&["input_token_count"]).is_some() => {
            event(out)?.respond(usage(item), version, out);
        }
        // Every stream that breaks ends with this once, on a websocket too. Only some log `response.failed` first.
        "sse_event" if has_failed && attributes.word(&["event.kind"]) == Some("response.completed") => {
            event(out)?.happened(EventKind::ApiError, "http.response.status_code", out);
        }
        "websocket_connect" if status >= Some(400) && status != Some(UPGRADE_REQUIRED) => {
            event(out)?.happened(EventKind::ApiError, "http.response.status_code", out);
        }
        "api_request" if status >= Some(400) || has_failed => {
            event(out)?.happened(EventKind::ApiError, "http.response.status_code", out);
        }
        "skill_invocation" => event(out)?.happened(EventKind::SkillLoad, "skill.name", out),
        "agent_communication" if attributes.word(&["kind"]) == Some("spawn") => {
            let parent = attributes.word(&["sender_thread_id"]).map(|parent| session_id(AGENT, parent));
            let child = main_head(item, AGENT, "receiver_thread_id")?;
            session::open(item, Head { parent, role: SessionRole::Subagent, ..child }, out);
        }
        "tool_result" => call(&event(out)?, out),
        _ => {}
    }
    Ok(())
}

fn usage(item: &Item) -> Usage {
    let count = |name| item.attributes.count(&[name]);
    Usage {
        input: count("input_token_count"),
        cache_read: count("cached_token_count"),
        cache_write: count("cache_write_token_count"),
        cache_write_1h: None,
        output: count("output_token_count"),
        reasoning: count("reasoning_token_count"),
    }
}

fn call(event: &Event, out: &mut Collector) {
    let (attributes, thread) = (&event.item.attributes, event.thread);
    let name = attributes.word(&["tool_name"]).unwrap_or_default();
    let tool = mcp::from_namespace(attributes.word(&["tool_namespace"]), name);
    let counter = attributes.word(&["call_id"]).filter(|id| is_counter(id));
    let id = if counter.is_some() { event.key.clone() } else { event.key_by("call_id") };
    let piece = |part, process: &str| Piece { part, trace: "", span: &id, number: 0, id: process }.key();

    // `success` is true whatever the exit code, which is in the output's header.
    let logged = attributes.text(&["output"]);
    let output = Output::of(logged.as_deref().unwrap_or_default());
    // The event's own duration includes a wait for approval.
    let duration_ms = output.running_time(event.duration_ms).or(event.duration_ms);
    let Output { mut reply, running, text, .. } = output;
    let text = logged.is_some().then_some(&*text);
    reply.is_native_error = attributes.flag("success").map(|succeeded| !succeeded);
    if reply.is_native_error == Some(true) && reply.exit_code.is_none() && reply.ending <= Ending::Done {
        reply.ending = Ending::Error;
    }

    let mut key = id.clone();
    match (name, &running) {
        // The script goes on, and its calls are logged as they end.
        ("wait", _) | ("exec", Some(_)) => return,
        ("exec", None) => key = piece(Part::Script, &id),
        ("write_stdin", _) => {
            let arguments = attributes.structure(&["arguments"]);
            if let Some(process) = text_of(&arguments["session_id"]) {
                let sent = arguments["chars"].as_str().unwrap_or_default();
                let ending = if sent == "\u{3}" { Ending::Fault(Fault::Cancelled) } else { reply.ending };
                out.reply(thread, event.end, piece(Part::Polled, &process), Reply { ending, ..reply.clone() }, text);
                // Only a poll that sends something is a call of its own.
                if sent.is_empty() {
                    return;
                }
                reply = Reply::flagged(reply.ending == Ending::Error);
            }
        }
        (_, Some(process)) => out.notice(thread, event.end, piece(Part::Running, process), ""),
        _ => {}
    }
    reply.duration_ms = duration_ms;
    // A call can start before its response is logged, so it is ordered by its end.
    let mark = Mark { at: event.start.at, ..event.end };
    let call = Call { tool, native_id: counter.map(str::to_owned), ..Call::default() };
    out.call(thread, mark, key.clone(), call, attributes.word(&["arguments"]));
    out.reply(thread, event.end, key, reply, text);
}
