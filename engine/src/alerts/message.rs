//! A notice as the body that a service takes, within that service's limit.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::hmac;
use serde_json::{Value, json};
use tracewheel_analytics::alerts::Notice;

use super::settings::Dialect;

/// Feishu's proof that the sender knows the bot's secret. It holds for an hour.
pub(super) struct Signature {
    timestamp: String,
    sign: String,
}

impl Signature {
    pub(super) fn new(secret: &str, unix_seconds: i64) -> Self {
        // The time and the secret together are the key, and the message is empty.
        let key = hmac::Key::new(hmac::HMAC_SHA256, format!("{unix_seconds}\n{secret}").as_bytes());
        Self { timestamp: unix_seconds.to_string(), sign: STANDARD.encode(hmac::sign(&key, b"")) }
    }
}

impl Dialect {
    /// Of the whole body. Feishu refuses more than 20 KB, and Slack cuts a text at 40,000 characters.
    fn most_bytes(self) -> Option<usize> {
        match self {
            Self::Json => None,
            Self::Slack => Some(40_000),
            Self::Feishu => Some(20_000),
        }
    }

    /// It tells as many lines as fit, and counts the rest.
    pub(super) fn body(self, notice: &Notice, signature: Option<&Signature>) -> Value {
        let telling = |told: usize| self.wrapped(notice, &notice.text(told), signature);
        let fits = |told: usize| self.most_bytes().is_none_or(|most| telling(told).to_string().len() <= most);
        let all = notice.lines().len();
        telling(if fits(all) { all } else { (1..all).take_while(|told| fits(*told)).count() })
    }

    fn wrapped(self, notice: &Notice, text: &str, signature: Option<&Signature>) -> Value {
        // Names come from logs, and both chats read `<…>` as a mention or a link.
        let mut body = match self {
            Self::Json => json!({
                "number": notice.number,
                "event": notice.event,
                "text": text,
                "findings": notice.findings,
                "where": notice.filter,
                "report": notice.digest.as_ref().map(|digest| &digest.report),
            }),
            // Without `link_names`, a plain @channel stays text. The other fields keep an address from being a link.
            Self::Slack => json!({
                "text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
                "mrkdwn": false,
                "parse": "none",
                "unfurl_links": false,
                "unfurl_media": false,
            }),
            Self::Feishu => json!({"msg_type": "text", "content": {"text": text.replace('<', "‹").replace('>', "›")}}),
        };
        if let Some(Signature { timestamp, sign }) = signature {
            body["timestamp"] = json!(timestamp);
            body["sign"] = json!(sign);
        }
        body
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notice(findings: usize, sentence: &str) -> Notice {
        let finding =
            json!({"test": "", "id": "", "incident": "", "metric": "", "model": "", "week": "", "sentence": sentence});
        serde_json::from_value(json!({"findings": vec![finding; findings]})).unwrap()
    }

    #[test]
    fn a_long_notice_fits_as_it_is_sent_and_counts_what_it_leaves_out() {
        let signature = Signature::new("quiet-otter", 1_800_000_000);
        // Escapes and wide letters make the body longer than the text.
        for sentence in ["<模型> & \"atlas\" got worse. ".repeat(10), "\"".repeat(50_000)] {
            for (dialect, most) in [(Dialect::Feishu, 20_000), (Dialect::Slack, 40_000)] {
                let body = dialect.body(&notice(200, &sentence), Some(&signature)).to_string();
                let told = body.matches('•').count();
                assert!(body.len() <= most && body.len() > most / 2, "{dialect:?}: {}", body.len());
                assert!(told > 0 && body.contains(&format!("and {} more", 200 - told)), "{dialect:?}: {told}");
            }
        }
        let whole = Dialect::Feishu.body(&notice(3, "Edits fail."), None).to_string();
        assert!(whole.matches('•').count() == 3 && !whole.contains("more") && !whole.contains("sign"), "{whole}");
    }

    #[test]
    fn a_name_in_a_digest_mentions_nobody() {
        let sections = json!([{"heading": "Spend", "lines": [r#"<!channel> & <at user_id="all">"#]}]);
        let digest = json!({"week": "2026-W45", "to": "", "report": {"title": "Tracewheel", "sections": sections}});
        let notice: Notice = serde_json::from_value(json!({"event": "digest", "digest": digest})).unwrap();
        let [slack, feishu, own] = [Dialect::Slack, Dialect::Feishu, Dialect::Json].map(|to| to.body(&notice, None));
        assert_eq!(slack["text"], "Tracewheel\n\nSpend\n• &lt;!channel&gt; &amp; &lt;at user_id=\"all\"&gt;");
        assert_eq!(feishu["content"]["text"], "Tracewheel\n\nSpend\n• ‹!channel› & ‹at user_id=\"all\"›");
        assert_eq!(own["report"]["sections"], sections);
    }

    /// The expected value is from Python's `hmac`, used as Feishu's guide says.
    #[test]
    fn feishu_gets_the_time_and_its_signature() {
        let body = Dialect::Feishu.body(&notice(1, ""), Some(&Signature::new("quiet-otter", 1_800_000_000)));
        assert_eq!(body["timestamp"], "1800000000");
        assert_eq!(body["sign"], "HUk+l0EIU9hWZFPTmGAq11Q7BOyUB6+sCoNgQqPEgsU=");
    }
}
