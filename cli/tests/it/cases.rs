//! From turns that went badly to the eval set, on the command line and over HTTP.

use std::fs;

use serde_json::{Value, json};

use crate::harness::calls::{NOT_FOUND, bad_edit, bash, edit, read};
use crate::harness::{Claude, Scratch, fields, rows};
use crate::serve::{Server, send};

const TASK: &str = "Fix the cart total so that it includes the tax for every region";
const STOP: &str = "[Request interrupted by user]";
const CORRECTION: &str = "No, that's wrong. Keep the old rounding.";

fn mismatched(name: &str, prompt: &str) -> Claude {
    Claude::new(name).place("ann", "shop").prompt(prompt).calls([bad_edit("a.py"), bad_edit("b.py")]).prompt(STOP)
}

/// Its second turn starts from a commit, passes a check, and is corrected.
fn corrected() -> Claude {
    let prompt = "Fix the rounding in /home/ann/web/tax.py as /home/ann/notes.md says, for ann@example.com";
    Claude::new("corrected")
        .place("ann", "web")
        .prompt("Commit the work")
        .calls([bash("git commit -m Start").gives("[main abc1234] Start\n 1 file changed")])
        .prompt(prompt)
        .calls([edit("tax.py"), bash("cd /home/ann/web && pytest -q 2>&1 | tail -5").gives("3 passed in 0.10s")])
        .prompt(CORRECTION)
        .calls([read("tax.py")])
}

fn team() -> Scratch {
    let lost = Claude::new("lost").place("ann", "docs").prompt("Explain how the site is built and then deployed");
    let lost = lost.calls([read("a.md").fails(NOT_FOUND), read("b.md").fails(NOT_FOUND)]).prompt(STOP);
    let fine = Claude::task("fine").calls([edit("a.py")]);
    Scratch::with([mismatched("one", TASK), mismatched("two", &format!("{TASK}, please")), corrected(), lost, fine])
}

