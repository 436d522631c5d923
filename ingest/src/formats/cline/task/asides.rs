//! What happens around the responses: a person's words, failed requests and a shortened context.

use tracewheel_store::EventKind;

use super::wire::{Entry, FEEDBACK, REQUEST, RESUMPTIONS};
use crate::evidence::PromptKind;

/// After these the agent has handed the task back, so the person's next words start a turn.
const HANDOVERS: [&str; 4] = ["completion_result", "plan_mode_respond", "plan_mode_response", "mistake_limit_reached"];
const APPROVALS: [&str; 5] = ["tool", "command", "use_mcp_server", "browser_action_launch", "use_subagents"];
/// Cline drops this many more messages once the model has summarised the others.
const SUMMARY_MESSAGES: i64 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unasked,
    Idle,
    Working,
    Asking,
    Approving,
}

pub(super) enum Aside {
    Prompt(PromptKind),
    Event(EventKind),
}

#[derive(Default)]
pub(super) struct Asides {
    state: State,
    /// Roo Code counts down to a retry in several entries.
    is_counting_down: bool,
    /// The last message of the history that the model is no longer sent.
    dropped: i64,
}

impl Asides {
    /// Words that answer a question or come with a refusal are that call's result, as they are with other agents.
    /// `has_run` is whether the latest response's calls are known not to have been refused.
    pub(super) fn of(&mut self, entry: &Entry, has_run: bool) -> Option<Aside> {
        let (kind, before) = (entry.kind(), self.state);
        self.state = match kind {
            "text" | "task" if before == State::Unasked => State::Working,
            REQUEST | "command_output" => State::Working,
            "followup" => State::Asking,
            _ if HANDOVERS.contains(&kind) || RESUMPTIONS.contains(&kind) => State::Idle,
            _ if entry.ask.is_some() && APPROVALS.contains(&kind) => State::Approving,
            _ => before,
        };
        self.is_counting_down &= kind != REQUEST;
        match (kind, before) {
            ("text" | "task", State::Unasked) | (FEEDBACK, State::Idle) => Some(Aside::Prompt(PromptKind::Typed)),
            (FEEDBACK, State::Working) => Some(Aside::Prompt(PromptKind::MidTurn)),
            (FEEDBACK, State::Approving) if has_run => Some(Aside::Prompt(PromptKind::MidTurn)),
            _ => self.event(entry).map(Aside::Event),
        }
    }

    fn event(&mut self, entry: &Entry) -> Option<EventKind> {
        let is_partial = entry.partial == Some(true);
        match entry.kind() {
            "api_req_retry_delayed" if is_failure(entry) => {
                (!std::mem::replace(&mut self.is_counting_down, is_partial)).then_some(EventKind::ApiError)
            }
            _ if is_failure(entry) => Some(EventKind::ApiError),
            "condense_context" | "sliding_window_truncation" if !is_partial => Some(EventKind::Compaction),
            _ => {
                let (_, last) = entry.conversation_history_deleted_range?;
                let before = std::mem::replace(&mut self.dropped, last);
                (last.saturating_sub(before) > SUMMARY_MESSAGES).then_some(EventKind::Compaction)
            }
        }
    }
}

/// Whether the entry tells of a request that failed.
pub(super) fn is_failure(entry: &Entry) -> bool {
    match entry.kind() {
        "api_req_failed" => true,
        // When the retries are used up, the entry above tells of the same failure.
        "error_retry" => !entry.text().contains(r#""failed":true"#),
        // This is also how Roo Code keeps to a pace that the person has set.
        "api_req_retry_delayed" => !entry.text().starts_with("Rate limiting for"),
        _ => false,
    }
}
