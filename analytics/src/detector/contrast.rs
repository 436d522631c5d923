//! The like-for-like difference between two sets of sessions, and its variance.

use super::Scale;
use super::layout::{Layout, Part, Stratum};
use super::sides::{Matching, Sides};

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
    fn terms(&self, stratum @ Stratum { y, n }: &Stratum, side: usize) -> Terms {
        if !stratum.is_shared() {
            return Terms::default();
        }
        let share = [1.0, self.ratio][side] / (n[0] + self.ratio * n[1]);
        let expected = match self.scale {
            Scale::Size => (y[0] + y[1] - self.effect * n[1]) * share + [0.0, self.effect][side],
            _ => (y[0] + y[1]) * share,
        };
        let weight = [-self.ratio * n[1], n[0]][side] / ((n[0] + n[1]) * self.slope);
        Terms { share, expected, weight, is_shared: true }
    }

    /// The sessions of each side.
    fn pulls(&self, layout: &Layout) -> [Vec<Pull>; 2] {
        [0, 1].map(|side| {
            let terms: Vec<_> = layout.strata.iter().map(|stratum| self.terms(stratum, side)).collect();
            let (first, mut pulls) = (layout.sessions[side].start, vec![Pull::default(); layout.sessions[side].len()]);
            for part in layout.parts(side) {
                let (terms, pull) = (terms[part.place as usize], &mut pulls[part.session as usize - first]);
                pull.size += terms.pull(*part);
                pull.is_matched |= terms.is_shared;
                pull.has_event |= terms.is_shared & ((part.y > 0.0) | (self.scale == Scale::Size));
            }
            pulls
        })
    }
}

/// All zero for a stratum that only one side has.
#[derive(Clone, Copy, Default)]
struct Terms {
    share: f64,
    expected: f64,
    weight: f64,
    is_shared: bool,
}

impl Terms {
    /// How far a session's part moves the effect. One that is much of its stratum draws the fit towards
    /// itself, so its residual is enlarged by its leverage.
    fn pull(self, Part { y, n, .. }: Part) -> f64 {
        self.weight * (y - n * self.expected) / (1.0 - n * self.share).max(f64::EPSILON).sqrt()
    }
}

/// How far one session moves the effect.
#[derive(Clone, Copy, Default)]
struct Pull {
    size: f64,
    /// Whether it has like work on the other side.
    is_matched: bool,
    /// Whether it has the event in that work.
    has_event: bool,
}

/// The score statistic: the sessions' pulls away from no change, over the root of their squares. It cannot
/// pass the root of the number of sessions that carry the change, however extreme they are.
pub(super) fn score(scale: Scale, matching: Matching, sides: &Sides) -> f64 {
    let (mut sum, mut squares) = (0.0, 0.0);
    for Pull { size, .. } in Fit::no_change(scale).pulls(&Layout::new(matching, sides)).iter().flatten() {
        (sum, squares) = (sum + size, squares + size * size);
    }
    sum / f64::sqrt(squares)
}

pub(super) fn contrast(scale: Scale, matching: Matching, sides: &Sides) -> Contrast {
    let layout = Layout::new(matching, sides);
    let fit = Fit::new(scale, &layout.strata);
    let (mut found, mut squares) = (Contrast::default(), 0.0);
    for (side, pulls) in fit.as_ref().unwrap_or(&Fit::no_change(scale)).pulls(&layout).iter().enumerate() {
        found.sessions[side] = pulls.iter().filter(|pull| pull.is_matched).count();
        found.with_event[side] = pulls.iter().filter(|pull| pull.has_event).count();
        squares = pulls.iter().fold(squares, |squares, pull| squares + pull.size * pull.size);
    }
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
