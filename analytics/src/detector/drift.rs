//! How much a series varies between ordinary periods, beyond what sampling explains.

use serde::{Deserialize, Serialize};

/// The variance of a log rate from one week to the next is taken to be at least this.
pub(crate) const LEAST_DRIFT: f64 = 0.05 * 0.05;

/// How an ordinary period differed from its own baseline. It is saved as bits, since a decimal does not
/// always read back as the same number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[u64; 3]", into = "[u64; 3]")]
pub(super) struct Surprise {
    pub(super) effect: f64,
    pub(super) variance: f64,
    /// How many times the variance of one period the comparison has.
    pub(super) periods: f64,
}

impl From<[u64; 3]> for Surprise {
    fn from(bits: [u64; 3]) -> Self {
        let [effect, variance, periods] = bits.map(f64::from_bits);
        Self { effect, variance, periods }
    }
}

impl From<Surprise> for [u64; 3] {
    fn from(Surprise { effect, variance, periods }: Surprise) -> Self {
        [effect, variance, periods].map(f64::to_bits)
    }
}

/// An estimate of the variance, with the inverse of its own variance.
#[derive(Clone, Copy, Default)]
pub(super) struct Excess {
    value: f64,
    precision: f64,
}

impl Excess {
    /// The spread of one line's surprises about their own mean. A steady trend moves that mean alone, and so
    /// cannot hide itself by looking like noise.
    pub(super) fn of(surprises: &[Surprise]) -> Self {
        let sum = |part: &dyn Fn(&Surprise) -> f64| surprises.iter().map(|one| part(one) / one.periods).sum::<f64>();
        let count = surprises.len() as f64;
        if count < 2.0 {
            return Self::default();
        }
        let mean = sum(&|one| one.effect) / sum(&|_| 1.0);
        let (spread, sampling) = (sum(&|one| (one.effect - mean).powi(2)), sum(&|one| one.variance) / count);
        let precision = (count - 1.0) / (2.0 * (sampling + LEAST_DRIFT).powi(2));
        Self { value: spread / (count - 1.0) - sampling, precision }
    }

    pub(super) fn mean(mut all: Vec<Self>) -> Self {
        // The last digits of a sum depend on its order, which must not depend on the models' numbers.
        all.sort_by_key(|one| [one.value, one.precision].map(f64::to_bits));
        let precision: f64 = all.iter().map(|one| one.precision).sum();
        let sum: f64 = all.iter().map(|one| one.value * one.precision).sum();
        Self { value: if precision > 0.0 { sum / precision } else { 0.0 }, precision }
    }

    /// A few noisy periods often seem to drift, so only what lies two standard errors above nothing is believed.
    fn believed(self) -> f64 {
        self.value - 2.0 * self.precision.powf(-0.5)
    }
}

/// Each series' variance, raised to the mean over series.
pub(super) fn drifts(series: Vec<Excess>) -> Vec<f64> {
    let pooled = Excess::mean(series.clone()).believed();
    series.iter().map(|own| own.believed().max(pooled).max(LEAST_DRIFT)).collect()
}
