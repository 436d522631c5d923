//! `runs list`, `diff`, `quadrants` and `score`, on runs whose every figure is stated.

use serde_json::{Value, json};

use crate::harness::events::{prompt, response, session};
use crate::harness::stand_in::stand_in;
use crate::harness::{Log, Scratch, fields, rows};
use crate::serve::{Server, send};

const SET: &str = r#"{"id": "a", "prompt": "a", "difficulty": "easy"}
{"id": "b", "prompt": "b", "difficulty": "easy"}
{"id": "c", "prompt": "c", "difficulty": "hard", "expected_calls": [{"kind": "read", "target": "cart.py"}, {"tool": "bash", "arguments": {"command": "make lint"}}, {"kind": "web"}, {"kind": "read"}]}
{"id": "secret", "prompt": "s", "split": "blind"}
"#;

fn trial(run: &str, case: &str, number: u32, passed: Option<bool>, tokens: u32, calls: &[Value]) -> Log {
    let head = json!({"kind": "session", "run_id": run, "case_id": case, "trial": number, "tags": {"prompt": run}});
    let verdict = passed.map(|passed| json!({"kind": "outcome", "passed": passed}));
    let events = [head, prompt(), response(tokens - 10, 0, 10)].into_iter().chain(calls.to_vec()).chain(verdict);
    session(&format!("{run}-{case}-{number}"), events)
}

fn call(tool: &str, arguments: Value) -> Value {
    json!({"kind": "tool_call", "tool": tool, "arguments": arguments, "exit_code": 0, "status": "ok"})
}

/// `old` and `new` pass as many of their shared open cases, but not the same ones.
fn two_runs() -> Scratch {
    let looked = [call("read_file", json!({"path": "/work/shop/cart.py"})), call("bash", json!({"command": "pytest"}))];
    let scratch = Scratch::with([
        trial("old", "a", 1, Some(true), 100, &[]),
        trial("old", "b", 1, Some(false), 100, &[]),
        trial("old", "c", 1, Some(false), 400, &[]),
        trial("old", "secret", 1, Some(true), 100, &[]),
        trial("old", "gone", 1, Some(true), 100, &[]),
        trial("old", "open", 1, Some(true), 100, &[]),
        trial("new", "a", 1, Some(false), 50, &[]),
        trial("new", "b", 1, Some(true), 400, &[]),
        trial("new", "c", 1, Some(false), 200, &looked),
        trial("new", "secret", 1, Some(false), 900, &[]),
        trial("new", "added", 1, Some(true), 20, &[]),
        trial("new", "open", 1, None, 100, &[]),
    ]);
    scratch.write("evalset.jsonl", SET);
    scratch
}

fn table(answer: &Value, names: &str) -> Value {
    rows(answer).iter().map(|row| fields(row, names)).collect()
}

fn is_near(found: &Value, expected: f64) -> bool {
    found.as_f64().is_some_and(|found| (found - expected).abs() < 1e-9)
}

#[test]
fn runs_with_one_score_show_their_different_passes() {
    let scratch = two_runs();
    let diff = scratch.run(&["runs", "diff", "old", "new"]);
    assert_eq!(table(&diff, "case_id change"), json!([["a", "broken"], ["b", "fixed"], ["c", "unchanged"]]));
    assert_eq!(
        fields(&diff["summary"], "verdict only_in_a only_in_b unjudged easy_failures blind_left_out"),
        json!(["noise", ["gone"], ["added"], ["open"], ["a"], 1])
    );
    assert!(!diff.to_string().contains("secret"));
    // A half, four times and a half.
    assert!(is_near(&diff["summary"]["measures"][0]["ratio"], 1.0), "{diff}");
    assert!(diff["summary"]["measures"][2]["ratio"].is_null(), "the model has no price");
    assert_eq!(scratch.run(&["runs", "diff", "old", "new", "--blind"])["summary"]["broken"], 2);
    assert!(scratch.printed("table", &["runs", "diff", "old", "new"]).contains("1 fixed, 1 broken, 1 unchanged"));
}

#[test]
fn the_check_fails_on_a_broken_case_and_on_an_easy_one() {
    let scratch = two_runs();
    scratch.write("empty.jsonl", "");
    let status = |arguments: &str| {
        let arguments: Vec<_> = ["runs", "diff", "--check"].into_iter().chain(arguments.split(' ')).collect();
        scratch.command("table", &arguments).output().unwrap().status.code()
    };
    let tried = ["old new --set empty.jsonl", "old old", "old old --set empty.jsonl", "old nwe", "old new --set none"];
    assert_eq!(tried.map(status), [3, 3, 0, 2, 1].map(Some));
}

