//! The three requests of a sender. Each can safely be made twice, and so is tried again.

use std::net::IpAddr;
use std::time::Duration;

use itertools::Itertools;
use reqwest::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode, Url, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uuid::Uuid;

use crate::{Error, MovedFrom, Result, ServerRules, Stamps, Unchanged};

const ROUTE: &str = "/v1/evidence";
const CONNECT_PATIENCE: Duration = Duration::from_secs(15);
/// For an upload on a slow line, and the commit after it.
const PATIENCE: Duration = Duration::from_secs(600);
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A busy server is waited for about a minute, and one that does not answer for some seconds.
const ATTEMPTS_IF_BUSY: u32 = 10;
const ATTEMPTS_IF_SILENT: u32 = 6;
/// The server says the first, and a proxy in front of it the others.
const BUSY: [StatusCode; 4] = [
    StatusCode::SERVICE_UNAVAILABLE,
    StatusCode::TOO_MANY_REQUESTS,
    StatusCode::BAD_GATEWAY,
    StatusCode::GATEWAY_TIMEOUT,
];
const COMPLAINT_CHARACTERS: usize = 300;

/// Where evidence goes, and how. It is not `Debug`, since it holds a token.
pub struct Destination {
    pub url: String,
    pub token: Option<String>,
    /// The token may travel unencrypted beyond this machine.
    pub allows_http: bool,
    /// Tells this machine's files from those of others. Without it, one is made from the home folder.
    pub machine: Option<String>,
    /// The size of a batch, before compression.
    pub batch_bytes: usize,
}

pub(super) struct Client {
    http: reqwest::Client,
    /// With no slash at its end.
    base: String,
    token: Option<String>,
}

struct Reply {
    status: StatusCode,
    wait: Option<Duration>,
    location: Option<String>,
    body: Vec<u8>,
}

