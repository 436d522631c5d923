//! An eval set that was run in Inspect comes back under its own case ids.

use serde_json::json;
use tracewheel_samples::write_examples;

use crate::harness::{Scratch, fields, rows};

/// The set that the samples in `logs/inspect` are runs of.
const SET: &str = r#"{"id": "cart-tax", "prompt": "Add the tax to the total.", "difficulty": "easy"}
{"id": "cart-total", "prompt": "Fix the rounding of the total.", "difficulty": "hard"}
"#;

#[test]
fn inspects_logs_of_an_exported_set_are_compared_case_by_case() {
    let scratch = Scratch::new();
    write_examples(&scratch.path("logs")).unwrap();
    scratch.write("evalset.jsonl", SET);
    scratch.run(&["ingest", scratch.path("logs/inspect").to_str().unwrap(), "--strict"]);

    let diff = scratch.run(&["runs", "diff", "fix-gpt-4o-firsttas", "fix-claude-sonnet-4-5-nexttask"]);
    let changes: Vec<_> = rows(&diff).iter().map(|row| fields(row, "case_id change difficulty")).collect();
    assert_eq!(changes, [json!(["cart-tax", "broken", "easy"]), json!(["cart-total", "fixed", "hard"])]);
}
