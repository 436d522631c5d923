//! The decision between two models, and the report that tells of it. All of a model's sessions are alike, so the
//! expected figures are exact.

use serde_json::{Value, json};

use crate::harness::calls::{REFUSED, bad_edit, bash, edit};
use crate::harness::{Claude, Scratch, fields, rows};

const OLD: &str = "claude-haiku-4-5";
const NEW: &str = "claude-sonnet-4-5";

/// Twenty sessions on a day of November 2026, each of ten responses with 1,000 tokens of input and of output.
/// That is $0.06 a session on the old model, and $0.18 on the new.
fn sessions(model: &str, day: u32, failed: usize, version: &str, project: &str) -> Vec<Claude> {
    let session = |index| {
        let log = Claude::new(&format!("{model}-{day}-{project}-{index}")).at(&format!("2026-11-{day:02}T09:00:00Z"));
        let calls = (0..10).map(|call| if call < failed { bad_edit } else { edit }(&format!("{call}.py")));
        let log = log.place("margaret", project).model(model).tokens(1000, 1000).on_rows("version", version);
        log.prompt("Fix the cart.").calls(calls)
    };
    (0..20).map(session).collect()
}

fn decision(scratch: &Scratch) -> Value {
    scratch.run(&["compare", &format!("model={OLD}"), &format!("model={NEW}")])["summary"]["decision"].clone()
}

fn near(found: &Value, expected: f64) -> bool {
    found.as_f64().is_some_and(|found| (found / expected - 1.0).abs() < 1e-6)
}

#[test]
fn a_dearer_model_that_fails_less_is_a_trade_with_a_price() {
    let scratch = Scratch::with([sessions(OLD, 3, 5, "2.1.0", "shop"), sessions(NEW, 4, 1, "2.1.0", "shop")].concat());
    let decision = decision(&scratch);
    let verdicts = decision["measures"].as_array().unwrap().iter().map(|one| fields(one, "measure verdict"));
    let verdicts: Vec<_> = verdicts.collect();
    assert!(verdicts.contains(&json!(["cost", "regressed"])) && verdicts.contains(&json!(["failures", "improved"])));
    assert_eq!(fields(&decision, "verdict also_changed"), json!(["trade_off", []]));
    // Forty sessions a week cost $0.12 more each.
    assert!(near(&decision["monthly_usd"], 40.0 * 0.12 * 30.0 / 7.0), "{decision}");

    let ratios = scratch.run(&["ratios", "--baseline", OLD]);
    let compared = scratch.run(&["compare", &format!("model={OLD}"), &format!("model={NEW}")]);
    for (measure, metric) in [("cost_usd", "cost_per_turn_usd"), ("cost_per_task_usd", "cost_per_task_usd")] {
        let ratio = rows(&ratios).iter().find(|row| row["measure"] == measure).unwrap();
        let change = rows(&compared).iter().find(|row| row["metric"] == metric).unwrap();
        assert!(near(&ratio["ratio"], 3.0) && near(&change["change"], 2.0), "{ratio} {change}");
        assert!(near(&ratio["high"], 1.0 + change["high"].as_f64().unwrap()), "{ratio} {change}");
    }
}

#[test]
fn a_difference_that_came_with_a_new_agent_version_gets_no_verdict() {
    let scratch = Scratch::with([sessions(OLD, 3, 5, "2.1.0", "shop"), sessions(NEW, 4, 1, "2.2.0", "shop")].concat());
    let sides = [OLD, NEW].map(|model| format!("model={model}"));
    let compared = scratch.run(&["compare", &sides[0], &sides[1]]);
    let decision = &compared["summary"]["decision"];
    assert_eq!(decision["verdict"], "withheld");
    assert_eq!(fields(&decision["also_changed"][0], "dimension is_separable"), json!(["agent_version", false]));
    let cost = rows(&compared).iter().find(|row| row["metric"] == "cost_per_turn_usd").unwrap();
    assert_eq!(fields(cost, "verdict withheld_for"), json!(["regressed", "the agent version"]));
    assert!(!compared["warnings"].to_string().contains("agent version"), "{compared}");

    let page = scratch.printed("markdown", &["compare", &sides[0], &sides[1]]);
    assert!(page.starts_with("## Which model\n\nThere is no verdict on"), "{page}");
    assert!(page.contains("0 regressed, 0 workload shifts, 0 improved"), "{page}");
    assert_eq!(page.matches("cannot be told apart from the agent version").count(), 1, "{page}");
    assert!(page.contains("To settle it, use both side by side") && !page.contains("+0%"), "{page}");
}