#[test]
fn the_check_fails_where_a_case_that_passed_has_lost_its_verdict() {
    let verdicts = [("old", "a", Some(true)), ("old", "b", Some(true)), ("new", "a", Some(true)), ("new", "b", None)];
    let scratch = Scratch::with(verdicts.map(|(run, case, passed)| trial(run, case, 1, passed, 100, &[])));
    assert!(scratch.refusal(&["runs", "diff", "old", "new", "--check"]).1.contains(r#"no verdict in new: ["b"]"#));
    scratch.run(&["runs", "diff", "new", "old", "--check"]);
}

#[test]
fn quadrants_lead_with_the_odd_corners() {
    let answer = two_runs().run(&["runs", "quadrants", "new"]);
    assert_eq!(
        table(&answer, "case_id quadrant median_tokens against is_checked"),
        json!([
            ["b", "wasteful_pass", 100.0, "other_runs", false],
            ["a", "quick_fail", 100.0, "other_runs", false],
            ["c", "quick_fail", 400.0, "other_runs", true],
            ["secret", "costly_fail", 100.0, "other_runs", false],
            ["added", "efficient_pass", 150.0, "own_run", false],
        ])
    );
    assert_eq!(fields(&answer["summary"], "unchecked_quick_fail left_out"), json!([1, 1]));
}

#[test]
fn a_score_is_split_by_difficulty_and_counts_expected_calls_once() {
    let answer = two_runs().run(&["runs", "score", "new"]);
    assert_eq!(
        table(&answer, "group passed trials"),
        json!([["all", 2, 5], ["easy", 1, 2], ["hard", 0, 1], ["open", 1, 3], ["blind", 0, 1]])
    );
    assert_eq!(
        fields(&answer["summary"], "unjudged expected_calls tool_accuracy tool_call_accuracy cost_per_case_usd"),
        json!([1, 4, 0.5, 0.25, null])
    );
}

#[test]
fn the_judge_holds_a_trial_to_its_rubric_for_as_long_as_that_stands() {
    let scratch = Scratch::with([trial("new", "a", 1, Some(true), 100, &[])]);
    let set =
        |rubric: &str| scratch.write("own.jsonl", json!({"id": "a", "prompt": "a", "rubric": rubric}).to_string());
    let score = || scratch.run(&["runs", "score", "new", "--set", "own.jsonl"]);
    let verdict = json!({"passed": false, "outcome": 2, "execution": 2, "cause": "none", "wasted_calls": []});
    let (address, requests) =
        stand_in(vec![(200, json!({"choices": [{"message": {"content": verdict.to_string()}}]}))]);
    scratch.write("store/tracewheel.toml", format!("[judge]\nurl = '{address}'\nmodel = 'critic'\n"));

    set("It asks before it deletes.");
    scratch.run(&["outcomes", "judge", "--set", "own.jsonl"]);
    assert!(requests.recv().unwrap().contains("It asks before it deletes."));
    assert_eq!(table(&score(), "group passed trials"), json!([["all", 1, 1], ["rubric", 0, 1]]));
    set("It never deletes.");
    assert_eq!(score()["summary"]["rubric_unjudged"], 1);
}

#[test]
fn repeated_trials_give_pass_powers_and_a_cost_per_case() {
    let passes = [("a", [true, true, true]), ("b", [true, true, false])];
    let trials = passes.iter().flat_map(|(case, passes)| {
        (1..).zip(passes).map(move |(number, passed)| trial("thrice", case, number, Some(*passed), 1_000_000, &[]))
    });
    let scratch = Scratch::with(trials);
    scratch.write("store/tracewheel.toml", "[prices]\natlas = { input = 2.0, output = 2.0 }\n");
    let summary = &scratch.run(&["runs", "score", "thrice"])["summary"];
    for (index, expected) in [5.0 / 6.0, 2.0 / 3.0, 0.5].into_iter().enumerate() {
        assert!(is_near(&summary["pass_k"][index]["value"], expected), "{summary}");
    }
    assert!(is_near(&summary["cost_per_case_usd"], 2.0) && is_near(&summary["cost_usd"], 12.0), "{summary}");
    let listed = scratch.run(&["runs", "list"]);
    assert_eq!(table(&listed, "cases trials passed tags"), json!([[2, 6, 5, ["prompt=thrice"]]]));
}

#[tokio::test]
async fn the_api_gives_the_same_answers_and_a_grid() {
    let scratch = two_runs();
    let server = Server::start(&scratch);
    for (path, command) in [
        ("runs/diff?a=old&b=new&blind=true", "runs diff old new --blind"),
        ("runs/grid?run=new", "runs grid --run new"),
        ("runs/new/score", "runs score new"),
        ("runs/new/quadrants", "runs quadrants new"),
    ] {
        assert_eq!(send(server.get(path)).await, (200, scratch.run(&command.split(' ').collect::<Vec<_>>())));
    }
    let (_, grid) = send(server.get("runs/grid?run=new")).await;
    assert_eq!(
        table(&grid, "case_id pass_rate"),
        json!([["a", 0.0], ["added", 1.0], ["b", 1.0], ["c", 0.0], ["open", null]])
    );
    assert_eq!(send(server.get("runs/diff?a=old")).await.0, 400);
}
