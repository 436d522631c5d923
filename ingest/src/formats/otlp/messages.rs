//! The messages to and from a model. The dialects spell the same few things in many ways, and pass
//! on their providers' spellings too, so one reader takes them all.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::item::{Attributes, named};
use crate::formats::json::parse;
use crate::formats::loose::{list, text_of};

#[derive(Debug, Default)]
pub(super) struct Message {
    pub(super) role: Role,
    /// Empty where the sender leaves content out.
    pub(super) text: String,
    pub(super) calls: Vec<Asked>,
    pub(super) results: Vec<Heard>,
    pub(super) images: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    User,
    Assistant,
    #[default]
    Other,
}

/// A call in a response.
#[derive(Debug, Default)]
pub(super) struct Asked {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) arguments: Option<String>,
    /// The framework says that it could not parse the arguments.
    pub(super) is_invalid: bool,
}

/// A call's result in a request.
#[derive(Debug)]
pub(super) struct Heard {
    pub(super) id: String,
    pub(super) text: Option<String>,
    /// Few dialects have a flag.
    pub(super) is_error: Option<bool>,
}

fn field<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    object.as_object().and_then(|fields| named(fields, names).find(|value| !value.is_null())).unwrap_or(&Value::Null)
}

fn word(object: &Value, names: &[&str]) -> String {
    field(object, names).as_str().unwrap_or_default().to_owned()
}

impl Role {
    fn of(name: &str) -> Self {
        match name {
            "user" | "human" => Self::User,
            "assistant" | "ai" | "model" => Self::Assistant,
            _ => Self::Other,
        }
    }
}

impl Asked {
    pub(super) fn of(call: &Value) -> Self {
        let function = call.get("function").unwrap_or(call);
        Self {
            id: word(call, &["toolCallId", "call_id", "id"]),
            tool: word(function, &["name", "toolName"]),
            arguments: text_of(field(function, &["arguments", "args", "input"])).map(Cow::into_owned),
            is_invalid: false,
        }
    }

    /// The calls that LangChain sets aside in a message, and then never answers.
    pub(super) fn invalid_in(message: &Value) -> impl Iterator<Item = Self> {
        list(&message["invalid_tool_calls"]).iter().map(|call| Self { is_invalid: true, ..Self::of(call) })
    }
}

impl Heard {
    pub(super) fn of(result: &Value) -> Self {
        let content = field(result, &["response", "result", "output", "content"]);
        // The AI SDK tags each result as text, JSON or an error.
        let tag = content["type"].as_str().filter(|_| result["type"] == "tool-result");
        let content = if tag.is_some() { &content["value"] } else { content };
        let blocks: Option<Vec<&str>> = list(content).iter().map(|block| block["text"].as_str()).collect();
        let status = tag.or(result["status"].as_str()).map(|status| status.starts_with("error"));
        Self {
            id: word(result, &["toolCallId", "tool_call_id", "tool_use_id", "call_id", "id"]),
            text: match blocks.filter(|blocks| !blocks.is_empty()) {
                Some(blocks) => Some(blocks.join("\n")),
                None => text_of(content).map(Cow::into_owned),
            },
            is_error: field(result, &["is_error", "isError"]).as_bool().or(status),
        }
    }

    /// A LangChain `ToolMessage`, bare or in one of its wrappers.
    pub(super) fn of_tool_message(wrapped: &Value) -> Option<Self> {
        let candidates = [wrapped, &wrapped["data"], &wrapped["output"]["kwargs"]];
        candidates.into_iter().find(|message| message.get("tool_call_id").is_some()).map(Self::of)
    }
}

impl Message {
    pub(super) fn list(messages: &Value) -> Vec<Self> {
        list(messages.get("messages").unwrap_or(messages)).iter().map(Self::of).collect()
    }

    /// A request's messages from the last one with calls. The rest is history, which is most of the request.
    pub(super) fn latest(attributes: &Attributes, names: &[&str]) -> Vec<Self> {
        let Some(all) = attributes.word(names).and_then(|text| serde_json::from_str::<Vec<&RawValue>>(text).ok())
        else {
            return Self::list(&attributes.structure(names));
        };
        let messages = all.iter().rev().map(|message| Self::of(&parse(Some(message)).unwrap_or_default()));
        let mut latest = messages.take_while_inclusive(|message| message.calls.is_empty()).collect_vec();
        latest.reverse();
        latest
    }

    pub(super) fn of(message: &Value) -> Self {
        let role = word(message, &["role", "type"]);
        let mut read = Self { role: Role::of(&role), ..Self::default() };
        let content = field(message, &["parts", "content"]);
        let mut texts: Vec<&str> = content.as_str().into_iter().collect();
        for part in list(content).iter().chain(message.get("call_id").map(|_| message)) {
            match part["type"].as_str().unwrap_or("text") {
                "text" | "input_text" | "output_text" => texts.extend(field(part, &["content", "text"]).as_str()),
                "tool_call" | "tool-call" | "tool_use" | "function_call" => read.calls.push(Asked::of(part)),
                "tool_call_response" | "tool-result" | "tool_result" | "function_call_output" => {
                    read.results.push(Heard::of(part));
                }
                kind => read.images += usize::from(kind.contains("image") || kind == "blob"),
            }
        }
        // LangChain gives Anthropic's calls both as blocks and in a list.
        if read.calls.is_empty() {
            read.calls.extend(list(&message["tool_calls"]).iter().map(Asked::of));
        }
        read.calls.extend(Asked::invalid_in(message));
        if role == "tool" && read.results.is_empty() && !word(message, &["tool_call_id", "id"]).is_empty() {
            read.results.push(Heard::of(message));
        } else {
            read.text = texts.join("\n");
        }
        if !read.calls.is_empty() {
            read.role = Role::Assistant;
        }
        read
    }

    /// A message that was flattened into attributes, by OpenInference or by OpenLLMetry.
    pub(super) fn of_flat(flat: &Attributes) -> Self {
        let owned = |flat: &Attributes, names| flat.text(names).map(Cow::into_owned);
        let blocks = flat.list("message.contents.");
        let blocks = blocks.iter().filter_map(|block| block.word(&["message_content.text"])).join("\n");
        let text = owned(flat, &["message.content", "content"]).or((!blocks.is_empty()).then_some(blocks));
        if let Some(id) = owned(flat, &["message.tool_call_id", "tool_call_id"]) {
            return Self { results: vec![Heard { id, text, is_error: None }], ..Self::default() };
        }
        let calls = flat.list("message.tool_calls.").into_iter().chain(flat.list("tool_calls.")).map(|call| Asked {
            id: owned(&call, &["tool_call.id", "id"]).unwrap_or_default(),
            tool: owned(&call, &["tool_call.function.name", "name"]).unwrap_or_default(),
            arguments: owned(&call, &["tool_call.function.arguments", "arguments"]),
            is_invalid: false,
        });
        Self {
            role: flat.word(&["message.role", "role"]).map(Role::of).unwrap_or_default(),
            text: text.unwrap_or_default(),
            calls: calls.collect(),
            ..Self::default()
        }
    }
}

/// A tool's definition, less its schema.
#[derive(Deserialize)]
pub(super) struct Definition {
    name: Option<String>,
    function: Option<Box<Definition>>,
}

impl Definition {
    pub(super) fn name(self) -> Option<String> {
        self.function.map_or(self.name, |function| function.name)
    }
}
