//! Prometheus's `/metrics`, which never waits for a scan.

use std::time::Duration;

use reqwest::RequestBuilder;

use crate::harness::calls::{bad_edit, edit};
use crate::harness::{Claude, Scratch};
use crate::serve::Server;

/// Scrapes until the text is there. Each scrape has the ten seconds that Prometheus gives it.
pub(crate) async fn scrape_until(request: RequestBuilder, wanted: &str) -> String {
    let mut text = String::new();
    for _ in 0..600 {
        let response = request.try_clone().unwrap().timeout(Duration::from_secs(10)).send().await.unwrap();
        text = response.error_for_status().unwrap().text().await.unwrap();
        if text.contains(wanted) {
            return text;
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    panic!("no scrape had `{wanted}`:\n{text}");
}

#[tokio::test]
async fn a_scrape_after_a_commit_has_the_last_scan_and_a_later_one_the_next() {
    let session = |name: &str| Claude::new(name).model("atlas").at("2026-03-03T10:00:00Z").prompt("Fix the cart total");
    let scratch = Scratch::with([session("first").calls([edit("a.py")])]);
    let server = Server::start(&scratch);
    let request = || server.client.get(format!("{}/metrics", server.address));
    let rate = |value: &str| format!("\ntracewheel_value{{metric=\"tool_failure_rate\",model=\"atlas\"}} {value}\n");
    let before = scrape_until(request(), "tracewheel_regressed").await;
    assert!(before.contains(&rate("0")), "{before}");

    scratch.add("logs", session("second").calls([bad_edit("a.py")]));
    scratch.ingest();
    assert_eq!(scrape_until(request(), "").await, before);
    scrape_until(request(), &rate("0.5")).await;
}
