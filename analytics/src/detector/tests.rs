use super::*;

const RATE: Measure = Measure { scale: Scale::Rate, is_higher_worse: true };

/// Sessions of 100 calls, whose failures are one below, at and one above the mean.
fn sessions(period: u32, model: u32, work: u32, count: u32, failures: f64) -> Vec<Observation> {
    let session = |index: u32| Observation {
        period,
        model,
        session: 100_000 * period + 10_000 * model + 1000 * work + index,
        work,
        stratum: 2 * model + work,
        numerator: failures + f64::from(index % 3) - 1.0,
        denominator: 100.0,
        plain: 0.0,
    };
    (0..count).map(session).collect()
}

fn weeks(model: u32, first: u32, failures: &[f64]) -> Vec<Observation> {
    (first..).zip(failures).flat_map(|(period, failures)| sessions(period, model, 0, 30, *failures)).collect()
}

fn test_of(model: u32, series: Series) -> Test {
    let last = series.observations.iter().map(|one| one.period).max().unwrap();
    scan(&[series], last, Some(0)).into_iter().find(|test| test.model == Some(model)).unwrap()
}

fn rates(observations: &[Vec<Observation>]) -> Series {
    Series { measure: RATE, observations: observations.concat(), accepted: Vec::new() }
}

#[test]
fn like_sessions_give_the_binomial_variance_of_a_log_ratio() {
    let (before, after) = (sessions(0, 0, 0, 30, 5.0), sessions(1, 0, 0, 30, 10.0));
    let comparison = Comparison::new(RATE, Matching::Work, before.iter().collect(), after.iter().collect());
    let (effect, variance) = comparison.estimate().unwrap();
    assert!((effect - 2f64.ln()).abs() < 1e-9);
    assert!((variance - (1.0 / 150.0 + 1.0 / 300.0 - 2.0 / 3000.0)).abs() < 1e-9, "{variance}");
}

#[test]
fn pairs_of_sizes_give_the_paired_t_interval() {
    // Differences of 0, 1 and 2 have a standard error of 1/√3, and t is 4.303.
    let one = |session, work, numerator| Observation {
        period: 0,
        model: 0,
        session,
        work,
        stratum: work,
        numerator,
        denominator: 1.0,
        plain: 0.0,
    };
    let (before, after) =
        ([one(0, 0, 3.0), one(1, 1, 9.0), one(2, 2, 5.0)], [one(3, 0, 3.0), one(4, 1, 10.0), one(5, 2, 7.0)]);
    let size = Measure { scale: Scale::Size, ..RATE };
    let outcome =
        Comparison::new(size, Matching::Work, before.iter().collect(), after.iter().collect()).outcome(0.0, 1, false);
    let Effect { log, high, .. } = outcome.effect.unwrap();
    assert!((log - 1.0).abs() < 1e-9 && (high - 1.0 - 4.303 / 3f64.sqrt()).abs() < 1e-3, "{outcome:?}");
    assert_eq!((outcome.verdict, outcome.sessions_needed), (Verdict::TooLittleData, Some(10)));
}

#[test]
fn a_regression_stays_out_of_its_own_baseline_until_it_is_accepted() {
    let series = rates(&[weeks(0, 0, &[5.0, 5.0, 5.0, 10.0, 10.0, 10.0, 10.0, 10.0])]);
    let test = test_of(0, series.clone());
    assert_eq!((test.outcome.verdict, test.since, test.baseline), (Verdict::Regressed, 3, vec![0, 1, 2]));
    for (from, baseline) in [(5, vec![5, 6]), (7, vec![])] {
        let test = test_of(0, Series { accepted: vec![(Some(0), from)], ..series.clone() });
        assert_eq!((test.outcome.verdict, test.baseline), (Verdict::Steady, baseline));
    }
}

#[test]
fn the_direction_decides_between_regressed_and_improved() {
    let series = rates(&[weeks(0, 0, &[20.0, 20.0, 10.0])]);
    assert_eq!(test_of(0, series.clone()).outcome.verdict, Verdict::Improved);
    let measure = Measure { is_higher_worse: false, ..RATE };
    assert_eq!(test_of(0, Series { measure, ..series }).outcome.verdict, Verdict::Regressed);
}

#[test]
fn more_hard_work_is_a_mix_shift() {
    let week = |period, hard| [sessions(period, 0, 0, 90 - hard, 4.0), sessions(period, 0, 1, hard, 12.0)].concat();
    let outcome = test_of(0, rates(&[week(0, 18), week(1, 18), week(2, 63)])).outcome;
    assert_eq!(outcome.verdict, Verdict::MixShift);
    assert!(outcome.effect.unwrap().log.abs() < 1e-9 && (outcome.mix.unwrap().exp() - 9.6 / 5.6).abs() < 1e-9);
}

#[test]
fn a_new_model_is_held_against_the_reference_for_four_periods() {
    let rollout =
        |periods: usize| test_of(1, rates(&[weeks(0, 0, &vec![5.0; 2 + periods]), weeks(1, 2, &vec![10.0; periods])]));
    for test in [rollout(1), rollout(4)] {
        assert_eq!((test.outcome.verdict, test.against, test.since), (Verdict::Regressed, Some(0), 2));
    }
    let test = rollout(5);
    assert_eq!((test.outcome.verdict, test.against), (Verdict::Steady, None));
}

#[test]
fn models_that_were_there_from_the_start_are_not_new() {
    let test = test_of(1, rates(&[weeks(0, 0, &[5.0, 5.0]), weeks(1, 0, &[10.0, 10.0])]));
    assert_eq!((test.outcome.verdict, test.against), (Verdict::Steady, None));
}
