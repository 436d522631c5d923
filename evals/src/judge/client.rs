//! Asks an OpenAI-compatible server one question at a time.

use std::error::Error as _;
use std::time::Duration;

use itertools::Itertools;
use reqwest::header::RETRY_AFTER;
use reqwest::{StatusCode, Url, redirect};
use serde_json::{Value, json};

use super::reply::{Reply, Said, true_status};
use super::settings::JudgeSettings;
use crate::{Error, Result};

/// Prose has about four bytes a token, so this errs on the side of the budget.
pub(super) const BYTES_PER_TOKEN: u64 = 3;
const ATTEMPTS: u32 = 5;
const LONGEST_WAIT_SECONDS: u64 = 60;
const COMPLAINT_CHARACTERS: usize = 300;
/// A server says these of one request, such as one that is too long for the model.
const REFUSALS: [StatusCode; 3] =
    [StatusCode::BAD_REQUEST, StatusCode::PAYLOAD_TOO_LARGE, StatusCode::UNPROCESSABLE_ENTITY];

pub(super) struct Client<'a> {
    settings: &'a JudgeSettings,
    http: reqwest::Client,
    url: Url,
    key: Option<String>,
}

impl<'a> Client<'a> {
    pub(super) fn new(settings: &'a JudgeSettings) -> Result<Self> {
        let wrong = Error::JudgeSettings;
        let url = Url::parse(&settings.url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.ok_or_else(|| wrong("`url` must start with http:// or https://".to_owned()))?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(&format!("{base}/chat/completions"));
        // The message leaves the name out, in case the key itself was written there.
        let unset = |_| wrong("`api_key_env` names no variable that is set".to_owned());
        let key = settings.api_key_env.as_ref().map(std::env::var).transpose().map_err(unset)?;
        // A redirect would take the transcript to a place that the user did not name.
        let http = reqwest::Client::builder().redirect(redirect::Policy::none());
        let http = http.timeout(Duration::from_secs(settings.timeout_seconds)).build();
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Ok(Self { settings, http: http.map_err(|error| wrong(error.to_string()))?, url, key })
    }

    /// An error is the server's, and would meet the next session too.
    pub(super) async fn ask(&self, instructions: &str, transcript: &str, schema: Value) -> Result<Reply, String> {
        let JudgeSettings { model, answer_tokens, .. } = self.settings;
        let messages = json!([{"role": "system", "content": instructions}, {"role": "user", "content": transcript}]);
        let form = json!({"type": "json_schema", "json_schema": {"name": "verdict", "strict": true, "schema": schema}});
        // Some servers have no structured output, and reasoning models refuse `temperature` and `max_tokens`.
        let bodies = [
            json!({"model": model, "messages": messages, "max_tokens": answer_tokens, "temperature": 0, "response_format": form}),
            json!({"model": model, "messages": messages, "max_completion_tokens": answer_tokens}),
        ];
        let mut complaint = String::new();
        for body in &bodies {
            let (status, whole) = self.post(body).await?;
            if status.is_success() {
                return Ok(Reply::of(&whole, &format!("{instructions}\n{transcript}"), *answer_tokens));
            }
            let text = self.key.as_ref().map_or_else(|| whole.clone(), |key| whole.replace(key, "[masked]"));
            let text: String = text.trim().chars().take(COMPLAINT_CHARACTERS).collect();
            complaint = format!("the server answered {status}: {text}");
            // OpenRouter's moderation objects to one transcript, not to the key.
            let is_flagged = status == StatusCode::FORBIDDEN && whole.contains("flagged_input");
            if !REFUSALS.contains(&status) && !is_flagged {
                return Err(complaint);
            }
        }
        Ok(Reply { said: Said::Refused(complaint), tokens: Some(0) })
    }

    /// Tries again after 429 and 5xx, as late as the server asks.
    async fn post(&self, body: &Value) -> Result<(StatusCode, String), String> {
        let mut attempt = 0;
        loop {
            let request = self.http.post(self.url.clone()).json(body);
            let request = self.key.iter().fold(request, |request, key| request.bearer_auth(key));
            let response = request.send().await.map_err(unreachable)?;
            let asked = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
            let sent = response.status();
            let text = response.text().await.map_err(unreachable)?;
            let status = true_status(sent, &text);
            attempt += 1;
            if attempt == ATTEMPTS || !(status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()) {
                return Ok((status, text));
            }
            tokio::time::sleep(Duration::from_secs(asked.unwrap_or(1 << (attempt - 1)).min(LONGEST_WAIT_SECONDS)))
                .await;
        }
    }
}

/// The address can hold a key, so it stays out.
fn unreachable(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(error.source(), |cause| (*cause).source()).map(ToString::to_string);
    [error.to_string()].into_iter().chain(causes).join(": ")
}
