//! One line's period held against its baseline: alone, and pooled with the periods before it. Pooling lets
//! evidence add up for a small team, and finds a drift that is too slow to show in any one period.

use itertools::Itertools;

use super::block::{Block, Outline};
use super::comparison::{Bar, Comparison};
use super::line::{BASELINE_PERIODS, Flag, LONGEST_POOL, Line, Past};
use super::sides::{Matching, Sides};
use super::{Measure, Scale, Verdict};

/// The periods in each pool, and its share of the line's chance of a false alarm.
const POOLS: [(usize, f64); 3] = [(1, 0.85), (2, 0.05), (LONGEST_POOL, 0.1)];

/// The baseline model's part in the test of a new model.
pub(super) struct Reference<'a> {
    pub(super) line: &'a Line,
    /// Its rows of the tested period.
    pub(super) rows: Option<&'a [Block]>,
}

/// What one line is tested on.
pub(super) struct Material<'a> {
    pub(super) measure: Measure,
    pub(super) matching: Matching,
    pub(super) period: u32,
    pub(super) rows: &'a [Block],
    pub(super) line: &'a Line,
    pub(super) reference: Option<Reference<'a>>,
}

pub(super) struct Pool {
    pub(super) baseline: Vec<u32>,
    /// Oldest first, and ending with the tested one.
    pub(super) periods: Vec<u32>,
    pub(super) comparison: Comparison,
    share: f64,
}

/// The rows of some earlier periods, and then of the tested one.
fn rows(earlier: &[Past], latest: Option<&[Block]>) -> Vec<Block> {
    earlier.iter().filter_map(|past| past.rows.as_deref()).chain(latest).flatten().cloned().collect()
}

impl<'a> Material<'a> {
    fn pool(&self, earlier: &'a [Past], share: f64) -> Pool {
        let periods = earlier.iter().map(|past| past.period).chain([self.period]).collect_vec();
        let past = match &self.reference {
            Some(reference) => reference.line.baseline(self.period),
            None => self.line.baseline(periods[0]),
        };
        let beside = self.reference.as_ref().filter(|reference| reference.line.flag.is_none());
        let baseline = past.iter().map(|past| past.period).chain(beside.map(|_| self.period)).collect();
        let (before, after) = (rows(past, beside.and_then(|reference| reference.rows)), rows(earlier, Some(self.rows)));
        let comparison = Comparison::of_sides(self.measure, self.matching, Sides::new(before, after));
        Pool { baseline, periods, comparison, share }
    }

    /// False where no pool can have enough data, since none of the rows that it is held to has the event.
    fn has_events(&self) -> bool {
        let (other, beside) = self.reference.as_ref().map_or((&[][..], None), |one| (&one.line.past[..], one.rows));
        let all = [rows(&self.line.past, Some(self.rows)), rows(other, beside)];
        self.measure.scale == Scale::Size || Outline::of(all.iter().flatten()).has_events
    }

    /// The earlier periods and the share of each pool that has more periods than the one before.
    fn lengths(&self) -> impl Iterator<Item = (&'a [Past], f64)> {
        let all = POOLS.into_iter().map(|(length, share)| (self.line.pooled(self.period, length), share));
        all.dedup_by(|a, b| a.0.len() == b.0.len())
    }

    /// The shortest pool that has enough data, or else the period alone.
    pub(super) fn shortest(&self) -> Pool {
        let alone = self.pool(&[], POOLS[0].1);
        if alone.comparison.has_enough() || !self.has_events() {
            return alone;
        }
        let mut longer = self.lengths().skip(1).map(|(earlier, share)| self.pool(earlier, share));
        longer.find(|pool| pool.comparison.has_enough()).unwrap_or(alone)
    }

    /// The pool that gives the line its verdict, and the bar that it was held to. `bar` is for the whole line,
    /// with the drift of one period.
    pub(super) fn decide(&self, shortest: Pool, bar: Bar) -> (Pool, Bar) {
        let has_long_baseline = |earlier: &[Past]| {
            self.reference.is_some()
                || self.line.baseline(earlier[0].period).len() > earlier.len()
                || self.line.flag.is_some()
        };
        let longer = self.lengths().filter(|(earlier, _)| earlier.len() >= shortest.periods.len());
        let longer = longer.filter(|(earlier, _)| shortest.comparison.has_enough() && has_long_baseline(earlier));
        let longer = longer.collect_vec();
        let shares = shortest.share + longer.iter().map(|(_, share)| share).sum::<f64>();
        let bar_of = |pool: &Pool| Bar {
            level: bar.level * pool.share / shares,
            drift: bar.drift * pool.spread(),
            // A false alarm would prolong itself if the periods that raised it counted as fresh evidence.
            is_flagged: bar.is_flagged && self.line.flag.is_some_and(|flag| flag.raised < pool.periods[0]),
            ..bar
        };
        let is_news = |verdict| matches!(verdict, Verdict::Regressed | Verdict::Improved);
        if !is_news(shortest.comparison.verdict(bar_of(&shortest))) {
            for (earlier, share) in longer {
                if !may_add_up(earlier, &shortest, Bar { level: bar.level * share / shares, ..bar }) {
                    continue;
                }
                let pool = self.pool(earlier, share);
                if is_news(pool.comparison.verdict(bar_of(&pool))) && self.lasts(&pool, &shortest) {
                    let bar = bar_of(&pool);
                    return (pool, bar);
                }
            }
        }
        let bar = bar_of(&shortest);
        (shortest, bar)
    }

    /// Whether the latest periods are nearer to a pool's change than to none. One that is over is no news.
    fn lasts(&self, pool: &Pool, shortest: &Pool) -> bool {
        let latest = pool.comparison.with_after(&shortest.periods);
        latest.effect().zip(pool.comparison.effect()).is_some_and(|(latest, whole)| latest / whole > 0.5)
    }
}

/// Spares most longer pools. Their periods' own changes are on average over half of the pool's, be it a step or a
/// trend, so one cannot be a finding where they are well under half of what a finding needs.
fn may_add_up(earlier: &[Past], shortest: &Pool, bar: Bar) -> bool {
    let sum = earlier.iter().map(|past| Some(past.surprise?.effect)).sum::<Option<f64>>();
    let Some((sum, (latest, variance))) = sum.zip(shortest.comparison.estimate()) else { return true };
    let count = (earlier.len() + 1) as f64;
    let error = ((variance / shortest.spread() + bar.drift) * (1.0 / count + 1.0 / BASELINE_PERIODS as f64)).sqrt();
    ((sum + latest) / count).abs() >= 0.4 * bar.least_change().max(bar.z() * error)
}

impl Pool {
    /// How many times the variance of one period its comparison has.
    pub(super) fn spread(&self) -> f64 {
        1.0 / self.periods.len() as f64 + 1.0 / self.baseline.len().max(1) as f64
    }

    /// A line's flag after this verdict.
    pub(super) fn flag(&self, verdict: Verdict, before: Option<Flag>, is_against_reference: bool) -> Option<Flag> {
        let (since, raised) = (self.periods[0], self.periods[self.periods.len() - 1]);
        match verdict {
            Verdict::Regressed => before.or(Some(Flag { since, raised, is_against_reference })),
            Verdict::TooLittleData => before,
            _ => None,
        }
    }
}
