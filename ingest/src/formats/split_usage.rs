//! Token counts as pi and Kimi log them, with the input in three parts that do not overlap.

use serde::Deserialize;

use super::reported::Reported;
use crate::evidence::Usage;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SplitUsage {
    #[serde(alias = "input_other", alias = "inputOther")]
    input: Reported,
    #[serde(alias = "input_cache_read", alias = "inputCacheRead")]
    cache_read: Reported,
    #[serde(alias = "input_cache_creation", alias = "inputCacheCreation")]
    cache_write: Reported,
    output: Reported,
    reasoning: Reported,
    reasoning_tokens: Reported,
}

impl SplitUsage {
    pub(super) fn usage(self) -> Usage {
        let usage = Usage {
            input: self.input.count(),
            output: self.output.count(),
            cache_read: self.cache_read.count(),
            cache_write: self.cache_write.count(),
            cache_write_1h: None,
            reasoning: self.reasoning.count().or(self.reasoning_tokens.count()),
        }
        .with_cache_in_input();
        // These agents write zeros where the provider gave no counts, and no request is empty.
        if usage.input == Some(0) {
            return Usage { output: usage.output.filter(|output| *output > 0), ..Usage::default() };
        }
        usage
    }
}
