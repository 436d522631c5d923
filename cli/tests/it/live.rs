//! What arrives while the server runs: OTLP requests, and logs that grow.

use std::io::Write;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE};
use serde_json::{Value, json};

use crate::harness::calls::edit;
use crate::harness::{Claude, Scratch};
use crate::serve::{Server, send};

const JSON: &str = "application/json";
const LIMIT_BYTES: usize = 64 << 20;

/// One response of 100 input tokens, in a trace of its own.
fn request(number: u32) -> Vec<u8> {
    let text = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let span = json!({
        "traceId": format!("{number:032x}"), "spanId": format!("{number:016x}"), "name": "chat",
        "startTimeUnixNano": "1772443800000000000", "endTimeUnixNano": "1772443801000000000",
        "attributes": [
            text("gen_ai.operation.name", "chat"),
            text("gen_ai.request.model", "acme"),
            {"key": "gen_ai.usage.input_tokens", "value": {"intValue": "100"}},
        ],
    });
    json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string().into_bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

async fn post(server: &Server, signal: &str, media_type: &str, encoding: &str, body: Vec<u8>) -> u16 {
    let request = server.client.post(format!("{}/v1/{signal}", server.address));
    let request = request.header(CONTENT_TYPE, media_type).header(CONTENT_ENCODING, encoding).body(body);
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn requests_that_come_at_once_and_twice_count_once_and_outlive_the_server() {
    let scratch = Scratch::new();
    let server = Server::with(&scratch, &["--user", "ana"]);
    let plain = |number| post(&server, "traces", JSON, "identity", request(number));
    let zipped = post(&server, "traces", "Application/JSON; charset=utf-8", "gzip", gzip(&request(3)));
    assert_eq!(tokio::join!(plain(1), plain(2), plain(1), zipped), (200, 200, 200, 200));
    drop(server);

    let query =
        "select user_id, count(*), sum(input_tokens) from model_calls join sessions using (session_id) group by 1";
    assert_eq!(scratch.sql(query), json!([["ana", 3, 300]]));
    assert_eq!(scratch.sql("select path, sum(records) from sources group by path"), json!([["otlp:traces", 4]]));
}

#[tokio::test]
async fn a_refusal_says_whether_to_send_again() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch);
    // Members of a gzip file can be joined, which makes a bomb cheaply.
    let bomb = gzip(&vec![b' '; 1 << 20]).repeat((LIMIT_BYTES >> 20) + 1);
    let cases = [
        ("traces", JSON, "identity", b"{\"resourceSpans\": [".to_vec(), 400),
        ("logs", "application/x-protobuf", "identity", vec![0xff; 8], 400),
        ("traces", JSON, "gzip", request(1), 400),
        ("traces", JSON, "gzip", bomb, 413),
        ("traces", "text/plain", "identity", request(1), 415),
        ("metrics", JSON, "identity", b"{\"resourceMetrics\": []}".to_vec(), 200),
    ];
    for (index, (signal, media_type, encoding, body, status)) in cases.into_iter().enumerate() {
        assert_eq!(post(&server, signal, media_type, encoding, body).await, status, "case {index}");
    }

    // A file where the journal belongs fails every request.
    let _ = std::fs::remove_dir(scratch.path("store/journal"));
    scratch.write("store/journal", "");
    assert_eq!(post(&server, "traces", JSON, "identity", request(1)).await, 503);
    std::fs::remove_file(scratch.path("store/journal")).unwrap();
    assert_eq!(post(&server, "traces", JSON, "identity", request(1)).await, 200);
    assert_eq!(scratch.sql("select count(*) from model_calls"), json!([[1]]));
}

async fn await_calls(server: &Server, expected: u64) {
    let mut found = Value::Null;
    for _ in 0..120 {
        found = send(server.get("store")).await.1["summary"]["tool_calls"].take();
        if found == expected {
            return;
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    panic!("the store has {found} calls, not {expected}");
}

#[tokio::test]
async fn the_server_follows_a_folder_whose_logs_appear_and_grow() {
    let scratch = Scratch::new();
    let server = Server::with(&scratch, &["logs"]);
    let begun = || Claude::task("shop").calls([edit("a.py")]);
    scratch.add("logs", begun());
    await_calls(&server, 1).await;
    scratch.add("logs", begun().calls([edit("b.py"), edit("c.py")]));
    await_calls(&server, 3).await;
}
