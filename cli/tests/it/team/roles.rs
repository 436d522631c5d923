//! Every route with every kind of token, and a token's life.

use reqwest::Method;
use reqwest::header::HOST;
use serde_json::{Value, json};

use super::{Served, owner_key, text, token, until_status};
use crate::harness::{Scratch, fields, rows};

/// What each route of the API needs. A new route fails the test until it is here, and so has been thought about.
const API: [(&str, &str); 3] = [
    (
        "read",
        "/metrics /advice/prompts /metrics/{name} /ratios /regressions /compare /alerts /network /context /report /store \
        /report/spend /report/kept /report/new /report/data /spend /runs /activity /runs/diff /runs/grid /runs/{run}/quadrants /runs/{run}/score",
    ),
    ("full", "/advice /advice/examples /anomalies /sessions /sessions/{id} /sql /report/advice /metrics/{name}/worst"),
    (
        "whole store",
        "/metrics/{name}/sql /alerts/ack /alerts/undo /cases /advice/adopt /advice/dismiss /advice/reopen /cases/status /cases/set /cases/label /cases/remove /cases/restore /cases/export",
    ),
];
const OTHERS: [(Method, &str, &str); 14] = [
    (Method::GET, "/", "nothing"),
    (Method::GET, "/main.js", "nothing"),
    (Method::GET, "/healthz", "nothing"),
    (Method::GET, "/access", "nothing"),
    (Method::GET, "/metrics", "read"),
    (Method::GET, "/api/v1/openapi.json", "read"),
    (Method::GET, "/api/v1/no-such-route", "read"),
    (Method::POST, "/v1/traces", "send"),
    (Method::POST, "/v1/logs", "send"),
    (Method::POST, "/v1/metrics", "send"),
    (Method::POST, "/api/public/otel/v1/traces", "send"),
    (Method::GET, "/v1/evidence", "send"),
    (Method::POST, "/v1/evidence", "send"),
    (Method::POST, "/v1/evidence/unchanged", "send"),
];
const ALERTS: &str = "/api/v1/alerts";
const GRPC: [&str; 3] = ["trace.v1.TraceService", "logs.v1.LogsService", "metrics.v1.MetricsService"];
const EVERYTHING: &[&str] = &["send", "read", "full", "whole store"];

/// Who asks, with what token, the needs that this meets, and the status for any other.
type Holder = (&'static str, String, &'static [&'static str], u16);

#[tokio::test]
async fn every_route_takes_its_role_and_no_other() {
    let scratch = Scratch::new();
    let full = token(&scratch, "admin --role full");
    let holders: [Holder; 7] = [
        ("nobody", String::new(), &[], 401),
        ("a guess", format!("twt_{}", "0".repeat(64)), &[], 401),
        ("send", token(&scratch, "laptop --role send"), &["send"], 403),
        ("read", token(&scratch, "viewer --role read"), &["read"], 403),
        ("limited", token(&scratch, "lead --role full --project shop"), &["send", "read", "full"], 403),
        ("full", full.clone(), EVERYTHING, 403),
        ("the owner", owner_key(&scratch), EVERYTHING, 403),
    ];
    let served = Served::start(&scratch, &[]).await;
    assert_routes(&served, &full, &holders).await;
    let behind_a_proxy = served.get("/api/v1/openapi.json", &full).header(HOST, "tracewheel.example");
    assert_eq!(text(behind_a_proxy).await.0, 200);
}

#[tokio::test]
async fn without_tokens_all_but_sending_and_numbers_needs_the_owners_key() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]).await;
    let key = owner_key(&scratch);
    let holders: [Holder; 3] = [
        ("nobody", String::new(), &["send", "read"], 401),
        ("a guess", format!("twt_{}", "0".repeat(64)), &["send", "read"], 401),
        ("the owner", key.clone(), EVERYTHING, 401),
    ];
    assert_routes(&served, &key, &holders).await;
}

