//! A session's steps, and the stretch of them that one case is about.

use std::collections::HashMap;
use std::ops::Range;

use chrono::DateTime;
use itertools::Itertools;
use tracewheel_analytics::{Answer, Record, View};

use super::Reading;
use super::fields::{is, text};
use crate::Result;

/// A root session's steps, in order.
pub(super) struct Replay(Answer);

/// One turn, and those right after it whose prompts pushed back.
pub(super) struct Episode<'a> {
    pub(super) replay: &'a Replay,
    /// All of the session's.
    pub(super) steps: &'a [Record],
    /// The turn's own steps, from its prompt on.
    pub(super) own: Range<usize>,
    pub(super) corrections: Range<usize>,
}

/// Other prompts were typed mid-turn or given to a sub-agent, and have no task type.
pub(super) fn starts_turn(step: &Record) -> bool {
    is(step, "step", "prompt") && text(step, "kind").is_some()
}

pub(super) fn is_edit(step: &Record) -> bool {
    is(step, "status", "ok") && (is(step, "kind", "edit") || is(step, "kind", "write"))
}

pub(super) fn is_event(step: &Record, kind: &str) -> bool {
    is(step, "step", "event") && is(step, "kind", kind)
}

/// In seconds, as git counts.
pub(super) fn time_of(step: &Record) -> Option<i64> {
    Some(DateTime::parse_from_rfc3339(text(step, "started_at")?).ok()?.timestamp())
}

impl Replay {
    pub(super) async fn read(view: &View, id: &str) -> Result<Self> {
        let mut answer = view.replay(id).await?;
        let details = view.step_details(text(&answer.summary, "root_session_id").unwrap_or_default()).await?;
        let mut details: HashMap<String, Record> =
            details.rows.into_iter().filter_map(|row| Some((text(&row, "id")?.to_owned(), row))).collect();
        for step in &mut answer.rows {
            let id = text(step, if starts_turn(step) { "turn_id" } else { "call_id" });
            let more = id.and_then(|id| details.remove(id));
            step.extend(more.unwrap_or_default());
        }
        Ok(Self(answer))
    }

    pub(super) fn about(&self, field: &str) -> Option<&str> {
        text(&self.0.summary, field)
    }

    pub(super) fn turns(&self) -> impl Iterator<Item = &str> {
        self.0.rows.iter().filter(|step| starts_turn(step)).filter_map(|step| text(step, "turn_id"))
    }

    /// The one turn that an id or its beginning names, itself or by a call.
    pub(super) fn turn_named(&self, id: &str) -> Option<&str> {
        let of_calls = self.0.rows.iter().filter(|step| is(step, "call_id", id));
        let mut exact =
            self.turns().filter(|turn| *turn == id).chain(of_calls.filter_map(|step| text(step, "turn_id")));
        exact.next().or_else(|| self.turns().filter(|turn| turn.starts_with(id)).exactly_one().ok())
    }

    /// Every commit that the session names, whole or by its first digits.
    pub(super) fn commits(&self) -> impl Iterator<Item = &str> {
        let named =
            self.0.rows.iter().map(|step| (step, if is_event(step, "commit") { "text" } else { "start_commit" }));
        named.filter_map(|(step, field)| text(step, field)).chain(self.about("commit_sha"))
    }

    /// `None` where the prompt's text was not kept.
    pub(super) fn episode(&self, turn: &str) -> Option<Episode<'_>> {
        let steps = self.0.rows.as_slice();
        let start = steps.iter().position(|step| starts_turn(step) && is(step, "turn_id", turn))?;
        let later = (start + 1..steps.len()).filter(|at| starts_turn(&steps[*at])).collect_vec();
        let next = later.first().copied().unwrap_or(steps.len());
        let end = later.into_iter().find(|at| text(&steps[*at], "pushback").is_none()).unwrap_or(steps.len());
        let has_text = text(&steps[start], "text").is_some_and(|prompt| !prompt.trim().is_empty());
        has_text.then_some(Episode { replay: self, steps, own: start..next, corrections: next..end })
    }
}

impl<'a> Episode<'a> {
    pub(super) fn prompt(&self) -> &'a Record {
        &self.steps[self.own.start]
    }

    pub(super) fn own_steps(&self) -> &'a [Record] {
        &self.steps[self.own.clone()]
    }

    pub(super) fn correcting_steps(&self) -> &'a [Record] {
        &self.steps[self.corrections.clone()]
    }

    pub(super) fn all_steps(&self) -> &'a [Record] {
        &self.steps[self.own.start..self.corrections.end]
    }

    /// What the person said against the turn: while it ran, with a refusal, and in the next prompt.
    pub(super) fn objections(&self, reading: &dyn Reading) -> Vec<&'a str> {
        let session = text(self.prompt(), "session_id");
        let within = self.own_steps().iter().skip(1).filter_map(|step| {
            if is(step, "step", "prompt") && text(step, "session_id") == session {
                return text(step, "text").filter(|said| reading.is_correction(said));
            }
            reading.refusal_reason(text(step, "result").filter(|_| !is(step, "status", "ok"))?)
        });
        let reply = self.correcting_steps().first().and_then(|reply| text(reply, "text"));
        within.chain(reply).map(|said| reading.quotable(said)).unique().collect()
    }
}
