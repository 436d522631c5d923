//! The judge's answer. One that breaks the form in any way is unusable, and no part of it is kept.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::VariantNames;
use tracewheel_store::tables::Judgement;

use super::reply::object_in;
use super::transcript::Transcript;
use crate::set::Cause;

const NO_CAUSE: &str = "none";
const REASON_CHARACTERS: usize = 500;

#[derive(Deserialize)]
struct Verdict {
    reason: Option<String>,
    passed: bool,
    outcome: f64,
    execution: f64,
    cause: Option<String>,
    wasted_calls: Vec<u64>,
}

/// For servers that can hold a model to a form.
pub(super) fn schema() -> Value {
    let grade = json!({"type": "integer", "enum": [1, 2, 3, 4, 5]});
    let causes = [Cause::VARIANTS, &[NO_CAUSE]].concat();
    json!({
        "type": "object",
        "properties": {
            "reason": {"type": "string", "maxLength": REASON_CHARACTERS},
            "passed": {"type": "boolean"},
            "outcome": grade,
            "execution": grade,
            "cause": {"type": "string", "enum": causes},
            "wasted_calls": {"type": "array", "items": {"type": "integer"}},
        },
        "required": ["reason", "passed", "outcome", "execution", "cause", "wasted_calls"],
        "additionalProperties": false,
    })
}

/// The fields of a judgement that come from the answer, or why it is unusable.
pub(super) fn read_verdict(answer: &str, transcript: &Transcript) -> Result<Judgement, String> {
    let verdict: Verdict = object_in(answer)?;
    let score = |grade: f64| match (1.0..=5.0).contains(&grade) {
        true => Ok(Some((grade - 1.0) / 4.0)),
        false => Err(format!("the grade {grade} is not from 1 to 5")),
    };
    let cause = verdict.cause.filter(|cause| cause != NO_CAUSE);
    if cause.as_ref().is_some_and(|cause| cause.parse::<Cause>().is_err()) {
        return Err("the cause is none of those that were offered".to_owned());
    }
    let call = |number| transcript.calls.get(number).cloned().ok_or(format!("there is no call {number} to mark"));
    Ok(Judgement {
        passed: Some(verdict.passed),
        outcome_score: score(verdict.outcome)?,
        execution_score: score(verdict.execution)?,
        cause,
        reason: verdict.reason.map(|reason| reason.chars().take(REASON_CHARACTERS).collect()),
        shown_call_ids: transcript.calls.values().cloned().collect(),
        invalid_call_ids: verdict.wasted_calls.iter().unique().map(call).try_collect()?,
        ..Judgement::default()
    })
}

#[cfg(test)]
mod tests {
    use tracewheel_analytics::record;

    use super::*;

    #[test]
    fn only_a_whole_and_possible_answer_is_used() {
        let transcript = Transcript::new(&[record! {"step": "call", "call_id": "c"}], 1000);
        let good = r#"{"passed":false,"outcome":2,"execution":5,"cause":"none","wasted_calls":[1,1]}"#;
        let found = read_verdict(&format!("<think>{{hm}}</think>```json\n{good}\n```"), &transcript).unwrap();
        assert_eq!((found.outcome_score, found.cause, found.invalid_call_ids), (Some(0.25), None, vec!["c".into()]));
        for (part, wrong) in [("false", "\"no\""), ("2", "0"), ("none", "luck"), ("[1,1]", "[2]"), ("]}", "")] {
            assert!(read_verdict(&good.replace(part, wrong), &transcript).is_err(), "{wrong}");
        }
    }
}
