//! Spans that lie inside others.

use super::frameworks::pairs;
use super::*;

/// Span `number` starts that many milliseconds into one trace. Parent 0 is none.
fn span(scope: &str, number: u64, parent: u64, attributes: Value) -> Value {
    let span = json!({
        "traceId": format!("{:032x}", 1), "spanId": format!("{number:016x}"), "name": "read_file",
        "parentSpanId": if parent == 0 { String::new() } else { format!("{parent:016x}") },
        "startTimeUnixNano": number * 1_000_000, "endTimeUnixNano": 9_000_000_000_u64, "attributes": pairs(&attributes),
    });
    json!({"resourceSpans": [{"scopeSpans": [{"scope": {"name": scope}, "spans": [span]}]}]})
}

fn chat(input: u64, output: u64) -> Value {
    json!({"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output})
}

fn rows_of(spans: &[Value]) -> Derived {
    let forwards = rows(spans.iter().map(Value::to_string));
    assert_eq!(tables(&forwards), tables(&rows(spans.iter().rev().map(Value::to_string))));
    forwards
}

#[test]
fn a_model_span_inside_another_is_the_same_request_and_has_its_counts() {
    for outer in [chat(100, 5), chat(40, 5), chat(0, 0), json!({"gen_ai.operation.name": "chat"})] {
        let spans = [span("a", 1, 0, outer), span("a", 2, 1, chat(100, 5)), span("a", 5_000, 2, chat(100, 5))];
        assert_eq!(totals(&rows_of(&spans)), [1, 1, 1, 100, 0, 5]);
    }
}

#[test]
fn a_model_span_that_adds_up_those_inside_it_is_no_request() {
    let spans = [span("a", 1, 0, chat(300, 12)), span("a", 2, 1, chat(100, 5)), span("a", 3, 1, chat(200, 7))];
    assert_eq!(totals(&rows_of(&spans)), [1, 1, 2, 300, 0, 12]);
}

#[test]
fn equal_requests_at_once_are_one_only_if_two_instrumentations_report_them() {
    for (second_scope, responses) in [("framework", 2), ("client", 1)] {
        let spans = [span("framework", 1, 7, chat(100, 5)), span(second_scope, 2, 8, chat(100, 5))];
        assert_eq!(rows_of(&spans).model_calls.len(), responses);
    }
}

#[test]
fn an_error_that_a_wrapper_passes_on_counts_once() {
    let failed = |mut request: Value| {
        request["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["status"] = json!({"code": 2});
        request
    };
    let spans =
        [failed(span("a", 1, 0, chat(0, 0))), failed(span("b", 2, 1, chat(0, 0))), span("a", 3, 0, chat(100, 5))];
    assert_eq!(rows_of(&spans).events.len(), 1);
}

#[test]
fn a_tool_span_inside_one_of_the_same_tool_is_the_same_call() {
    let tool = || json!({"gen_ai.operation.name": "execute_tool"});
    let spans = [span("a", 1, 0, tool()), span("b", 2, 1, tool()), span("a", 3, 0, tool())];
    assert_eq!(calls(&rows_of(&spans)), ["read_file ok", "read_file ok"]);
}

#[test]
fn opencode_2_has_its_counts_on_the_span_around_the_stream() {
    let counts =
        json!({"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 5});
    let mut attempt = span("effect", 1, 0, counts);
    attempt["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["name"] = json!("SessionStep.attempt");
    let stream = span("effect", 2, 1, json!({"gen_ai.request.model": "m"}));
    assert_eq!(totals(&rows_of(&[attempt, stream])), [1, 1, 1, 100, 0, 5]);
}
