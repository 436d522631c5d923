//! A judgement as a verdict, and how often verdicts agree with real ones.

use serde::Deserialize;
use tracewheel_analytics::{Record, rate_interval, record};
use tracewheel_store::tables::{Judgement, Outcome};

pub(crate) const JUDGE_SOURCE: &str = "judge";

/// A root session that could be judged.
#[derive(Debug, Deserialize)]
pub(super) struct Candidate {
    pub session_id: String,
    /// Its pieces of text. It grows with the session.
    pub texts: u64,
    /// The verdict of a check, a review or git.
    pub passed: Option<bool>,
}

pub fn outcome(judgement: &Judgement) -> Outcome {
    Outcome {
        session_id: judgement.session_id.clone(),
        root_session_id: judgement.root_session_id.clone(),
        source: JUDGE_SOURCE.to_owned(),
        recorded_at: judgement.recorded_at,
        passed: judgement.passed,
        score: judgement.outcome_score,
        ..Outcome::default()
    }
}

/// From pairs of the judge's verdict and the real one. Where most sessions pass, a judge that always says so
/// agrees often; Cohen's kappa takes that share out.
pub(super) fn agreement(pairs: &[(bool, bool)]) -> Record {
    let share =
        |is: fn(&(bool, bool)) -> bool| pairs.iter().filter(|pair| is(pair)).count() as f64 / pairs.len() as f64;
    let (agreed, judged, real) = (share(|pair| pair.0 == pair.1), share(|pair| pair.0), share(|pair| pair.1));
    let by_chance = judged * real + (1.0 - judged) * (1.0 - real);
    let sessions: Vec<_> = pairs.iter().map(|pair| (u32::from(pair.0 == pair.1), 1)).collect();
    let (low, high) = rate_interval(&sessions).unzip();
    record! {
        "compared": pairs.len(),
        "agreement": Some(agreed).filter(|share| share.is_finite()),
        "low": low,
        "high": high,
        "kappa": Some((agreed - by_chance) / (1.0 - by_chance)).filter(|kappa| kappa.is_finite()),
        "false_passes": pairs.iter().filter(|pair| **pair == (true, false)).count(),
        "false_fails": pairs.iter().filter(|pair| **pair == (false, true)).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::agreement;

    #[test]
    fn a_judge_that_passes_everything_has_no_kappa_to_show() {
        let found = agreement(&[(true, true), (true, true), (true, true), (true, false)]);
        assert!(found["agreement"] == 0.75 && found["kappa"] == 0.0 && found["false_passes"] == 1, "{found:?}");
        assert!(agreement(&[])["agreement"].is_null());
    }
}
