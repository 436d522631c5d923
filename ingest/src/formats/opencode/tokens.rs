//! OpenCode's token counts, whose meaning has changed between versions.

use super::wire::Tokens;
use crate::evidence::Usage;

/// The first version that takes reasoning out of `output`. Google's count never held it.
const SEPARATES_REASONING: [u32; 3] = [1, 3, 16];

/// None for zeros, which is how a message starts, and how it stays if the provider reports nothing.
///
/// OpenCode takes the cache from the provider's input and reasoning from its output, so either is
/// negative where the provider's count did not hold that part.
pub(super) fn usage(tokens: Tokens, version: Option<&str>, provider: Option<&str>) -> Option<Usage> {
    let (cache_read, cache_write) = (tokens.cache.read.count(), tokens.cache.write.count());
    let (cached, reasoning) = (cache_read.unwrap_or(0) + cache_write.unwrap_or(0), tokens.reasoning.count());
    let input = tokens.input.signed().map(|uncached| uncached + cached).filter(|input| *input >= 0);
    let input = input.map(|input| if input < cached { input + cached } else { input });
    let output = tokens.output.signed().map(|output| {
        // The total is the better witness: a session keeps the version that it began under.
        let holds_reasoning = match tokens.total.count() {
            Some(total) => total == input.unwrap_or(0) + output,
            None => version.is_some_and(is_early) && !provider.is_some_and(|name| name.starts_with("google")),
        };
        let reasoning = reasoning.unwrap_or(0);
        if holds_reasoning && reasoning <= output { output } else { output + reasoning }
    });
    let output = output.filter(|output| *output >= 0);
    let reasoning = reasoning.filter(|part| Some(*part) <= output);
    let usage = Usage { input, cache_read, cache_write, output, reasoning, ..Usage::default() };
    (input.unwrap_or(0) + output.unwrap_or(0) > 0).then_some(usage)
}

/// Previews, such as `0.0.0-dev-…`, are taken to be recent.
fn is_early(version: &str) -> bool {
    let numbers: Result<Vec<u32>, _> = version.split('.').map(str::parse).collect();
    numbers.is_ok_and(|numbers| numbers[..] < SEPARATES_REASONING[..])
}
