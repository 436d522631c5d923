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
    /// For sizes of benchmark trials. Each case, which is the work, weighs the same and is the unit of evidence.
    Case,
    Nothing,
}

impl Matching {
    fn stratum(self, observation: &Observation) -> usize {
        match self {
            Self::WorkAndModel => observation.stratum as usize,
            Self::Work | Self::Case => observation.work as usize,
            Self::Nothing => 0,
        }
    }
}

/// The rows before, and those after.
pub(crate) struct Sides<'a> {
    pub(crate) rows: [Vec<&'a Observation>; 2],
    /// Whether events that only one agent can have are left out, since the sides' agents differ.
    pub(crate) is_across_agents: bool,
}

impl<'a> Sides<'a> {
    pub(super) fn new(before: Vec<&'a Observation>, after: Vec<&'a Observation>) -> Self {
        let [(earlier, one), (later, other)] = [&before, &after].map(|rows| {
            rows.iter().fold((0_u64, 0.0), |(agents, own), row| (agents | 1 << (row.agent % 64), own + row.agents_own))
        });
        let is_across_agents = one + other > 0.0 && earlier != later && earlier != 0 && later != 0;
        Self { rows: [before, after], is_across_agents }
    }

    /// The part of a row's numerator that is not compared.
    pub(crate) fn left_out(&self, row: &Observation) -> f64 {
        if self.is_across_agents { row.agents_own.into() } else { 0.0 }
    }

    fn numerator(&self, row: &Observation) -> f64 {
        row.numerator - self.left_out(row)
    }
}

/// Each pair is before, then after.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contrast {
    /// Those in a stratum that both sides have.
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

struct Session<'a> {
    side: usize,
    rows: &'a [&'a Observation],
    denominator: f64,
    weight: f64,
}

fn sessions<'a>(sides: &'a [Vec<&'a Observation>; 2]) -> Vec<Session<'a>> {
    let mut sessions = Vec::with_capacity(sides[0].len() + sides[1].len());
    for (side, rows) in sides.iter().enumerate() {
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

/// Both sides' sessions, and the sums of the strata that they fall in.
struct Layout<'a> {
    matching: Matching,
    sides: &'a Sides<'a>,
    sessions: Vec<Session<'a>>,
    /// A large team has far more strata than a few weeks touch, so each gets its place when it is first met.
    places: Vec<u32>,
    strata: Vec<Stratum>,
}

impl<'a> Layout<'a> {
    fn new(matching: Matching, sides: &'a Sides<'a>) -> Self {
        let sessions = sessions(&sides.rows);
        let count = sides.rows.iter().flatten().map(|row| matching.stratum(row) + 1).max().unwrap_or(0);
        let (mut places, mut strata) = (vec![0_u32; count], vec![Stratum::default()]);
        for session in &sessions {
            for row in session.rows {
                let place = &mut places[matching.stratum(row)];
                if *place == 0 {
                    *place = strata.len() as u32;
                    strata.push(Stratum::default());
                }
                let stratum = &mut strata[*place as usize];
                stratum.y[session.side] += session.weight * sides.numerator(row);
                stratum.n[session.side] += session.weight * row.denominator;
            }
        }
        Self { matching, sides, sessions, places, strata }
    }

    /// A session's rows that have like work on the other side.
    fn matched(&self, session: &Session<'a>) -> impl Iterator<Item = (&'a Observation, &Stratum)> {
        let rows =
            session.rows.iter().map(|row| (*row, &self.strata[self.places[self.matching.stratum(row)] as usize]));
        rows.filter(|(_, stratum)| stratum.is_shared())
    }

    fn pull(&self, fit: &Fit, session: &Session<'a>) -> f64 {
        let Session { side, rows, weight, .. } = *session;
        let pull = |(row, stratum): (&Observation, &Stratum)| {
            let alike = rows.iter().filter(|other| self.matching.stratum(other) == self.matching.stratum(row));
            let own: f64 = alike.map(|row| row.denominator).sum();
            fit.pull(stratum, side, [weight * self.sides.numerator(row), weight * row.denominator], weight * own)
        };
        self.matched(session).map(pull).sum()
    }
}

/// The score statistic: the sessions' pulls away from no change, over the root of their squares. It cannot
/// pass the root of the number of sessions that carry the change, however extreme they are.
pub(super) fn score(scale: Scale, matching: Matching, sides: &Sides) -> f64 {
    let (layout, none) = (Layout::new(matching, sides), Fit { scale, effect: 0.0, ratio: 1.0, slope: 1.0, floor: 0.0 });
    let pulls = layout.sessions.iter().map(|session| layout.pull(&none, session));
    let (sum, squares) = pulls.fold((0.0, 0.0), |(sum, squares), pull| (sum + pull, squares + pull * pull));
    sum / f64::sqrt(squares)
}

pub(super) fn contrast(scale: Scale, matching: Matching, sides: &Sides) -> Contrast {
    let layout = Layout::new(matching, sides);
    let fit = Fit::new(scale, &layout.strata);
    let (mut found, mut squares) = (Contrast::default(), 0.0);
    for session in layout.sessions.iter().filter(|session| layout.matched(session).next().is_some()) {
        let has_event = scale == Scale::Size || layout.matched(session).any(|(row, _)| sides.numerator(row) > 0.0);
        found.sessions[session.side] += 1;
        found.with_event[session.side] += usize::from(has_event);
        squares += fit.as_ref().map_or(0.0, |fit| layout.pull(fit, session).powi(2));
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
