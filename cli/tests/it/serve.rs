//! The JSON API, on a server that each test starts for itself.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HOST, HeaderMap};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::calls::{bad_edit, edit, replace, write};
use crate::harness::{Claude, Codex, Scratch, rows};

const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Server {
    process: Child,
    pub(crate) address: String,
    /// It sends the owner's key.
    pub(crate) client: Client,
}

fn client(headers: HeaderMap) -> Client {
    Client::builder().no_proxy().timeout(PATIENCE).default_headers(headers).build().unwrap()
}

impl Server {
    pub(crate) fn start(scratch: &Scratch) -> Self {
        Self::with(scratch, &[])
    }

    pub(crate) fn with(scratch: &Scratch, options: &[&str]) -> Self {
        let mut command = scratch.command("json", &[&["serve", "--listen", "127.0.0.1:0"], options].concat());
        let process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut server = Self { process, address: String::new(), client: client(HeaderMap::new()) };
        let stderr = BufReader::new(server.process.stderr.take().unwrap());
        let (sender, receiver) = mpsc::channel();
        // It reads to the end, so that the server never writes to a full or closed pipe.
        thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                match line.strip_prefix("Listening on ") {
                    Some(address) => drop(sender.send(address.to_owned())),
                    None => eprintln!("{line}"),
                }
            }
        });
        server.address = receiver.recv_timeout(PATIENCE).expect("the server did not start");
        let bearer = format!("Bearer {}", scratch.printed("table", &["tokens", "owner"]).trim_end());
        let mut headers = HeaderMap::new();
        headers.insert(AUTHORIZATION, bearer.parse().unwrap());
        server.client = client(headers);
        server
    }

    pub(crate) fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}/api/v1/{path}", self.address))
    }

    fn sql(&self, body: Value) -> RequestBuilder {
        self.client.post(format!("{}/api/v1/sql", self.address)).json(&body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub(crate) async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    let (url, status) = (response.url().clone(), response.status().as_u16());
    let body = response.text().await.unwrap();
    (status, serde_json::from_str(&body).unwrap_or_else(|_| panic!("{url} gave {status} and no JSON: {body}")))
}

fn session() -> Claude {
    let rewrite = |step: u32| replace("b.py", &format!("total = {step}"), &format!("total = {}", step + 1));
    Claude::task("shop").calls([bad_edit("a.py"), edit("a.py"), write("b.py", "total = 0")]).calls((0..9).map(rewrite))
}

#[tokio::test]
async fn the_api_gives_the_command_lines_answers() {
    let id = session().log.id;
    let codex = Codex::task("ledger").in_header("cwd", json!("/home/dev/shop")).bad_patch("a.py");
    let scratch = Scratch::with([session().log, codex.log]);
    let server = Server::start(&scratch);
    assert!(server.client.get(format!("{}/healthz", server.address)).send().await.unwrap().status().is_success());

    let query = "select tool, status from tool_calls order by session_id, seq";
    let words = |line: &'static str| line.split(' ').collect::<Vec<_>>();
    for (request, arguments) in [
        (server.get("metrics"), words("metric")),
        (server.get("metrics/retry_rate?by=week,model"), words("metric retry_rate --by week,model")),
        (
            server.get("metrics/tool_failure_rate?where=project=shop&where=model=atlas&since=2026-11-01"),
            words("metric tool_failure_rate --where project=shop --where model=atlas --since 2026-11-01"),
        ),
        (server.get("ratios?baseline=atlas"), words("ratios --baseline atlas")),
        (server.get("regressions?week=2026-W46&window=2"), words("regressions --week 2026-W46 --window 2")),
        (server.get("compare?from=agent=codex&to=agent!=codex"), words("compare agent=codex agent!=codex")),
        (server.get("anomalies?limit=5"), words("anomalies --limit 5")),
        (server.get("report?week=2026-W45"), words("report --week 2026-W45")),
        (server.get("network?where=kind=edit"), words("network --where kind=edit")),
        (server.get("context?where=project=shop"), words("context --where project=shop")),
        (server.get("store"), words("store status")),
        (server.get(&format!("sessions/{id}")), vec!["show", &id]),
        (server.sql(json!({"query": query})), vec!["sql", query]),
    ] {
        let expected = scratch.run(&arguments);
        // Whether two sessions have a tail is for the anomaly list to decide.
        assert!(!rows(&expected).is_empty() || arguments[0] == "anomalies", "{arguments:?}");
        assert_eq!(send(request).await, (200, expected), "{arguments:?}");
    }
}

#[tokio::test]
async fn a_running_server_sees_a_later_ingest() {
    let scratch = Scratch::with([session()]);
    let server = Server::start(&scratch);
    assert_eq!(send(server.get("store")).await.1["summary"]["sessions"], 1);
    scratch.add("logs", Codex::task("ledger").patch("a.py"));
    scratch.ingest();
    assert_eq!(send(server.get("store")).await.1["summary"]["sessions"], 2);
}

#[tokio::test]
async fn errors_are_json() {
    let scratch = Scratch::with([session()]);
    let server = Server::start(&scratch);
    let cases: [(RequestBuilder, &[u16], &str); 9] = [
        (server.get("metrics/rerty_rate"), &[400, 404], "retry_rate"),
        (server.get("metrics/retry_rate?by=modle"), &[400], "model"),
        (server.get("metrics/retry_rate?since=someday"), &[400], "someday"),
        (server.get("ratios?baseline=atlsa"), &[400], "atlas"),
        (server.get("anomalies?limit=many"), &[400], "limit"),
        (server.get("sessions/no-such-id"), &[404], "no-such-id"),
        (server.get("no-such-route"), &[404], ""),
        (server.sql(json!({"query": "drop table sessions"})), &[400], ""),
        (server.sql(json!({"sql": "select 1"})), &[400], "query"),
    ];
    for (index, (request, statuses, word)) in cases.into_iter().enumerate() {
        let (status, body) = send(request).await;
        let is_helpful = body["error"].as_str().is_some_and(|error| !error.is_empty() && error.contains(word));
        assert!(statuses.contains(&status) && is_helpful, "case {index}: {status} {body}");
    }
}

/// A web page can point its own domain at 127.0.0.1, and its requests then carry that name.
#[tokio::test]
async fn a_foreign_host_header_is_refused() {
    let scratch = Scratch::with([session()]);
    let mut server = Server::start(&scratch);
    server.client = client(HeaderMap::new());
    let port = server.address.rsplit(':').next().unwrap();
    let named = |request: RequestBuilder, host: &str| send(request.header(HOST, format!("{host}:{port}")));
    assert_eq!(named(server.get("store"), "localhost").await.0, 200);
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example"] {
        for request in [server.get("store"), server.sql(json!({"query": "select 1"}))] {
            let (status, body) = named(request, host).await;
            assert!((400..500).contains(&status) && body["error"].is_string(), "{host}: {status} {body}");
        }
    }
}
