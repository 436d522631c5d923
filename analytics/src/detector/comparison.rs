//! From a difference between two sets of sessions to a verdict.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::block::Block;
use super::budget::FALSE_ALARMS;
use super::contrast::{Contrast, Estimate, contrast, score};
use super::sides::{Matching, Sides};
use super::{Blame, Effect, Measure, Observation, Outcome, Scale, Verdict};

pub(crate) const LEAST_SESSIONS: usize = 10;
const LEAST_WITH_EVENT: usize = 5;
/// A smaller change is no finding, however sure it is.
const LEAST_CHANGE: f64 = 0.1;
/// The normal quantiles at 99%, 95% and 80%.
const CLEAR: f64 = 2.33;
const LIKELY: f64 = 1.645;
const POWER: f64 = 0.84;
/// The part of the level's quantile that the score statistic must reach, if that is less than `CLEAR`.
const SCORE_SHARE: f64 = 0.8;

/// What a comparison is held to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bar {
    /// The one-sided p that a finding needs.
    pub(crate) level: f64,
    /// The variance that the effect has between ordinary weeks. It bears on the verdict but not on the
    /// interval, which is for the change that did take place, ordinary or not.
    pub(crate) drift: f64,
    /// The change that `steady` rules out.
    pub(crate) matters: f64,
    /// A regression that is flagged already needs less evidence to last.
    pub(crate) is_flagged: bool,
}

impl Bar {
    pub(super) fn least_change(self) -> f64 {
        LEAST_CHANGE.min(self.matters)
    }

    fn is_large(self, log_ratio: f64) -> bool {
        log_ratio.exp_m1().abs() >= self.least_change()
    }

    pub(super) fn z(self) -> f64 {
        Normal::standard().inverse_cdf(1.0 - self.level)
    }

    /// How far a log ratio is from the nearer change that matters. It is negative beyond one.
    fn room(self, log_ratio: f64) -> f64 {
        (self.matters.ln_1p() - log_ratio).min(log_ratio - (1.0 - self.matters).max(0.0).ln())
    }
}

pub(crate) struct Comparison {
    measure: Measure,
    matching: Matching,
    sides: Sides,
    contrast: Contrast,
}

fn student(units: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, units as f64 - 1.0).ok()
}

impl Contrast {
    fn fewer(&self) -> usize {
        self.sessions[0].min(self.sessions[1])
    }

    /// The effect, if it is large and its one-sided p is under `level`.
    fn shown(&self, bar: Bar, level: f64) -> Option<f64> {
        let Estimate { effect, variance, units, .. } = self.estimate.filter(|found| bar.is_large(found.effect))?;
        (student(units)?.sf(effect.abs() / (variance + bar.drift).sqrt()) < level).then_some(effect)
    }

    fn z(&self, drift: f64) -> Option<f64> {
        self.estimate.map(|estimate| estimate.effect / (estimate.variance + drift).sqrt())
    }

    /// The later sessions with the event. An event that has vanished counts as often as it was due.
    fn events(&self) -> f64 {
        let due = (self.with_event[0] * self.sessions[1]) as f64 / self.sessions[0].max(1) as f64;
        due.max(self.with_event[1] as f64)
    }
}

impl Comparison {
    pub(crate) fn new(
        measure: Measure,
        matching: Matching,
        before: Vec<&Observation>,
        after: Vec<&Observation>,
    ) -> Self {
        Self::of_sides(measure, matching, Sides::new(Block::all_of(&before), Block::all_of(&after)))
    }

    pub(crate) fn of(measure: Measure, matching: Matching, [before, after]: &[Vec<Observation>; 2]) -> Self {
        Self::new(measure, matching, before.iter().collect(), after.iter().collect())
    }

    pub(super) fn of_sides(measure: Measure, matching: Matching, sides: Sides) -> Self {
        Self { measure, matching, contrast: contrast(measure.scale, matching, &sides), sides }
    }

    /// The comparison with only some of the later periods.
    pub(super) fn with_after(&self, periods: &[u32]) -> Self {
        let [before, mut after] = self.sides.blocks.clone();
        after.retain(|block| periods.contains(&block.period));
        Self::of_sides(self.measure, self.matching, Sides::new(before, after))
    }

    pub(crate) fn scale(&self) -> Scale {
        self.measure.scale
    }

    pub(crate) fn sides(&self) -> &Sides {
        &self.sides
    }

    /// The sessions that have like work on the other side: before, then after.
    pub(crate) fn sessions(&self) -> [usize; 2] {
        self.contrast.sessions
    }

    pub(crate) fn has_enough(&self) -> bool {
        self.contrast.estimate.is_some()
            && self.contrast.fewer() >= LEAST_SESSIONS
            && self.contrast.events() >= LEAST_WITH_EVENT as f64
    }

    /// The log ratio. One session on each side is enough for it.
    pub(crate) fn effect(&self) -> Option<f64> {
        self.contrast.effect
    }

    /// The log ratio and its variance.
    pub(crate) fn estimate(&self) -> Option<(f64, f64)> {
        self.contrast.estimate.map(|estimate| (estimate.effect, estimate.variance))
    }

