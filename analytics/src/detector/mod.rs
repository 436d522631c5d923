//! Tells a regression from noise and from a change of workload, given sums by session.
//!
//! It knows numbers only: no SQL, names or dates. It is public so that the `simulate` example can
//! measure the very code that judges real logs. `docs/reference/statistics.md` gives the method.

mod block;
mod budget;
mod comparison;
mod contrast;
mod drift;
mod fold;
mod layout;
mod line;
mod period;
mod pools;
mod replay;
mod sides;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;

use serde::Serialize;

pub(crate) use block::{Block, Entry, Labels, Packed};
pub(crate) use budget::Budget;
pub use comparison::blame;
pub(crate) use comparison::{Bar, Comparison, LEAST_SESSIONS};
pub(crate) use drift::LEAST_DRIFT;
pub(crate) use fold::{Detector, Lacking};
pub(crate) use line::{BASELINE_PERIODS, LONGEST_POOL, Step};
pub(crate) use period::Period;
pub use replay::scan;
pub(crate) use sides::Matching;

/// The change that `steady` rules out, unless the settings name another.
pub(crate) const CHANGE_THAT_MATTERS: f64 = 0.25;

/// Stands for the model of work whose log names none. Such work counts only among all models together.
pub(crate) const NO_MODEL: u32 = u32::MAX;

/// The sums of one root session, for one period, model and kind of work.
///
/// In any list of these, those of one session and period are neighbours. A session that spans two periods counts in each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observation {
    /// A week, or several pooled.
    pub period: u32,
    pub model: u32,
    pub session: u32,
    /// The user, project and task type. It indexes an array, so the numbers should be small.
    pub work: u32,
    /// The work together with the model.
    pub stratum: u32,
    /// For a size, the sum of logarithms.
    pub numerator: f64,
    pub denominator: f64,
    /// The numerator as people read it, which for a size is the plain sum.
    pub plain: f64,
    pub agent: u32,
    /// The part of the numerator that no other agent can have.
    pub agents_own: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// A part of a whole, which varies at least as a binomial does.
    Rate,
    /// Events for each of something, which vary at least as a Poisson count does.
    Count,
    /// Any other quotient of two sums.
    Ratio,
    /// A mean of logarithms.
    Size,
}

/// How a metric is judged.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub scale: Scale,
    pub is_higher_worse: bool,
}

impl Measure {
    /// A difference, signed so that more is worse.
    pub(crate) fn harm(self, difference: f64) -> f64 {
        if self.is_higher_worse { difference } else { -difference }
    }
}

/// One metric, or one slice of it.
#[derive(Clone, Debug)]
pub struct Series {
    pub measure: Measure,
    /// Its weight among the headline questions, or zero. The other tests of a scan weigh 0.25 together.
    pub question: f64,
    pub observations: Vec<Observation>,
    /// Each model, or `None` for all together, whose baseline starts afresh at a period.
    pub accepted: Vec<(Option<u32>, u32)>,
}

/// In the order in which they matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Regressed,
    MixShift,
    Improved,
    /// Neither a finding nor steady.
    Inconclusive,
    /// A change that matters is ruled out.
    Steady,
    TooLittleData,
}

/// The logarithm of a like-for-like ratio, with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub log: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    pub effect: Option<Effect>,
    /// The part of the plain log ratio that a change of workload accounts for.
    pub mix: Option<f64>,
    /// The least harmful log ratio that would be found four times in five.
    pub detectable: Option<f64>,
    /// Sessions that have like work on the other side: before, then after.
    pub sessions: [usize; 2],
    /// How many each side needs to settle it. Unknown once it is settled, and while none has the event.
    pub sessions_needed: Option<usize>,
}

/// What the last period shows for one series and model.
#[derive(Clone, Debug)]
pub struct Test {
    pub series: usize,
    /// `None` is all models together.
    pub model: Option<u32>,
    /// The periods that it was held against.
    pub baseline: Vec<u32>,
    /// The periods that were pooled to test it, ending with the last.
    pub tested: Vec<u32>,
    /// The model that the baseline is taken from, where this one is too new to have its own.
    pub against: Option<u32>,
    /// The period in which a regression was first flagged; else the last.
    pub since: u32,
    /// The period that raised the flag, which is later than `since` where it took a pool.
    pub raised: u32,
    /// The last period is the first of an accepted baseline, so it was held against nothing.
    pub is_accepted: bool,
    pub outcome: Outcome,
}

impl Test {
    /// The periods that it, or the start of its regression, rests on.
    pub(crate) fn periods(&self) -> impl Iterator<Item = u32> {
        self.baseline.iter().chain(&self.tested).copied().chain(self.since..=self.raised)
    }

    pub fn is_before(&self, observation: &Observation) -> bool {
        self.baseline.contains(&observation.period)
            && self.against.or(self.model).is_none_or(|model| model == observation.model)
    }

    pub fn is_after(&self, observation: &Observation) -> bool {
        self.tested.contains(&observation.period) && self.is_of_model(observation)
    }

    pub(crate) fn began_in(&self, period: u32) -> bool {
        (self.since..=self.raised).contains(&period)
    }

    pub fn is_at_onset(&self, observation: &Observation) -> bool {
        self.began_in(observation.period) && self.is_of_model(observation)
    }

    fn is_of_model(&self, observation: &Observation) -> bool {
        self.model.is_none_or(|model| model == observation.model)
    }
}

/// What the sessions of one period say about something that only some of them have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    /// The sessions that have it do clearly worse.
    Blamed,
    NotShown,
    /// Too few sessions of like work differ in it.
    Inseparable,
}

/// The summed numerator and denominator.
pub fn totals(observations: impl IntoIterator<Item = impl Borrow<Observation>>) -> [f64; 2] {
    let add = |sums: [f64; 2], one: &Observation| [sums[0] + one.numerator, sums[1] + one.denominator];
    observations.into_iter().fold([0.0; 2], |sums, one| add(sums, one.borrow()))
}

/// How far the numerator is above what the earlier rate would give. Causes are ranked by it.
pub fn excess([numerator, denominator]: [f64; 2], [numerator_after, denominator_after]: [f64; 2]) -> f64 {
    numerator_after - if denominator > 0.0 { denominator_after * numerator / denominator } else { 0.0 }
}
