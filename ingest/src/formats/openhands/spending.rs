//! Tokens. The SDK lists them apart from its events, and 0.x gives them with each call and as a running sum.

use std::collections::VecDeque;

use serde_json::Value;

use super::wire::{Event, owned};
use crate::evidence::Usage;
use crate::formats::loose;
use crate::{HashMap, HashSet};

/// What one response cost.
#[derive(Default)]
pub(super) struct Spent {
    pub(super) id: Option<String>,
    pub(super) model: Option<String>,
    pub(super) usage: Usage,
}

/// The SDK's `token_usages`, each with its place in the list.
#[derive(Default)]
pub(super) struct Spending {
    named: HashMap<String, VecDeque<(usize, Spent)>>,
    /// Those that no event names: malformed replies, titles, and sub-agents whose events are elsewhere.
    unnamed: VecDeque<(usize, Spent)>,
}

impl Spending {
    pub(super) fn of<'v>(usages: impl Iterator<Item = &'v Value>, events: &[Event]) -> Self {
        let ids: HashSet<&str> = events.iter().filter_map(|event| event.llm_response_id.as_deref()).collect();
        let mut spending = Self::default();
        for (place, counts) in usages.enumerate() {
            let spent = Spent {
                id: owned(&counts["response_id"]),
                model: owned(&counts["model"]),
                usage: whole(logged(counts)),
            };
            match counts["response_id"].as_str().filter(|id| ids.contains(id)) {
                Some(id) => spending.named.entry(id.to_owned()).or_default().push_back((place, spent)),
                None => spending.unnamed.push_back((place, spent)),
            }
        }
        spending
    }

    /// Early versions give a message no id, and its usage is then the next that has no event.
    pub(super) fn take(&mut self, id: Option<&str>) -> Option<(usize, Spent)> {
        match id {
            Some(id) => self.named.get_mut(id)?.pop_front(),
            None => self.unnamed.pop_front(),
        }
    }

    pub(super) fn unnamed_before(&mut self, place: usize) -> Vec<(usize, Spent)> {
        let count = self.unnamed.partition_point(|(own, _)| *own < place);
        self.unnamed.drain(..count).collect()
    }
}

/// The counts as they stand, in LiteLLM's spelling or in OpenHands' own.
pub(super) fn logged(counts: &Value) -> Usage {
    let count = |paths: &[&str]| paths.iter().find_map(|path| loose::count(counts.pointer(path)?));
    Usage {
        output: count(&["/completion_tokens"]),
        input: count(&["/prompt_tokens"]),
        cache_read: count(&["/cache_read_tokens", "/prompt_tokens_details/cached_tokens", "/cache_read_input_tokens"]),
        cache_write: count(&["/cache_write_tokens", "/cache_creation_input_tokens"]),
        cache_write_1h: None,
        reasoning: count(&["/reasoning_tokens", "/completion_tokens_details/reasoning_tokens"]),
    }
}

/// Older versions of LiteLLM leave cache writes out of the prompt's count, which is then too small to hold them.
pub(super) fn whole(logged: Usage) -> Usage {
    let (read, written) = (logged.cache_read.unwrap_or(0), logged.cache_write.unwrap_or(0));
    let input = logged.input.map(|input| if input < read + written { input + written } else { input });
    // A provider that gave no counts leaves zeros, and no request is empty.
    if input.is_some_and(|input| input > 0) { Usage { input, ..logged } } else { Usage::default() }
}

/// What a running sum has gained. A count that fell was started anew, and is unknown.
pub(super) fn minus(sum: Usage, part: Usage) -> Usage {
    let less = |sum: Option<i64>, part: Option<i64>| Some(sum? - part.unwrap_or(0)).filter(|rest| *rest >= 0);
    Usage {
        output: less(sum.output, part.output),
        input: less(sum.input, part.input),
        cache_read: less(sum.cache_read, part.cache_read),
        cache_write: less(sum.cache_write, part.cache_write),
        ..Usage::default()
    }
}
