//! From a difference between two sets of sessions to a verdict.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::contrast::{Contrast, Estimate, Matching, contrast};
use super::{Blame, Effect, Measure, Observation, Outcome, Verdict};

pub(crate) const LEAST_SESSIONS: usize = 10;
const LEAST_WITH_EVENT: usize = 5;
const LEAST_CHANGE: f64 = 0.1;
/// The variance of a log rate from one week to the next is taken to be at least this.
pub(crate) const LEAST_DRIFT: f64 = 0.05 * 0.05;
/// The chance of a false `regressed` that all tests of a scan share.
const FALSE_ALARMS: f64 = 0.05;
/// The normal quantiles at 99%, 95% and 80%.
const CLEAR: f64 = 2.33;
const LIKELY: f64 = 1.645;
const POWER: f64 = 0.84;

pub(crate) struct Comparison<'a> {
    measure: Measure,
    matching: Matching,
    before: Vec<&'a Observation>,
    after: Vec<&'a Observation>,
    contrast: Contrast,
}

fn is_large(log_ratio: f64) -> bool {
    log_ratio.exp_m1().abs() >= LEAST_CHANGE
}

fn student(sessions: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, sessions as f64 - 1.0).ok()
}

impl Contrast {
    fn fewer(&self) -> usize {
        self.sessions[0].min(self.sessions[1])
    }

    /// The effect, if it is large and its one-sided p is under `level`.
    fn shown(&self, drift: f64, level: f64) -> Option<f64> {
        let Estimate { effect, variance, .. } = self.estimate.filter(|estimate| is_large(estimate.effect))?;
        (student(self.fewer())?.sf(effect.abs() / (variance + drift).sqrt()) < level).then_some(effect)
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

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        measure: Measure,
        matching: Matching,
        before: Vec<&'a Observation>,
        after: Vec<&'a Observation>,
    ) -> Self {
        let contrast = contrast(measure.scale, matching, [&before, &after]);
        Self { measure, matching, before, after, contrast }
    }

    pub(super) fn into_sides(self) -> [Vec<&'a Observation>; 2] {
        [self.before, self.after]
    }

    pub(crate) fn has_enough(&self) -> bool {
        let Contrast { estimate, .. } = self.contrast;
        estimate.is_some()
            && self.contrast.fewer() >= LEAST_SESSIONS
            && self.contrast.events() >= LEAST_WITH_EVENT as f64
    }

    /// The log ratio and its variance.
    pub(crate) fn estimate(&self) -> Option<(f64, f64)> {
        self.contrast.estimate.map(|estimate| (estimate.effect, estimate.variance))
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

    /// Any verdict but `MixShift`. A regression that `is_flagged` already needs less evidence to last.
    pub(super) fn verdict(&self, drift: f64, tests: usize, is_flagged: bool) -> Verdict {
        if !self.has_enough() {
            return Verdict::TooLittleData;
        }
        let is_worse = |effect: f64| self.measure.harm(effect) > 0.0;
        if is_flagged && self.contrast.shown(drift, FALSE_ALARMS).is_some_and(is_worse) {
            return Verdict::Regressed;
        }
        match self.contrast.shown(drift, level(tests)).filter(|_| self.outlives_one_session(drift)) {
            Some(effect) if is_worse(effect) => Verdict::Regressed,
            Some(_) => Verdict::Improved,
            None => Verdict::Steady,
        }
    }

    fn outlives_one_session(&self, drift: f64) -> bool {
        let Some(Estimate { effect, lowest, highest, .. }) = self.contrast.estimate else { return false };
        let extreme = if effect > 0.0 { highest } else { lowest };
        let rest: Vec<_> = self.after.iter().copied().filter(|row| row.session != extreme).collect();
        let without = contrast(self.measure.scale, self.matching, [&self.before, &rest]);
        without.z(drift).is_some_and(|z| z * effect.signum() > CLEAR)
    }

    /// `drift` is the variance that the effect has between ordinary weeks. It bears on the verdict but
    /// not on the interval, which is for the change that did take place, ordinary or not.
    pub(crate) fn outcome(&self, drift: f64, tests: usize, is_flagged: bool) -> Outcome {
        let Contrast { sessions, estimate, .. } = self.contrast;
        let (fewer, harm) = (self.contrast.fewer(), |difference| self.measure.harm(difference));
        let plain = contrast(self.measure.scale, Matching::Nothing, [&self.before, &self.after]);
        let mix = plain.estimate.zip(estimate).map(|(plain, matched)| plain.effect - matched.effect);
        let is_mix_shift = plain
            .shown(drift, level(tests))
            .zip(mix)
            .is_some_and(|(plain, mix)| harm(plain) > 0.0 && harm(mix) > harm(plain) / 2.0 && is_large(mix));
        let verdict = match self.verdict(drift, tests, is_flagged) {
            Verdict::Steady | Verdict::Improved if is_mix_shift => Verdict::MixShift,
            verdict => verdict,
        };
        let effect = estimate.zip(student(fewer)).map(|(Estimate { effect, variance, .. }, t)| {
            let reach = t.inverse_cdf(0.975) * variance.sqrt();
            Effect { log: effect, low: effect - reach, high: effect + reach }
        });
        let detectable = estimate.zip(student(fewer.max(LEAST_SESSIONS))).map(|(estimate, t)| {
            let errors = t.inverse_cdf(1.0 - level(tests)) + POWER;
            harm((errors * (estimate.variance + drift).sqrt()).max(harm(LEAST_CHANGE).ln_1p().abs()))
        });
        let sessions_needed = match self.contrast.events() {
            _ if sessions[1] == 0 => Some(LEAST_SESSIONS),
            0.0 => None,
            events => Some(LEAST_SESSIONS.max(((LEAST_WITH_EVENT * sessions[1]) as f64 / events).ceil() as usize)),
        };
        Outcome { verdict, effect, mix, detectable, sessions, sessions_needed }
    }
}

fn level(tests: usize) -> f64 {
    FALSE_ALARMS / tests.max(1) as f64
}

/// Compares sessions of one period that have something new, such as an agent version, with those that lack it.
pub fn blame(measure: Measure, without: Vec<&Observation>, with: Vec<&Observation>) -> Blame {
    match Comparison::new(measure, Matching::WorkAndModel, without, with) {
        comparison if !comparison.has_enough() => Blame::Inseparable,
        comparison if comparison.is_clearly_worse(0.0) => Blame::Blamed,
        _ => Blame::NotShown,
    }
}
