//! Two slices. The sessions of a slice are alike, so the expected figures are exact.

use serde_json::{Value, json};

use crate::harness::calls::{Call, bad_edit, edit};
use crate::harness::{Claude, Scratch, fields, rows};

/// Twenty sessions of ten edits on a day of November 2026, under the tag `prompt`.
fn add(scratch: &Scratch, prompt: &str, day: u32, odd: usize, odd_call: fn(&str) -> Call) {
    for index in 0..20 {
        let log = Claude::new(&format!("{prompt}-{index}")).at(&format!("2026-11-{day:02}T09:00:00Z"));
        let calls = (0..10).map(|call| if call < odd { odd_call } else { edit }(&format!("{call}.py")));
        scratch.add(prompt, log.place("dev", "shop").prompt("Fix the cart.").calls(calls));
    }
    scratch.run(&["ingest", prompt, "--tag", &format!("prompt={prompt}")]);
}

fn failures(answer: &Value, names: &str) -> Value {
    let overall = rows(answer).iter().filter(|row| row["metric"] == "tool_failure_rate" && row["kind"].is_null());
    overall.map(|row| fields(row, names)).collect()
}

#[test]
fn slices_are_chosen_by_tag_by_the_rest_and_by_dates() {
    let scratch = Scratch::new();
    for (prompt, day, failed) in [("v9", 3, 1), ("v10", 10, 1), ("v11", 17, 5)] {
        add(&scratch, prompt, day, failed, bad_edit);
    }
    for sides in [["tag.prompt!=v11", "tag.prompt=v11"], ["week=2026-W45..2026-W46", "day=2026-11-16..2026-11-17"]] {
        let answer = scratch.run(&["compare", sides[0], sides[1]]);
        let found = failures(&answer, "verdict before after sessions_before sessions");
        assert_eq!(found, json!([["regressed", 0.1, 0.5, 40, 20]]), "{sides:?}");
    }
    let status = |from, to| scratch.command("table", &["compare", from, to, "--check"]).output().unwrap().status.code();
    assert_eq!(
        [status("tag.prompt=v9", "tag.prompt=v11"), status("tag.prompt=v11", "tag.prompt=v9")],
        [Some(3), Some(0)]
    );

    assert_eq!(status("tag.promt!=v11", "tag.promt=v11"), Some(1), "a mistyped tag must not pass a check");
    assert_eq!(
        scratch.metric("tool_failure_rate", "model", &["--where", "error_class!=not_read"])["atlas"],
        (140, 600)
    );

    let sequence = scratch.run(&["compare", "--by", "tag.prompt"]);
    assert_eq!(
        failures(&sequence, "from to verdict"),
        json!([["v9", "v10", "inconclusive"], ["v10", "v11", "regressed"]])
    );
    assert!(scratch.printed("markdown", &["compare", "--by", "tag.prompt"]).contains("50.0% (regressed +400%)"));
    assert_eq!(scratch.refusal(&["compare", "model=atlas", "model=atlsa"]).0, 2);
}

#[test]
fn calls_are_not_compared_where_over_a_fifth_have_no_result() {
    let scratch = Scratch::new();
    add(&scratch, "whole", 3, 1, bad_edit);
    add(&scratch, "cut", 4, 3, |path| edit(path).unanswered());
    let answer = scratch.run(&["compare", "tag.prompt=cut", "tag.prompt=whole"]);
    assert_eq!(failures(&answer, "verdict"), json!([]));
    assert!(answer["warnings"].to_string().contains("Over 20%"), "{answer}");
}