/// Some servers answer 200 to anything, so that alone is no acknowledgement.
#[derive(Deserialize)]
struct Receipt {
    stored: bool,
    #[serde(default)]
    moved_from: MovedFrom,
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Client {
    pub(super) fn new(destination: &Destination) -> Result<Self> {
        let refused = |reason: &str| Error::Refused(reason.to_owned());
        let url = Url::parse(&destination.url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| refused("the server's address must start with https:// or http://"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err(refused("the server's address takes no password or query; put the token in TRACEWHEEL_TOKEN"));
        }
        let token = destination.token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(refused("TRACEWHEEL_TOKEN holds a space or another character that no token has"));
        }
        if token.is_some() && url.scheme() == "http" && !is_loopback(&url) && !destination.allows_http {
            return Err(refused("the token would cross the network unencrypted; use https://, or give --allow-http"));
        }
        // A redirect would take the logs to a place that the user did not name, and so would a proxy for loopback.
        let http = reqwest::Client::builder().redirect(redirect::Policy::none());
        let http = if is_loopback(&url) { http.no_proxy() } else { http };
        let http = http.connect_timeout(CONNECT_PATIENCE).timeout(PATIENCE).build();
        Ok(Self {
            http: http.map_err(|error| Error::Refused(causes(error)))?,
            base: url.as_str().trim_end_matches('/').trim_end_matches(ROUTE).to_owned(),
            token: token.map(str::to_owned),
        })
    }

    pub(super) fn place(&self) -> &str {
        &self.base
    }

    pub(super) async fn server_rules(&self) -> Result<ServerRules> {
        self.ask(|| self.http.get(format!("{}{ROUTE}", self.base))).await
    }

    pub(super) async fn unchanged(&self, stamps: &Stamps) -> Result<Unchanged> {
        self.ask(|| self.http.post(format!("{}{ROUTE}/unchanged", self.base)).json(stamps)).await
    }

    /// The batch is durable once this returns.
    pub(super) async fn store(&self, batch: Vec<u8>) -> Result<MovedFrom> {
        let post = || self.http.post(format!("{}{ROUTE}", self.base)).header(CONTENT_TYPE, "application/zstd");
        let Receipt { stored, moved_from } = self.ask(|| post().body(batch.clone())).await?;
        if stored { Ok(moved_from) } else { Err(self.stranger(StatusCode::OK)) }
    }

    async fn ask<T: DeserializeOwned>(&self, request: impl Fn() -> RequestBuilder) -> Result<T> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let (trouble, most, wait) = match self.exchange(request()).await {
                Ok(reply) if reply.status == StatusCode::OK => {
                    return serde_json::from_slice(&reply.body).map_err(|_| self.stranger(reply.status));
                }
                Ok(reply) if BUSY.contains(&reply.status) => (self.complaint(&reply), ATTEMPTS_IF_BUSY, reply.wait),
                Ok(reply) => return Err(self.refusal(&reply)),
                Err(error) => (format!("cannot reach {}: {}", self.base, causes(error)), ATTEMPTS_IF_SILENT, None),
            };
            if attempts >= most {
                return Err(Error::Unreachable(trouble));
            }
            // Senders that were turned away together must not come back together.
            let share = 0.5 + f64::from(Uuid::new_v4().as_bytes()[0]) / 512.0;
            let backoff = (FIRST_WAIT * (1 << (attempts - 1))).min(LONGEST_WAIT).mul_f64(share);
            tokio::time::sleep(wait.map_or(backoff, |wait| wait.min(LONGEST_WAIT))).await;
        }
    }

    async fn exchange(&self, request: RequestBuilder) -> reqwest::Result<Reply> {
        let response = self.token.iter().fold(request, |request, token| request.bearer_auth(token)).send().await?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let wait = header(RETRY_AFTER).and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let (status, location) = (response.status(), header(LOCATION));
        Ok(Reply { status, wait, location, body: response.bytes().await?.into() })
    }

    fn refusal(&self, reply: &Reply) -> Error {
        let advice = match reply.status {
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => return self.stranger(reply.status),
            StatusCode::UNAUTHORIZED if self.token.is_none() => "; set TRACEWHEEL_TOKEN to a token that may send",
            StatusCode::UNAUTHORIZED => "; it does not know the token in TRACEWHEEL_TOKEN",
            StatusCode::FORBIDDEN if self.token.is_some() => "; the token in TRACEWHEEL_TOKEN may not send this",
            StatusCode::PAYLOAD_TOO_LARGE => "; raise the limit of the proxy in front of it, or lower --batch-kib",
            status if status.is_redirection() => "; redirects are not followed, so give the final address",
            _ => "",
        };
        Error::Refused(self.complaint(reply) + advice)
    }

    fn stranger(&self, status: StatusCode) -> Error {
        Error::Refused(format!(
            "{} is no Tracewheel server, or one too old to take evidence: {ROUTE} gave {status} and not the expected answer",
            self.base
        ))
    }

    /// The server's words reach a terminal, and can quote the request.
    fn complaint(&self, reply: &Reply) -> String {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let words = body["error"].as_str().or(reply.location.as_deref()).unwrap_or_default();
        let words = self.token.iter().fold(words.to_owned(), |words, token| words.replace(token, "[masked]"));
        let words: String = words.chars().filter(|letter| !letter.is_control()).take(COMPLAINT_CHARACTERS).collect();
        let colon = if words.is_empty() { "" } else { ": " };
        format!("{} answered {}{colon}{words}", self.base, reply.status)
    }
}

fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(Some(&error as &dyn std::error::Error), |cause| (*cause).source()).join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Making a client connects to nothing.
    fn refusal(url: &str, token: &str, allows_http: bool) -> Option<String> {
        let (url, token) = (url.to_owned(), Some(token.to_owned()));
        let destination = Destination { url, token, allows_http, machine: None, batch_bytes: 1 };
        Client::new(&destination).err().map(|error| error.to_string())
    }

    #[test]
    fn a_token_leaves_the_machine_unencrypted_only_when_asked_to() {
        for url in ["http://server.invalid", "http://localhost.server.invalid", "http://127.0.0.1.invalid"] {
            assert!(refusal(url, "sesame", false).unwrap().contains("--allow-http"));
            assert_eq!((refusal(url, "sesame", true), refusal(url, "", false)), (None, None));
        }
        for url in ["https://server.invalid", "http://LOCALHOST:4318", "http://127.0.0.1", "http://[::1]:4318/"] {
            assert_eq!(refusal(url, "sesame", false), None, "{url}");
        }
    }

    #[test]
    fn a_wrong_address_or_token_is_refused_without_being_quoted() {
        for (url, token) in [
            ("https://ana:sesame@server.invalid", ""),
            ("https://server.invalid?token=sesame", ""),
            ("sesame.invalid:4318", ""),
            ("https://server.invalid", "open\nsesame"),
        ] {
            assert!(!refusal(url, token, false).unwrap().contains("sesame"));
        }
    }
}