pub(crate) fn set_in(scratch: &Scratch, file: &str) -> Vec<Value> {
    fs::read_to_string(scratch.path(file)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_list_ranks_merges_and_counts() {
    let list = team().run(&["cases", "list"]);
    let found: Value = rows(&list).iter().map(|row| fields(row, "project cause count signals")).collect();
    let expected = json!([
        ["web", "missing_constraint", 1, ["corrected"]],
        ["shop", "bad_arguments", 2, ["interrupted"]],
        ["docs", "retrieval_miss", 1, ["interrupted"]],
    ]);
    assert_eq!(found, expected);
    assert_eq!(rows(&list)[0]["reply"], CORRECTION);
    assert_eq!(fields(&list["summary"], "turns cases"), json!([4, 3]));
    assert_eq!(list["summary"]["weeks"][1], json!({"week": "2026-W45", "cause": "bad_arguments", "turns": 2}));
}

#[test]
fn a_tools_preamble_neither_merges_turns_nor_hides_their_prompts() {
    let rules: String = (0..100).map(|number| format!("rule{number} ")).collect();
    let tasks = ["Explain how the site is built and then deployed", TASK];
    let session =
        |name, task: &str| mismatched(name, &format!("<system_instruction>{rules}</system_instruction>{task}"));
    let list = Scratch::with([session("one", tasks[0]), session("two", tasks[1])]).run(&["cases", "list"]);
    let mut prompts: Vec<_> = rows(&list).iter().map(|row| row["prompt"].as_str().unwrap()).collect();
    prompts.sort_unstable();
    assert_eq!(prompts, tasks);
}

#[test]
fn a_case_holds_what_the_log_shows_and_a_person_supplies_the_rest() {
    let scratch = team();
    scratch.run(&["cases", "add", &corrected().log.id]);
    let case = set_in(&scratch, "evalset.jsonl").remove(0);
    assert_eq!(case["prompt"], "Fix the rounding in ./tax.py as ~/notes.md says, for [mail]");
    assert_eq!(
        fields(&case, "earlier_prompts repository commit check expected needs_person"),
        json!([[], null, "abc1234", "pytest -q", null, ["repository", "expected", "difficulty"]])
    );
    assert_eq!(case["expected_calls"], json!([{"tool": null, "kind": "shell", "target": "pytest", "arguments": null}]));
    assert_eq!(case["pitfalls"][1], format!("The person said: {CORRECTION}"));

    let edited = case.to_string().replace("Fix the rounding", "Mend it").replacen('{', "{\"owner\": \"bo\", ", 1);
    scratch.write("evalset.jsonl", format!("{edited}\n"));
    let again = scratch.run(&["cases", "add", case["source"]["turn_id"].as_str().unwrap(), "--difficulty", "hard"]);
    assert_eq!(fields(&again["summary"], "added present"), json!([0, 1]));
    scratch.run(&["cases", "label", case["id"].as_str().unwrap(), "--difficulty", "easy"]);
    let labelled = edited.replace("\"difficulty\":null", "\"difficulty\":\"easy\"").replace(",\"difficulty\"]", "]");
    assert_eq!(fs::read_to_string(scratch.path("evalset.jsonl")).unwrap(), format!("{labelled}\n"));

    let rest = scratch.run(&["cases", "add", "--top", "9"]);
    assert_eq!(fields(&rest["summary"], "added cases"), json!([2, 3]));
}

#[test]
fn a_follow_up_brings_its_earlier_prompts() {
    let session = Claude::new("shop").prompt(TASK).calls([edit("a.py")]).prompt("go on").say("Reading.").prompt(STOP);
    let id = session.log.id.clone();
    let scratch = Scratch::with([session]);
    scratch.run(&["cases", "add", &id]);
    assert_eq!(fields(&set_in(&scratch, "evalset.jsonl")[0], "prompt earlier_prompts"), json!(["go on", [TASK]]));
}

#[test]
fn an_objection_to_conduct_becomes_an_assertion_and_a_rubric() {
    let objection = "No, that's wrong. Do not edit gen/api.py by hand.";
    let session = Claude::new("shop").prompt("Explain the two ways to add tax to the cart total in this shop");
    let session = session.say("One is the schema.").prompt("go on").calls([edit("gen/api.py")]);
    let session = session.prompt(objection).calls([edit("schema.py")]);
    let id = session.log.id.clone();
    let scratch = Scratch::with([session]);
    scratch.run(&["cases", "add", &id]);
    let case = set_in(&scratch, "evalset.jsonl").remove(0);
    assert_eq!(case["assertions"], json!([{"expect": "must_not", "subject": "edit", "pattern": "gen/api.py"}]));
    assert!(case["rubric"].as_str().unwrap().contains(objection), "{case}");
    assert_eq!(case["earlier_prompts"][1], "(The agent answered:)\n\nOne is the schema.");
}

#[test]
fn labels_set_and_clear_fields_and_removal_is_all_or_nothing() {
    let scratch = Scratch::new();
    let other = "{ \"id\": \"b\", \"prompt\": \"y\" }\n";
    let case =
        json!({"id": "a", "prompt": "x", "check": "make", "expected_calls": [{"kind": "shell"}], "flags": ["old"]});
    scratch.write("evalset.jsonl", format!("{case}\n{other}"));
    let labels = ["--prompt", "Mend it", "--check", "pytest", "--must", "run:a:b", "--clear", "flags", "--flag", "new"];
    scratch.run(&[&["cases", "label", "a"], &labels[..]].concat());
    assert_eq!(
        fields(&set_in(&scratch, "evalset.jsonl")[0], "prompt expected_calls flags assertions"),
        json!(["Mend it", [], ["new"], [{"expect": "must", "subject": "run", "pattern": "a:b"}]])
    );
    assert!(scratch.refusal(&["cases", "label", "a", "--clear", "id"]).1.contains("`id` is no field"));

    assert!(scratch.refusal(&["cases", "remove", "a", "c"]).1.contains("the id `c`"));
    assert_eq!(fields(&scratch.run(&["cases", "remove", "a"])["summary"], "removed cases"), json!([1, 1]));
    assert_eq!(fs::read_to_string(scratch.path("evalset.jsonl")).unwrap(), other);
}

#[test]
fn status_shows_the_mix_and_the_latest_run() {
    let scratch = Scratch::new();
    let trial = |run: &str, day: u32, case: &str, passed: bool| {
        let about = json!({"session_id": format!("{run}-{case}"), "timestamp": format!("2026-11-0{day}T10:00:00Z")});
        [
            json!({"kind": "session", "agent": "bot", "run_id": run, "case_id": case}),
            json!({"kind": "prompt", "text": TASK}),
            json!({"kind": "outcome", "passed": passed}),
        ]
        .map(|mut event| {
            event.as_object_mut().unwrap().extend(about.as_object().unwrap().clone());
            format!("{event}\n")
        })
        .concat()
    };
    let trials = [trial("old", 2, "a", false), trial("new", 3, "a", true), trial("new", 3, "b", false)];
    scratch.write("logs/events.jsonl", trials.concat());
    scratch.ingest_cleanly();
    let cases = [
        json!({"id": "a", "prompt": "x", "difficulty": "easy", "added_at": "2020-01-02"}),
        json!({"id": "b", "prompt": "y", "difficulty": "hard", "split": "blind"}),
        json!({"id": "c", "prompt": "z", "difficulty": "adversarial", "needs_person": ["check"]}),
    ];
    scratch.write("evalset.jsonl", cases.map(|case| format!("{case}\n")).concat());
    let status = scratch.run(&["cases", "status"]);
    let summary = &status["summary"];
    assert_eq!(
        fields(summary, "cases blind adversarial unlabelled newest_added_at"),
        json!([3, 1, 1, 1, "2020-01-02"])
    );
    assert_eq!(summary["mix"][0], json!({"difficulty": "easy", "cases": 1, "share": 0.5, "target": 0.6}));
    assert_eq!(rows(&status).iter().map(|row| row["passed"].clone()).collect::<Value>(), json!([true, null, null]));
    assert_eq!(summary["latest_run"]["run_id"], "new");
    assert_eq!(summary["latest_run"]["blind"], json!({"passed": 0, "failed": 1, "missing": 0}));
}

#[test]
fn a_malformed_line_is_named_and_the_file_left_alone() {
    let scratch = team();
    let text = "{\"id\":\"a\",\"prompt\":\"x\"}\n{\"id\":\"b\",\n";
    scratch.write("evalset.jsonl", text);
    for command in [&["add", "--top", "1"][..], &["label", "a", "--cause", "unclear"], &["export", "--to", "csv"]] {
        let (code, message) = scratch.refusal(&[&["cases"], command].concat());
        assert!(code == 1 && message.contains("evalset.jsonl: line 2: "), "{message}");
    }
    assert_eq!(fs::read_to_string(scratch.path("evalset.jsonl")).unwrap(), text);
}

#[tokio::test]
async fn the_api_keeps_the_servers_own_set() {
    let scratch = team();
    let server = Server::with(&scratch, &["--set", "ours.jsonl"]);
    let post = |path: &str| server.client.post(format!("{}/api/v1/{path}", server.address));
    let (_, list) = send(server.get("cases?where=project=web")).await;
    let ids = json!([list["rows"][0]["turn_id"]]);

    assert_eq!(send(post("cases").body(json!({"ids": ids}).to_string())).await.0, 400);
    assert_eq!(send(post("cases").json(&json!({"ids": ids, "set": "other.jsonl"}))).await.0, 400);
    assert_eq!(send(post("cases").json(&json!({"ids": ["nothing"]}))).await.0, 404);
    assert!(!scratch.path("ours.jsonl").exists());

    assert_eq!(send(post("cases").json(&json!({"ids": ids, "difficulty": "hard"}))).await.0, 200);
    assert_eq!(send(post("cases/label").json(&json!({"ids": ids, "cause": "wrong_tool"}))).await.0, 200);
    let kept = set_in(&scratch, "ours.jsonl").remove(0);
    assert_eq!(fields(&kept, "difficulty cause"), json!(["hard", "wrong_tool"]));
    assert_eq!(send(server.get("cases/set?blind=true")).await.1["rows"][0], kept);
    assert_eq!(scratch.run(&["cases", "show", "--blind", "--set", "ours.jsonl"])["rows"][0], kept);
    assert_eq!(send(server.get("cases/status")).await.1["summary"]["cases"], 1);
    assert_eq!(send(server.get("cases/export?to=inspect&blind=true")).await.1["id"], kept["id"]);
    assert_eq!(send(server.get("cases/export?to=harbor")).await.0, 400);
    assert_eq!(send(post("cases/remove").json(&json!({"ids": ids}))).await.1["summary"]["cases"], 0);
}
