//! What a server's reply amounts to. Status 200 proves neither that it worked nor that the model read the whole prompt.

use itertools::Itertools;
use reqwest::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Ollama cuts a prompt to its context or to half of it, and then counts up to so many tokens more.
const CUT_SLACK: u64 = 4;
const SMALLEST_CUT: u64 = 1024;

pub(super) enum Said {
    /// The model's text.
    Text(String),
    /// The model was asked, and this is why its answer cannot be used.
    Unusable(String),
    /// Why the model was not asked, or not asked all.
    Refused(String),
}

pub(super) struct Reply {
    pub(super) said: Said,
    /// As the server counted them.
    pub(super) tokens: Option<u64>,
}

/// OpenRouter has sent 200 by the time that a provider fails, and puts the true status into the body.
pub(super) fn true_status(sent: StatusCode, text: &str) -> StatusCode {
    if !sent.is_success() {
        return sent;
    }
    let reply: Value = serde_json::from_str(text).unwrap_or_default();
    let choice = &reply["choices"][0];
    let is_error = |error: &&Value| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty());
    match [&reply["error"], &choice["error"]].into_iter().find(is_error) {
        Some(error) => {
            let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
            let code = code.filter(|code| (400..600).contains(code));
            code.and_then(|code| StatusCode::from_u16(code as u16).ok()).unwrap_or(StatusCode::BAD_REQUEST)
        }
        None if choice["finish_reason"] == "error" => StatusCode::BAD_GATEWAY,
        None => sent,
    }
}

impl Reply {
    /// From the body of a success.
    pub(super) fn of(text: &str, prompt: &str, answer_tokens: u64) -> Self {
        let reply: Value = serde_json::from_str(text).unwrap_or_default();
        let choice = &reply["choices"][0];
        let read = reply["usage"]["prompt_tokens"].as_u64().filter(|read| was_cut(prompt, *read));
        let said = match (read, choice["message"]["content"].as_str()) {
            (Some(read), _) => Said::Refused(format!(
                "the server cut the prompt to {read} tokens; give the model a longer context \
                 (OLLAMA_CONTEXT_LENGTH for Ollama), or lower `transcript_characters`"
            )),
            _ if choice["finish_reason"] == "length" => Said::Unusable(format!(
                "the answer was cut off at {answer_tokens} tokens; raise `answer_tokens`, then use --retry-unjudged"
            )),
            (None, Some(text)) => Said::Text(text.to_owned()),
            (None, None) => Said::Refused("the reply holds no message".to_owned()),
        };
        Self { said, tokens: reply["usage"]["total_tokens"].as_u64() }
    }
}

/// The JSON object in a model's text. Models think aloud first, or put words or a code fence around it.
pub(super) fn object_in<T: DeserializeOwned>(answer: &str) -> Result<T, String> {
    let answer = answer.rsplit("</think>").next().unwrap_or(answer);
    let start = answer.find('{').ok_or("the answer holds no JSON object")?;
    T::deserialize(&mut serde_json::Deserializer::from_str(&answer[start..]))
        .map_err(|error| format!("the answer is not in the form that was asked for: {error}"))
}

/// A small cut leaves a count that is possible, and shows only by landing on the size of a context.
/// A server that counts nothing says 0.
fn was_cut(prompt: &str, tokens_read: u64) -> bool {
    let context = 1_u64 << tokens_read.saturating_add(1).ilog2();
    let fills_context = context >= SMALLEST_CUT && tokens_read <= context + CUT_SLACK;
    let could_be_longer = prompt.len() as u64 / 2 > tokens_read;
    tokens_read > 0 && (tokens_read < fewest_tokens(prompt) || (fills_context && could_be_longer))
}

/// Tokenizers part words, numbers and punctuation before they merge anything, so each run is a token at least.
/// A single mark can join the word after it.
fn fewest_tokens(text: &str) -> u64 {
    let kinds = text.chars().map(|letter| (letter.is_alphabetic(), letter.is_numeric(), letter.is_ascii_punctuation()));
    let runs = kinds.dedup_with_count();
    runs.filter(|&(length, (is_word, is_number, is_mark))| is_word || is_number || (is_mark && length > 1)).count()
        as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_is_too_low_or_fills_a_context_shows_a_cut() {
        // Each line has two words, a number and four runs of marks.
        let prompt = "{\"call\":1,\"total\":[]}\n".repeat(500);
        assert_eq!(fewest_tokens(&prompt), 500 * 7);
        for (read, is_cut) in [(0, false), (1500, true), (3600, false), (4095, true), (4098, true), (4200, false)] {
            assert_eq!(was_cut(&prompt, read), is_cut, "{read}");
        }
        assert!(!was_cut("Fix it", 4096) && !was_cut(&prompt, u64::MAX));
    }

    #[test]
    fn an_error_in_the_body_outranks_status_200() {
        for (text, status) in [
            (r#"{"error":{"code":429,"message":"slow down"}}"#, 429),
            (r#"{"choices":[{"error":{"code":"502"},"message":{"content":"{}"}}]}"#, 502),
            (r#"{"choices":[{"finish_reason":"error"}]}"#, 502),
            (r#"{"error":"no such model"}"#, 400),
            (r#"{"error":null,"choices":[]}"#, 200),
        ] {
            assert_eq!(true_status(StatusCode::OK, text).as_u16(), status, "{text}");
        }
    }
}
