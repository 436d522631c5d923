//! One notice to one webhook.

use std::time::Duration;

use chrono::Utc;
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode};
use serde_json::Value;
use tracewheel_analytics::alerts::Notice;
use xxhash_rust::xxh3::xxh3_64;

use super::message::Signature;
use super::settings::{Dialect, Webhook};

const PATIENCE: Duration = Duration::from_secs(15);
/// The codes by which Feishu refuses any message at all, and what each means.
const FEISHU_CODES: [(i64, &str); 4] = [
    (11232, "too many messages"),
    (19021, "the signature is missing or wrong; check `secret_env` and this machine's clock"),
    (19022, "this machine's address is not allowed"),
    (19024, "the bot's keyword must be `Tracewheel`"),
];

/// Why a post failed. It never quotes the answer, which can repeat the address.
#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    /// The next notice would fare no better.
    OfWebhook(String),
    /// The cause may lie in this notice alone.
    OfNotice(String),
}

impl Webhook {
    pub(super) fn hash(&self) -> String {
        format!("{:016x}", xxh3_64(self.url.0.as_str().as_bytes()))
    }

    pub(super) fn host(&self) -> &str {
        self.url.0.host_str().unwrap_or_default()
    }

    pub(super) fn warning(&self, failure: &Failure) -> String {
        let (Failure::OfWebhook(cause) | Failure::OfNotice(cause)) = failure;
        format!("The webhook at {} failed, and will be tried again: {cause}.", self.host())
    }

    pub(super) async fn post(&self, notice: &Notice) -> Result<(), Failure> {
        // The message leaves the name out, in case the secret itself was written there.
        let unset = |_| Failure::OfWebhook("`secret_env` names no variable that is set".to_owned());
        let secret = self.secret_env.as_ref().map(std::env::var).transpose().map_err(unset)?;
        let signature = secret.map(|secret| Signature::new(secret.trim(), Utc::now().timestamp()));
        let body = self.format.body(notice, signature.as_ref());
        let sent = async {
            let client = Client::builder().timeout(PATIENCE).redirect(Policy::none()).build()?;
            let response = client.post(self.url.0.clone()).json(&body).send().await?;
            reqwest::Result::Ok((response.status(), response.text().await.unwrap_or_default()))
        };
        match sent.await {
            Ok((status, text)) => self.format.outcome(status, &text),
            Err(error) if error.is_connect() || error.is_timeout() => {
                Err(Failure::OfWebhook(error.without_url().to_string()))
            }
            // Some servers hang up on a body that they dislike.
            Err(error) => Err(Failure::OfNotice(error.without_url().to_string())),
        }
    }
}

impl Dialect {
    /// Chat services answer 200 to a refusal too, and say so in the body.
    fn outcome(self, status: StatusCode, text: &str) -> Result<(), Failure> {
        let reply: Value = serde_json::from_str(text).unwrap_or_default();
        let is_feishu = matches!(self, Self::Feishu);
        // A team's own receiver may call success 1 or 200.
        let is_error = |code: &i64| if is_feishu { *code != 0 } else { !(0..300).contains(code) };
        let code = ["code", "StatusCode", "errcode"].into_iter().filter_map(|name| reply[name].as_i64()).find(is_error);
        let known = FEISHU_CODES.iter().find(|(known, _)| is_feishu && Some(*known) == code);
        let has_error = reply["error"].is_object() || reply["error"].as_str().is_some_and(|error| !error.is_empty());
        let is_other_text = !matches!(self, Self::Json) && reply.is_null() && !["", "ok"].contains(&text.trim());
        match (known, code) {
            (Some((code, meaning)), _) => Err(Failure::OfWebhook(format!("it answered with code {code}: {meaning}"))),
            _ if status == StatusCode::TOO_MANY_REQUESTS => Err(Failure::OfWebhook(format!("it answered {status}"))),
            _ if !status.is_success() => Err(Failure::OfNotice(format!("it answered {status}"))),
            (_, Some(code)) => Err(Failure::OfNotice(format!("it answered with code {code}"))),
            _ if has_error || is_other_text || reply["ok"] == false || reply["success"] == false => {
                Err(Failure::OfNotice(format!("it answered {status}, but with an error")))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_200_is_no_proof_of_delivery() {
        for (dialect, text, is_delivered) in [
            (Dialect::Feishu, r#"{"code":0,"StatusCode":0,"msg":"success"}"#, true),
            (Dialect::Feishu, r#"{"code":9499}"#, false),
            (Dialect::Feishu, "<html>Sign in to the proxy</html>", false),
            (Dialect::Slack, "ok", true),
            (Dialect::Slack, r#"{"ok":false}"#, false),
            (Dialect::Slack, "invalid_payload", false),
            (Dialect::Json, "Thanks", true),
            (Dialect::Json, r#"{"code":200,"error":null}"#, true),
            (Dialect::Json, r#"{"code":19002}"#, false),
            (Dialect::Json, r#"{"errcode":40008}"#, false),
            (Dialect::Json, r#"{"error":"no such room"}"#, false),
        ] {
            assert_eq!(dialect.outcome(StatusCode::OK, text).is_ok(), is_delivered, "{dialect:?} {text}");
        }
        let unsigned = Dialect::Feishu.outcome(StatusCode::OK, r#"{"code":19021}"#);
        assert!(matches!(unsigned, Err(Failure::OfWebhook(cause)) if cause.contains("secret_env")));
    }
}
