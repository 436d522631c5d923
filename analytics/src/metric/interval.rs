//! 95% intervals that take the root session, not the call, as the unit of evidence.

use statrs::distribution::{ContinuousCDF, StudentsT};

const Z: f64 = 1.959_963_984_540_054;
/// Below this, one session is nearly all of the data, and nothing shows how sessions vary.
const FEWEST_SESSIONS: f64 = 1.5;
/// An interval that reaches further than this many times a size says nothing, and is left unknown.
pub(crate) const WIDEST_FACTOR: f64 = 30.0;

/// How many standard errors hold 95%, when they come from this many sessions.
fn t_quantile(sessions: f64) -> Option<f64> {
    let t = StudentsT::new(0.0, 1.0, sessions - 1.0).ok().filter(|_| sessions >= FEWEST_SESSIONS)?;
    Some(t.inverse_cdf(0.975))
}

/// The interval of a rate, from each session's numerator and denominator.
pub fn rate_interval(sessions: &[(u32, u32)]) -> Option<(f64, f64)> {
    let mut moments = Moments::default();
    for &(numerator, denominator) in sessions {
        moments.add_denominator(denominator.into());
        moments.add_numerator(numerator.into(), denominator.into());
    }
    moments.rate_interval()
}

/// The sums, over sessions, of each one's numerator and denominator and of their products.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub(super) sessions: usize,
    pub(super) numerator: f64,
    pub(super) denominator: f64,
    numerator_squares: f64,
    products: f64,
    denominator_squares: f64,
}

impl Moments {
    pub(crate) fn add_denominator(&mut self, denominator: f64) {
        self.sessions += usize::from(denominator > 0.0);
        self.denominator += denominator;
        self.denominator_squares += denominator * denominator;
    }

    pub(crate) fn add_numerator(&mut self, numerator: f64, of: f64) {
        self.numerator += numerator;
        self.numerator_squares += numerator * numerator;
        self.products += numerator * of;
    }

    /// Takes in those of other sessions.
    pub(super) fn include(&mut self, other: &Self) {
        self.sessions += other.sessions;
        self.numerator += other.numerator;
        self.denominator += other.denominator;
        self.numerator_squares += other.numerator_squares;
        self.products += other.products;
        self.denominator_squares += other.denominator_squares;
    }

    pub(crate) fn value(&self) -> Option<f64> {
        (self.denominator > 0.0).then(|| self.numerator / self.denominator)
    }

    /// How many sessions of equal size would weigh the same (Kish). A few long ones can be most of the data.
    fn even_sessions(&self) -> f64 {
        self.denominator.powi(2) / self.denominator_squares
    }

    /// The variance of the value, from how far sessions stray from it.
    fn variance(&self, value: f64) -> f64 {
        let sessions = self.even_sessions();
        let residuals = self.numerator_squares - 2.0 * value * self.products + value * value * self.denominator_squares;
        sessions / (sessions - 1.0) * residuals.max(0.0) / self.denominator.powi(2)
    }

    /// The interval that suits a metric with this unit.
    pub(crate) fn interval(&self, unit: &str) -> Option<(f64, f64)> {
        let (low, high) = if unit == "rate" { self.rate_interval() } else { self.size_interval() }?;
        Some((low, if unit == "score" { high.min(100.0) } else { high }))
    }

    /// For a mean or a ratio: symmetric in the logarithm, since sizes have a long tail and none is below zero.
    pub(super) fn size_interval(&self) -> Option<(f64, f64)> {
        let value = self.value().filter(|value| *value > 0.0)?;
        let factor = (t_quantile(self.even_sessions())? * self.variance(value).sqrt() / value).exp();
        (factor <= WIDEST_FACTOR).then(|| (value / factor, value * factor))
    }

    /// Wilson's interval at the effective sample size of Korn and Graubard (1998): the number of
    /// independent events that would vary as much as these sessions do.
    pub(super) fn rate_interval(&self) -> Option<(f64, f64)> {
        let rate = self.value().filter(|rate| (0.0..=1.0).contains(rate))?;
        let variance = self.variance(rate);
        let independent = if variance > 0.0 { rate * (1.0 - rate) / variance } else { f64::INFINITY };
        let trust = t_quantile(self.even_sessions()).map_or(0.0, |t| (Z / t).powi(2));
        // Even if all of a session's calls went the same way, each session would count as one.
        let size = (independent.min(self.denominator) * trust).max(self.even_sessions());

        let centre = rate + Z * Z / (2.0 * size);
        let reach = Z * (rate * (1.0 - rate) / size + (Z / (2.0 * size)).powi(2)).sqrt();
        let scale = 1.0 + Z * Z / size;
        Some((((centre - reach) / scale).max(0.0).min(rate), ((centre + reach) / scale).min(1.0).max(rate)))
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_distr::{Beta, Binomial, LogNormal};

    use super::*;

    fn interval(sessions: impl IntoIterator<Item = (u64, u64)>) -> (f64, f64) {
        let mut moments = Moments::default();
        for (failed, calls) in sessions {
            moments.add_denominator(calls as f64);
            moments.add_numerator(failed as f64, calls as f64);
        }
        moments.rate_interval().unwrap()
    }

    #[test]
    fn sessions_of_one_call_give_the_plain_wilson_interval() {
        let (low, high) = interval((0..100).map(|session| (u64::from(session < 10), 1)));
        assert!((low - 0.0552).abs() < 1e-4 && (high - 0.1744).abs() < 1e-4, "{low} to {high}");
    }

    #[test]
    fn one_session_is_one_observation() {
        assert_eq!(interval([(500, 1000)]), interval([(1, 2)]));
    }

    #[test]
    fn failures_that_come_in_bursts_are_covered_about_95_times_in_100() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (sizes, rates) = (LogNormal::new(36f64.ln(), 1.0).unwrap(), Beta::new(2.0, 38.0).unwrap());
        for sessions in [10, 40, 200] {
            let covers = |_: &u32| {
                let (low, high) = interval((0..sessions).map(|_| {
                    let calls = random.sample(sizes).ceil().min(400.0) as u64;
                    let failures = Binomial::new(calls, random.sample(rates)).unwrap();
                    (random.sample(failures), calls)
                }));
                (low..=high).contains(&0.05)
            };
            let covered = (0..2000).filter(covers).count() as f64 / 2000.0;
            assert!((0.93..=0.985).contains(&covered), "{sessions} sessions: {covered}");
        }
    }
}
