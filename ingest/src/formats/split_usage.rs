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
        let (cache_read, cache_write) = (self.cache_read.count(), self.cache_write.count());
        let input = self.input.count().map(|plain| plain + cache_read.unwrap_or(0) + cache_write.unwrap_or(0));
        // These agents write zeros where the provider gave no counts, and no request is empty.
        if input == Some(0) {
            return Usage { output: self.output.count().filter(|output| *output > 0), ..Usage::default() };
        }
        let reasoning = self.reasoning.count().or(self.reasoning_tokens.count());
        Usage { input, output: self.output.count(), cache_read, cache_write, reasoning, ..Usage::default() }
    }
}
