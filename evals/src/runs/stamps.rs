//! What a trial's verdict keeps of how it came about: a stamp of the agent, a dash, and a stamp of the case.

use std::collections::HashMap;

use serde_json::json;
use tracewheel_store::tables::Outcome;

use super::Trial;
use crate::set::{Case, stamp};

pub(super) fn joined(agent_stamp: &str, case: &Case) -> String {
    format!("{agent_stamp}-{}", of_case(case))
}

/// The agent's stamp, and the case's if it was stored.
pub(super) fn halves(outcome: &Outcome) -> Option<(&str, Option<&str>)> {
    let both = outcome.agent_stamp.as_deref()?;
    Some(both.split_once('-').map_or((both, None), |(agent, case)| (agent, Some(case))))
}

/// All that the agent is given, and all that decides its verdict. Any clone of the repository has the same commit.
fn of_case(case: &Case) -> String {
    let task = json!([case.prompt, case.earlier_prompts, case.interface, case.commit, case.start_patch, case.setup]);
    // Only the hidden tests are taken from the reference.
    let reference = json!([case.reference_patch, case.source.commit, case.reference_diff]);
    let grading = match case.check_to_run() {
        Some(check) if case.tests.is_empty() => json!(check),
        Some(check) => json!([check, case.tests, reference]),
        None => json!(case.assertions),
    };
    stamp(&json!([task, grading]))
}

/// Gives each trial of `runs start` its `case_stamp`.
pub fn add_case_stamps(trials: &mut [Trial], outcomes: &[Outcome]) {
    let stamps: HashMap<&str, &str> =
        outcomes.iter().filter_map(|outcome| Some((outcome.root_session_id.as_str(), halves(outcome)?.1?))).collect();
    for trial in trials {
        trial.case_stamp = stamps.get(trial.session_id.as_str()).map(|found| (*found).to_owned());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_case_has_another_stamp_only_if_its_task_or_its_grading_changed() {
        let stamp_with = |changes: &[&Value]| {
            let mut case = json!({"id": "tax", "prompt": "Fix the tax.", "commit": "abc", "check": "make test"});
            for (field, value) in changes.iter().flat_map(|change| change.as_object().unwrap()) {
                case[field] = value.clone();
            }
            of_case(&serde_json::from_value(case).unwrap())
        };
        let rule = json!({"assertions": [{"expect": "must", "subject": "run", "pattern": "make lint"}]});
        let (plain, reference) = (json!({}), json!({"reference_patch": "+right"}));
        for (base, change, is_same) in [
            (&plain, &json!({"check": "true"}), false),
            (&plain, &json!({"narrowed_check": "make tax"}), false),
            (&plain, &json!({"prompt": "Round the tax."}), false),
            (&plain, &json!({"interface": ["fn tax()"]}), false),
            (&plain, &json!({"commit": "def"}), false),
            (&plain, &json!({"start_patch": "+half"}), false),
            (&plain, &json!({"setup": "make deps"}), false),
            (&plain, &json!({"tests": ["test.sh"]}), false),
            (&json!({"tests": ["test.sh"]}), &reference, false),
            (&json!({"check": null}), &rule, false),
            (&plain, &reference, true),
            (&plain, &rule, true),
            (&plain, &json!({"repository": "moved", "difficulty": "easy", "rubric": "Tidy."}), true),
        ] {
            assert_eq!(stamp_with(&[base]) == stamp_with(&[base, change]), is_same, "{base} {change}");
        }
    }

    #[test]
    fn a_stamp_of_the_agent_alone_is_still_read() {
        let outcome = |stamps: &str| Outcome { agent_stamp: Some(stamps.to_owned()), ..Outcome::default() };
        assert_eq!(halves(&outcome("0a-1b")), Some(("0a", Some("1b"))));
        assert_eq!(halves(&outcome("0a")), Some(("0a", None)));
    }
}
