//! `tool_failure_rate` and `check_failure_rate`, against their definitions.

use serde_json::json;

use crate::harness::calls::{Call, REFUSED, bad_edit, bash, edit, read};
use crate::harness::{Claude, Codex, Scratch, assert_cases, case, fields, rows};

fn red() -> Call {
    bash("pytest -q").exits(1, "1 failed, 2 passed in 0.03s")
}

fn green() -> Call {
    bash("pytest -q").gives("3 passed in 0.03s")
}

#[test]
fn tool_failure_rate_is_failed_over_finished_calls() {
    let unfinished = [
        edit("b.py").fails(REFUSED),
        read("c.py").fails("Sibling tool call errored"),
        bash("./deploy.sh").unanswered(),
    ];
    let answers = [bash("grep -n coupon a.py").exits(1, ""), bash("diff a.py b.py").exits(1, "1c1"), red()];
    let cases = [
        case(1, 3, Claude::task("plain").calls([read("a.py"), bad_edit("a.py"), edit("a.py")])),
        case(1, 1, Claude::task("unfinished-stay-out").calls([bad_edit("a.py")]).calls(unfinished.clone())),
        case(0, 0, Claude::task("nothing-finished").calls(unfinished)),
        case(1, 1, Claude::task("nonzero-exit").calls([bash("./deploy.sh").exits(2, "no host")])),
        case(0, 3, Claude::task("exit-code-is-the-answer").calls(answers)),
        case(1, 1, Claude::task("grep-error").calls([bash("grep x b").exits(2, "grep: b: No such file or directory")])),
        case(1, 1, Claude::task("behind-a-pipe").calls([bash("psql -l | head").gives("zsh: command not found: psql")])),
        case(1, 2, Claude::task("subagent").delegate(|subagent| subagent.calls([bad_edit("a.py")]))),
        case(2, 3, Codex::task("codex").exec("./deploy.sh", 1, "no host").bad_patch("a.py").exec("rg coupon", 1, "")),
        case(1, 1, Codex::task("polls-are-no-calls").polled("./deploy.sh", 1, "no host")),
    ];
    assert_cases("tool_failure_rate", &cases);
}

#[test]
fn check_failure_rate_is_failed_over_known_results() {
    let piped = |output| bash("pytest -q 2>&1 | tail -5").gives(output);
    let hidden = bash("pytest -q | grep cart").gives("tests/test_cart.py");
    let build = bash("cd api && cargo build").exits(101, "error[E0308]: mismatched types");
    let hook = bash("git commit -m 'Fix'").exits(1, "ruff.....................Failed\n- hook id: ruff");
    let committed = bash("git commit -m 'Fix'").gives("ruff.....................Passed\n[main 1a2b3c4] Fix");
    let absent = bash("pytest").exits(127, "bash: pytest: command not found");
    let cases = [
        case(2, 3, Claude::task("plain").calls([red(), red(), green()])),
        case(1, 2, Claude::task("summary-behind-a-pipe").calls([piped("1 failed in 0.1s"), piped("3 passed in 0.1s")])),
        case(0, 1, Claude::task("unknown-stays-out").calls([hidden, green().unanswered(), green()])),
        case(
            1,
            1,
            Claude::task("container").calls([bash("docker compose exec -e CI=1 web pytest").exits(1, "1 failed")]),
        ),
        case(1, 1, Claude::task("build").calls([build])),
        case(1, 1, Claude::task("commit-hook").calls([hook.clone()])),
        case(1, 2, Claude::task("hook-passes-later").calls([hook, committed])),
        case(0, 0, Claude::task("never-ran").calls([absent, red().fails(REFUSED)])),
        case(0, 0, Claude::task("no-check").calls([bash("./deploy.sh").exits(1, "no host"), bad_edit("a.py")])),
        case(1, 2, Codex::task("codex").polled("pytest -q", 1, "1 failed").exec("pytest -q", 0, "3 passed")),
    ];
    assert_cases("check_failure_rate", &cases);
}

#[test]
fn a_rate_says_how_sure_it_is_and_what_it_left_out() {
    // Each model fails 20 of 100 calls in 20 sessions.
    let session = |model: &str, index: usize, failures: usize| {
        let calls = (0..5).map(|call| if call < failures { bad_edit("a.py") } else { edit("a.py") });
        Claude::task(&format!("{model}-{index}")).model(model).calls(calls)
    };
    let mut logs: Vec<Claude> = (0..20).map(|index| session("even", index, 1)).collect();
    logs.extend((1..20).map(|index| session("bursty", index, if index <= 4 { 5 } else { 0 })));
    logs.push(session("bursty", 0, 0).calls([edit("a.py").unanswered()]));
    let answer = Scratch::with(logs).run(&["metric", "tool_failure_rate", "--by", "model"]);

    let [even, bursty] = [("even", 0), ("bursty", 1)].map(|(model, left_out)| {
        let row = rows(&answer).iter().find(|row| row["model"] == model).unwrap();
        assert_eq!(fields(row, "value sessions left_out"), json!([0.2, 20, left_out]), "{model}");
        let [low, high] = ["low", "high"].map(|end| row[end].as_f64().unwrap());
        assert!(0.0 < low && low < 0.2 && 0.2 < high && high < 1.0, "{row}");
        high - low
    });
    // Wilson's interval for 20 of 100 independent calls is 0.133 to 0.289.
    assert!((0.14..0.19).contains(&even), "{even}");
    assert!(bursty > 1.5 * even, "failures that come in bursts are weaker evidence: {bursty} against {even}");
}
