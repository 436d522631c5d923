//! What became of a session's work, and of each of its turns, by its commits and its lines together.

use itertools::Itertools;
use tracewheel_store::tables::TurnKept;

use super::fate::{Fate, Fates, Landing, Way};
use super::files::Step;
use super::history::{History, Id};
use super::lines::Lines;
use super::matching::Credit;
use super::versions::{FEW_LINES, Versions};
use super::written::Piece;

pub(super) const DAY: i64 = 86_400;
const RETENTION: i64 = 30 * DAY;
/// Up to one line in so many can be lost to a formatter, or match by chance.
const NOISE: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum State {
    Unknown,
    Open,
    Abandoned,
    PartlyLanded,
    Landed,
}

/// All that a repository shows of one session.
pub(super) struct Trace<'a> {
    pub(super) root: &'a str,
    pub(super) pieces: &'a [Piece<'a>],
    /// The commits that hold its work, in order, and those whose hash it printed.
    pub(super) made: &'a [Id],
    pub(super) printed: &'a [Id],
    /// What the main branch's own line gained of its pieces.
    pub(super) landed: &'a [Credit<'a>],
    /// Whether the history reaches back to it, so that finding nothing says something.
    pub(super) is_covered: bool,
}

pub(super) struct Verdict {
    pub(super) state: State,
    pub(super) passed: Option<bool>,
    pub(super) reworked: Option<bool>,
    pub(super) decided_at: Option<i64>,
    /// Whether its wait is not yet over.
    pub(super) is_recent: bool,
    pub(super) landing: Option<Landing>,
    pub(super) revert: Option<Id>,
    pub(super) turns: Vec<TurnKept>,
}

pub(super) struct Verdicts<'a> {
    pub(super) history: &'a History,
    pub(super) fates: Fates<'a>,
    pub(super) versions: &'a Versions<'a>,
    /// The time up to which the main branch is known, and how long work has to land. Both are in seconds.
    pub(super) horizon: i64,
    pub(super) wait: i64,
}

/// One turn's share of a trace.
struct Turn<'a> {
    id: &'a str,
    at: i64,
    written: usize,
    standing: usize,
    landed: usize,
    credits: Vec<&'a Credit<'a>>,
}

impl Turn<'_> {
    fn has_landed(&self) -> bool {
        self.landed > 0 && NOISE * self.landed >= self.written
    }
}

impl<'a> Trace<'a> {
    fn turns(&self) -> Vec<Turn<'a>> {
        let (pieces, landed) = (self.pieces, self.landed);
        let firsts = pieces.iter().filter_map(|piece| Some((piece.turn?, piece.at))).unique_by(|&(id, _)| id);
        let turns = firsts.map(|(id, at)| {
            let own = pieces.iter().filter(|piece| piece.turn == Some(id));
            let credits = landed.iter().filter(|credit| pieces[credit.piece].turn == Some(id)).collect_vec();
            Turn {
                id,
                at,
                written: own.clone().map(Piece::written).sum(),
                standing: own.map(|piece| piece.standing.len()).sum(),
                landed: credits.iter().map(|credit| credit.written()).sum(),
                credits,
            }
        });
        turns.collect()
    }

    /// The standing lines of some pieces, and those of them that landed.
    fn standing(&self, counts: impl Fn(&Piece) -> bool) -> (usize, usize) {
        let pieces = self.pieces.iter().filter(|piece| counts(piece));
        let credits = self.landed.iter().filter(|credit| counts(&self.pieces[credit.piece]));
        (pieces.map(|piece| piece.standing.len()).sum(), credits.map(|credit| credit.standing.len()).sum())
    }
}

