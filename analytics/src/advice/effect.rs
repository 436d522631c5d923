//! Whether a pattern became rarer after its advice was adopted. The unit is the session, which either has it or not.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::pattern::{Pattern, Session};
use crate::metric::rate_interval;
use crate::{Record, record};

const BEFORE_MS: i64 = 8 * 7 * 24 * 3_600_000;
/// One-sided. It is strict because people look again every week, and adopt what has just been frequent.
const LEVEL: f64 = 0.01;
const LEAST_SESSIONS: u64 = 10;
const MOST_SESSIONS: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Gone,
    Reduced,
    /// It still happens, and has not clearly become rarer in enough sessions to show its end.
    Continues,
    TooLittleData,
}

#[derive(Clone, Copy, Debug, Default)]
struct Side {
    /// Those in which it could have happened.
    sessions: u64,
    with: u64,
}

#[derive(Debug, Default)]
pub(super) struct Effect {
    before: Side,
    after: Side,
}

impl Side {
    fn figures(self) -> Record {
        let each: Vec<(u32, u32)> = (0..self.sessions).map(|session| (u32::from(session < self.with), 1)).collect();
        let (low, high) = rate_interval(&each).unzip();
        let rate = (self.sessions > 0).then(|| self.with as f64 / self.sessions as f64);
        record! {"sessions": self.sessions, "with_pattern": self.with, "rate": rate, "low": low, "high": high}
    }
}

impl Effect {
    /// An agent reads its instructions when a session starts, so the start decides the side.
    pub(super) fn of(pattern: &Pattern, sessions: &[Arc<Session>], adopted_ms: i64) -> Self {
        let with: HashSet<&str> = pattern.hits.iter().map(|hit| hit.session.id.as_str()).collect();
        let mut effect = Self::default();
        for session in sessions.iter().filter(|session| session.project == pattern.project) {
            let has_it = with.contains(session.id.as_str());
            let side = match session.started_ms {
                _ if !has_it && !session.meets(pattern.need) => continue,
                Some(start) if start >= adopted_ms => &mut effect.after,
                Some(start) if start >= adopted_ms - BEFORE_MS => &mut effect.before,
                _ => continue,
            };
            side.sessions += 1;
            side.with += u64::from(has_it);
        }
        effect
    }

    /// Fisher's exact test: the chance of so few later sessions with it, if nothing had changed.
    fn is_rarer(&self, after: Side) -> bool {
        let (sessions, with) = (self.before.sessions + after.sessions, self.before.with + after.with);
        let by_chance = Hypergeometric::new(sessions, with, after.sessions);
        after.sessions >= LEAST_SESSIONS && by_chance.is_ok_and(|by_chance| by_chance.cdf(after.with) <= LEVEL)
    }

    /// The later sessions that would show its end. None if it was too rare before for any number to.
    fn needed(&self) -> Option<u64> {
        (LEAST_SESSIONS..=MOST_SESSIONS)
            .find(|sessions| self.before.with > 0 && self.is_rarer(Side { sessions: *sessions, with: 0 }))
    }

    pub(super) fn verdict(&self) -> Verdict {
        match (self.is_rarer(self.after), self.after.with) {
            (true, 0) => Verdict::Gone,
            (true, _) => Verdict::Reduced,
            (false, 1..) if self.after.sessions >= self.needed().unwrap_or(LEAST_SESSIONS) => Verdict::Continues,
            (false, _) => Verdict::TooLittleData,
        }
    }

    pub(super) fn figures(&self) -> Record {
        let verdict = self.verdict();
        let more = self
            .needed()
            .filter(|_| verdict == Verdict::TooLittleData)
            .map(|all| all.saturating_sub(self.after.sessions));
        record! {"verdict": verdict, "before": self.before.figures(), "after": self.after.figures(), "sessions_needed": more}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect(before: (u64, u64), after: (u64, u64)) -> Effect {
        let side = |(with, sessions)| Side { sessions, with };
        Effect { before: side(before), after: side(after) }
    }

    #[test]
    fn silence_means_gone_only_once_it_is_unlikely_by_chance() {
        // That both of two cases fall among the first 20 of 20 + n sessions has a chance of 20·19 / ((20 + n)(19 + n)),
        // which is 1.005% for n = 175 and 0.995% for n = 176.
        assert_eq!(effect((2, 20), (0, 175)).verdict(), Verdict::TooLittleData);
        assert_eq!(effect((2, 20), (0, 176)).verdict(), Verdict::Gone);
        assert_eq!(effect((2, 20), (0, 76)).figures()["sessions_needed"], 100);
        assert!(effect((0, 20), (0, 500)).figures()["sessions_needed"].is_null());
    }

    #[test]
    fn a_pattern_that_still_happens_is_never_gone() {
        assert_eq!(effect((20, 40), (1, 40)).verdict(), Verdict::Reduced);
        assert_eq!(effect((20, 40), (18, 40)).verdict(), Verdict::Continues);
        assert_eq!(effect((20, 40), (1, 3)).verdict(), Verdict::TooLittleData);
    }
}
