//! The ratio of two sides on like work, with a jackknife interval.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::metric::{WIDEST_FACTOR, t_quantile};
use crate::{Record, record};

/// Fewer units that all give the same ratio, as small counts often do, do not show that it is certain.
const FEWEST_TO_AGREE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mean {
    /// For sizes with a long tail. Values are logarithms.
    Geometric,
    /// For counts that can be zero.
    Arithmetic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pairing {
    /// Every case counts the same, and is the unit of evidence.
    Case,
    /// A kind of work counts by n₁n₀/n, and the session is the unit of evidence.
    Work,
}

/// One value of one side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Observation<'a> {
    pub(super) stratum: [Option<&'a str>; 2],
    pub(super) session: &'a str,
    pub(super) is_baseline: bool,
    pub(super) value: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub(super) ratio: f64,
    pub(super) interval: Option<(f64, f64)>,
    /// The shared cases, or the compared side's sessions on shared work.
    pub(super) units: usize,
}

/// The count and the sum of the compared side, then of the baseline.
type Sums = [f64; 4];

fn sums<'a>(observations: impl IntoIterator<Item = &'a &'a Observation<'a>>) -> Sums {
    observations.into_iter().fold([0.0; 4], |mut sums, observation| {
        let side = 2 * usize::from(observation.is_baseline);
        sums[side] += 1.0;
        sums[side + 1] += observation.value;
        sums
    })
}

fn shift<const N: usize>(base: [f64; N], by: [f64; N], sign: f64) -> [f64; N] {
    std::array::from_fn(|index| base[index] + sign * by[index])
}

/// A stratum's weight, and each side's mean times that weight.
fn weighted([count, sum, baseline_count, baseline_sum]: Sums, pairing: Pairing) -> [f64; 3] {
    let weight = match pairing {
        _ if count == 0.0 || baseline_count == 0.0 => return [0.0; 3],
        Pairing::Case => 1.0,
        Pairing::Work => count * baseline_count / (count + baseline_count),
    };
    [weight, weight * sum / count, weight * baseline_sum / baseline_count]
}

pub(super) fn estimate(observations: &[Observation], mean: Mean, pairing: Pairing) -> Option<Estimate> {
    let log_ratio = |[weight, compared, baseline]: [f64; 3]| {
        let log = if mean == Mean::Geometric { (compared - baseline) / weight } else { (compared / baseline).ln() };
        Some(log).filter(|log| weight > 1e-9 && log.is_finite())
    };
    let mut strata: BTreeMap<_, Vec<&Observation>> = BTreeMap::new();
    observations.iter().for_each(|observation| strata.entry(observation.stratum).or_default().push(observation));
    strata.retain(|_, members| !members.iter().map(|member| member.is_baseline).all_equal());

    // What the totals lose when each unit is left out.
    let mut losses: BTreeMap<[Option<&str>; 2], [f64; 3]> = BTreeMap::new();
    let mut totals = [0.0; 3];
    for (stratum, members) in &mut strata {
        let whole = sums(&*members);
        totals = shift(totals, weighted(whole, pairing), 1.0);
        members.sort_by_key(|member| member.session);
        for own in members.chunk_by(|a, b| pairing == Pairing::Case || a.session == b.session) {
            let name = if pairing == Pairing::Work { [Some(own[0].session), None] } else { *stratum };
            let rest = weighted(shift(whole, sums(own), -1.0), pairing);
            let loss = losses.entry(name).or_default();
            *loss = shift(*loss, shift(weighted(whole, pairing), rest, -1.0), 1.0);
        }
    }
    let log = log_ratio(totals)?;

    let units_of = |is_baseline: bool| match pairing {
        Pairing::Case => strata.len(),
        Pairing::Work => {
            let side = strata.values().flatten().filter(|member| member.is_baseline == is_baseline);
            side.unique_by(|member| member.session).count()
        }
    };
    let without: Option<Vec<f64>> = losses.values().map(|loss| log_ratio(shift(totals, *loss, -1.0))).collect();
    let units = units_of(false).min(units_of(true));
    let interval = without.zip(t_quantile(units)).and_then(|(logs, t)| {
        let count = logs.len() as f64;
        let centre = logs.iter().sum::<f64>() / count;
        let reach = t * ((count - 1.0) / count * logs.iter().map(|log| (log - centre).powi(2)).sum::<f64>()).sqrt();
        let agree_by_chance = reach < 1e-9 && units < FEWEST_TO_AGREE;
        (!agree_by_chance && reach.exp() <= WIDEST_FACTOR).then(|| ((log - reach).exp(), (log + reach).exp()))
    });
    Some(Estimate { ratio: log.exp(), interval, units: units_of(false) })
}

/// The `ratio`, `low` and `high` of sizes that are paired by case. Each is its case, whether it is the baseline's, and itself.
pub fn paired_ratio<'a>(sizes: impl IntoIterator<Item = (&'a str, bool, f64)>) -> Record {
    let observe = |(case, is_baseline, size): (&'a str, bool, f64)| {
        (size > 0.0).then(|| Observation { stratum: [Some(case), None], session: case, is_baseline, value: size.ln() })
    };
    let found = estimate(&sizes.into_iter().filter_map(observe).collect_vec(), Mean::Geometric, Pairing::Case);
    let (low, high) = found.and_then(|found| found.interval).unzip();
    record! {"ratio": found.map(|found| found.ratio), "low": low, "high": high}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn observe(rows: &[(&'static str, &'static str, bool, f64)]) -> Vec<Observation<'static>> {
        let observe = |&(work, session, is_baseline, size): &(_, _, _, f64)| Observation {
            stratum: [Some(work), None],
            session,
            is_baseline,
            value: size.log2() * std::f64::consts::LN_2,
        };
        rows.iter().map(observe).collect()
    }

    #[test]
    fn pairs_give_the_t_interval_of_their_log_ratios() {
        // Ratios 1, 2 and 4: logs to base 2 of 0, 1 and 2, whose standard error is 1/√3; t is 4.303.
        let pairs = [("a", 10.0, 10.0), ("b", 5.0, 10.0), ("c", 25.0, 100.0)];
        let rows = pairs.iter().flat_map(|&(case, base, size)| [(case, "x", true, base), (case, "y", false, size)]);
        let found = estimate(&observe(&rows.collect_vec()), Mean::Geometric, Pairing::Case).unwrap();
        let (low, high) = found.interval.unwrap();
        assert!((found.ratio - 2.0).abs() < 1e-9);
        assert!((low - 0.3575).abs() < 1e-3 && (high - 11.19).abs() < 1e-2, "{low} to {high}");
    }

    #[test]
    fn two_pairs_that_agree_or_differ_widely_give_no_interval() {
        for second in [20.0, 90.0] {
            let rows =
                [("a", "x", true, 10.0), ("a", "y", false, 20.0), ("b", "x", true, 10.0), ("b", "y", false, second)];
            assert_eq!(estimate(&observe(&rows), Mean::Geometric, Pairing::Case).unwrap().interval, None);
        }
    }

    #[test]
    fn harder_work_does_not_raise_the_ratio() {
        let easy = [("easy", "a", true, 10.0), ("easy", "b", true, 10.0), ("easy", "c", false, 10.0)];
        let hard = [("hard", "d", true, 90.0), ("hard", "e", false, 90.0), ("hard", "f", false, 90.0)];
        let found = estimate(&observe(&[easy, hard].concat()), Mean::Geometric, Pairing::Work).unwrap();
        assert!((found.ratio - 1.0).abs() < 1e-9);
    }
}
