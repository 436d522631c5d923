//! The detector over series that are whole in memory, as a simulation has them.

use itertools::Itertools;

use super::block::Block;
use super::fold::Detector;
use super::period::Period;
use super::{CHANGE_THAT_MATTERS, Series, Test};

/// Tests period `last` of every series, for each model that worked in it and for all together.
/// A model with no history is held against `reference`.
pub fn scan(series: &[Series], last: u32, reference: Option<u32>) -> Vec<Test> {
    let mut detector =
        Detector::new(series.iter().map(|one| (one.measure, one.question)).collect(), CHANGE_THAT_MATTERS);
    let begin = |detector: &mut Detector, period: u32| {
        for (index, one) in series.iter().enumerate() {
            let accepted = one.accepted.iter().filter(|(_, from)| *from == period);
            accepted.for_each(|(model, _)| detector.accept(index, *model, period));
        }
        let rows =
            |one: &Series| Block::all_of(&one.observations.iter().filter(|row| row.period == period).collect_vec());
        Period::new(period, series.iter().map(rows).collect())
    };
    for period in 0..last {
        let period = begin(&mut detector, period);
        detector.take(period, reference);
    }
    let period = begin(&mut detector, last);
    detector.test(&period, reference, |test, _| test)
}
