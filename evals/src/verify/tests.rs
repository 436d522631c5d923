use itertools::Itertools;

use super::command::{Check, Tree};
use super::runners::Runner;

const FILES: [&str; 10] = [
    "package.json",
    "app/package.json",
    "app/src/cart.test.ts",
    "app/e2e/pay.test.ts",
    "cart/cart_test.go",
    "cart/tax_test.go",
    "cart/testdata/one.json",
    "tests/test_cart.py",
    "tests/cart.rs",
    "setup.cfg",
];

/// The words of the check for each hidden test file, where every file is one.
fn narrowed(check: &str, names: &[&str]) -> Option<Vec<String>> {
    let files = FILES.map(str::to_owned);
    let script = |path: &str| if path == "package.json" { "turbo run test" } else { "tsc && vitest run src" };
    let text = |path: &str| Some(serde_json::json!({"scripts": {"test": script(path)}}).to_string());
    let check = Check::read(check, &files, &Tree { files: &files, text: &text })?;
    let names = names.iter().map(|name| (*name).to_owned()).collect_vec();
    let words = |command: String| shlex::split(&command).unwrap().join(" ");
    Some(check.files.iter().map(|part| words(check.with(&part.command(&names)))).collect())
}

#[test]
fn a_check_is_narrowed_within_what_it_ran() {
    let script = "(cd ./app/ && PATH=$PWD/node_modules/.bin:$OLDPWD/node_modules/.bin:$PATH && tsc && vitest run";
    for (check, name, expected) in [
        ("bun test app/src --timeout 900 2>&1", None, "bun test --timeout 900 ./app/src/cart.test.ts"),
        (
            "bun test app/src",
            Some("cart (net) > adds"),
            r"bun test ./app/src/cart.test.ts -t (^| )(cart \(net\)[ >]+adds)$",
        ),
        (
            "cd app && npx jest e2e && make lint",
            None,
            "cd app && npx jest --runTestsByPath ./e2e/pay.test.ts && make lint",
        ),
        ("CI=1 go test -race ./...", Some("TestTax"), "CI=1 go test -race ./cart -run ^(TestTax)$"),
        ("python -m pytest -c setup.cfg -q tests/", None, "python -m pytest -c setup.cfg -q tests/test_cart.py"),
        ("pytest -q tests", Some("tests/test_cart.py::test[a b]"), "pytest -q tests/test_cart.py::test[a b]"),
        ("cargo test -- --nocapture", Some("adds"), "cargo test --test cart -- --nocapture --exact adds"),
        ("bun run test", None, format!("{script} ./src/cart.test.ts)").as_str()),
    ] {
        assert_eq!(narrowed(check, name.as_slice()).unwrap(), [expected], "{check}");
    }
    assert!(narrowed("pytest tests/test_cart.py::test_tax", &[]).unwrap().is_empty());
    for unread in ["make test", "go test ./... | tail", "pytest; true", "pytest 'open"] {
        assert_eq!(narrowed(unread, &[]), None, "{unread}");
    }
}

#[test]
fn failed_tests_are_named_and_files_that_do_not_load_are_not() {
    for (runner, output, name) in [
        (Runner::Bun, "(pass) a [1ms]\n(fail) cart > adds [3.58ms]\n(fail) cart > adds [3.58ms]", "cart > adds"),
        (Runner::Jest, "  ● cart › adds\nFAIL ./b.test.js\n  ● Test suite failed to run", "cart › adds"),
        (Runner::Vitest, " FAIL  b.test.js [ b.test.js ]\n FAIL  a.test.js > cart > adds", "cart > adds"),
        (Runner::Go, "--- FAIL: TestTax (0.00s)\n    --- FAIL: TestTax/a_b (0.00s)\nFAIL", "TestTax"),
        (Runner::Pytest, "ERROR b.py\nFAILED a.py::test[a - b] - AssertionError: no - way", "a.py::test[a - b]"),
        (Runner::Unittest, "ERROR: b (unittest.loader._FailedTest.b)\nFAIL: test_tax (a.Cart.test_tax)", "test_tax"),
        (Runner::Cargo, "test cart::adds ... FAILED\n\n---- cart::adds stdout ----", "cart::adds"),
    ] {
        assert_eq!(runner.failures(output), [name], "{runner:?}");
    }
}
