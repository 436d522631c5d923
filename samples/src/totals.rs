//! The truth to hold a log reader against.

use crate::script::{Action, Event, Outcome, Response, Step};

/// What happened, counted from the script rather than the logs. Sub-agents that left a log are
/// included, and the history that a fork copies is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub turns: u64,
    pub model_calls: u64,
    /// Cache reads and writes included.
    pub input_tokens: u64,
    /// As logged, so a placeholder stands for its response's true count.
    pub output_tokens: u64,
    pub tool_calls: u64,
    /// A red check or a search without a match is no failure.
    pub failed_calls: u64,
    /// Refused commands, and rejected plans and edits.
    pub denied_calls: u64,
}

impl Totals {
    pub(crate) fn count(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.event {
                Event::Prompt(_) | Event::Handover(_) => self.turns += 1,
                Event::Response(response) => self.count_response(response),
                Event::Compaction { .. } | Event::Interrupt | Event::ApiError => {}
            }
        }
    }

    fn count_response(&mut self, response: &Response) {
        self.model_calls += 1;
        self.input_tokens += response.usage.input;
        self.output_tokens += response.usage.logged_output();
        for call in &response.calls {
            self.tool_calls += 1;
            match call.outcome {
                Outcome::Ok => {}
                Outcome::Failed(_) => self.failed_calls += 1,
                Outcome::Denied => self.denied_calls += 1,
            }
            if let Action::Delegate { steps, is_logged: true, .. } = &call.action {
                self.count(steps);
            }
        }
    }
}
