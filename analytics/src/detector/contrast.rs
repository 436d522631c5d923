//! The like-for-like difference between two sets of sessions, and its variance.

use super::{Observation, Scale};

/// No session weighs more than one at this percentile of the denominator.
const CAP_PERCENTILE: f64 = 0.9;
/// Added to both sums where one is zero, so that the ratio is finite.
const CONTINUITY: f64 = 0.25;
const LARGEST_RATIO: f64 = 100.0;
/// Sessions that are all alike have no variance, and a change still has to be divided by it.
const LEAST_VARIANCE: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    WorkAndModel,
    Work,
    Nothing,
}

impl Matching {
    fn stratum(self, observation: &Observation) -> usize {
        match self {
            Self::WorkAndModel => observation.stratum as usize,
            Self::Work => observation.work as usize,
            Self::Nothing => 0,
        }
    }
}

/// Each pair is before, then after.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contrast {
    /// Those in a stratum that both sides have.
    pub(super) sessions: [usize; 2],
    pub(super) with_event: [usize; 2],
    pub(super) estimate: Option<Estimate>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The log ratio.
    pub(super) effect: f64,
    pub(super) variance: f64,
    /// The later sessions that pull the effect down and up the most.
    pub(super) lowest: u32,
    pub(super) highest: u32,
}

/// A stratum's numerators and denominators, before and after.
#[derive(Clone, Copy, Default)]
struct Stratum {
    y: [f64; 2],
    n: [f64; 2],
}

impl Stratum {
    fn is_shared(&self) -> bool {
        self.n[0] > 0.0 && self.n[1] > 0.0
    }
}

struct Session<'a> {
    side: usize,
    rows: &'a [&'a Observation],
    denominator: f64,
    weight: f64,
}

fn sessions<'a>(sides: [&'a [&'a Observation]; 2]) -> Vec<Session<'a>> {
    let mut sessions = Vec::with_capacity(sides[0].len() + sides[1].len());
    for (side, rows) in sides.into_iter().enumerate() {
        for rows in rows.chunk_by(|a, b| a.is_of_same_session(b)) {
            sessions.push(Session {
                side,
                rows,
                denominator: rows.iter().map(|row| row.denominator).sum(),
                weight: 1.0,
            });
        }
    }
    let mut sizes: Vec<f64> = sessions.iter().map(|session| session.denominator).filter(|size| *size > 0.0).collect();
    if let Some(last) = sizes.len().checked_sub(1) {
        let cap = *sizes.select_nth_unstable_by((last as f64 * CAP_PERCENTILE) as usize, f64::total_cmp).1;
        sessions.iter_mut().for_each(|session| session.weight = cap / session.denominator.max(cap));
    }
    sessions
}

/// The Mantel–Haenszel log ratio, or for a size the mean difference under the same weights.
struct Fit {
    scale: Scale,
    effect: f64,
    /// The factor that the later side's expected values carry.
    ratio: f64,
    /// How fast the estimating equation changes with the effect.
    slope: f64,
    /// The variance if every event were independent (Greenland and Robins, 1985).
    floor: f64,
}

impl Fit {
    fn new(scale: Scale, strata: &[Stratum]) -> Option<Self> {
        let (mut before, mut after, mut weight, mut spread) = (0.0, 0.0, 0.0, 0.0);
        for Stratum { y, n } in strata.iter().filter(|stratum| stratum.is_shared()) {
            let all = n[0] + n[1];
            before += y[0] * n[1] / all;
            after += y[1] * n[0] / all;
            weight += n[0] * n[1] / all;
            spread += n[0] * n[1] * (y[0] + y[1]) / (all * all);
            spread -= if scale == Scale::Rate { y[0] * y[1] / all } else { 0.0 };
        }
        let fit = if scale == Scale::Size {
            Self { scale, effect: (after - before) / weight, ratio: 1.0, slope: weight, floor: 0.0 }
        } else {
            if (before == 0.0) != (after == 0.0) {
                // In a sum of tokens one event is thousands, so the term grows with the other side.
                let term = CONTINUITY.max((before + after) / LARGEST_RATIO);
                (before, after) = (before + term, after + term);
            }
            let floor = if scale == Scale::Ratio { 0.0 } else { spread / (before * after) };
            Self { scale, effect: (after / before).ln(), ratio: after / before, slope: after, floor }
        };
        fit.effect.is_finite().then_some(fit)
    }

    /// How far a row moves the effect. A session that is much of its stratum draws the fit towards
    /// itself, so its residual is enlarged by its leverage; `own` is its denominator there.
    fn pull(&self, Stratum { y, n }: &Stratum, side: usize, [numerator, denominator]: [f64; 2], own: f64) -> f64 {
        let share = [1.0, self.ratio][side] / (n[0] + self.ratio * n[1]);
        let expected = match self.scale {
            Scale::Size => (y[0] + y[1] - self.effect * n[1]) * share + [0.0, self.effect][side],
            _ => (y[0] + y[1]) * share,
        };
        let weight = [-self.ratio * n[1], n[0]][side] / (n[0] + n[1]);
        weight * (numerator - denominator * expected) / (1.0 - own * share).max(f64::EPSILON).sqrt() / self.slope
    }
}

pub(super) fn contrast(scale: Scale, matching: Matching, sides: [&[&Observation]; 2]) -> Contrast {
    let sessions = sessions(sides);
    let count = sides.into_iter().flatten().map(|row| matching.stratum(row) + 1).max().unwrap_or(0);
    // A large team has far more strata than a few weeks touch, so each gets its place when it is first met.
    let (mut places, mut strata) = (vec![0_u32; count], vec![Stratum::default()]);
    for session in &sessions {
        for row in session.rows {
            let place = &mut places[matching.stratum(row)];
            if *place == 0 {
                *place = strata.len() as u32;
                strata.push(Stratum::default());
            }
            let stratum = &mut strata[*place as usize];
            stratum.y[session.side] += session.weight * row.numerator;
            stratum.n[session.side] += session.weight * row.denominator;
        }
    }
    let fit = Fit::new(scale, &strata);

    let mut found = Contrast::default();
    let (mut squares, mut lowest, mut highest) = (0.0, (f64::INFINITY, 0), (f64::NEG_INFINITY, 0));
    for &Session { side, rows, weight, .. } in &sessions {
        let (mut is_matched, mut has_event, mut pull) = (false, false, 0.0);
        for row in rows {
            let index = matching.stratum(row);
            let stratum = &strata[places[index] as usize];
            if !stratum.is_shared() {
                continue;
            }
            is_matched = true;
            has_event |= scale == Scale::Size || row.numerator > 0.0;
            if let Some(fit) = &fit {
                let own: f64 =
                    rows.iter().filter(|row| matching.stratum(row) == index).map(|row| row.denominator).sum();
                pull += fit.pull(stratum, side, [weight * row.numerator, weight * row.denominator], weight * own);
            }
        }
        found.sessions[side] += usize::from(is_matched);
        found.with_event[side] += usize::from(has_event);
        squares += pull * pull;
        if is_matched && side == 1 {
            lowest = if pull < lowest.0 { (pull, rows[0].session) } else { lowest };
            highest = if pull > highest.0 { (pull, rows[0].session) } else { highest };
        }
    }
    let fewer = found.sessions[0].min(found.sessions[1]) as f64;
    found.estimate = fit.filter(|_| fewer >= 2.0 && squares.is_finite()).map(|fit| Estimate {
        effect: fit.effect,
        variance: (squares * fewer / (fewer - 1.0)).max(fit.floor).max(LEAST_VARIANCE),
        lowest: lowest.1,
        highest: highest.1,
    });
    found
}
