//! The like-for-like difference between two sets of sessions, and its variance.

use std::ops::Range;

use super::sides::{Matching, Sides};
use super::{Observation, Scale};

/// No session weighs more than one at this percentile of the denominator.
const CAP_PERCENTILE: f64 = 0.9;
/// Added to both sums where one is zero, so that the ratio is finite.
const CONTINUITY: f64 = 0.25;
const LARGEST_RATIO: f64 = 100.0;
/// Sessions that are all alike have no variance, and a change still has to be divided by it.
const LEAST_VARIANCE: f64 = 1e-12;

/// Each pair is before, then after.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contrast {
    /// The sessions that are in a stratum which both sides have.
    pub(super) sessions: [usize; 2],
    pub(super) with_event: [usize; 2],
    /// The log ratio, even where too few sessions show its variance.
    pub(super) effect: Option<f64>,
    pub(super) estimate: Option<Estimate>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The log ratio.
    pub(super) effect: f64,
    pub(super) variance: f64,
    /// The sessions of the smaller side, or the cases, that the variance is known from.
    pub(super) units: usize,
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

/// An observation as a contrast needs it, scaled by its session's weight.
#[derive(Clone, Copy)]
struct Part {
    /// Its stratum's place.
    place: u32,
    y: f64,
    n: f64,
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
    fn no_change(scale: Scale) -> Self {
        Self { scale, effect: 0.0, ratio: 1.0, slope: 1.0, floor: 0.0 }
    }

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

    /// What the pulls of one side's sessions in a stratum have in common.
    fn terms(&self, Stratum { y, n }: &Stratum, side: usize) -> Terms {
        let share = [1.0, self.ratio][side] / (n[0] + self.ratio * n[1]);
        let expected = match self.scale {
            Scale::Size => (y[0] + y[1] - self.effect * n[1]) * share + [0.0, self.effect][side],
            _ => (y[0] + y[1]) * share,
        };
        Terms { share, expected, weight: [-self.ratio * n[1], n[0]][side] / ((n[0] + n[1]) * self.slope) }
    }
}

#[derive(Clone, Copy)]
struct Terms {
    share: f64,
    expected: f64,
    weight: f64,
}

impl Terms {
    /// How far a session's part moves the effect. One that is much of its stratum draws the fit towards
    /// itself, so its residual is enlarged by its leverage.
    fn pull(self, Part { y, n, .. }: Part) -> f64 {
        self.weight * (y - n * self.expected) / (1.0 - n * self.share).max(f64::EPSILON).sqrt()
    }
}

/// Both sides' sessions, and the sums of the strata that they fall in. The rows are read once and then lie
/// side by side, since most of a scan's time went to fetching them.
struct Layout {
    /// One for each stratum of each session.
    parts: Vec<Part>,
    /// Where the parts of each session lie, for each side.
    sessions: [Vec<Range<u32>>; 2],
    strata: Vec<Stratum>,
}

impl Layout {
    fn new(matching: Matching, sides: &Sides) -> Self {
        // A large team has far more strata than a few weeks touch, so each gets its place when it is first met.
        let (mut places, mut count) = (vec![0_u32; sides.largest_number as usize + 1], 1);
        let (mut parts, mut sizes) = (Vec::<Part>::with_capacity(sides.rows.iter().map(Vec::len).sum()), Vec::new());
        let sessions = sides.rows.each_ref().map(|rows| {
            let session = |rows: &[&Observation]| {
                let first = parts.len();
                for row in rows {
                    let place = &mut places[matching.stratum(row)];
                    if *place == 0 {
                        (*place, count) = (count, count + 1);
                    }
                    let part = Part { place: *place, y: sides.numerator(row), n: row.denominator };
                    match parts[first..].iter_mut().find(|own| own.place == part.place) {
                        Some(own) => (own.y, own.n) = (own.y + part.y, own.n + part.n),
                        None => parts.push(part),
                    }
                }
                sizes.push(parts[first..].iter().map(|part| part.n).sum::<f64>());
                first as u32..parts.len() as u32
            };
            rows.chunk_by(|a, b| a.is_of_same_session(b)).map(session).collect::<Vec<_>>()
        });

        let (cap, mut strata, mut sizes) = (cap(&sizes), vec![Stratum::default(); count as usize], sizes.iter());
        for (side, sessions) in sessions.iter().enumerate() {
            for (session, size) in sessions.iter().zip(&mut sizes) {
                let weight = if *size > cap { cap / size } else { 1.0 };
                for part in &mut parts[session.start as usize..session.end as usize] {
                    (part.y, part.n) = (weight * part.y, weight * part.n);
                    let stratum = &mut strata[part.place as usize];
                    (stratum.y[side], stratum.n[side]) = (stratum.y[side] + part.y, stratum.n[side] + part.n);
                }
            }
        }
        Self { parts, sessions, strata }
    }

