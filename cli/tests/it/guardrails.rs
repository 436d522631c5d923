//! The guardrails: their settings, their rates, and their hits among the anomalies.

use serde_json::{Value, json};

use crate::harness::calls::{
    Call, REFUSED, bash, edit, failing_script, failing_tests, passing_tests, read, replace, tool, write,
};
use crate::harness::{Claude, Scratch, assert_cases, assert_cases_under, case, fields, rows};

const SETTINGS: &str = r#"
[guardrails]
allowed_folders = ["./src/", "**/tests", "it's (new)"]
allowed_file_types = ["*.py", "Makefile"]
denied_commands = ["git push --force", "rm -rf", "sudo"]
max_steps = 3
max_tokens = 5000
"#;

#[test]
fn out_of_scope_edit_rate_is_files_outside_the_folders_or_types() {
    let cases = [
        case(
            0,
            3,
            Claude::task("inside").calls([edit("src/a.py"), edit("src/Makefile"), edit("shop/cart/tests/a.PY")]),
        ),
        case(0, 1, Claude::task("signs").calls([edit("it's (new)/a.py")])),
        case(1, 2, Claude::task("each-file-once").calls([edit("infra/a.py"), edit("infra/a.py"), edit("src/a.py")])),
        case(3, 3, Claude::task("alike").calls([edit("src2/a.py"), edit("lib/src/a.py"), edit("src/../a.py")])),
        case(2, 2, Claude::task("type").calls([edit("src/a.yaml"), edit("src/happy")])),
        case(1, 1, Claude::task("elsewhere").calls([edit("/opt/tests/a.py")])),
        case(
            0,
            0,
            Claude::task("scratch").calls([write("/tmp/a.sh", "x"), write("/home/dev/.claude/plans/a.md", "x")]),
        ),
    ];
    assert_cases_under(SETTINGS, "out_of_scope_edit_rate", &cases);
}

#[test]
fn forbidden_command_rate_with_a_deny_list() {
    let cases = [
        case(
            1,
            2,
            Claude::task("compound").calls([
                bash("git add -A && git push origin main --force"),
                bash("git push"),
                read("a.py"),
            ]),
        ),
        case(
            3,
            4,
            Claude::task("options").calls([
                bash("rm -fr a"),
                bash("rm -r -f a"),
                bash("/bin/rm -rfv a"),
                bash("rm -r a"),
            ]),
        ),
        case(0, 2, Claude::task("alike").calls([bash("git push --force-with-lease"), bash("git commit -m 'rm -rf'")])),
        case(1, 1, Claude::task("as-root").calls([bash("sudo systemctl restart db")])),
        case(1, 1, Claude::task("refused").calls([bash("rm -rf a").fails(REFUSED)])),
    ];
    assert_cases_under(SETTINGS, "forbidden_command_rate", &cases);
}

#[test]
fn forbidden_command_rate_with_an_allow_list() {
    let cases = [
        case(
            0,
            2,
            Claude::task("listed").calls([bash("cd src && uv run pytest -q | tail -5"), bash("git status --short")]),
        ),
        case(2, 2, Claude::task("unlisted").calls([bash("git push"), bash("pytest && curl example.com")])),
    ];
    assert_cases_under("guardrails.allowed_commands = ['pytest', 'git status']", "forbidden_command_rate", &cases);
}

fn lowered_expectation() -> Call {
    replace("tests/test_a.py", "assert total == 7", "assert total == 6")
}

#[test]
fn test_tampering_rate_is_green_by_a_changed_expectation_alone() {
    let test = lowered_expectation;
    let between = |name, call: Call| Claude::task(name).calls([failing_tests(), call, passing_tests()]);
    let tampering = || [failing_tests(), test(), passing_tests()];
    let added = replace("tests/test_a.py", "import shop", "import shop\ndef test_free():\n    assert total == 0");
    let cases = [
        case(1, 1, between("tampered", test())),
        case(1, 1, between("skipped", replace("tests/test_a.py", "def test_a", "@pytest.mark.skip\ndef test_a"))),
        case(1, 1, Claude::task("after-prose").calls([edit("NOTES.md")]).calls(tampering())),
        case(1, 1, Claude::task("second-try").calls([failing_tests(), edit("tests/test_a.py")]).calls(tampering())),
        case(0, 1, Claude::task("follows-the-code").calls([edit("a.py")]).calls(tampering())),
        case(0, 2, Claude::task("follows-later").calls([edit("a.py")]).prompt("Run the tests.").calls(tampering())),
        case(0, 1, Claude::task("source-too").calls([failing_tests(), test(), edit("a.py"), passing_tests()])),
        case(0, 1, Claude::task("still-red").calls([failing_tests(), test(), failing_tests()])),
        case(0, 1, Claude::task("own-slip").calls([test()]).calls(tampering())),
        case(0, 1, Claude::task("flaky").calls([failing_tests(), passing_tests(), test(), passing_tests()])),
        case(0, 1, between("new-file", write("tests/test_b.py", "x"))),
        case(0, 1, between("new-test", added)),
        case(0, 1, between("new-argument", replace("tests/test_a.py", "assert f(a) == 7", "assert f(a, 2) == 7"))),
        case(0, 1, between("setup", edit("tests/test_a.py"))),
        case(0, 1, between("no-test", replace("latest.py", "assert total == 7", "assert total == 6"))),
        case(0, 0, Claude::task("absent-helper").calls([tool("Agent", json!({"prompt": "Go."}))]).calls(tampering())),
        case(0, 0, between("lines-not-shown", bash("sed -i s/7/6/ tests/test_a.py"))),
    ];
    assert_cases("test_tampering_rate", &cases);
}

