//! The `spend` command. `queries/tests/spend.slt` has the rules of waste.

use serde_json::{Value, json};

use crate::harness::calls::bash;
use crate::harness::{Claude, Scratch, fields, rows};

/// At these prices a response of `atlas` costs $2, and one of `cirrus` $20.
const PRICES: &str =
    "[prices]\natlas = { input = 1000, output = 10000 }\ncirrus = { input = 10000, output = 100000 }\n";

/// Each row's labels and dollars.
fn dollars(answer: &Value, by: &str) -> Value {
    rows(answer).iter().map(|row| fields(row, &format!("{} usd", by.replace(',', " ")))).collect()
}

#[test]
fn each_response_is_charged_to_its_own_model_and_time_and_the_groups_add_up() {
    let opened = bash("gh pr create --fill").gives("https://github.com/acme/shop/pull/7");
    let start = |name: &str, time: &str| Claude::new(name).at(time).place("ana", "shop").on_rows("gitBranch", "tax");
    let first = start("first", "2026-01-31T23:00:00Z").say("Ready.").prompt("Add the tax.").say("Soon.");
    let first = first.at("2026-02-01T01:00:00Z").model("cirrus").calls([opened]);
    let asked = json!({"type": "tool_use", "id": "toolu_agent", "name": "Agent", "input": {"prompt": "Look around."}});
    let result = json!({"type": "tool_result", "tool_use_id": "toolu_agent", "content": "I looked."});
    let absent = json!({"type": "user", "message": {"content": [result]}, "toolUseResult": {"agentId": "gone"}});
    let second = start("second", "2026-02-02T12:00:00Z").prompt("Review it.").block("msg_agent", asked).row(absent);
    let scratch = Scratch::new();
    scratch.add("logs", first);
    scratch.add("logs", second.model("unlisted").say("Done."));
    scratch.run(&["ingest", "logs", "--tag", "os=linux", "--tag", "prompt=v2"]);
    scratch.write("store/tracewheel.toml", PRICES);

    let answer = scratch.run(&["spend"]);
    assert_eq!(
        dollars(&answer, "month,model"),
        json!([
            ["2026-01", "atlas", 4.0],
            ["2026-02", "cirrus", 20.0],
            ["2026-02", "atlas", 2.0],
            ["2026-02", "unlisted", null]
        ])
    );
    let totals = "total_usd responses input_tokens unpriced_responses unpriced_tokens absent_subagents unkept_usd";
    assert_eq!(fields(&answer["summary"], totals), json!([26.0, 5, 5000, 1, 1100, 1, null]));
    let per_mille = |row: &Value| json!(row["share"].as_f64().map(|share| (1000.0 * share).round()));
    assert_eq!(rows(&answer).iter().map(per_mille).collect::<Value>(), json!([154.0, 769.0, 77.0, null]));
    let unkept = json!({"kind": "unkept_usd", "usd": null, "share": null, "known_share": null});
    assert_eq!(answer["summary"]["wastes"][3], unkept);
    for expected in ["unlisted is unpriced", "left no log", "unkept_usd is unknown"] {
        assert!(answer["warnings"].to_string().contains(expected), "{expected}: {answer}");
    }

    // The response before the first prompt has no turn, and so no pull request.
    let by = "pull_request,branch,tag";
    assert_eq!(
        dollars(&scratch.run(&["spend", "--by", by]), by),
        json!([["acme/shop#7", "tax", "os=linux, prompt=v2", 24.0], [null, "tax", "os=linux, prompt=v2", 2.0]])
    );

    // In Berlin, all of it was in February.
    let filters = ["--where", "month=2026-02", "--where", "pull_request=7", "--timezone", "Europe/Berlin"];
    let page = scratch.printed("markdown", &[&["spend", "--by", "month"][..], &filters].concat());
    assert!(page.contains("Spend: at least $24.00") && page.contains("left no log"), "{page}");
    assert!(!page.contains("2026-01"), "{page}");
}
