//! The list of files in which the agent kept rewriting its own lines.

use serde_json::{Value, json};

use crate::harness::calls::{Call, failing_tests, passing_tests, replace, write};
use crate::harness::{Claude, Scratch, fields, rows};

/// A file that is created and edited twelve times. The edits that are no rewrites add a line each.
fn session(name: &str, rewrites: usize) -> Claude {
    let edit = |step: usize| {
        if step < rewrites {
            replace("cart.py", &format!("total = {step}"), &format!("total = {}", step + 1))
        } else {
            replace("cart.py", "import stock", &format!("import stock\nimport part{step}"))
        }
    };
    Claude::task(name).calls([write("cart.py", "import stock\ntotal = 0\n")]).calls((0..12).map(edit))
}

#[test]
fn rewrites_are_listed_worst_first_and_steady_growth_is_not() {
    let (worst, bad) = (session("worst", 12), session("bad", 9));
    let expected = [json!(["worst", "atlas", worst.log.id]), json!(["bad", "atlas", bad.log.id])];
    let scratch = Scratch::with((0..60).map(|index| session(&format!("grows-{index}"), 0)).chain([bad, worst]));
    let listed = |answer: &Value| -> Vec<Value> {
        rows(answer).iter().map(|row| fields(row, "project model session_id")).collect()
    };

    let answer = scratch.run(&["anomalies"]);
    assert_eq!(listed(&answer), expected);
    let first = &answer["rows"][0];
    assert!(first["path"].as_str().unwrap().ends_with("cart.py"), "{first}");
    assert!(first["evidence"].as_str().unwrap().contains("12"), "{first}");
    assert!(first["score"].as_f64() > answer["rows"][1]["score"].as_f64(), "{answer}");
    assert_eq!(scratch.run(&["show", first["turn_id"].as_str().unwrap()])["summary"]["project"], "worst");
    assert_eq!(listed(&scratch.run(&["anomalies", "--limit", "1"])), expected[..1]);
}

/// A new file of three lines, each of which is then replaced once, after the calls given.
fn each_line_once(name: &str, path: &str, before_each: &[Call]) -> Claude {
    let mend = |part| replace(path, &format!("{part} = None"), &format!("{part} = 0"));
    let steps = ["price", "tax", "fee"].into_iter().flat_map(|part| before_each.iter().cloned().chain([mend(part)]));
    Claude::task(name).calls([write(path, "price = None\ntax = None\nfee = None\n"), failing_tests()]).calls(steps)
}

#[test]
fn redone_work_is_listed_and_one_pass_through_a_file_is_not() {
    let redraft = |path| (0..3).map(move |step| replace(path, &format!("rate {step}"), &format!("rate {}", step + 1)));
    // The passages have one line in common, which each edit indents.
    let wrap = |number: u32| {
        let old = format!("load({number})\nsave({number})\nreturn None");
        replace("a.py", &old, &format!("with lock({number}):\n  copy({number})\n  return None"))
    };
    let scratch = Scratch::with([
        each_line_once("trial-and-error", "a.py", &[failing_tests()]),
        each_line_once("one-pass", "a.py", &[]),
        each_line_once("in-green-steps", "a.py", &[passing_tests()]),
        each_line_once("temporary", "/tmp/a.py", &[failing_tests()]),
        Claude::task("same-line").calls([write("a.py", "fee = rate 0")]).calls(redraft("a.py")),
        Claude::task("one-response").calls([write("a.py", "rate 0")]).together(redraft("a.py")),
        Claude::task("prose").calls([write("a.md", "rate 0")]).calls(redraft("a.md")),
        Claude::task("alike-passages").calls((0..6).map(wrap)),
    ]);
    let answer = scratch.run(&["anomalies", "--kind", "repeated_edits"]);
    let mut listed: Vec<Value> = rows(&answer).iter().map(|row| fields(row, "project evidence")).collect();
    listed.sort_by_key(Value::to_string);
    let expected = [
        json!(["same-line", "Rewrote the same lines 3 times (4 edits, in a turn of 4 calls)."]),
        json!([
            "trial-and-error",
            "Rewrote its own lines after each of 3 failed runs (4 edits, in a turn of 8 calls)."
        ]),
    ];
    assert_eq!(listed, expected);
}
