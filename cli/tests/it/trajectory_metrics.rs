//! The metrics of a turn's course, against their definitions.

use serde_json::json;

use crate::harness::calls::{
    Call, bash, edit, failing_script, failing_tests, passing_tests, read, read_lines, tool, write,
};
use crate::harness::{Claude, Scratch, assert_cases, case, fields};

#[test]
fn context_overload_rate_is_over_1200_lines_before_the_first_edit() {
    let cases = [
        case(
            1,
            1,
            Claude::task("over").calls([read_lines("a.py", 1..=600), read_lines("b.py", 1..=601), edit("a.py")]),
        ),
        case(0, 1, Claude::task("at-the-limit").calls([read_lines("a.py", 1..=1200), edit("a.py")])),
        case(0, 1, Claude::task("read-later").calls([edit("a.py"), read_lines("b.py", 1..=1300), edit("b.py")])),
        case(
            0,
            1,
            Claude::task("delegated")
                .delegate(|helper| helper.calls([read_lines("b.py", 1..=1300)]))
                .calls([edit("a.py")]),
        ),
        case(0, 0, Claude::task("no-edit").calls([read_lines("a.py", 1..=1300)])),
    ];
    assert_cases("context_overload_rate", &cases);
}

#[test]
fn precheck_pass_rate_is_the_first_check_after_an_edit() {
    let cases = [
        case(1, 1, Claude::task("reproduced").calls([failing_tests(), edit("a.py"), passing_tests()])),
        case(0, 1, Claude::task("second-try").calls([edit("a.py"), failing_tests(), edit("a.py"), passing_tests()])),
        case(1, 1, Claude::task("notes-first").calls([edit("a.md"), failing_tests(), edit("a.py"), passing_tests()])),
        case(0, 0, Claude::task("unchecked").calls([passing_tests(), edit("a.py")])),
        case(0, 0, Claude::task("hidden").calls([edit("a.py"), bash("pytest -q | grep cart")])),
    ];
    assert_cases("precheck_pass_rate", &cases);
}

#[test]
fn blind_edit_rate_is_existing_files_not_read_first() {
    let unread = || edit("a.py").fails("File has not been read yet. Read it first before writing to it.");
    let cases = [
        case(
            1,
            2,
            Claude::task("one-of-two").calls([read("a.py"), edit("a.py"), edit("b.py"), edit("b.py"), read("b.py")]),
        ),
        case(1, 1, Claude::task("made-to-read").calls([unread(), read("a.py"), edit("a.py")])),
        case(0, 1, Claude::task("earlier-turn").calls([bash("cat a.py")]).prompt("Go on.").calls([edit("a.py")])),
        case(0, 0, Claude::task("own-file").calls([write("a.py", "total = 1"), edit("a.py")])),
        case(0, 0, Claude::task("compound").calls([bash("cat a.py && git status"), edit("a.py")])),
    ];
    assert_cases("blind_edit_rate", &cases);
}

#[test]
fn unverified_finish_rate_is_no_check_after_the_last_edit() {
    let cases = [
        case(1, 1, Claude::task("edit-last").calls([edit("a.py"), passing_tests(), edit("a.py"), bash("git status")])),
        case(0, 1, Claude::task("red").calls([edit("a.py"), failing_tests()])),
        case(0, 1, Claude::task("one-call").calls([bash("sed -i s/1/2/ a.py && pytest -q")])),
        case(0, 1, Claude::task("scratch-file").calls([edit("a.py"), passing_tests(), write("/tmp/message", "Fix")])),
        case(0, 1, Claude::task("notes-last").calls([edit("a.py"), passing_tests(), edit("README.md")])),
        case(0, 0, Claude::task("prose").calls(["specs/a.md", "LICENSE", ".gitignore", "notes.txt"].map(edit))),
        case(1, 1, Claude::task("read-by-a-build").calls([edit("requirements-dev.txt")])),
        case(1, 1, Claude::task("fixture").calls([edit("tests/expected.txt")])),
        case(0, 0, Claude::task("interrupted").calls([edit("a.py")]).prompt("[Request interrupted by user]")),
        case(0, 0, Claude::task("no-edit").calls([read("a.py")])),
    ];
    assert_cases("unverified_finish_rate", &cases);
}

