//! A server that a team shares: tokens, what each one sees and may send, and how the server runs and ends.

#[cfg(unix)]
mod owner;
mod roles;
mod secrecy;
mod senders;
mod serving;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::Scratch;

const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(50);

/// A server whose log is a file that the test can read.
struct Served<'a> {
    scratch: &'a Scratch,
    process: Child,
    /// The host and port.
    socket: String,
    client: Client,
}

impl<'a> Served<'a> {
    async fn start(scratch: &'a Scratch, options: &[&str]) -> Self {
        Self::on("127.0.0.1:0", scratch, options).await
    }

    async fn on(address: &str, scratch: &'a Scratch, options: &[&str]) -> Self {
        let mut command = scratch.command("json", &[&["serve", "--listen", address], options].concat());
        command.stdout(Stdio::piped()).stderr(File::create(scratch.path("serve.log")).unwrap());
        let process = command.spawn().unwrap();
        // The server may close a connection whose body it refused unread, so none is used twice.
        let client = Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(PATIENCE).build().unwrap();
        let mut served = Self { scratch, process, socket: String::new(), client };
        let line = served.line_with("Listening on http://").await;
        let port = line.rsplit(':').next().unwrap().trim_end_matches(['"', '}']);
        served.socket = format!("127.0.0.1:{port}");
        served
    }

    /// The first line of standard output.
    fn link(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line
    }

    fn log(&self) -> String {
        fs::read_to_string(self.scratch.path("serve.log")).unwrap()
    }

    /// Waits for a whole line of the log.
    async fn line_with(&self, text: &str) -> String {
        for _ in 0..PATIENCE.div_duration_f64(POLL) as u32 {
            if let Some(line) =
                self.log().split_inclusive('\n').find(|line| line.contains(text) && line.ends_with('\n'))
            {
                return line.trim_end().to_owned();
            }
            tokio::time::sleep(POLL).await;
        }
        panic!("the log has no `{text}`:\n{}", self.log());
    }

    /// An empty token is none.
    fn request(&self, method: Method, path: &str, token: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("http://{}{path}", self.socket));
        if token.is_empty() { request } else { request.bearer_auth(token) }
    }

    fn get(&self, path: &str, token: &str) -> RequestBuilder {
        self.request(Method::GET, path, token)
    }

    fn sql(&self, query: &str, token: &str) -> RequestBuilder {
        self.request(Method::POST, "/api/v1/sql", token).json(&json!({"query": query}))
    }

    /// The gRPC status of an export. A failure's is among the headers, and a success has none there.
    async fn grpc(&self, path: &str, token: &str, message: &[u8]) -> u16 {
        let client = Client::builder().no_proxy().http2_prior_knowledge().timeout(PATIENCE).build().unwrap();
        let framed = [&[0], &u32::try_from(message.len()).unwrap().to_be_bytes()[..], message].concat();
        let request = self.request(Method::POST, path, token).header("content-type", "application/grpc");
        let response = client.execute(request.body(framed).build().unwrap()).await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        response.headers().get("grpc-status").map_or(0, |status| status.to_str().unwrap().parse().unwrap())
    }

    /// Each route's method, its path from the root, and its part of the OpenAPI document.
    async fn api_routes(&self, token: &str) -> Vec<(Method, String, Value)> {
        let document: Value = serde_json::from_str(&text(self.get("/api/v1/openapi.json", token)).await.1).unwrap();
        let mut routes = Vec::new();
        for (path, operations) in document["paths"].as_object().unwrap() {
            for (method, operation) in operations.as_object().unwrap() {
                routes.push((method.to_uppercase().parse().unwrap(), format!("/api/v1{path}"), operation.clone()));
            }
        }
        routes
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Served<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

async fn text(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// The words after `tokens create`.
fn token(scratch: &Scratch, words: &str) -> String {
    let words: Vec<&str> = ["tokens", "create"].into_iter().chain(words.split(' ')).collect();
    scratch.printed("table", &words).trim_end().to_owned()
}

fn owner_key(scratch: &Scratch) -> String {
    scratch.printed("table", &["tokens", "owner"]).trim_end().to_owned()
}

async fn until_status(served: &Served<'_>, path: &str, token: &str, expected: u16) {
    for _ in 0..400 {
        if text(served.get(path, token)).await.0 == expected {
            return;
        }
        tokio::time::sleep(POLL).await;
    }
    panic!("the server never gave {expected}");
}

/// An OTLP request with one response in each of these sessions, each given with its project, if any.
fn spans(number: u32, sessions: &[(&str, Option<&str>)]) -> Value {
    let pair = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let resource = |(&(session, project), place): (&(&str, Option<&str>), u32)| {
        let id = 100 * number + place;
        let span = json!({
            "traceId": format!("{id:032x}"), "spanId": format!("{id:016x}"), "name": "chat",
            "startTimeUnixNano": format!("{}000000000", 1_772_443_800 + 10 * id),
            "endTimeUnixNano": format!("{}000000000", 1_772_443_801 + 10 * id),
            "attributes": [
                pair("gen_ai.operation.name", "chat"),
                pair("gen_ai.request.model", "acme"),
                pair("gen_ai.conversation.id", session),
                {"key": "gen_ai.usage.input_tokens", "value": {"intValue": "100"}},
            ],
        });
        let attributes = Vec::from_iter(project.map(|name| pair("vcs.repository.name", name)));
        json!({"resource": {"attributes": attributes}, "scopeSpans": [{"spans": [span]}]})
    };
    json!({"resourceSpans": sessions.iter().zip(1..).map(resource).collect::<Vec<_>>()})
}
