//! Seeded chance. ChaCha gives the same numbers on every platform.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Independent dice: however often they are rolled, these go on the same way.
    pub(crate) fn split(&mut self) -> Self {
        Self::new(self.0.random(), 0)
    }

    /// Independent dice too, but making them does not roll these.
    pub(crate) fn twin(&self) -> Self {
        let mut generator = self.0.clone();
        generator.set_stream(!self.0.get_stream());
        Self(generator)
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub(crate) fn weighted<T: Copy>(&mut self, items: &[(T, usize)]) -> T {
        let mut left = self.below(items.iter().map(|item| item.1).sum());
        let mut index = 0;
        while left >= items[index].1 {
            left -= items[index].1;
            index += 1;
        }
        items[index].0
    }

    /// A lognormal factor with median 1.
    pub(crate) fn spread(&mut self, log_sd: f64) -> f64 {
        let normal: f64 = self.0.sample(StandardNormal);
        (log_sd * normal).exp()
    }

    /// Rounds up or down at random, so that the mean is kept.
    pub(crate) fn count(&mut self, mean: f64) -> usize {
        (mean + self.0.random::<f64>()) as usize
    }

    /// Up to 32 hexadecimal digits.
    pub(crate) fn hex(&mut self, digits: usize) -> String {
        let mut text = format!("{:032x}", self.0.random::<u128>());
        text.truncate(digits);
        text
    }

    pub(crate) fn uuid(&mut self) -> String {
        let hex = self.hex(30);
        format!("{}-{}-4{}-a{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..])
    }
}
