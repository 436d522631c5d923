//! `show` leads from any id to the session's replay.

use serde_json::{Value, json};

use crate::harness::calls::{MISMATCH, bad_edit, edit, grep, read};
use crate::harness::{Claude, Scratch, fields, rows};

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