#[test]
fn loop_rate_is_three_equal_calls_with_no_progress_between() {
    let apart = |name, call: Call, [first, second]: [Call; 2]| {
        Claude::task(name).calls([call.clone(), first, call.clone(), second, call])
    };
    let checked = |log: Claude| log.delegate(|helper| helper.say("Done.")).calls([failing_tests()]);
    let poll = || tool("BashOutput", json!({"bash_id": "1"}));
    let cases = [
        case(1, 1, Claude::task("stuck").calls([failing_script(), failing_script(), read("a.py"), failing_script()])),
        case(0, 1, Claude::task("twice").calls([failing_script(), failing_script()])),
        case(0, 1, Claude::task("mending").calls([failing_tests(), failing_tests(), edit("a.py"), failing_tests()])),
        case(0, 1, Claude::task("new-result").calls([failing_tests(), failing_tests(), passing_tests()])),
        case(0, 1, Claude::task("one-response").together([read("a.py"), read("a.py"), read("a.py")])),
        case(0, 1, Claude::task("waiting").calls([poll(), poll(), poll()])),
        case(0, 1, Claude::task("polling").calls(vec![bash("sleep 20 && gh pr checks").exits(8, "pending"); 3])),
        case(0, 1, apart("paused", failing_script(), [bash("sleep 20"), bash("sleep 20")])),
        case(0, 1, apart("remedies", failing_script(), [bash("git pull"), bash("docker compose up -d")])),
        case(1, 1, apart("pondering", failing_script(), [1, 2].map(|step| tool("think", json!({"step": step}))))),
        case(0, 1, Claude::task("paging").calls(vec![tool("mcp__web__press_key", json!({"key": "End"})); 3])),
        case(0, 1, apart("going-back", read("plan.yaml"), [read("a.py"), read("b.py")])),
        case(1, 1, apart("in-circles", read("a.py"), [read("b.py"), read("b.py")]).calls([read("a.py")])),
        case(0, 1, checked(checked(checked(Claude::task("after-helpers"))))),
    ];
    assert_cases("loop_rate", &cases);
}

/// Ten calls: three fail in a loop, one read is redundant, one of two files is unread, and the tests fail.
fn rough_turn() -> Claude {
    Claude::task("rough")
        .calls([read("a.py"), read("a.py"), failing_script(), failing_script(), failing_script()])
        .calls([edit("a.py"), edit("b.py"), read("c.py"), read("d.py"), failing_tests()])
}

#[test]
fn trajectory_score_shows_its_parts() {
    let answer = Scratch::with([rough_turn()]).run(&["metric", "trajectory_score"]);
    let parts = "part_success part_progress part_economy part_grounding part_verification value";
    assert_eq!(fields(&answer["rows"][0], parts), json!([21.0, 16.0, 13.5, 5.0, 10.0, 65.5]));
}

#[test]
fn trajectory_score_does_not_fall_with_length() {
    let piece = |number: u32| {
        let path = format!("part{number}.py");
        [read(&path), failing_script(), edit(&path), edit(&path), passing_tests()]
    };
    let cases = [
        case(94, 1, Claude::task("short").calls(piece(0))),
        case(94, 1, Claude::task("long").calls((0..20).flat_map(piece))),
        case(75, 1, Claude::task("unchecked").calls([read("a.py"), edit("a.py")])),
        case(100, 1, Claude::task("prose").calls([read("a.md"), edit("a.md")])),
        case(100, 1, Claude::task("question").calls([read("a.py")])),
        case(0, 0, Claude::task("no-results").calls([read("a.py"), read("b.py").unanswered()])),
    ];
    assert_cases("trajectory_score", &cases);
}