impl Verdicts<'_> {
    pub(super) fn of(&self, trace: &Trace) -> Verdict {
        let commits = &self.history.commits;
        // Work on a branch that others still commit to has not been given up.
        let times = trace.pieces.iter().map(|piece| piece.at).chain(trace.made.iter().map(|&id| commits[id].active));
        let due = times.max().unwrap_or(self.horizon).saturating_add(self.wait);
        let is_settled = due <= self.horizon;

        let (state, landing, revert) = self.state(trace, is_settled);
        let carriers = trace.landed.iter().map(|credit| credit.commit).dedup();
        let revert = carriers.filter_map(|id| self.fates.revert(id, id, trace.made)).chain(revert).min();
        let landed_at = landing.map(|landing| {
            trace.landed.iter().map(|credit| credit.at).fold(commits[landing.carrier].committed, i64::max)
        });
        let (passed, reworked, decided_at) = match (state, landing.zip(landed_at)) {
            (_, Some((landing, landed_at))) => {
                let decided = commits[revert.unwrap_or(landing.carrier)].entry;
                (Some(true), is_reworked(trace, landing, landed_at), decided.map(|id| commits[id].committed))
            }
            (State::PartlyLanded, _) if is_settled => (Some(true), Some(true), Some(due)),
            (State::Abandoned, _) => (Some(false), None, Some(due)),
            _ => (None, None, None),
        };

        let turns = trace.turns();
        let rows = turns.iter().enumerate().filter(|_| state != State::Unknown).map(|(position, turn)| {
            let is_kept = match state {
                State::Unknown | State::Open => None,
                State::Abandoned => Some(false),
                _ if turn.has_landed() => Some(!self.is_undone(turn, revert)),
                _ if turn.written > 0 && turn.standing == 0 => Some(false),
                // Too few lines to go by share the fate of the work around them.
                _ if turn.written < FEW_LINES && Some(turn.at) <= landed_at => Some(revert.is_none()),
                _ if turn.written == 0 => None,
                _ => (is_settled || turns[position..].iter().any(Turn::has_landed)).then_some(false),
            };
            TurnKept {
                turn_id: turn.id.to_owned(),
                root_session_id: trace.root.to_owned(),
                lines_written: turn.written as i64,
                lines_landed: is_kept.map(|_| turn.landed as i64),
                lines_retained: is_kept.and_then(|_| self.retained(turn)),
                is_kept,
                is_recent: !is_settled,
            }
        });
        Verdict { state, passed, reworked, decided_at, is_recent: !is_settled, landing, revert, turns: rows.collect() }
    }

    /// The commits decide where they can be followed to the main branch, and otherwise the lines.
    fn state(&self, trace: &Trace, is_settled: bool) -> (State, Option<Landing>, Option<Id>) {
        let commits = &self.history.commits;
        let has_partly_landed = match self.fates.of(trace.made) {
            Fate::Open { has_partly_landed } => has_partly_landed,
            Fate::Landed { mut landing, revert } => {
                // A host puts the pull request's number on a squash, whose branch the clone may never have had.
                let is_numbered = commits[landing.carrier].subject().contains(" (#");
                if matches!(landing.way, Way::Direct) && is_numbered && !trace.printed.contains(&landing.carrier) {
                    landing.way = Way::Squash;
                }
                return (State::Landed, Some(landing), revert);
            }
        };
        let (standing, arrived) = trace.standing(|_| true);
        let is_enough = if has_partly_landed { !lacks_some(standing, arrived) } else { 2 * arrived >= standing };
        let has_lines = trace.pieces.iter().any(|piece| piece.written() + piece.removed.len() > 0);
        let state = match trace.landed.last() {
            Some(last) if is_enough => {
                let way = if commits[last.commit].parents.len() > 1 { Way::Merge } else { Way::Squash };
                return (State::Landed, Some(Landing { way, carrier: last.commit, is_reworked: None }), None);
            }
            Some(_) => State::PartlyLanded,
            None if has_partly_landed => State::PartlyLanded,
            None if trace.made.is_empty() && !(has_lines && trace.is_covered) => State::Unknown,
            None if is_settled && trace.is_covered => State::Abandoned,
            None => State::Open,
        };
        (state, None, None)
    }

    /// A revert of one of a session's commits leaves the turns that went into the others.
    fn is_undone(&self, turn: &Turn, revert: Option<Id>) -> bool {
        let entry = revert.and_then(|id| self.history.commits[id].entry);
        entry.is_some_and(|entry| 2 * self.still_there(turn, |_, step| step.commit <= entry) <= turn.landed)
    }

    /// Lines that are gone already wait for their day too, or the rate would know bad news first.
    fn retained(&self, turn: &Turn) -> Option<i64> {
        let day = |landed_at: i64| landed_at.saturating_add(RETENTION);
        let is_known = turn.credits.iter().all(|credit| day(credit.at) <= self.horizon);
        is_known.then(|| self.still_there(turn, |landed_at, step| step.at <= day(landed_at)) as i64)
    }

    /// `counts` is given the time at which some lines landed, and a later step.
    fn still_there(&self, turn: &Turn, counts: impl Fn(i64, &Step) -> bool) -> usize {
        let by_place = turn.credits.iter().into_group_map_by(|credit| (credit.commit, credit.at, credit.path));
        let found = by_place.into_iter().map(|((commit, at, path), credits)| {
            let lines: Lines = credits.iter().flat_map(|one| one.standing.iter().chain(one.replaced.iter())).collect();
            self.versions.still_there(path, commit, lines, |step| counts(at, step))
        });
        found.sum()
    }
}

fn lacks_some(standing: usize, arrived: usize) -> bool {
    NOISE * standing.saturating_sub(arrived) > standing
}

/// What a session committed itself is its work exactly. Otherwise lines that did not arrive were changed by
/// somebody, unless no commit has their file, which the session may have deleted by a command.
fn is_reworked(trace: &Trace, landing: Landing, landed_at: i64) -> Option<bool> {
    if !trace.printed.is_empty() && landing.is_reworked.is_some() {
        return landing.is_reworked;
    }
    let (standing, arrived) = trace.standing(|piece| piece.is_known && piece.at <= landed_at);
    landing.is_reworked.max((standing > 0).then(|| lacks_some(standing, arrived)))
}
