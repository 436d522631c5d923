//! OpenLLMetry: the GenAI names, with flattened messages in its earlier versions and wrappers around a tool's values.

use std::borrow::Cow;

use super::genai;
use super::item::Item;
use super::messages::{Asked, Heard, Message};
use super::span::{Exchange, Run, Step};
use crate::formats::loose::{list, text_of};

const OUTPUT: &[&str] = &["traceloop.entity.output"];

pub(super) fn read(item: &Item) -> Option<Step> {
    let attributes = &item.attributes;
    let is_flat = attributes.get(&["gen_ai.prompt.0.role", "gen_ai.completion.0.role"]).is_some();
    match (attributes.word(&["traceloop.span.kind"]), attributes.word(&["llm.request.type"])) {
        (Some("tool"), _) => Some(Step::Tool(run(item))),
        (Some("task"), _) => unparsed_calls(item),
        (_, Some("chat" | "completion")) => Some(Step::Model(exchange(item))),
        (_, Some(_)) => Some(Step::Other),
        _ => is_flat.then(|| Step::Model(exchange(item))),
    }
}

fn exchange(item: &Item) -> Exchange {
    let mut exchange = genai::exchange(item);
    let flattened = |prefix| item.attributes.list(prefix);
    exchange.input.extend(flattened("gen_ai.prompt.").iter().map(Message::of_flat));
    exchange.output.extend(flattened("gen_ai.completion.").iter().map(Message::of_flat));
    let functions = flattened("llm.request.functions.");
    exchange.offered.extend(functions.iter().filter_map(|function| function.word(&["name"])).map(str::to_owned));
    exchange
}

fn run(item: &Item) -> Run {
    let attributes = &item.attributes;
    let mut run = genai::run(item);
    let input = attributes.structure(&["traceloop.entity.input"]);
    let id = attributes.word(&["traceloop.association.properties.lc_tool_call_id"]);
    if let Some(id) = id.or(input["kwargs"]["tool_call_id"].as_str()) {
        id.clone_into(&mut run.call.id);
    }
    if let Some(name) = attributes.word(&["gen_ai.tool.name", "traceloop.entity.name"]) {
        name.clone_into(&mut run.call.tool);
    }
    let arguments = text_of(input.get("inputs").unwrap_or(&input["kwargs"]));
    run.call.arguments = arguments.map(Cow::into_owned).or(run.call.arguments);
    run.output = run.output.or(attributes.text(OUTPUT).map(Cow::into_owned));
    run.with_result(Heard::of_tool_message(&attributes.structure(OUTPUT)))
}

/// A call with broken JSON is missing from the model's span, and shows only in the output of the step around it.
fn unparsed_calls(item: &Item) -> Option<Step> {
    item.attributes.word(OUTPUT).filter(|output| output.contains("\"invalid_tool_call\""))?;
    let output = item.attributes.structure(OUTPUT);
    let message = list(&output["outputs"]["messages"]).last()?;
    Some(Step::Unparsed(Asked::invalid_in(&message["kwargs"]).collect()))
}