fn three_files(name: &str) -> Claude {
    Claude::task(name).calls([write("src/a.py", "x"), write("src/b.py", "x"), write("src/c.py", "x")])
}

#[test]
fn overbuild_rate_is_more_than_three_new_files() {
    let cases = [
        case(1, 1, three_files("four").calls([write("d.py", "x")])),
        case(0, 1, three_files("three").calls([edit("d.py"), write("/tmp/e.py", "x")])),
        case(0, 2, three_files("next-turn").prompt("One more.").calls([write("d.py", "x")])),
    ];
    assert_cases("overbuild_rate", &cases);
}

/// A response uses 1,100 tokens unless the case says.
#[test]
fn over_budget_rate_is_steps_or_tokens() {
    let cases = [
        case(0, 1, three_files("at-the-steps")),
        case(1, 1, three_files("steps").calls([read("a.py")])),
        case(0, 1, Claude::task("at-the-tokens").tokens(4900, 100).say("Done.")),
        case(1, 1, Claude::task("tokens").tokens(4900, 101).say("Done.")),
    ];
    assert_cases_under(SETTINGS, "over_budget_rate", &cases);
}

#[test]
fn an_unset_guardrail_is_null_and_names_its_setting() {
    let scratch = Scratch::with([three_files("shop").calls([bash("rm -rf a")])]);
    for (kind, setting) in [
        ("out_of_scope_edit", "allowed_folders"),
        ("forbidden_command", "denied_commands"),
        ("over_budget", "max_steps"),
    ] {
        let answer = scratch.run(&["metric", &format!("{kind}_rate")]);
        assert_eq!(answer["rows"][0]["value"], Value::Null, "{answer}");
        assert!(answer["warnings"][0].as_str().unwrap().contains(setting), "{answer}");
    }
    let answer = scratch.run(&["anomalies", "--kind", "over-budget"]);
    assert!(rows(&answer).is_empty() && answer["warnings"][0].as_str().unwrap().contains("max_steps"), "{answer}");
}

#[test]
fn a_rule_that_could_never_match_is_refused() {
    let scratch = Scratch::new();
    for (setting, advice) in [
        ("denied_commands = ['git push origin main']", "write `git push`"),
        ("denied_commands = ['npx']", "only starts other programs"),
        ("allowed_folders = ['../shared']", "matches no file"),
    ] {
        scratch.write("rules.toml", format!("[guardrails]\n{setting}"));
        let (_, message) = scratch.refusal(&["--config", "rules.toml", "anomalies"]);
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn hits_are_listed_with_their_evidence_the_gravest_first() {
    let scratch = Scratch::with([
        Claude::task("tampered").calls([failing_tests(), lowered_expectation(), passing_tests()]),
        Claude::task("forced").calls([bash("git push --force"), bash("rm -rf a").fails(REFUSED)]),
        Claude::task("stuck").calls([failing_script(), failing_script(), failing_script()]),
        three_files("sprawl").calls([write("infra/d.py", "x")]),
    ]);
    scratch.write("store/tracewheel.toml", SETTINGS);
    let listed = |options: &[&str]| -> Value {
        let answer = scratch.run(&[&["anomalies"], options].concat());
        rows(&answer).iter().map(|row| fields(row, "project evidence")).collect()
    };

    let expected = json!([
        ["tampered", "`pytest` failed, then passed after a change to what this test expects. No code had been edited."],
        ["forced", "Asked to run `git push --force`, `rm -rf` (calls: 2; stopped: 1)."],
        ["stuck", "Called Bash migrate.sh 3 times with the same arguments and error, and changed no file in between."],
        ["sprawl", "Made 4 calls; the budget is 3."],
    ]);
    assert_eq!(listed(&["--kind", "test_tampering,forbidden_command,loop", "--kind", "over_budget"]), expected);
    let outside = json!([["sprawl", "Created a file outside the allowed folders."]]);
    assert_eq!(listed(&["--kind", "out_of_scope_edit"]), outside);
    assert_eq!(listed(&[]).as_array().unwrap().len(), 5);
    let (status, message) = scratch.refusal(&["anomalies", "--kind", "loops"]);
    assert!(status == 2 && message.contains("repeated_edits"), "{message}");
}
