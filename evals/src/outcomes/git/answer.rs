//! Git's verdicts as rows to store, and as the command's answer.

use chrono::{DateTime, SecondsFormat};
use tracewheel_analytics::{Answer, record};
use tracewheel_store::Time;
use tracewheel_store::tables::{Outcome, Session, TurnKept};

use super::history::History;
use super::verdict::{State, Verdict};
use crate::outcomes::{Found, GIT_SOURCE};

#[rustfmt::skip]
const COLUMNS: [&str; 12] = [
    "session_id", "project", "commits", "state", "landed_by", "landed_as", "reworked", "reverted", "reverted_by",
    "traced_by", "lines_written", "lines_landed",
];

/// One session's row.
pub(super) struct Entry<'a> {
    pub(super) session: &'a Session,
    pub(super) commits: usize,
    pub(super) traced_by: Option<&'static str>,
    pub(super) verdict: Verdict,
}

/// What the verdicts were held against.
pub(super) struct Basis {
    pub(super) branch: String,
    pub(super) horizon: i64,
    pub(super) wait_days: u32,
}

pub(super) fn answer(entries: Vec<Entry>, history: &History, basis: &Basis) -> (Found, Vec<TurnKept>) {
    let mut answer = Answer::table(COLUMNS, []);
    let (mut outcomes, mut turns, mut newer) = (Vec::<Outcome>::new(), Vec::<TurnKept>::new(), 0_usize);
    for Entry { session, commits, traced_by, verdict } in entries {
        let is_traced = verdict.state != State::Unknown;
        let outcome = Outcome {
            session_id: session.session_id.clone(),
            root_session_id: session.session_id.clone(),
            source: GIT_SOURCE.to_owned(),
            recorded_at: verdict.decided_at.map(|at| Time(at.saturating_mul(1000))),
            passed: verdict.passed,
            reworked: verdict.reworked,
            reverted: (verdict.passed == Some(true)).then_some(verdict.revert.is_some()),
            is_recent: Some(verdict.is_recent),
            ..Outcome::default()
        };
        let written = verdict.turns.iter().map(|turn| turn.lines_written).reduce(|a, b| a + b);
        let landed = verdict.turns.iter().filter_map(|turn| turn.lines_landed).reduce(|a, b| a + b);
        answer.rows.push(record! {
            "session_id": session.session_id,
            "project": session.project,
            "commits": commits,
            "state": <&str>::from(verdict.state),
            "landed_by": verdict.landing.map(|landing| <&str>::from(landing.way)),
            "landed_as": verdict.landing.map(|landing| &history.commits[landing.carrier].hash),
            "reworked": outcome.reworked,
            "reverted": outcome.reverted,
            "reverted_by": verdict.revert.map(|id| &history.commits[id].hash),
            "traced_by": traced_by,
            "lines_written": written,
            "lines_landed": landed,
        });
        newer += usize::from(is_traced && session.started_at.is_some_and(|at| at.0 / 1000 > basis.horizon));
        outcomes.extend(is_traced.then_some(outcome));
        turns.extend(verdict.turns);
    }

    let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| is(outcome)).count();
    let lines = |of: fn(&TurnKept) -> Option<i64>| turns.iter().filter_map(of).sum::<i64>();
    let horizon = DateTime::from_timestamp(basis.horizon, 0).map(|at| at.to_rfc3339_opts(SecondsFormat::Secs, true));
    answer.summary = record! {
        "branch": basis.branch,
        "counted_to": horizon,
        "abandoned_after_days": basis.wait_days,
        "sessions": answer.rows.len(),
        "landed": count(|outcome| outcome.passed == Some(true)),
        "reworked": count(|outcome| outcome.reworked == Some(true)),
        "reverted": count(|outcome| outcome.reverted == Some(true)),
        "abandoned": count(|outcome| outcome.passed == Some(false)),
        "open": count(|outcome| outcome.passed.is_none()),
        "unknown": answer.rows.len() - outcomes.len(),
        "lines_written": lines(|turn| turn.lines_landed.and(Some(turn.lines_written))),
        "lines_landed": lines(|turn| turn.lines_landed),
        "lines_open": lines(|turn| turn.lines_landed.is_none().then_some(turn.lines_written)),
    };
    if newer > 0 {
        let advice = "run `git fetch` in the clone if it is behind";
        answer
            .warnings
            .push(format!("Work is newer than the last commit of {}; {advice} (sessions: {newer}).", basis.branch));
    }
    (Found { outcomes, answer }, turns)
}
