//! Trials, cut by run and by case.

use std::hash::Hash;

use itertools::Itertools;
use serde::Deserialize;

/// A row of the table `trials`.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Trial {
    pub run_id: String,
    pub dataset: Option<String>,
    pub case_id: Option<String>,
    pub trial: Option<String>,
    pub session_id: String,
    pub session_ids: Vec<String>,
    pub started_at: Option<chrono::DateTime<chrono::Utc>>,
    pub passed: Option<bool>,
    pub total_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub cost_usd: Option<f64>,
    pub cost_warnings: Option<String>,
    pub duration_ms: Option<f64>,
    pub is_checked: Option<bool>,
    /// Of its case as it then was. It is no column, and comes from the trial's verdict.
    #[serde(skip)]
    pub case_stamp: Option<String>,
}

/// A number that a trial may show.
pub(super) type Measure = fn(&Trial) -> Option<f64>;

pub(super) const PASSED: Measure = |trial| trial.passed.map(f64::from);
pub(super) const TOKENS: Measure = |trial| trial.total_tokens;
pub(super) const COST: Measure = |trial| trial.cost_usd;
pub(super) const DURATION: Measure = |trial| trial.duration_ms;

pub struct Trials<'a>(Vec<&'a Trial>);

impl<'a> Trials<'a> {
    pub fn new(all: &'a [Trial]) -> Self {
        Self(all.iter().collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'a Trial> + use<'a, '_> {
        self.0.iter().copied()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn filter(&self, keep: impl Fn(&Trial) -> bool) -> Self {
        Self(self.iter().filter(|trial| keep(trial)).collect())
    }

    pub(super) fn of_run(&self, run: &str) -> Self {
        self.filter(|trial| trial.run_id == run)
    }

    /// The groups with an equal key, each with its first trial, in the order of those.
    pub(super) fn by<K: Eq + Hash>(&self, key: impl Fn(&'a Trial) -> K) -> Vec<(&'a Trial, Self)> {
        let mut groups = self.iter().into_group_map_by(|trial| key(trial));
        self.iter().filter_map(|first| Some((first, Self(groups.remove(&key(first))?)))).collect()
    }

    /// Each case's trials, in the order of the cases' ids. A session without a case is in none.
    pub(super) fn cases(&self) -> Vec<(&'a str, &'a Trial, Self)> {
        let groups = self.by(|trial| (&trial.dataset, &trial.case_id)).into_iter();
        let named = groups.filter_map(|(first, trials)| Some((first.case_id.as_deref()?, first, trials)));
        named.sorted_by_key(|(id, first, _)| (*id, &first.dataset)).collect()
    }

    /// The measure's value for each trial that shows it.
    pub(super) fn numbers(&self, measure: Measure) -> Vec<f64> {
        self.iter().filter_map(measure).collect()
    }

    pub(super) fn mean(&self, measure: Measure) -> Option<f64> {
        mean(&self.numbers(measure))
    }

    /// A quantile that falls between two values is interpolated linearly.
    pub(super) fn quantile(&self, measure: Measure, share: f64) -> Option<f64> {
        let sorted = self.iter().filter_map(measure).sorted_by(f64::total_cmp).collect_vec();
        let place = share * sorted.len().checked_sub(1)? as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        Some(below + (above - below) * place.fract())
    }

    /// The trials that passed, and those that have a verdict.
    pub(super) fn passes(&self) -> (u32, u32) {
        let verdicts = self.iter().filter_map(|trial| trial.passed);
        verdicts.fold((0, 0), |(passed, judged), is_pass| (passed + u32::from(is_pass), judged + 1))
    }

    /// Why costs are missing or off.
    pub(super) fn cost_warnings(&self) -> Vec<String> {
        let lines = self.iter().flat_map(|trial| &trial.cost_warnings).flat_map(|text| text.lines());
        lines.sorted().dedup().map(|line| format!("{line}.")).collect()
    }
}

/// Whether trials of one case are known to have had different tasks, or to have been graded differently.
pub(super) fn is_edited<'a>(trials: impl Iterator<Item = &'a Trial>) -> bool {
    !trials.filter_map(|trial| trial.case_stamp.as_ref()).all_equal()
}

pub(super) fn mean(numbers: &[f64]) -> Option<f64> {
    (!numbers.is_empty()).then(|| numbers.iter().sum::<f64>() / numbers.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(dataset: &str, case: Option<&str>, passed: Option<bool>) -> Trial {
        Trial { dataset: Some(dataset.to_owned()), case_id: case.map(str::to_owned), passed, ..Trial::default() }
    }

    #[test]
    fn a_quantile_is_interpolated_among_the_trials_that_show_the_measure() {
        let all = [Some(40.0), None, Some(10.0), Some(80.0), Some(20.0)]
            .map(|duration_ms| Trial { duration_ms, ..Trial::default() });
        // The four values have the places 0 to 3, so 0.95 is at place 2.85.
        for (share, expected) in [(0.0, 10.0), (0.5, 30.0), (0.95, 40.0 + 0.85 * 40.0), (1.0, 80.0)] {
            assert!((Trials::new(&all).quantile(DURATION, share).unwrap() - expected).abs() < 1e-9, "{share}");
        }
        assert_eq!(Trials::new(&all).mean(DURATION), Some(37.5));
        assert_eq!(Trials::new(&all[..2]).quantile(DURATION, 0.95), Some(40.0));
        let unknown = Trials::new(&all[1..2]);
        assert_eq!((unknown.quantile(DURATION, 0.5), unknown.mean(DURATION)), (None, None));
    }

    #[test]
    fn a_case_is_known_by_its_set_and_its_id() {
        let all = [
            trial("web", Some("tax"), Some(true)),
            trial("web", Some("cart"), Some(false)),
            trial("web", None, Some(true)),
            trial("api", Some("tax"), None),
            trial("web", Some("tax"), Some(false)),
        ];
        let cases = Trials::new(&all).cases();
        let found = cases.iter().map(|(id, _, trials)| (*id, trials.len(), trials.passes())).collect_vec();
        assert_eq!(found, [("cart", 1, (0, 1)), ("tax", 1, (0, 0)), ("tax", 2, (1, 2))]);
    }
}
