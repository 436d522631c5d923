//! How the chance of a false alarm is shared among the tests of one scan.

/// The chance of a false `regressed` that all tests of a scan share.
pub(super) const FALSE_ALARMS: f64 = 0.05;
/// The weight that all tests together have which are no headline question.
const OTHERS: f64 = 0.25;

/// The one-sided level of each test. `questions` holds the weight of each test that has enough data, which is
/// zero unless it is a headline question.
pub(crate) struct Budget {
    others: usize,
    total: f64,
}

impl Budget {
    pub(crate) fn new(questions: impl IntoIterator<Item = f64>) -> Self {
        let (mut others, mut total) = (0, 0.0);
        for weight in questions {
            others += usize::from(weight == 0.0);
            total += weight;
        }
        Self { others, total: total + if others > 0 { OTHERS } else { 0.0 } }
    }

    pub(crate) fn level(&self, question: f64) -> f64 {
        let weight = if question > 0.0 { question } else { OTHERS / self.others.max(1) as f64 };
        FALSE_ALARMS * weight / self.total.max(weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_levels_add_up_to_the_budget_whichever_tests_have_data() {
        for questions in [&[0.4, 0.1, 0.0, 0.0, 0.0][..], &[0.0; 7], &[0.1]] {
            let budget = Budget::new(questions.iter().copied());
            let spent: f64 = questions.iter().map(|question| budget.level(*question)).sum();
            assert!((spent - FALSE_ALARMS).abs() < 1e-12, "{questions:?}");
        }
        assert!((Budget::new([0.6, 0.15, 0.0, 0.0, 0.0]).level(0.6) - 0.03).abs() < 1e-12);
    }
}
