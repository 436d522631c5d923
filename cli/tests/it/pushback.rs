//! When a person objects to a turn's work, and whose turn that counts against.

use serde_json::{Value, json};

use crate::harness::calls::{REFUSED, edit};
use crate::harness::events::{prompt, response, session};
use crate::harness::{Claude, Scratch, assert_cases, case, fractions};

const WRONG: &str = "No, that's wrong. Keep the old rounding.";

fn typed_mid_turn(text: &str) -> Value {
    json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": text}})
}

#[test]
fn pushback_rate() {
    let begun = |name| Claude::task(name).calls([edit("a.py")]);
    let reason = format!("{REFUSED} To tell you how to proceed, the user said:\nThat file is generated.");
    let trial = json!({"kind": "session", "run_id": "r", "case_id": "c"});
    assert_cases(
        "pushback_rate",
        &[
            case(0, 1, begun("one-turn")),
            case(0, 2, begun("moved-on").prompt("Update the README.").say("Done.")),
            case(1, 2, begun("corrected").prompt(WRONG).say("Done.")),
            case(1, 1, begun("never-answered").prompt(WRONG)),
            case(1, 1, begun("steered").row(typed_mid_turn(WRONG)).say("Done.")),
            case(0, 1, begun("added-to").row(typed_mid_turn("Update the README.")).say("Done.")),
            case(1, 1, begun("refused-with-a-reason").calls([edit("b.py").fails(&reason)])),
            case(0, 1, begun("refused").calls([edit("b.py").fails(REFUSED)])),
            case(1, 2, begun("twice").calls([edit("b.py").fails(&reason)]).prompt(WRONG).say("Done.")),
            case(0, 1, Claude::new("first-prompt").prompt("It still fails.").say("Done.")),
            case(0, 0, session("no-text", [json!({"kind": "prompt"}), response(1000, 0, 100)])),
            case(0, 0, session("trial", [trial, prompt(), response(1000, 0, 100)])),
        ],
    );
}

#[test]
fn pushback_is_charged_to_the_model_that_drew_it() {
    let log = Claude::task("switched").say("Done.").prompt("It still fails.").model("borealis").say("Done.");
    let scratch = Scratch::with([log]);
    assert_eq!(scratch.metric("pushback_rate", "model", &[]), fractions([("atlas", 1, 1), ("borealis", 0, 1)]));
    assert_eq!(
        scratch.sql("select pushback, is_correction, drew_pushback from turns order by turn_number"),
        json!([[null, false, true], ["failure_report", true, false]])
    );
}