#[test]
fn the_report_tells_spend_a_new_model_and_one_projects_regression_on_a_screen() {
    let before = [sessions(OLD, 3, 1, "2.1.0", "shop"), sessions(OLD, 3, 1, "2.1.0", "docs")];
    let after = [sessions(OLD, 10, 5, "2.1.0", "shop"), sessions(NEW, 10, 1, "2.1.0", "docs")];
    let scratch = Scratch::with([before, after].concat().concat());
    let report = |filters: &[&str]| scratch.printed("table", &[&["report", "--week", "2026-W46"], filters].concat());
    let whole = report(&[]);
    assert!(whole.lines().count() <= 50 && !whole.contains("margaret"), "{whole}");
    let words = whole.split_whitespace().collect::<Vec<_>>().join(" ");
    for sentence in [
        "$4.80 at list prices, for 40 prompts in 40 sessions. That is up 100% from $2.40 the week before",
        "The mean cost of a prompt went from $0.06 to $0.12.",
        "claude-sonnet-4-5 is new, and took 50% of the prompts.",
        "is 50.0%, against 10.0% before",
        "the whole cost of 100% of the prompts and the result of 100% of the tool calls.",
    ] {
        assert!(words.contains(sentence), "{sentence}\n{whole}");
    }

    let failures = |project| {
        let scan = scratch.run(&["regressions", "--week", "2026-W46", "--where", project]);
        rows(&scan).iter().any(|row| row["metric"] == "tool_failure_rate" && row["verdict"] == "regressed")
    };
    assert_eq!([failures("project=shop"), failures("project=docs")], [true, false]);
    assert!(report(&["--where", "project=docs"]).contains("$3.60 at list prices"));
    for filter in ["project=shpo", "week=2026-W46"] {
        assert_eq!(scratch.refusal(&["regressions", "--where", filter]).0, 2);
    }
}

#[test]
fn the_report_advises_on_a_lint_rule_and_quotes_nobody() {
    let session = |user: &str| {
        let refusal = format!("{REFUSED} To tell you how to proceed, the user said:\nno, use pnpm, not npm");
        let calls = [
            bash("npm install").fails(&refusal),
            bash("ruff check").exits(1, "cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error."),
        ];
        Claude::new(user).place(user, "shop").at("2026-11-03T09:00:00Z").prompt("Fix the cart.").calls(calls)
    };
    let scratch = Scratch::with(["ana", "bob"].map(session));
    let advice = scratch.run(&["advice"]);
    let id = |word: &str| {
        let found = rows(&advice).iter().find(|row| row["proposal"].as_str().unwrap().contains(word));
        found.unwrap()["id"].as_str().unwrap().to_owned()
    };
    let report = scratch.printed("table", &["report", "--week", "2026-W45"]);
    assert!(report.contains("What to change") && report.contains("`F401`") && report.contains(&id("F401")), "{report}");
    assert!(!report.contains("pnpm") && !report.contains(&id("pnpm")), "{report}");
}

#[test]
fn a_plan_and_the_session_that_carries_it_out_are_one_task() {
    let scratch = Scratch::new();
    scratch
        .run(&["ingest", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/readings/clear-context-plan-approval/logs")]);
    let joined = scratch.sql("select right(session_id, 1) as own, right(task_id, 1) as task from sessions order by 1");
    assert_eq!(joined, json!([["1", "1"], ["2", "1"], ["3", "3"]]));
}
