//! The Vercel AI SDK up to version 6, and OpenCode, which is built on it. Version 7 uses the GenAI names.

use std::borrow::Cow;

use serde_json::Value;

use super::genai;
use super::item::Item;
use super::messages::{Asked, Message};
use super::span::{Exchange, Run, Step};
use crate::evidence::Usage;
use crate::formats::loose::{list, text_of};

pub(super) fn read(item: &Item) -> Option<Step> {
    Some(match item.attributes.word(&["ai.operationId"])?.rsplit('.').next()? {
        "doGenerate" | "doStream" => Step::Model(exchange(item)),
        "toolCall" => Step::Tool(run(item)),
        _ => Step::Other,
    })
}

fn exchange(item: &Item) -> Exchange {
    let (attributes, common) = (&item.attributes, genai::exchange(item));
    let mut calls: Vec<Asked> = list(&attributes.structure(&["ai.response.toolCalls"])).iter().map(Asked::of).collect();
    for call in &mut calls {
        unwrap_refusal(item, call);
    }
    let text = attributes.word(&["ai.response.text", "ai.response.object"]).unwrap_or_default().to_owned();
    Exchange {
        id: attributes.word(&["ai.response.id"]).map(str::to_owned).or(common.id),
        model: attributes.word(&["ai.response.model", "ai.model.id"]).map(str::to_owned).or(common.model),
        usage: Usage {
            input: attributes.count(&["ai.usage.inputTokens", "ai.usage.promptTokens"]).or(common.usage.input),
            output: attributes.count(&["ai.usage.outputTokens", "ai.usage.completionTokens"]).or(common.usage.output),
            cache_read: attributes.count(&["ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"]),
            cache_write: attributes.count(&["ai.usage.inputTokenDetails.cacheWriteTokens"]),
            cache_write_1h: None,
            reasoning: attributes.count(&["ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"]),
        },
        input: Message::latest(attributes, &["ai.prompt.messages"]),
        output: vec![Message { text, calls, ..Message::default() }],
        offered: Vec::new(),
    }
}

fn run(item: &Item) -> Run {
    let attributes = &item.attributes;
    let mut call = Asked {
        id: attributes.word(&["ai.toolCall.id"]).unwrap_or_default().to_owned(),
        tool: attributes.word(&["ai.toolCall.name"]).unwrap_or_default().to_owned(),
        arguments: attributes.text(&["ai.toolCall.args", "ai.toolCall.input"]).map(Cow::into_owned),
        is_invalid: false,
    };
    if let Some(error) = unwrap_refusal(item, &mut call) {
        return Run { call, output: Some(error), is_error: true, exit_code: None };
    }
    let result = attributes.structure(&["ai.toolCall.result", "ai.toolCall.output"]);
    let wrapped = result.get("output").filter(|_| is_opencode(item));
    Run {
        call,
        output: text_of(wrapped.unwrap_or(&result)).map(Cow::into_owned),
        is_error: false,
        exit_code: wrapped.and(result["metadata"]["exit"].as_i64()),
    }
}

fn is_opencode(item: &Item) -> bool {
    item.service() == "opencode"
}

/// OpenCode turns a call that it refuses into a successful one of the tool `invalid`. This gives the
/// call its name back, and returns the error.
fn unwrap_refusal(item: &Item, call: &mut Asked) -> Option<String> {
    let arguments = call.arguments.as_deref().filter(|_| call.tool == "invalid" && is_opencode(item))?;
    let refusal: Value = serde_json::from_str(arguments).ok()?;
    (call.tool, call.arguments) = (refusal["tool"].as_str()?.to_owned(), None);
    refusal["error"].as_str().map(str::to_owned)
}