async fn assert_routes(served: &Served<'_>, full: &str, holders: &[Holder]) {
    let mut routes = OTHERS.map(|(method, path, need)| (method, path.to_owned(), need)).to_vec();
    for (method, path, operation) in served.api_routes(full).await {
        let is_listed = |paths: &str| paths.split(' ').any(|listed| path == format!("/api/v1{listed}"));
        let need = API.iter().find(|(_, paths)| is_listed(paths)).unwrap_or_else(|| panic!("{path} is new")).0;
        let documented = json!([operation["security"][0]["token"][0], operation["x-whole-store"]]);
        assert_eq!(
            documented,
            if need == "whole store" { json!(["full", true]) } else { json!([need, false]) },
            "{path}"
        );
        // An unknown option is refused after the token is taken, and spares the query.
        routes.push((method, format!("{}?unknown=1", path.replace(['{', '}'], "")), need));
    }
    assert!(routes.len() >= OTHERS.len() + 26);

    for (holder, token, meets, refused) in holders {
        let refusal = |need: &str| match need {
            _ if need == "nothing" || meets.contains(&need) => None,
            _ => Some(*refused),
        };
        for (method, path, need) in &routes {
            let request = served.request(method.clone(), path, token);
            let (status, body) = text(if method == Method::POST { request.json(&json!({})) } else { request }).await;
            let found = Some(status).filter(|status| [401, 403].contains(status));
            assert!(found == refusal(need) && status < 500, "{holder}: {method} {path} gave {status} {body}");
        }
        for service in GRPC {
            let status = served.grpc(&format!("/opentelemetry.proto.collector.{service}/Export"), token, &[]).await;
            let expected = refusal("send").map_or(0, |status| if status == 401 { 16 } else { 7 });
            assert_eq!(status, expected, "{holder}: {service}");
        }
    }
}

#[tokio::test]
async fn a_running_server_follows_its_tokens_and_keeps_none() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &["--log-format", "json"]).await;
    until_status(&served, ALERTS, "", 200).await;
    let secret = token(&scratch, "ada --role read --project shop --project web");
    until_status(&served, ALERTS, "", 401).await;
    until_status(&served, ALERTS, &secret, 200).await;
    assert_eq!(text(served.get(&format!("/api/v1/sessions/{secret}?q={secret}"), &secret)).await.0, 403);

    let listed = scratch.run(&["tokens", "list"]);
    assert_eq!(fields(&rows(&listed)[0], "name role projects"), json!(["ada", "read", ["shop", "web"]]));
    assert!(scratch.refusal(&["tokens", "create", "ada", "--role", "full"]).1.contains("already"));
    assert_eq!(scratch.refusal(&["tokens", "create", "two\nlines", "--role", "full"]).0, 2);
    assert_eq!(scratch.refusal(&["tokens", "revoke", "eve"]).0, 1);
    scratch.run(&["tokens", "revoke", "ada"]);
    until_status(&served, ALERTS, &secret, 401).await;
    assert_eq!(text(served.get(ALERTS, "")).await.0, 401, "losing its last token opened the server");

    let log = served.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let refused = lines.iter().find(|line| line["status"] == 403).unwrap();
    assert_eq!(fields(refused, "method route token"), json!(["GET", "/api/v1/sessions/{id}", "ada"]));
    assert!(refused["duration_ms"].is_number());
    let stored = scratch.files("store").into_iter().map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
    let stored: String = stored.collect();
    let random = secret.strip_prefix("twt_").unwrap();
    assert!(stored.contains("\"ada\"") && random.len() == 64);
    assert!([stored, log, listed.to_string()].iter().all(|kept| !kept.contains(random)));
}

#[tokio::test]
async fn a_server_beyond_loopback_is_never_without_tokens() {
    let scratch = Scratch::new();
    let (status, message) = scratch.refusal(&["serve", "--listen", "0.0.0.0:0"]);
    assert!(status == 1 && message.contains("tokens create"), "{message}");

    let secret = token(&scratch, "ada --role full");
    let served = Served::on("0.0.0.0:0", &scratch, &[]).await;
    until_status(&served, ALERTS, &secret, 200).await;
    scratch.run(&["tokens", "revoke", "ada"]);
    until_status(&served, ALERTS, &secret, 401).await;
    assert_eq!(text(served.get(ALERTS, "")).await.0, 401);
}
