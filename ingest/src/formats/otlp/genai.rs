//! OpenTelemetry's GenAI conventions: messages as attributes since 1.37, and as events before that.

use std::borrow::Cow;

use serde_json::Value;

use super::item::{Item, mark};
use super::messages::{Asked, Definition, Message, Role};
use super::span::{self, Exchange, Run, Span, Step};
use crate::evidence::{Part, Usage};
use crate::formats::loose::structure_of;
use crate::read::Collector;

/// The span in which OpenCode 2 has a request's counts. It names no operation.
const OPENCODE_REQUEST: &str = "SessionStep.attempt";

pub(super) fn read(item: &Item) -> Option<Step> {
    let has = |name| item.attributes.get(&[name]).is_some();
    match item.attributes.word(&["gen_ai.operation.name"]) {
        Some("chat" | "text_completion" | "generate_content") => Some(Step::Model(exchange(item))),
        Some("execute_tool") => Some(Step::Tool(run(item))),
        Some(_) => Some(Step::Other),
        // The first versions had no operation.
        None if has("gen_ai.system") && has("gen_ai.usage.completion_tokens") => Some(Step::Model(exchange(item))),
        None if item.name == OPENCODE_REQUEST && has("gen_ai.request.model") => Some(Step::Model(exchange(item))),
        None if has("gen_ai.tool.name") && has("gen_ai.tool.call.id") => Some(Step::Tool(run(item))),
        None => None,
    }
}

pub(super) fn exchange(item: &Item) -> Exchange {
    let attributes = &item.attributes;
    let cache_read = attributes.count(&[
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "gen_ai.usage.details.cache_read_tokens",
    ]);
    let usage = Usage {
        input: attributes.count(&["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"]),
        output: attributes.count(&["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"]),
        // Pydantic AI leaves out a count of zero, and without its cold requests the cache would look better.
        cache_read: cache_read.or((&*item.scope == "pydantic-ai").then_some(0)),
        cache_write: attributes.count(&[
            "gen_ai.usage.cache_write.input_tokens",
            "gen_ai.usage.cache_creation.input_tokens",
            "gen_ai.usage.cache_creation_input_tokens",
        ]),
        cache_write_1h: None,
        reasoning: attributes.count(&[
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
            "gen_ai.usage.details.reasoning_tokens",
        ]),
    };
    let definitions: Vec<Definition> = attributes.typed(&["gen_ai.tool.definitions"]).unwrap_or_default();
    Exchange {
        id: attributes.word(&["gen_ai.response.id"]).map(str::to_owned),
        model: attributes.word(&["gen_ai.response.model", "gen_ai.request.model"]).map(str::to_owned),
        usage,
        input: Message::latest(attributes, &["gen_ai.input.messages"]),
        output: Message::list(&attributes.structure(&["gen_ai.output.messages"])),
        offered: definitions.into_iter().filter_map(Definition::name).collect(),
    }
}

pub(super) fn run(item: &Item) -> Run {
    let text = |names| item.attributes.text(names).map(Cow::into_owned);
    let named = item.name.trim_start_matches("execute_tool ");
    Run {
        call: Asked {
            id: text(&["gen_ai.tool.call.id"]).unwrap_or_default(),
            tool: item.attributes.word(&["gen_ai.tool.name"]).unwrap_or(named).to_owned(),
            // The second names are those of Pydantic AI's format 2.
            arguments: text(&["gen_ai.tool.call.arguments", "tool_arguments"]),
            is_invalid: false,
        },
        output: text(&["gen_ai.tool.call.result", "tool_response"]),
        is_error: item.attributes.get(&["error.type"]).is_some(),
        exit_code: None,
    }
}

/// A log record or a span's event. Its span id says which request it is part of.
pub(super) fn read_event(item: &Item, out: &mut Collector) {
    let role = match item.event_name() {
        "gen_ai.client.inference.operation.details" => {
            return span::state(item, read(item).unwrap_or_else(|| Step::Model(exchange(item))), out);
        }
        "gen_ai.user.message" => "user",
        "gen_ai.tool.message" => "tool",
        "gen_ai.assistant.message" | "gen_ai.choice" => "assistant",
        _ => return,
    };
    // A span's event has no body.
    let body = match structure_of(item.attributes.get(&["gen_ai.event.content"]).unwrap_or(&item.body)) {
        Value::Object(body) => body,
        _ => item.attributes.0.clone(),
    };
    let mut fields = body.get("message").and_then(Value::as_object).cloned().unwrap_or(body);
    fields.insert("role".to_owned(), role.into());
    let message = Message::of(&fields.into());

    let (number, mut span) = (item.digest(), Span::open(item, out));
    if item.event_name() == "gen_ai.choice" {
        span.output(number, &[message], &[]);
    } else if message.role == Role::Assistant {
        span.tie_calls(&message);
        span.out.notice(span.thread, mark(item.start, u64::MAX), item.key(Part::History, number, ""), "");
    } else {
        span.input(number, &message);
    }
}