    pub(crate) fn interval(&self) -> Option<Effect> {
        let Estimate { effect, variance, units, .. } = self.contrast.estimate?;
        let reach = student(units)?.inverse_cdf(0.975) * variance.sqrt();
        Some(Effect { log: effect, low: effect - reach, high: effect + reach })
    }

    fn is_worse_by(&self, z: f64, drift: f64) -> bool {
        self.has_enough() && self.contrast.z(drift).is_some_and(|found| self.measure.harm(found) > z)
    }

    pub(crate) fn is_clearly_worse(&self, drift: f64) -> bool {
        self.is_worse_by(CLEAR, drift)
    }

    pub(crate) fn is_likely_worse(&self, drift: f64) -> bool {
        self.is_worse_by(LIKELY, drift)
    }

    /// Any verdict but `MixShift`, and `Steady`, which only an [outcome](Self::outcome) tells from `Inconclusive`.
    pub(super) fn verdict(&self, bar: Bar) -> Verdict {
        if !self.has_enough() {
            return Verdict::TooLittleData;
        }
        let is_worse = |effect: f64| self.measure.harm(effect) > 0.0;
        if bar.is_flagged && self.contrast.shown(bar, FALSE_ALARMS).is_some_and(is_worse) {
            return Verdict::Regressed;
        }
        // A headline question's level can be above 2.5%, and a finding must not stand beside an interval that allows none.
        let is_sure = |effect: &f64| {
            self.interval().is_some_and(|found| found.low * found.high > 0.0) && self.is_widespread(*effect, bar)
        };
        match self.contrast.shown(bar, bar.level).filter(is_sure) {
            Some(effect) if is_worse(effect) => Verdict::Regressed,
            Some(_) => Verdict::Improved,
            None => Verdict::Inconclusive,
        }
    }

    /// The variance is known badly where a few sessions are extreme, so those few cannot make a finding.
    fn is_widespread(&self, effect: f64, bar: Bar) -> bool {
        score(self.measure.scale, self.matching, &self.sides) * effect.signum() > CLEAR.min(SCORE_SHARE * bar.z())
    }

    pub(crate) fn outcome(&self, bar: Bar) -> Outcome {
        let Contrast { sessions, estimate, .. } = self.contrast;
        let (effect, harm) = (self.interval(), |difference| self.measure.harm(difference));
        let plain = contrast(self.measure.scale, Matching::Nothing, &self.sides);
        let mix = plain.estimate.zip(estimate).map(|(plain, matched)| plain.effect - matched.effect);
        let is_mix_shift = plain
            .shown(bar, bar.level)
            .zip(mix)
            .is_some_and(|(plain, mix)| harm(plain) > 0.0 && harm(mix) > harm(plain) / 2.0 && bar.is_large(mix));
        let is_steady = effect.is_some_and(|effect| bar.room(effect.low) > 0.0 && bar.room(effect.high) > 0.0);
        let verdict = match self.verdict(bar) {
            Verdict::Inconclusive | Verdict::Improved if is_mix_shift => Verdict::MixShift,
            Verdict::Inconclusive if is_steady => Verdict::Steady,
            verdict => verdict,
        };
        let detectable = estimate.and_then(|Estimate { variance, units, .. }| {
            let errors = student(units.max(LEAST_SESSIONS))?.inverse_cdf(1.0 - bar.level) + POWER;
            Some(harm((errors * (variance + bar.drift).sqrt()).max(harm(bar.least_change()).ln_1p().abs())))
        });
        let sessions_needed = match (verdict, self.contrast.events()) {
            (Verdict::Inconclusive, _) => self.sessions_to_settle(bar),
            (Verdict::TooLittleData, _) if sessions[1] == 0 => Some(LEAST_SESSIONS),
            (Verdict::TooLittleData, events) if events > 0.0 => {
                Some(LEAST_SESSIONS.max(((LEAST_WITH_EVENT * sessions[1]) as f64 / events).ceil() as usize))
            }
            _ => None,
        };
        Outcome { verdict, effect, mix, detectable, sessions, sessions_needed }
    }

    /// The sessions on each side with which the same estimate would be a finding or steady, whichever comes first.
    fn sessions_to_settle(&self, bar: Bar) -> Option<usize> {
        let Effect { log, high, .. } = self.interval()?;
        let error = (self.estimate()?.1 + bar.drift).sqrt();
        let to_steady = (bar.room(log) > 0.0).then(|| (high - log) / bar.room(log));
        let to_finding = bar.is_large(log).then(|| bar.z() * error / log.abs());
        let narrowing = to_steady.into_iter().chain(to_finding).reduce(f64::min)?;
        let [before, after] = self.contrast.sessions.map(|sessions| sessions as f64);
        let even = 2.0 * before * after / (before + after);
        Some(((even * narrowing * narrowing).ceil() as usize).max(self.contrast.fewer() + 1))
    }
}

/// Compares sessions of one period that have something new, such as an agent version, with those that lack it.
pub fn blame(measure: Measure, without: Vec<&Observation>, with: Vec<&Observation>) -> Blame {
    match Comparison::new(measure, Matching::WorkAndModel, without, with) {
        comparison if !comparison.has_enough() => Blame::Inseparable,
        comparison if comparison.is_clearly_worse(0.0) => Blame::Blamed,
        _ => Blame::NotShown,
    }
}
