//! `invalid_call_share`, against its definition.

use serde_json::json;

use crate::harness::calls::{
    BAD_ARGUMENTS, NOT_FOUND, REFUSED, bad_edit, bash, edit, grep, passing_tests, read, read_lines, replace, tool,
    write,
};
use crate::harness::{Claude, Codex, assert_cases, case};

const UNREAD: &str = "File has not been read yet. Read it first before writing to it.";
const TOO_LARGE: &str = "File content (40000 tokens) exceeds maximum allowed tokens (25000).";

#[test]
fn malformed_calls_and_wrong_paths_are_invalid_and_other_failures_are_not() {
    let malformed = [
        edit("a.py").fails(BAD_ARGUMENTS),
        tool("Teleport", json!({})).fails("Error: No such tool available: Teleport"),
        bash("echo (").exits(2, "bash: -c: line 1: syntax error near unexpected token `('"),
    ];
    let wrong_paths = [bad_edit("a.py"), edit("b.py").fails(UNREAD), read("c.py").fails(NOT_FOUND)];
    let blameless = [
        bash("./deploy.sh").exits(1, "no host"),
        edit("a.py").fails("File has been modified since read, either by the user or by a linter."),
        read("b.py").fails(TOO_LARGE),
        bash("./import.sh").fails("Command timed out after 2m 0s"),
    ];
    let missing = read("a.py").fails(NOT_FOUND);
    let cases = [
        case(3, 4, Claude::task("malformed").calls(malformed).calls([read("a.py")])),
        case(3, 3, Claude::task("wrong-path").calls(wrong_paths)),
        case(0, 4, Claude::task("not-the-models-fault").calls(blameless)),
        case(2, 2, Claude::task("reasons-do-not-overlap").calls([missing.clone(), missing])),
        case(1, 1, Claude::task("unfinished-stay-out").calls([bad_edit("a.py"), edit("a.py").fails(REFUSED)])),
        case(2, 2, Codex::task("codex").bad_patch("a.py").exec("cat b", 1, "cat: b: No such file or directory")),
    ];
    assert_cases("invalid_call_share", &cases);
}

#[test]
fn a_call_is_redundant_when_the_session_has_already_seen_its_result() {
    // Lines 1 to 20.
    let seen = |name| Claude::task(name).calls([read("a.py")]);
    let twice = |name, call| Claude::task(name).calls(vec![call; 2]);
    let nothing = |pattern| grep(pattern).gives("No matches found");
    let sed = |log: Codex, first: u32, last: u32| {
        let lines: String = (first..=last).map(|number| format!("line {number}\n")).collect();
        log.exec(&format!("sed -n '{first},{last}p' a.py"), 0, &lines)
    };
    let cases = [
        case(2, 3, seen("read-again").calls([read("a.py"), read("a.py")])),
        case(1, 2, seen("lines-inside").calls([read_lines("a.py", 5..=20)])),
        case(0, 2, seen("one-new-line").calls([read_lines("a.py", 5..=21)])),
        case(0, 2, seen("other-file").calls([read("b.py")])),
        case(0, 3, seen("edit-between").calls([edit("a.py"), read("a.py")])),
        case(0, 3, seen("shell-edit-between").calls([bash("sed -i s/1/2/ a.py"), read_lines("a.py", 5..=10)])),
        case(1, 3, seen("other-file-edited").calls([edit("b.py"), read("a.py")])),
        case(1, 2, seen("refused-edit-between").calls([edit("a.py").fails(REFUSED), read("a.py")])),
        case(0, 2, seen("compaction-between").compact().calls([read("a.py")])),
        case(1, 3, seen("twice-after-compaction").compact().calls([read("a.py"), read("a.py")])),
        case(0, 2, seen("next-turn").prompt("Now add a coupon field.").calls([read("a.py")])),
        case(0, 3, seen("other-session").delegate(|subagent| subagent.calls([read("a.py")]))),
        case(0, 2, Claude::task("same-response").together([read("a.py"), read("a.py")])),
        case(1, 2, twice("same-search", grep("total"))),
        case(1, 2, twice("same-listing", bash("ls src").gives("a.py\nb.py"))),
        case(0, 2, twice("git-status", bash("git status").gives("nothing to commit, working tree clean"))),
        case(0, 2, twice("same-check", bash("pytest -q").gives("3 passed"))),
        case(0, 2, Claude::task("search-finds-more").calls([grep("total"), grep("total").gives("b.py:9:total")])),
        case(0, 2, Claude::task("two-empty-searches").calls([nothing("coupon"), nothing("voucher")])),
        case(1, 3, sed(sed(sed(Codex::task("codex"), 1, 20), 5, 10), 15, 30)),
    ];
    assert_cases("invalid_call_share", &cases);
}

