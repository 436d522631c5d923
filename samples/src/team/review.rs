//! What a review system would say about a session.

use chrono::{DateTime, Utc};

use crate::dice::Dice;
use crate::script::{Setting, Step};
use crate::totals::Totals;

/// A root session and the verdict on its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    /// As the log spells it.
    pub id: String,
    pub model: &'static str,
    pub user: String,
    pub project: &'static str,
    /// A fork shares its parent's branch, and so does a session that carries out another's plan.
    pub branch: String,
    /// For a fork, the time of its own first prompt.
    pub started_at: DateTime<Utc>,
    pub passed: bool,
    pub reworked: bool,
    pub reverted: bool,
    pub intervention_minutes: u32,
}

/// What the written logs hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// Root sessions, forks included, oldest first.
    pub sessions: Vec<Session>,
    pub totals: Totals,
}

impl Written {
    /// The verdicts as a review system's export, in CSV.
    pub fn reviews(&self) -> String {
        let rows = self.sessions.iter().map(|session| {
            let Session { id, passed, reworked, reverted, intervention_minutes, .. } = session;
            // Work that was turned down was never there to be reverted.
            let reverted = if *passed { reverted.to_string() } else { String::new() };
            format!("{id},{passed},{reworked},{reverted},{intervention_minutes}\n")
        });
        rows.fold("session_id,passed,reworked,reverted,intervention_minutes\n".to_owned(), |sheet, row| sheet + &row)
    }
}

/// The more of a session's calls failed, the worse its verdict tends to be.
pub(super) fn review(id: String, setting: &Setting, steps: &[Step], dice: &mut Dice) -> Session {
    let mut totals = Totals::default();
    totals.count(steps);
    let failed_share = totals.failed_calls as f64 / totals.tool_calls.max(1) as f64;
    let passed = dice.chance(0.93 - 0.6 * failed_share);
    let minutes = (2 * totals.turns + totals.failed_calls) as f64 * dice.spread(0.6);
    let started_at = steps.first().map_or(setting.started_at, |step| step.at);
    Session {
        id,
        model: setting.model.name,
        user: setting.user.clone(),
        project: setting.project.name,
        branch: setting.branch.clone(),
        started_at: DateTime::from_timestamp_millis(started_at).unwrap_or_default(),
        passed,
        reworked: passed && dice.chance(0.15 + failed_share),
        reverted: passed && dice.chance(0.03 + 0.2 * failed_share),
        intervention_minutes: minutes.min(240.0) as u32,
    }
}
