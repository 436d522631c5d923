//! `retry_rate` and `recovery_rate`, against their definitions.

use serde_json::json;

use crate::harness::calls::{BAD_ARGUMENTS, Call, NOT_FOUND, REFUSED, bad_edit, bash, edit, grep, read, tool};
use crate::harness::{Claude, Codex, assert_cases, case};

/// Two calls with this many searches between them.
fn apart(name: &str, first: Call, between: usize, last: Call) -> Claude {
    Claude::task(name).calls([first]).calls((0..between).map(|index| grep(&format!("word{index}")))).calls([last])
}

#[test]
fn retry_rate_is_retried_over_failed_calls() {
    let missing = || read("carts.py").fails(NOT_FOUND);
    let malformed = || edit("a.py").fails(BAD_ARGUMENTS);
    let deploy = || bash("./deploy.sh").exits(1, "no host");
    let no_script = || bash("bun run typecheck").exits(127, "/bin/bash: tsc: command not found");
    let failed = |name| Claude::task(name).calls([bad_edit("a.py")]);
    let cases = [
        case(1, 1, failed("read-between").calls([read("a.py"), edit("a.py")])),
        case(0, 1, failed("given-up")),
        case(0, 1, failed("other-target").calls([edit("b.py")])),
        case(0, 1, failed("other-kind").calls([read("a.py")])),
        case(1, 1, failed("other-tool-of-the-kind").calls([bash("sed -i s/1/2/ a.py")])),
        case(0, 1, failed("next-turn").prompt("Try again.").calls([edit("a.py")])),
        case(0, 1, failed("other-session").delegate(|subagent| subagent.calls([edit("a.py")]))),
        case(1, 1, failed("retry-is-refused").calls([edit("a.py").fails(REFUSED)])),
        case(1, 2, failed("fails-again").calls([bad_edit("a.py")])),
        case(2, 2, failed("chain").calls([bad_edit("a.py"), edit("a.py")])),
        case(1, 1, apart("tenth-call", bad_edit("a.py"), 9, edit("a.py"))),
        case(0, 1, apart("eleventh-call", bad_edit("a.py"), 10, edit("a.py"))),
        case(1, 1, apart("not-found-tenth-call", missing(), 9, read("cart.py"))),
        case(0, 1, apart("not-found-eleventh-call", missing(), 10, read("cart.py"))),
        case(1, 1, apart("not-found-same-target-later", missing(), 9, read("carts.py"))),
        case(1, 1, apart("bad-arguments-third-call", malformed(), 2, edit("b.py"))),
        case(0, 1, apart("bad-arguments-fourth-call", malformed(), 3, edit("b.py"))),
        case(1, 1, apart("same-program", deploy(), 0, bash("HOST=a ./deploy.sh --force"))),
        case(1, 1, apart("other-runner", no_script(), 0, bash("npx tsc -p web"))),
        case(0, 1, apart("other-sort-of-check", no_script(), 0, bash("pytest"))),
        case(0, 1, apart("other-program", deploy(), 0, bash("./rollback.sh"))),
        case(0, 1, Claude::task("same-response").together([bad_edit("a.py"), edit("a.py")])),
        case(0, 1, Claude::task("not-found-same-response").together([missing(), read("cart.py")])),
        case(1, 1, Claude::task("past-a-sibling").together([bad_edit("a.py"), edit("a.py")]).calls([edit("a.py")])),
        case(0, 0, Claude::task("refusal-is-no-failure").calls([edit("a.py").fails(REFUSED), edit("a.py")])),
        case(1, 1, Codex::task("codex").bad_patch("a.py").exec("cat a.py", 0, "total = 1").patch("a.py")),
    ];
    assert_cases("retry_rate", &cases);
}

