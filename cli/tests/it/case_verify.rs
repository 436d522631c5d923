//! `cases verify`, and the runs that follow it, on a repository of two commits.

use std::{env, fs};

use serde_json::{Value, json};

use crate::harness::{fields, rows};
use crate::run_start::{FIX, Shop, creating, verdicts, with};

/// Stands in for pytest. `test_server` always fails, and runs unless `test_total` is named.
const RUNNER: &str = r#"case "$*" in *::test_total) ;; *) echo FAILED test_shop.py::test_server; code=1 ;; esac
grep -q right total || { echo FAILED test_shop.py::test_total; code=1; }
exit ${code:-0}"#;

fn verify(shop: &Shop, options: &[&str]) -> Value {
    let mut command = shop.scratch.command("json", &[&["cases", "verify", "--yes"], options].concat());
    let output = command.envs(env::var_os("PATH").map(|path| ("PATH", path))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn saved(shop: &Shop) -> Vec<Value> {
    let text = fs::read_to_string(shop.scratch.path("evalset.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_verdict_is_found_and_the_verified_cases_tell_work_from_none() {
    let shop = Shop::new();
    let work = "[ $TRACEWHEEL_RUN = idle ] || echo right > total";
    let merged = json!({"source": {"commit": shop.second}, "tests": ["test.sh"]});
    let case = |id: &str, check: &str| with(with(shop.case(id, work), &merged), &json!({"check": check}));
    let patches = json!({
        "check": "sh ./pytest -q", "start_patch": creating("pytest", RUNNER), "tests": ["test_shop.py"],
        "reference_patch": format!("{FIX}{}", creating("test_shop.py", "pass")),
    });
    let token = format!("ghp_{}", "aB3dE5gH7jK9".repeat(3));
    shop.scratch.write("home/token", &token);
    shop.set(&[
        case("sound", "sh test.sh"),
        with(shop.case("narrowed", &format!("[ -e test_shop.py ] || {work}")), &patches),
        case("easy", "true"),
        case("hopeless", "echo no server for $(cat $HOME/token); false"),
        case("shaky", "[ -e $HOME/warm ] || { touch $HOME/warm; false; }"),
        case("unequipped", "no-such-runner test"),
        case("blank", " "),
    ]);
    assert!(shop.scratch.refusal(&["cases", "verify"]).1.contains("nothing was run"));
    let answer = verify(&shop, &["--jobs", "2"]);
    assert_eq!(fields(&answer["summary"], "cases yes without_check"), json!([6, 2, ["blank"]]));
    let cases = saved(&shop);
    assert_eq!(
        cases.iter().map(|case| case["verified"].clone()).collect::<Value>(),
        json!(["yes", "yes", "passes_before", "fails_after", "flaky", "cannot_run", null])
    );
    assert_eq!(cases[1]["narrowed_check"], "sh ./pytest -q test_shop.py::test_total");
    let output = cases[3]["verified_output"].as_str().unwrap();
    assert!(output.contains("no server for") && !output.contains(&token), "{output}");

    for (run, passed) in [("reference", true), ("idle", false)] {
        let answer = shop.start(&format!("--yes --run {run} --case sound --case narrowed"));
        assert_eq!(verdicts(&answer), json!([["sound", passed], ["narrowed", passed]]));
        assert_eq!(answer["summary"]["verified"], 2);
    }
    let exported = shop.scratch.run(&["cases", "export", "--to", "harbor", "--out", "tasks"]);
    assert_eq!(fields(&exported["summary"], "exported verified"), json!([6, 2]));
    shop.scratch.run(&["cases", "label", "sound", "--check", "sh -e test.sh"]);
    assert_eq!(shop.scratch.run(&["cases", "status"])["summary"]["verified"], 1);
    assert_eq!(fields(&rows(&verify(&shop, &["--case", "sound"]))[0], "case_id verified"), json!(["sound", "yes"]));
}
