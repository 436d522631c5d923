//! `show` leads from any id to the session's replay.

use serde_json::{Value, json};

use crate::harness::calls::{MISMATCH, bad_edit, edit, grep, read};
use crate::harness::{Claude, Scratch, events, fields, rows};

#[test]
fn any_id_of_a_session_replays_it() {
    let log = Claude::task("shop")
        .calls([read("a.py"), read("a.py"), bad_edit("a.py"), edit("a.py")])
        .delegate(|subagent| subagent.calls([grep("total")]))
        .say("The total is fixed.");
    let id = log.log.id.clone();
    let scratch = Scratch::with([log, Claude::task("other").calls([edit("b.py")])]);

    let replay = scratch.run(&["show", &id]);
    assert_eq!(fields(&replay["summary"], "session_id found project"), json!([id, id, "shop"]));
    let steps = rows(&replay);
    assert_eq!(fields(&steps[0], "step text"), json!(["prompt", "Fix the cart total."]));
    assert_eq!(fields(steps.last().unwrap(), "step text"), json!(["response", "The total is fixed."]));
    let calls: Vec<&Value> = steps.iter().filter(|step| step["step"] == "call").collect();
    let expected = json!([
        ["Read", "ok", 0],
        ["Read", "ok", 0],
        ["Edit", "failed", 0],
        ["Edit", "ok", 0],
        ["Agent", "ok", 0],
        ["Grep", "ok", 1]
    ]);
    assert_eq!(calls.iter().map(|call| fields(call, "tool status depth")).collect::<Value>(), expected);
    assert_eq!(fields(calls[2], "error_class result"), json!(["edit_mismatch", MISMATCH]));
    let marked = |mark: &str| calls.iter().position(|call| call["marks"].as_array().unwrap().contains(&json!(mark)));
    assert_eq!([marked("redundant"), marked("retry")], [Some(1), Some(3)]);

    let [turn, call] = ["turn_id", "call_id"].map(|field| calls[1][field].as_str().unwrap());
    for (given, found) in [(&id[..8], &*id), (turn, turn), (call, call), (&call[..10], call)] {
        let shown = scratch.run(&["show", given]);
        assert_eq!(fields(&shown["summary"], "session_id found"), json!([id, found]), "{given}");
        assert!(rows(&shown).contains(calls[1]), "{given}");
    }
    let of_subagent = scratch.run(&["show", calls[5]["call_id"].as_str().unwrap()]);
    assert_eq!(of_subagent["summary"]["root_session_id"], id);
    assert!(scratch.refusal(&["show", "no-such-id"]).1.contains("no-such-id"));
}

#[test]
fn a_trial_shows_its_verdict_its_totals_and_each_exit_code() {
    let log = events::session(
        "shop",
        [
            json!({"kind": "session", "run_id": "nightly", "case_id": "cart"}),
            events::prompt(),
            events::response(100, 0, 10),
            json!({"kind": "tool_call", "tool": "bash", "arguments": {"command": "./sum"}, "exit_code": 3}),
            events::response(200, 0, 20),
            json!({"kind": "outcome", "passed": false, "score": 0.25}),
        ],
    );
    let id = log.id.clone();
    let scratch = Scratch::with([log]);

    let summary = &scratch.run(&["show", &id])["summary"];
    let about = fields(summary, "passed score tool_calls input_tokens output_tokens are_tokens_whole");
    assert_eq!(about, json!([false, 0.25, 1, 300, 30, true]));
    let printed = scratch.printed("table", &["show", &id]);
    assert!(printed.contains("The trial failed, with a score of 0.25.") && printed.contains("exit 3"), "{printed}");
}

#[test]
fn a_search_says_what_it_found() {
    // In lower case each of these letters becomes two.
    let (before, after) = ("İ".repeat(200), "z".repeat(200));
    let log = Claude::task("shop").say("Done.").prompt(&format!("{before} the VAT\nis wrong {after}")).say("Done.");
    let id = log.log.id.clone();
    let scratch = Scratch::with([log]);

    let found = scratch.run(&["sessions", "vat"])["rows"][0].clone();
    let excerpt = format!("…{} the VAT is wrong {}…", "İ".repeat(35), "z".repeat(87));
    assert_eq!(fields(&found, "prompt matched_in match"), json!(["Fix the cart total.", "prompt", excerpt]));
    let replay = scratch.run(&["show", &id]);
    let step = rows(&replay).iter().rfind(|step| step["step"] == "prompt").unwrap();
    assert_eq!(fields(&found, "match_turn_id match_seq"), fields(step, "turn_id seq"));
    assert!(scratch.printed("table", &["sessions", "vat"]).contains("VAT"));
    assert_eq!(fields(&scratch.run(&["sessions", &id[..8]])["rows"][0], "matched_in match"), json!(["id", id]));
}

#[test]
fn a_title_is_the_persons_words_without_a_tools_preamble() {
    let prompt = format!("<editor_notes>{}</editor_notes>\n\nMend the tax:\n\nit is doubled.", "Be brief. ".repeat(50));
    let log = events::session("shop", [json!({"kind": "prompt", "text": prompt}), events::response(100, 0, 10)]);
    let id = log.id.clone();
    let scratch = Scratch::with([log]);

    let words = "Mend the tax:\n\nit is doubled.";
    assert_eq!(scratch.run(&["sessions"])["rows"][0]["prompt"], words);
    assert!(scratch.printed("table", &["sessions"]).contains("Mend the tax: it is doubled."));
    assert_eq!(fields(&scratch.run(&["show", &id])["rows"][0], "text own_words"), json!([prompt, words]));
    assert!(!scratch.printed("table", &["show", &id]).contains("Be brief."));
}
