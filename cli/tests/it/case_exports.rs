//! `cases export`, on a case whose text other tools would run.

use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::harness::{Scratch, fields};
use crate::run_start::{FIX, Shop, creating, with};

const PROMPT: &str = "=SUM(1) {{{ 7*7 }}} {% if %} $(touch x)";

fn scratch() -> Scratch {
    let cases = [
        json!({
            "id": "odd", "prompt": PROMPT, "expected": "file://notes.txt", "repository": "git@example.com:a/$(b).git",
            "commit": "abc1234", "check": "pytest -q", "tests": ["a b.py"], "source": {"commit": "def5678"},
        }),
        json!({"id": "draft", "prompt": "Fix it", "repository": "shop", "commit": "abc1234", "check": " "}),
        json!({"id": "hidden", "prompt": "Keep out", "split": "blind"}),
    ];
    let scratch = Scratch::new();
    scratch.write("evalset.jsonl", cases.map(|case| format!("{case}\n")).concat());
    scratch
}

#[test]
fn text_stays_text_and_blind_cases_stay_out() {
    let scratch = scratch();
    let first = |to| {
        let text = scratch.printed("table", &["cases", "export", "--to", to]);
        assert!(text.contains("draft") && !text.contains("hidden"), "{text}");
        serde_json::from_str::<Value>(text.lines().next().unwrap()).unwrap()
    };
    assert_eq!(fields(&first("inspect"), "id input"), json!(["odd", PROMPT]));
    assert_eq!(fields(&first("langfuse"), "datasetName id input"), json!(["evalset", "evalset-odd", {"task": PROMPT}]));
    assert_eq!(
        fields(&first("promptfoo"), "description vars assert"),
        json!([
            "odd",
            {"task": "=SUM(1) { { { 7*7 }}} { % if %} $(touch x)"},
            [{"type": "llm-rubric", "value": " file://notes.txt"}],
        ])
    );
    let csv = scratch.printed("table", &["cases", "export", "--to", "csv", "--blind"]);
    assert!(csv.contains("\nodd,'=SUM(1)") && csv.contains("\nhidden,"), "{csv}");
    assert!(scratch.refusal(&["cases", "export", "--to", "csv", "--out", "evalset.jsonl"]).1.contains("set itself"));
}

#[test]
fn harbor_gets_a_folder_for_each_complete_case() {
    let scratch = scratch();
    let command = ["cases", "export", "--to", "harbor", "--out", "tasks"];
    let answer = scratch.run(&command);
    assert_eq!(answer["rows"], json!([{"case_id": "odd", "split": "open", "verified": null}]));
    assert!(answer["warnings"].to_string().contains("left out: draft"), "{answer}");
    let file = |name: &str| fs::read_to_string(scratch.path("tasks/odd").join(name)).unwrap();
    assert_eq!(file("instruction.md").trim_end(), PROMPT);
    assert_eq!(file("tests/check.sh"), "pytest -q\n");
    assert!(file("tests/test.sh").contains("tests=('a b.py')"));
    assert!(file("environment/case/start.sh").contains("address='https://example.com/a/$(b).git'"));
    assert!(scratch.refusal(&command).1.contains("not empty"));
}

/// No container engine is needed: the scripts run here, with scratch folders in place of the container's.
#[test]
fn a_harbor_task_hides_the_reference_and_passes_only_with_it() {
    let shop = Shop::new();
    let scratch = &shop.scratch;
    let start = json!({"repository": scratch.path("shop"), "tests": ["test.sh"], "check": "sh test.sh"});
    let case = |id: &str, more: Value| with(with(shop.case(id, "Fix it"), &start), &more);
    let reference = format!("{FIX}{}", creating("test.sh", "[ -e notes ] && grep -q right total"));
    shop.set(&[
        case("merged", json!({"source": {"commit": shop.second}})),
        case("patched", json!({"start_patch": creating("notes", "half done"), "reference_patch": reference})),
        case("unequipped", json!({"setup": "touch tool", "check": "[ -e tool ] && no-such-runner"})),
    ]);
    scratch.run(&["cases", "export", "--to", "harbor", "--out", "tasks"]);
    for (id, rewards) in [("merged", ["0\n", "1\n"]), ("patched", ["0\n", "1\n"]), ("unequipped", ["", ""])] {
        let task = scratch.path("tasks").join(id);
        fs::create_dir(task.join("app")).unwrap();
        let run = |script: &str| {
            let mut bash = Command::new("bash");
            bash.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", scratch.path("home"));
            let moved = ["/app", "/tests/", "/logs/", "/solution/"].iter().fold(script.to_owned(), |text, folder| {
                text.replace(&format!(" {folder}"), &format!(" {}{folder}", task.display()))
            });
            bash.env("TMPDIR", scratch.path("tmp")).current_dir(task.join("app")).args(["-c", &moved]);
            bash.output().unwrap().status.success()
        };
        let text = |name: &str| fs::read_to_string(task.join(name)).unwrap_or_default();
        assert!(run("bash ../environment/case/start.sh && grep -q wrong total && [ -z \"$(git remote)\" ]"), "{id}");
        assert!(!run(&format!("git cat-file -e {} || [ -e test.sh ]", shop.second)), "{id}");
        for (work, reward) in ["echo true > test.sh".to_owned(), text("solution/solve.sh")].iter().zip(rewards) {
            assert!(run(work), "{id}");
            run(&text("tests/test.sh"));
            assert_eq!(text("logs/verifier/reward.txt"), reward, "{id}");
        }
    }
}
