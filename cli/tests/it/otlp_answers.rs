//! What an OTLP sender is told when not all that it sent is stored.

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};
use serde_json::{Value, json};

use crate::harness::Scratch;
use crate::serve::{Server, send};

const SCOPE: &str = "com.anthropic.claude_code.events";
const CAUSE: &str = "an event has no `session.id` (2)";

/// A protobuf field of under 128 bytes.
fn field(tag: u8, content: &[u8]) -> Vec<u8> {
    assert!(content.len() < 128);
    [&[(tag << 3) | 2, content.len() as u8][..], content].concat()
}

/// A gRPC message that claims this length.
async fn export_logs(server: &Server, length: usize, message: &[u8]) -> Response {
    let client = Client::builder().no_proxy().http2_prior_knowledge().build().unwrap();
    let framed = [&[0], &u32::try_from(length).unwrap().to_be_bytes()[..], message].concat();
    let address = format!("{}/opentelemetry.proto.collector.logs.v1.LogsService/Export", server.address);
    client.post(address).header(CONTENT_TYPE, "application/grpc").body(framed).send().await.unwrap()
}

#[tokio::test]
async fn what_is_dropped_is_counted_in_the_answer_of_each_transport() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch);
    let post = |signal: &str| server.client.post(format!("{}/v1/{signal}", server.address));

    let lost = json!({"eventName": "user_prompt", "timeUnixNano": "1772443800000000000"});
    let mut kept = lost.clone();
    kept["attributes"] = json!([{"key": "session.id", "value": {"stringValue": "one"}}]);
    let logs =
        |records: Value| json!({"resourceLogs": [{"scopeLogs": [{"scope": {"name": SCOPE}, "logRecords": records}]}]});
    let partly = json!({"partialSuccess": {"rejectedLogRecords": "2", "errorMessage": CAUSE}});
    assert_eq!(send(post("logs").json(&logs(json!([lost, kept, lost])))).await, (200, partly));
    assert_eq!(scratch.sql("select count(*) from sessions"), json!([[1]]));
    assert_eq!(send(post("logs").json(&logs(json!([kept])))).await, (200, json!({})));

    let record = field(2, &field(12, b"user_prompt"));
    let request = field(1, &field(2, &[field(1, &field(1, SCOPE.as_bytes())), record.clone(), record].concat()));
    // Its first field is the number 2.
    let expected = field(1, &[vec![8, 2], field(2, CAUSE.as_bytes())].concat());
    let over_http = post("logs").header(CONTENT_TYPE, "application/x-protobuf").body(request.clone());
    assert_eq!(over_http.send().await.unwrap().bytes().await.unwrap().to_vec(), expected);
    let over_grpc = export_logs(&server, request.len(), &request).await;
    assert!(over_grpc.bytes().await.unwrap().ends_with(&expected));

    let metric = json!({"name": "cost", "sum": {"dataPoints": [{"asInt": "1"}, {"asInt": "2"}, {"asInt": "3"}]}});
    let metrics = json!({"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]});
    assert_eq!(send(post("metrics").json(&metrics)).await.1["partialSuccess"]["rejectedDataPoints"], "3");
}

#[tokio::test]
async fn a_grpc_message_over_the_limit_gets_a_status_that_is_not_retried() {
    const RESOURCE_EXHAUSTED: &str = "8";
    let scratch = Scratch::new();
    let server = Server::start(&scratch);
    let response = export_logs(&server, 65 << 20, &[]).await;
    assert_eq!(response.headers()["grpc-status"], RESOURCE_EXHAUSTED);
    assert!(!response.headers().contains_key("grpc-status-details-bin"));
}