#[test]
fn a_missing_file_is_retried_by_the_one_that_was_meant() {
    let missing = |name| Claude::task(name).calls([read("lib/cart.py").fails(NOT_FOUND)]);
    let cases = [
        case(1, 1, missing("other-folder").calls([read("tax.py"), read("src/cart.py")])),
        case(1, 1, missing("other-ending").calls([read("lib/cart.pyi")])),
        case(1, 1, missing("like-name").calls([read("lib/shopping_cart.py")])),
        case(1, 1, missing("found-beside-it").calls([bash("ls lib"), read("lib/basket.py")])),
        case(1, 1, apart("inside-the-folder", read("lib").fails("EISDIR: illegal operation"), 0, read("lib/a.py"))),
        case(0, 1, missing("beside-it-unsought").calls([read("lib/tax.py")])),
        case(0, 1, missing("moved-on").calls([grep("tax"), read("src/tax.py"), read("lib/basket.py")])),
    ];
    assert_cases("retry_rate", &cases);
}

#[test]
fn a_retry_is_after_the_same_thing_and_not_only_with_the_same_tool() {
    let tried = |name, first: &str, then: &str| Claude::task(name).calls([bash(first).exits(1, "no"), bash(then)]);
    let reply = |address: &str, text: &str| format!("gh api repos/a/b/{address}/replies -f body='{text}'");
    let no_folder = || grep("def total").fails("Path does not exist: lib");
    let file = |server, title: &str| tool(server, json!({"title": title}));
    let refused = || file("mcp__tracker__file", "Tax").fails("no such team");
    let cases = [
        case(1, 1, tried("other-address", &reply("9", "Done."), &reply("7/9", "Done."))),
        case(0, 1, tried("asks-why", &reply("9", "Done."), "gh api repos/a/b/pulls --paginate")),
        case(
            1,
            1,
            tried("the-part-that-failed", "git add -A && git commit -m 'Round the tax' && git push", "git push"),
        ),
        case(1, 1, tried("prepared-first", "./serve.sh --port 80", "pkill serve; cd app && ./serve.sh --port 80")),
        case(0, 1, tried("other-job", "vault run -- npm run deploy", "vault projects --json")),
        case(1, 1, tried("renamed-task", "npm run generate:schema", "npm run docs:schema")),
        case(0, 1, tried("other-task", "npm run deploy", "npm run clean")),
        case(0, 1, tried("asks-where", "cd app && ./serve.sh", "pwd")),
        case(1, 1, Claude::task("pattern-by-shell").calls([no_folder(), bash("rg 'def total.*' src")])),
        case(0, 1, Claude::task("other-pattern").calls([no_folder(), grep("class Coupon")])),
        case(1, 1, apart("same-tool-soon", refused(), 2, file("mcp__tracker__file", "Taxes"))),
        case(0, 1, apart("same-tool-later", refused(), 3, file("mcp__tracker__file", "Coupons"))),
        case(1, 1, apart("other-server", refused(), 3, file("mcp__tracker-local__file", "Tax"))),
    ];
    assert_cases("retry_rate", &cases);
}

#[test]
fn recovery_rate_is_chains_that_ended_well_over_chains_that_ended() {
    let failed = |name| Claude::task(name).calls([bad_edit("a.py")]);
    let cases = [
        case(1, 1, failed("first-retry").calls([edit("a.py")])),
        case(1, 1, failed("a-long-chain-counts-once").calls([bad_edit("a.py"), bad_edit("a.py"), edit("a.py")])),
        case(0, 1, failed("never-recovers").calls([bad_edit("a.py"), bad_edit("a.py")])),
        case(0, 0, failed("no-retry-no-chain")),
        case(0, 0, failed("ends-refused").calls([bad_edit("a.py"), edit("a.py").fails(REFUSED)])),
        case(0, 0, failed("ends-unknown").calls([edit("a.py").unanswered()])),
        case(2, 2, failed("success-ends-a-chain").calls([edit("a.py"), bad_edit("a.py"), edit("a.py")])),
        case(1, 2, failed("interleaved").calls([bad_edit("b.py"), edit("a.py"), bad_edit("b.py")])),
        case(0, 1, failed("turn-ends-a-chain").calls([bad_edit("a.py")]).prompt("Try again.").calls([edit("a.py")])),
        case(1, 1, Codex::task("codex").bad_patch("a.py").bad_patch("a.py").patch("a.py")),
    ];
    assert_cases("recovery_rate", &cases);
}
