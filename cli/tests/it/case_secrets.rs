//! No secret reaches a case or an export, from a log or from a person, and a case that was masked says so.

use std::fs;

use serde_json::json;

use crate::cases::set_in;
use crate::harness::calls::bash;
use crate::harness::{Claude, Scratch, fields, rows};

fn token() -> String {
    format!("ghp_{}", "aB3dE5gH7jK9".repeat(3))
}

#[test]
fn a_case_takes_no_secret_and_says_that_its_prompt_was_masked() {
    let token = token();
    let check = format!("GH={token} pytest -q --github {token}");
    let session = Claude::new("shop").prompt(&format!("Fix the release script so that it pushes with {token}"));
    let session = session.calls([bash(&check).gives("3 passed in 0.10s")]);
    let id = session.log.id.clone();
    let scratch = Scratch::with([session]);

    assert!(scratch.refusal(&["cases", "add", &id, "--check", &check]).1.contains("the check holds a secret"));
    let added = scratch.run(&["cases", "add", &id, "--expected", &format!("It signs in with {token}")]);
    assert_eq!(rows(&added)[0]["masked"], json!(["prompt", "expected"]));
    let case = set_in(&scratch, "evalset.jsonl").remove(0);
    assert_eq!(fields(&case, "check masked"), json!([null, ["prompt", "expected"]]));

    let label = ["cases", "label", case["id"].as_str().unwrap()];
    let remote = format!("https://ann:{token}@example.com/shop.git");
    for typed in [["--check", check.as_str()], ["--repository", remote.as_str()]] {
        let (_, message) = scratch.refusal(&[&label[..], &typed[..]].concat());
        assert!(message.contains("holds a secret") && !message.contains(&token), "{message}");
    }
    let pitfall = format!("It printed {token}");
    scratch.run(&[&label[..], &["--pitfall", pitfall.as_str(), "--expected", "It pushes."][..]].concat());
    assert!(!fs::read_to_string(scratch.path("evalset.jsonl")).unwrap().contains(&token));
    assert_eq!(set_in(&scratch, "evalset.jsonl")[0]["masked"], json!(["prompt"]));
    let status = scratch.run(&["cases", "status"]);
    assert!(status["summary"]["masked"] == 1 && rows(&status)[0]["masked"] == json!(["prompt"]), "{status}");
}

#[test]
fn an_export_masks_what_was_written_by_hand() {
    let (scratch, token) = (Scratch::new(), token());
    let case = json!({
        "id": "own", "prompt": token, "earlier_prompts": [token], "check": format!("push {token}"), "expected": token,
        "repository": "https://example.com/shop.git", "commit": "abc1234", "pitfalls": [token], "reference_diff": token,
        "expected_calls": [{"target": token, "arguments": {"with": [token]}}], "source": {"note": token},
        "rubric": format!("The person said: \"{token}\""), "interface": [token], "flags": [token], "setup": token,
        "assertions": [{"expect": "must", "subject": "run", "pattern": token}], "start_patch": token,
    });
    scratch.write("evalset.jsonl", format!("{case}\n"));
    assert!(scratch.refusal(&["cases", "export", "--to", "harbor", "--out", "none"]).1.contains("left out: own"));
    for to in ["inspect", "promptfoo", "langfuse", "csv", "harbor"] {
        let answer = scratch.run(&["cases", "export", "--to", to, "--incomplete", "--out", &format!("out/{to}")]);
        assert!(answer["warnings"].to_string().contains("may change the task: own"), "{answer}");
    }
    let files = scratch.files("out");
    assert!(files.len() > 5);
    for (path, bytes) in files {
        assert!(!String::from_utf8_lossy(&bytes).contains(&token), "{path:?}");
    }
}