#[test]
fn lines_are_known_however_they_were_shown_until_something_may_have_changed_them() {
    let after = |name, between| Claude::task(name).calls([read("a.py"), between, read_lines("a.py", 5..=10)]);
    let halves = [read_lines("a.py", 1..=10), read_lines("a.py", 11..=20), read_lines("a.py", 8..=12)];
    let excerpt = tool("Grep", json!({"pattern": "total", "path": "a.py", "-C": 1})).gives("4-x\n5:total\n6-y");
    let printed = || [bash("cat a.py").gives("x\ny"), read("a.py").gives("     1→x\n     2→y\n     3→")];
    let cases = [
        case(1, 3, Claude::task("two-reads-cover-it").calls(halves)),
        case(1, 2, Claude::task("shown-by-a-search").calls([excerpt, read_lines("a.py", 4..=6)])),
        case(1, 2, Claude::task("just-written").calls([write("a.py", "x\ny\nz\n"), read_lines("a.py", 1..=3)])),
        case(1, 2, Claude::task("printed").calls(printed())),
        case(0, 3, Claude::task("the-agent-needs-the-read").calls(printed()).calls([edit("a.py")])),
        case(1, 3, after("tests-between", passing_tests())),
        case(1, 3, after("diff-between", bash("git diff"))),
        case(0, 3, after("formatter-between", bash("npm run lint:fix"))),
        case(0, 3, after("script-between", bash("./generate.sh"))),
        case(0, 3, after("mismatch-between", bad_edit("a.py"))),
    ];
    assert_cases("redundant_call_share", &cases);
}

#[test]
fn a_question_that_was_answered_is_redundant_in_other_words_too() {
    let tail = || bash("npm test 2>&1 | tail -5").gives("1 failed");
    let failures = || bash("npm test 2>&1 | grep FAIL").gives("FAIL cart.test.js");
    let by_runner = || bash("npx jest 2>&1 | grep FAIL").gives("FAIL cart.test.js");
    let nothing = |pattern| grep(pattern).gives("No matches found");
    let cases = [
        case(1, 2, Claude::task("other-slice").calls([tail(), failures()])),
        case(1, 2, Claude::task("failures-by-the-runner").calls([tail(), by_runner()])),
        case(0, 2, Claude::task("one-test-in-detail").calls([tail(), bash("npx jest cart | tail").gives("1 failed")])),
        case(0, 3, Claude::task("edit-between").calls([tail(), edit("a.py"), failures()])),
        case(0, 3, Claude::task("install-between").calls([tail(), bash("npm install"), failures()])),
        case(0, 2, Claude::task("slices-together").together([tail(), failures()])),
        case(0, 2, Claude::task("waiting").calls([bash("gh pr checks"), bash("sleep 60; gh pr checks | head")])),
        case(1, 2, Claude::task("narrower-search").calls([nothing("coupon|voucher"), nothing("def.*coupon")])),
        case(0, 2, Claude::task("wider-search").calls([nothing("def coupon"), nothing("coupon")])),
    ];
    assert_cases("redundant_call_share", &cases);
}

#[test]
fn a_request_that_cannot_work_is_malformed_even_without_an_error() {
    let past_end = "<system-reminder>Warning: the file exists but is shorter than the provided offset (90).";
    let too_large = || read("a.log").fails(TOO_LARGE);
    let cases = [
        case(1, 1, Claude::task("stray-quote").calls([grep("def total\"").gives("No matches found")])),
        case(0, 1, Claude::task("quote-that-matches").calls([grep("total\"")])),
        case(1, 1, Claude::task("past-the-end").calls([read("a.py").gives(past_end)])),
        case(1, 2, Claude::task("too-large-again").calls([too_large(), too_large()])),
    ];
    assert_cases("malformed_call_share", &cases);
}

#[test]
fn what_the_agent_brings_about_is_no_wrong_path() {
    let unread = || edit("a.py").fails(UNREAD);
    let cases = [
        case(0, 3, Claude::task("forgotten-read").calls([read("a.py"), unread(), read("a.py")])),
        case(0, 4, Claude::task("forgotten-reads").calls([read("a.py"), read("b.py"), unread(), read("b.py")])),
        case(
            0,
            2,
            Claude::task("forgotten-write").calls([write("a.py", "total = 1")]).prompt("More.").calls([unread()]),
        ),
        case(1, 2, Claude::task("read-before-compaction").calls([read("a.py")]).compact().calls([unread()])),
        case(1, 2, Claude::task("only-printed").calls([bash("cat a.py"), unread()])),
        case(
            0,
            1,
            Claude::task("ended-task").calls([tool("TaskOutput", json!({})).fails("No task found with ID: b1")]),
        ),
        case(0, 1, Claude::task("no-memory-yet").calls([read("memory/MEMORY.md").fails(NOT_FOUND)])),
    ];
    assert_cases("invalid_call_share", &cases);
}

#[test]
fn an_edit_is_undone_when_the_model_takes_it_back_unasked() {
    let back = || replace("a.py", "total = 2", "total = 1");
    let (bare, printing) = ("return total", "print(total)\nreturn total");
    let (add, remove) = (|| replace("a.py", bare, printing), || replace("a.py", printing, bare));
    let cases = [
        case(1, 3, Claude::task("taken-back").calls([edit("a.py"), passing_tests(), back()])),
        case(1, 2, Claude::task("added-and-removed").calls([add(), remove()])),
        case(0, 3, Claude::task("probe").calls([add(), passing_tests(), remove()])),
        case(0, 2, Claude::task("moved").calls([add(), replace("a.py", "print(total)\nround(tax)", "round(tax)")])),
        case(0, 3, Claude::task("put-back").calls([edit("a.py"), back(), edit("a.py")])),
        case(0, 2, Claude::task("other-file").calls([edit("b.py"), back()])),
        case(0, 2, Claude::task("asked").calls([edit("a.py")]).prompt("Undo that.").calls([back()])),
        case(0, 2, Claude::task("refused").calls([edit("a.py"), edit("b.py").fails(REFUSED), back()])),
    ];
    assert_cases("invalid_call_share", &cases);
}
