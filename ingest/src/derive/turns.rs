//! Finds a main session's turns.

use tracewheel_store::{EventKind, MessageRole, TaskType};

use crate::evidence::{Body, Prompt, PromptKind, Record};

/// A prompt that starts a turn.
pub(super) struct Start<'a> {
    /// Its place in the family's timeline.
    pub(super) seq: usize,
    pub(super) record: &'a Record,
    pub(super) prompt: &'a Prompt,
    pub(super) task_type: TaskType,
}

/// A turn needs a response or an interrupt: a prompt that another replaces, or a slash command that
/// runs locally, starts none.
pub(super) fn starts<'a>(main: impl Iterator<Item = (usize, &'a Record)>) -> Vec<Start<'a>> {
    let mut starts: Vec<Start> = Vec::new();
    let mut waiting: Option<Start> = None;
    for (seq, record) in main {
        let is_answer = match &record.body {
            Body::Prompt(prompt) if prompt.kind != PromptKind::MidTurn || (starts.is_empty() && waiting.is_none()) => {
                // "Continue" after a prompt that got no answer is still that prompt's task.
                let before =
                    waiting.as_ref().filter(|start| start.prompt.kind != PromptKind::Command).or(starts.last());
                let before = before.map(|start| start.task_type).unwrap_or_default();
                let task_type = match prompt.scores {
                    Some(scores) => scores.task_type(before),
                    None => prompt.task_type.unwrap_or(before),
                };
                waiting = Some(Start { seq, record, prompt, task_type });
                false
            }
            Body::Notice => {
                waiting.take_if(|start| start.prompt.kind == PromptKind::Command);
                false
            }
            body if body.spans_turns() => false,
            Body::Response(_) | Body::Call(_) | Body::Message(MessageRole::Assistant | MessageRole::Reasoning) => true,
            Body::Event(event) => event.kind == EventKind::Interrupt,
            _ => false,
        };
        starts.extend(waiting.take_if(|_| is_answer));
    }
    starts
}
