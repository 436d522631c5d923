//! The span dialects.

use super::*;

fn any_value(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!({ "intValue": number }),
        Value::String(text) => json!({ "stringValue": text }),
        nested => json!({ "stringValue": nested.to_string() }),
    }
}

pub(super) fn pairs(attributes: &Value) -> Value {
    attributes.as_object().unwrap().iter().map(|(key, value)| json!({"key": key, "value": any_value(value)})).collect()
}

/// A request with one span, which starts at this second and is named for it.
fn span(trace: u8, second: u64, attributes: Value) -> String {
    let span = json!({
        "traceId": format!("{trace:032x}"), "spanId": format!("{second:016x}"), "name": "read_file",
        "startTimeUnixNano": second * 1_000_000_000, "endTimeUnixNano": second * 1_000_000_000 + 500_000_000,
        "attributes": pairs(&attributes),
    });
    json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string()
}

/// A request with one log record, from this many milliseconds into the span of that second.
fn event(trace: u8, second: u64, ms: u64, name: &str, body: Value) -> String {
    let record = json!({
        "traceId": format!("{trace:032x}"), "spanId": format!("{second:016x}"), "eventName": name,
        "observedTimeUnixNano": (second * 1_000 + ms) * 1_000_000, "body": any_value(&body),
    });
    json!({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}).to_string()
}

#[test]
fn genai_takes_calls_from_responses_and_usage_from_no_parent() {
    let rows = rows(GENAI.lines());
    assert_eq!(totals(&rows), [1, 2, 4, 10_000, 3_000, 100]);
    assert_eq!(
        calls(&rows),
        ["read_file ok", "edit_file edit_mismatch", "browse unknown_tool", "read_file bad_arguments"]
    );
    assert_eq!(rows.tool_calls[0].duration_ms, Some(250));
    assert_eq!(rows.tool_calls[3].model_call_id.as_ref(), Some(&rows.model_calls[1].model_call_id));
    assert!(rows.sessions[0].logs_invalid_calls);
}

#[test]
fn the_cache_is_added_to_input_only_where_it_cannot_be_part_of_it() {
    for logged in [130_213, 5] {
        let rows = rows([span(
            1,
            1,
            json!({
                "gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": logged,
                "gen_ai.usage.cache_read.input_tokens": 128_955, "gen_ai.usage.cache_creation.input_tokens": 1_253,
            }),
        )]);
        let response = &rows.model_calls[0];
        assert_eq!((response.input_tokens, response.cache_write_tokens), (Some(130_213), Some(1_253)));
    }
}

#[test]
fn old_events_with_no_session_are_joined_by_their_calls() {
    let chat =
        json!({"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 5});
    let asked = json!({"tool_calls": [{"id": "call_9", "function": {"name": "browse", "arguments": "{}"}}]});
    let prompt = json!({"content": "Find the rate."});
    let requests = [
        span(1, 1, chat.clone()),
        event(1, 1, 1, "gen_ai.user.message", prompt.clone()),
        event(1, 1, 400, "gen_ai.choice", json!({ "message": asked })),
        span(2, 2, chat),
        event(2, 2, 1, "gen_ai.user.message", prompt),
        event(2, 2, 2, "gen_ai.assistant.message", asked),
        event(2, 2, 3, "gen_ai.tool.message", json!({"id": "call_9", "content": "Error: KeyError: 'browse'"})),
    ];
    let joined = rows(&requests);
    assert_eq!(totals(&joined), [1, 1, 2, 200, 0, 10]);
    assert_eq!(calls(&joined), ["browse unknown_tool"]);
    assert_eq!(tables(&rows(requests.iter().rev())), tables(&joined));
}

#[test]
fn openinference_counts_a_response_once_and_matches_a_tool_span_by_name() {
    let model = json!({
        "openinference.span.kind": "LLM", "llm.token_count.prompt": 100, "llm.token_count.completion": 5,
        "output.value": {"id": "chatcmpl-1"},
        "llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "Read it.",
        "llm.output_messages.0.message.tool_calls.0.tool_call.id": "call_1",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "read_file",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": {"path": "a.py"},
    });
    let tool =
        json!({"openinference.span.kind": "TOOL", "session.id": "s", "input.value": "a.py", "output.value": "x"});
    let rows = rows([span(1, 1, model.clone()), span(2, 2, model), span(1, 3, tool)]);
    assert_eq!(totals(&rows), [1, 1, 1, 100, 0, 5]);
    assert_eq!(calls(&rows), ["read_file ok"]);
    assert_eq!(rows.sessions[0].session_id, "unknown:s");
}

#[test]
fn a_copy_that_lost_its_id_is_known_by_its_counts_and_start() {
    let model = |output: Value| {
        json!({
            "openinference.span.kind": "LLM", "session.id": "s", "output.value": output,
            "llm.token_count.prompt": 100, "llm.token_count.completion": 5,
        })
    };
    let (with_id, without) = (model(json!({"id": "chatcmpl-1"})), model(json!({})));
    let rows = rows([span(1, 1, without.clone()), span(2, 2, with_id), span(3, 9, without)]);
    assert_eq!(rows.model_calls.len(), 2);
}

#[test]
fn a_call_id_that_every_response_uses_again_is_a_new_call() {
    let chat = |input: Value| {
        json!({
            "llm.request.type": "chat", "session.id": "s", "gen_ai.usage.prompt_tokens": 100,
            "gen_ai.prompt.0.tool_call_id": "call_0", "gen_ai.prompt.0.content": input,
            "gen_ai.completion.0.tool_calls.0.id": "call_0", "gen_ai.completion.0.tool_calls.0.name": "read_file",
        })
    };
    let results = ["", "Error: no such file", "x = 1"];
    let rows = rows((1..).zip(results).map(|(second, result)| span(1, second, chat(result.into()))));
    assert_eq!(calls(&rows), ["read_file not_found", "read_file ok", "read_file unknown"]);
}

#[test]
fn langfuse_buckets_are_added_up() {
    let usage = json!({"input": 848, "input_cache_read": 1152, "output": 76, "output_reasoning": 74, "total": 2150});
    let invalid = json!([{"id": "call_1", "name": "read_file", "args": "path="}]);
    let rows = rows([span(
        1,
        1,
        json!({
            "langfuse.observation.type": "generation", "langfuse.observation.usage_details": usage,
            "langfuse.observation.output": {"role": "assistant", "invalid_tool_calls": invalid},
        }),
    )]);
    assert_eq!(totals(&rows), [1, 1, 1, 2_000, 1_152, 150]);
    assert_eq!(calls(&rows), ["read_file bad_arguments"]);
}

#[test]
fn tool_spans_without_the_responses_calls_may_hide_invalid_ones() {
    let rows = rows([
        span(1, 1, json!({"ai.operationId": "ai.generateText", "ai.usage.inputTokens": 100})),
        span(1, 2, json!({"ai.operationId": "ai.generateText.doGenerate", "ai.usage.inputTokens": 100})),
        span(1, 3, json!({"ai.operationId": "ai.toolCall", "ai.toolCall.name": "grep", "ai.toolCall.id": "call_1"})),
    ]);
    assert_eq!(totals(&rows), [1, 1, 1, 100, 0, 0]);
    assert_eq!(calls(&rows), ["grep ok"]);
    assert!(!rows.sessions[0].logs_invalid_calls);
}
