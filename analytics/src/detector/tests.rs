use super::*;

const RATE: Measure = Measure { scale: Scale::Rate, is_higher_worse: true };
const BAR: Bar = Bar { level: 0.05, drift: 0.0, matters: CHANGE_THAT_MATTERS, is_flagged: false };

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
        ..Observation::default()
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
    Series { measure: RATE, question: 0.0, observations: observations.concat(), accepted: Vec::new() }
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
        ..Observation::default()
    };
    let (before, after) =
        ([one(0, 0, 3.0), one(1, 1, 9.0), one(2, 2, 5.0)], [one(3, 0, 3.0), one(4, 1, 10.0), one(5, 2, 7.0)]);
    let size = Measure { scale: Scale::Size, ..RATE };
    let outcome = Comparison::new(size, Matching::Work, before.iter().collect(), after.iter().collect()).outcome(BAR);
    let Effect { log, high, .. } = outcome.effect.unwrap();
    assert!((log - 1.0).abs() < 1e-9 && (high - 1.0 - 4.303 / 3f64.sqrt()).abs() < 1e-3, "{outcome:?}");
    assert_eq!((outcome.verdict, outcome.sessions_needed), (Verdict::TooLittleData, Some(10)));
}

#[test]
fn a_regression_stays_out_of_its_own_baseline_until_it_is_accepted() {
    let series = rates(&[weeks(0, 0, &[5.0, 5.0, 5.0, 10.0, 10.0, 10.0, 10.0, 10.0])]);
    let test = test_of(0, series.clone());
    assert_eq!((test.outcome.verdict, test.since, test.baseline), (Verdict::Regressed, 3, vec![0, 1, 2]));
    for (from, verdict, baseline) in [(5, Verdict::Steady, vec![5, 6]), (7, Verdict::Inconclusive, vec![])] {
        let test = test_of(0, Series { accepted: vec![(Some(0), from)], ..series.clone() });
        assert_eq!((test.outcome.verdict, test.baseline), (verdict, baseline));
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

#[test]
fn steady_needs_a_change_of_a_quarter_to_be_ruled_out() {
    // With 150 failures a side the interval is ±0.23 in the logarithm, and with 600 it is ±0.11.
    let outcome = |failures| test_of(0, rates(&[weeks(0, 0, &[failures, failures])])).outcome;
    assert_eq!((outcome(20.0).verdict, outcome(20.0).sessions_needed), (Verdict::Steady, None));
    assert_eq!((outcome(5.0).verdict, outcome(5.0).sessions_needed), (Verdict::Inconclusive, Some(32)));
}

#[test]
fn the_weeks_of_a_small_team_add_up() {
    // Periods 5 and 6 together raise the flag, so the baseline ends before them.
    let small = |failures: &[f64]| (0..).zip(failures).flat_map(|(week, one)| sessions(week, 0, 0, 6, *one)).collect();
    let test = test_of(0, rates(&[small(&[5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 10.0, 10.0])]));
    assert_eq!((test.outcome.verdict, test.tested, test.baseline), (Verdict::Regressed, vec![6, 7], vec![1, 2, 3, 4]));
}

#[test]
fn a_slow_drift_is_found_and_one_that_is_over_is_no_news() {
    let mut failures = (0..9).map(|week| 5.0 * 1.08_f64.powi((week - 3).max(0))).collect::<Vec<_>>();
    let test = test_of(0, rates(&[weeks(0, 0, &failures)]));
    assert!(test.outcome.verdict == Verdict::Regressed && test.baseline.iter().all(|week| *week < test.since));
    failures.push(5.0);
    assert_ne!(test_of(0, rates(&[weeks(0, 0, &failures)])).outcome.verdict, Verdict::Regressed);
}

#[test]
fn failures_that_only_one_agent_can_have_count_only_within_that_agent() {
    let verdict = |agent| {
        let later = weeks(0, 2, &[10.0]).into_iter().map(|one| Observation { agent, agents_own: 5.0, ..one });
        test_of(0, rates(&[weeks(0, 0, &[5.0, 5.0]), later.collect()])).outcome.verdict
    };
    assert_eq!([verdict(0), verdict(1)], [Verdict::Regressed, Verdict::Steady]);
}

#[test]
fn a_finding_needs_an_interval_that_leaves_out_no_change() {
    // 150 failures against 183 give z = 1.86, which passes a level of 5% but not the interval's.
    let (before, after) = (sessions(0, 0, 0, 30, 5.0), sessions(1, 0, 0, 30, 6.1));
    let outcome = Comparison::new(RATE, Matching::Work, before.iter().collect(), after.iter().collect()).outcome(BAR);
    assert!(outcome.effect.unwrap().low < 0.0);
    assert_eq!(outcome.verdict, Verdict::Inconclusive);
}
