//! The few questions that get most of the chance of a false alarm, so that a small team can see their answers.

/// Each is asked of all models together. The other tests of a scan weigh 0.25 in all.
const HEADLINES: [(&str, f64); 4] =
    [("tool_failure_rate", 0.6), ("invalid_call_share", 0.05), ("cost_per_turn_usd", 0.05), ("pushback_rate", 0.05)];

/// What a choice between two models rests on: each measure's name, and its metric.
pub(super) const MEASURES: [(&str, &str); 6] = [
    ("cost", COST_PER_TASK),
    ("time", "time_per_task_ms"),
    ("failures", "tool_failure_rate"),
    ("waste", "invalid_call_share"),
    ("pushback", "pushback_rate"),
    ("kept work", "code_survival_rate"),
];
pub(super) const COST_PER_TASK: &str = "cost_per_task_usd";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Questions {
    Weekly,
    OfTwoModels,
}

impl Questions {
    /// Zero for anything but a whole metric that is one of them.
    pub(crate) fn weight(self, metric: &str, kind: Option<&str>) -> f64 {
        let found = match self {
            Self::Weekly => HEADLINES.iter().find(|(name, _)| *name == metric).map(|(_, weight)| *weight),
            Self::OfTwoModels => {
                MEASURES.iter().any(|(_, name)| *name == metric).then_some(0.75 / MEASURES.len() as f64)
            }
        };
        found.filter(|_| kind.is_none()).unwrap_or(0.0)
    }
}
