//! How many tokens a response takes. They follow from what it says, as those of a real one do.

use std::mem;

use super::Author;
use crate::script::{Action, Call, Usage};

const BYTES_A_TOKEN: f64 = 3.4;
/// The markup around a response, and that around a call.
const RESPONSE_TOKENS: f64 = 8.0;
const CALL_TOKENS: f64 = 62.0;
/// All output against its visible part, at an appetite of 1. The rest is reasoning.
const WITH_REASONING: f64 = 1.5;
/// Most responses do not reason, and the others do so at length.
const THOUGHT_TOKENS: f64 = 800.0;

impl Author<'_> {
    pub(super) fn usage(&mut self, text: Option<&str>, calls: &[Call]) -> Usage {
        let arguments: usize = calls.iter().map(|call| self.argument_bytes(&call.action)).sum();
        let words = (text.map_or(0, str::len) + arguments) as f64 / BYTES_A_TOKEN;
        let visible = (RESPONSE_TOKENS + CALL_TOKENS * calls.len() as f64 + words) * self.dice.spread(0.15);

        self.pending_thought += visible * (WITH_REASONING * self.setting.appetite - 1.0).max(0.0);
        let ends_turn = calls.is_empty();
        let thinks = ends_turn || self.pending_thought >= THOUGHT_TOKENS;
        let reasoning = if thinks { mem::take(&mut self.pending_thought) as u64 } else { 0 };

        let is_placeholder = self.setting.logs_placeholders && (ends_turn || self.habits.chance(0.9));
        Usage {
            input: self.context_tokens,
            cached: self.cached_tokens,
            output: visible as u64 + reasoning,
            reasoning,
            placeholder: is_placeholder.then(|| 1 + self.habits.below(5) as u64),
        }
    }

    /// Each number is a rough size of the arguments' names and fixed values.
    fn argument_bytes(&self, action: &Action) -> usize {
        let whole = |path: &str| self.setting.absolute(path).len();
        match action {
            Action::Read { path } => 15 + whole(path),
            Action::Edit { path, old, new, .. } => 50 + whole(path) + old.len() + new.len(),
            Action::Create { path, content } => 35 + whole(path) + content.len(),
            Action::Search { pattern: text } | Action::Fetch { url: text } => 45 + text.len(),
            Action::List { glob: text }
            | Action::Shell { command: text, .. }
            | Action::Ticket { key: text }
            | Action::Plan { text, .. } => 15 + text.len(),
            Action::Question { text, .. } | Action::Delegate { task: text, .. } => 100 + text.len(),
            Action::Skill { name } => 15 + name.len(),
            Action::Invented { .. } => 2,
        }
    }
}
