//! The limits on queries, and the server's end.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use super::{PATIENCE, Served, owner_key, spans, text};
use crate::harness::calls::edit;
use crate::harness::{Claude, Scratch};

/// A request that the server has begun to answer, and the body that it is waiting for.
fn under_way(served: &Served) -> (TcpStream, String) {
    let body = spans(1, &[("late", Some("shop"))]).to_string();
    let mut stream = TcpStream::connect(&served.socket).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let headers = "Host: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue";
    write!(stream, "POST /v1/traces HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    let mut interim = [0; 25];
    stream.read_exact(&mut interim).unwrap();
    assert_eq!(&interim, b"HTTP/1.1 100 Continue\r\n\r\n");
    (stream, body)
}

#[tokio::test]
async fn a_request_under_way_at_sigterm_is_stored_and_answered() {
    let scratch = Scratch::new();
    let mut served = Served::start(&scratch, &["logs"]).await;
    let (mut stream, body) = under_way(&served);
    served.signal("TERM");
    served.line_with("Stopping").await;
    stream.write_all(body.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    assert!(served.process.wait().unwrap().success(), "{}", served.log());
    assert_eq!(scratch.sql("select count(*) from model_calls"), json!([[1]]));
}

#[tokio::test]
async fn a_client_that_stalls_cannot_hold_up_a_shutdown() {
    let scratch = Scratch::new();
    let mut served = Served::start(&scratch, &["--drain-seconds", "1"]).await;
    let _stalled = under_way(&served);
    served.signal("INT");
    served.line_with("are cut off").await;
    assert_eq!(served.process.wait().unwrap().code(), Some(1));
}

fn series(name: &str) -> String {
    format!("generate_series(1, 1000000000000) as {name}")
}

#[tokio::test]
async fn a_query_past_the_memory_limit_is_told_the_limit() {
    let scratch = Scratch::with([Claude::task("shop").calls([edit("a.py")])]);
    let served = Served::start(&scratch, &["--query-memory", "1"]).await;
    let key = owner_key(&scratch);
    let join = format!("select count(*) from {} join {} on a.value = b.value", series("a"), series("b"));
    for (request, expected) in [(served.sql(&join, &key), 400), (served.get("/api/v1/store", &key), 503)] {
        let (status, body) = text(request).await;
        assert!(status == expected && body.contains("1 MiB for the running queries"), "{status} {body}");
    }
    assert_eq!(text(served.sql("select 1", &key)).await.0, 200);
}

#[tokio::test]
async fn queries_take_turns_and_stop_with_their_client() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &["--max-queries", "1"]).await;
    let key = owner_key(&scratch);
    assert_eq!(text(served.sql("select 1", &key)).await.0, 200);
    let endless = served.sql(&format!("select sum(a.value % 7) from {}", series("a")), &key);
    let endless = tokio::spawn(endless.send());
    // Once it has the only slot, another query waits, while the rest of the server answers.
    while served.sql("select 1", &key).timeout(Duration::from_secs(2)).send().await.is_ok() {
        assert!(!endless.is_finished(), "the queries ran side by side");
    }
    assert_eq!(text(served.get("/healthz", "")).await.0, 200);
    endless.abort();
    served.line_with("status=499").await;
    // Left alone, it would keep the slot until its own limit of 30 seconds.
    assert_eq!(text(served.sql("select 1", &key).timeout(Duration::from_secs(20))).await.0, 200);
}
