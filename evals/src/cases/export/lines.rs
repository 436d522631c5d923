//! The formats that have a line for each case.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_analytics::Answer;

use crate::set::Case;

const CSV_COLUMNS: [&str; 22] = [
    "id",
    "prompt",
    "earlier_prompts",
    "repository",
    "commit",
    "check",
    "expected",
    "expected_calls",
    "task_type",
    "difficulty",
    "cause",
    "pitfalls",
    "split",
    "source",
    "verified",
    "narrowed_check",
    "setup",
    "start_patch",
    "interface",
    "assertions",
    "rubric",
    "flags",
];
/// A text that starts so makes promptfoo load a file or a package.
const LOADERS: [&str; 2] = ["file://", "package:"];

fn metadata(case: &Case) -> Value {
    json!({
        "case_id": case.id, "repository": case.repository, "commit": case.commit, "check": case.check,
        "expected_calls": case.expected_calls, "task_type": case.task_type, "difficulty": case.difficulty,
        "cause": case.cause, "pitfalls": case.pitfalls, "split": case.split, "masked": case.masked,
        "session_id": case.source.session_id, "turn_id": case.source.turn_id, "verified": case.verified,
        "narrowed_check": case.narrowed_check, "setup": case.setup, "start_patch": case.start_patch,
        "assertions": case.assertions, "rubric": case.rubric, "flags": case.flags,
    })
}

/// What a grader holds the result to.
pub(super) fn expectation(case: &Case) -> Option<&str> {
    case.expected.as_deref().or(case.rubric.as_deref())
}

pub(super) fn inspect(case: &Case) -> Value {
    let target = expectation(case).unwrap_or_default();
    json!({"id": case.id, "input": case.instruction(), "target": target, "metadata": metadata(case)})
}

/// Langfuse wants an id that no other dataset of the project has.
pub(super) fn langfuse(case: &Case, dataset: &str) -> Value {
    json!({
        "datasetName": dataset, "id": format!("{dataset}-{}", case.id), "input": {"task": case.instruction()},
        "expectedOutput": expectation(case), "metadata": metadata(case),
    })
}

pub(super) fn promptfoo(case: &Case) -> Value {
    defused(promptfoo_test(case))
}

pub(super) fn is_altered_for_promptfoo(case: &Case) -> bool {
    promptfoo(case) != promptfoo_test(case)
}

fn promptfoo_test(case: &Case) -> Value {
    let rubric = case.expected.iter().chain(&case.rubric).map(|text| json!({"type": "llm-rubric", "value": text}));
    json!({
        "description": case.id, "vars": {"task": case.instruction()}, "assert": rubric.collect_vec(),
        "metadata": metadata(case),
    })
}

/// promptfoo renders a text more than once, so an escape would last only until the second time. A space lasts.
fn defused(value: Value) -> Value {
    match value {
        Value::String(text) => {
            let mut inert = String::from(if LOADERS.iter().any(|start| text.starts_with(start)) { " " } else { "" });
            for letter in text.chars() {
                if inert.ends_with('{') && matches!(letter, '{' | '%' | '#') {
                    inert.push(' ');
                }
                // The end of a comment is an error even where none began.
                if inert.ends_with('#') && letter == '}' {
                    inert.push(' ');
                }
                inert.push(letter);
            }
            inert.into()
        }
        Value::Array(items) => items.into_iter().map(defused).collect(),
        Value::Object(fields) => {
            let key = |name: String| if name == "$ref" { " $ref".to_owned() } else { name };
            fields.into_iter().map(|(name, value)| (key(name), defused(value))).collect()
        }
        other => other,
    }
}

/// Lists and objects are JSON, so that they can be read back.
pub(super) fn csv(cases: &[&Case]) -> std::io::Result<String> {
    let row = |case: &&Case| {
        let whole = json!(case);
        let cell = |value: &Value| if value.is_array() { value.to_string().into() } else { value.clone() };
        CSV_COLUMNS.iter().map(|name| cell(&whole[name])).collect()
    };
    Answer::table(CSV_COLUMNS, cases.iter().map(row)).to_csv()
}
