//! The `[judge]` section of the settings. Without it, nothing is sent anywhere.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JudgeSettings {
    /// What comes before `/chat/completions`.
    pub(super) url: String,
    pub(super) model: String,
    /// The name of the environment variable that holds the key.
    pub(super) api_key_env: Option<String>,
    /// Input and output, for one command.
    #[serde(default = "number::<500_000>")]
    pub(super) budget_tokens: u64,
    #[serde(default = "number::<40_000>")]
    pub(super) transcript_characters: u64,
    #[serde(default = "number::<2_000>")]
    pub(super) answer_tokens: u64,
    #[serde(default = "number::<120>")]
    pub(super) timeout_seconds: u64,
}

fn number<const N: u64>() -> u64 {
    N
}