    /// Gives `take` each session that has like work on the other side: its side, whether it has the event there, and its pull.
    fn each_matched(&self, fit: &Fit, mut take: impl FnMut(usize, bool, f64)) {
        for (side, sessions) in self.sessions.iter().enumerate() {
            let terms: Vec<_> = self.strata.iter().map(|one| one.is_shared().then(|| fit.terms(one, side))).collect();
            for session in sessions {
                let parts = self.parts[session.start as usize..session.end as usize].iter();
                let matched = parts.filter_map(|part| Some((part.y > 0.0, terms[part.place as usize]?.pull(*part))));
                if let Some((has_event, pull)) = matched.reduce(|a, b| (a.0 || b.0, a.1 + b.1)) {
                    take(side, has_event || fit.scale == Scale::Size, pull);
                }
            }
        }
    }
}

/// The denominator past which a session is scaled down.
fn cap(sizes: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = sizes.iter().copied().filter(|size| *size > 0.0).collect();
    let Some(last) = sizes.len().checked_sub(1) else { return f64::INFINITY };
    *sizes.select_nth_unstable_by((last as f64 * CAP_PERCENTILE) as usize, f64::total_cmp).1
}

/// The score statistic: the sessions' pulls away from no change, over the root of their squares. It cannot
/// pass the root of the number of sessions that carry the change, however extreme they are.
pub(super) fn score(scale: Scale, matching: Matching, sides: &Sides) -> f64 {
    let (mut sum, mut squares) = (0.0, 0.0);
    Layout::new(matching, sides).each_matched(&Fit::no_change(scale), |_, _, pull| {
        (sum, squares) = (sum + pull, squares + pull * pull);
    });
    sum / f64::sqrt(squares)
}

pub(super) fn contrast(scale: Scale, matching: Matching, sides: &Sides) -> Contrast {
    let layout = Layout::new(matching, sides);
    let fit = Fit::new(scale, &layout.strata);
    let (mut found, mut squares) = (Contrast::default(), 0.0);
    layout.each_matched(fit.as_ref().unwrap_or(&Fit::no_change(scale)), |side, has_event, pull| {
        found.sessions[side] += 1;
        found.with_event[side] += usize::from(has_event);
        squares += pull * pull;
    });
    let Some(fit) = fit else { return found };
    let fewer = found.sessions[0].min(found.sessions[1]);
    let (mut effect, squares, units) =
        if matching == Matching::Case { paired(&layout.strata) } else { (fit.effect, squares, fewer) };
    // Events in one session are not independent, least of all tokens. So the change is known no better than
    // that in the share of sessions with any, and where a side has none, it is taken to be no larger.
    let [y, n] = [found.with_event, found.sessions].map(|counts| counts.map(|count| count as f64));
    let by_session = Fit::new(Scale::Rate, &[Stratum { y, n }]);
    if let Some(bound) = by_session.as_ref().filter(|bound| y.contains(&0.0) && bound.effect.abs() < effect.abs()) {
        effect = bound.effect;
    }
    let floor = fit.floor.max(by_session.map_or(0.0, |fit| fit.floor));
    found.effect = Some(effect);
    found.estimate = (units >= 2 && squares.is_finite()).then(|| Estimate {
        effect,
        variance: (squares * units as f64 / (units - 1) as f64).max(floor).max(LEAST_VARIANCE),
        units,
    });
    found
}

/// The mean of the cases' differences, the sum of the squares of their pulls on it, and their number.
fn paired(cases: &[Stratum]) -> (f64, f64, usize) {
    let shared = cases.iter().filter(|case| case.is_shared());
    let differences: Vec<f64> = shared.map(|Stratum { y, n }| y[1] / n[1] - y[0] / n[0]).collect();
    let count = differences.len() as f64;
    let mean = differences.iter().sum::<f64>() / count;
    (mean, differences.iter().map(|one| ((one - mean) / count).powi(2)).sum(), differences.len())
}
