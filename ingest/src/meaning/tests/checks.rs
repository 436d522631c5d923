use super::{assert_commands, assert_rows, intent, verdict};
use crate::evidence::Reply;

#[rustfmt::skip]
const CHECKS: &[&str] = &[
    "pnpm --filter web exec tsc --noEmit", "pnpm biome check .", "yarn workspace web test", "npm -w web test",
    "bun run --filter web lint", "bun x tsc", "npx astro build", "npx @biomejs/biome@2 ci", "pnpm turbo run codegen build",
    "doppler run --project shop -- turbo run typecheck test", "dotenv -e .env.test -- vitest run", "nx run web:test",
    "npx nx affected -t lint,test", "mise exec node@22 -- npm test", "nix develop -c cargo clippy", "make clean test",
    "uv --directory api run pytest", "hatch run test:unit", "python manage.py test", "rustup run nightly cargo test",
    "./gradlew :app:testDebugUnitTest", "./gradlew assembleDebug", "sbt clean compile", "mvn -q clean package",
    "dotnet format --verify-no-changes", "bundle exec rake", "php artisan test", "vendor/bin/phpstan analyse",
    "vendor/bin/pint --test", "mix format --check-formatted", "swift build", "fvm flutter analyze", "deno task check",
    "bazelisk test //...", "docker compose -f ci.yml exec web rspec", "timeout 60 go vet ./...", "terraform validate",
    "nix flake check", "nix build .#shop", "shellspec spec/cart_spec.sh", "rtk proxy cargo test", "rtk go vet ./...",
];
#[rustfmt::skip]
const NO_CHECKS: &[&str] = &[
    "pnpm add -D jest", "pnpm biome --version", "pnpm exec prettier --write .", "doppler run -- bun run deploy",
    "nx g library test-helpers", "./gradlew bootRun", "make install PREFIX=build", "xcodebuild -list", "php artisan migrate",
    "bun -e 'load(1).test.run()'", "pre-commit install", "ruff format .", "git checkout test", "rake db:migrate",
    "pytest --co -q", "nix flake update", "nix eval .#checks",
];

#[test]
fn a_check_is_seen_behind_its_runners() {
    let rows =
        CHECKS.iter().map(|command| (command, "ok passed")).chain(NO_CHECKS.iter().map(|command| (command, "ok")));
    assert_rows(
        rows.map(|(command, right)| {
            (command.to_string(), verdict(&intent("Bash", command), Reply::exited(0), ""), right)
        }),
    );
}

/// The end of a run that passed, and of one that failed.
#[rustfmt::skip]
const ENDINGS: &[(&str, &str)] = &[
    ("Checked 9 files in 8ms. No fixes applied.\nFound 2 warnings.", "Checked 9 files in 8ms. No fixes applied.\nFound 1 error."),
    (" 7 pass\n 0 fail\nRan 7 tests across 2 files. [9.00ms]", " 5 pass\n 2 fail\nRan 7 tests across 2 files. [9.00ms]"),
    (" Tasks:    3 successful, 3 total", "api:test:  0 fail\n Tasks:    2 successful, 3 total"),
    ("  Time:    90ms >>> FULL TURBO", "  Time:    2s\nFailed:    web#lint"),
    (" NX   Successfully ran target test for 2 projects", "Tests: 4 passed\n NX   Running target test for 2 projects failed"),
    ("Tests:       4 passed, 4 total", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       4 passed, 4 total"),
    ("  5 passed (3s)", "  1 failed\n    cart.spec.ts:3:1 adds\n  4 passed (3s)"),
    ("✖ 2 problems (0 errors, 2 warnings)", "✖ 2 problems (0 errors, 2 warnings)\nESLint found too many warnings (maximum: 0)."),
    ("  2 tests passed", "  2 tests passed\n  1 test failed"),
    ("created lib/a.js in 80ms", "webpack 5.1.0 compiled with 1 error in 80 ms"),
    ("ok | 3 passed | 0 failed (9ms)", "FAILED | 2 passed | 1 failed (9ms)"),
    ("Checked 4 files", "Found 2 problems\nChecked 4 files"),
    ("==== 3 passed, 1 xfailed in 0.1s ====", "==== 3 passed, 1 error in 0.1s ===="),
    ("....s... [ 80%]\n..       [100%]", "..F..... [ 80%]\n..       [100%]"),
    ("├ ○ /cart\n○  (Static)  prerendered as static content", "Failed to compile."),
    ("No issues found!", "warning - lib/a.dart:3:8 - Unused import - unused_import\n\n1 issue found."),
    ("Found 2 errors (2 fixed, 0 remaining).", "Found 2 errors (1 fixed, 1 remaining)."),
    ("Success: no issues found in 3 source files", "Found 1 error in 1 file (checked 3 source files)"),
    ("3 files would be left unchanged.", "1 file would be reformatted, 2 files would be left unchanged."),
    ("    Finished `dev` profile [unoptimized] target(s) in 1s", "error: could not compile `shop` (lib) due to 1 previous error"),
    ("ok  \tshop/cart\t0.1s", "ok  \tshop/cart\t0.1s\nFAIL"),
    ("[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0"),
    ("BUILD SUCCESSFUL in 2s", "4 tests completed, 1 failed"),
    ("[success] Total time: 2 s", "[error] Total time: 2 s"),
    ("Passed!  - Failed:     0, Passed:     4, Total:     4", "Failed!  - Failed:     1, Passed:     3, Total:     4"),
    ("    2 Warning(s)\n    0 Error(s)", "    0 Warning(s)\n    10 Error(s)"),
    ("4 examples, 0 failures", "0 examples, 0 failures, 1 error occurred outside of examples"),
    ("4 runs, 9 assertions, 0 failures, 0 errors, 0 skips", "4 runs, 9 assertions, 0 failures, 1 errors, 0 skips"),
    ("3 files inspected, no offenses detected", "3 files inspected, 2 offenses detected, 1 offense autocorrectable"),
    ("OK (4 tests, 9 assertions)", "ERRORS!\nTests: 4, Assertions: 8, Errors: 1."),
    (" [OK] No errors", " [ERROR] Found 2 errors"),
    ("Total errors: 2, Skipped: 2, Unnecessary Skips: 0\ndone (passed successfully)", "4 tests, 1 failure"),
    ("Executed 4 tests, with 0 failures (0 unexpected) in 1 seconds", "Executed 4 tests, with 1 failure (0 unexpected) in 1 seconds"),
    ("✔ Test run with 4 tests passed after 1 seconds.", "with 0 failures\n✘ Test run with 4 tests failed after 1 seconds with 1 issue."),
    ("** BUILD SUCCEEDED **", "** TEST FAILED **"),
    ("00:02 +4: All tests passed!", "00:02 +3 -1: Some tests failed."),
    ("No issues found! (ran in 1s)", "  error • Undefined name 'x' • lib/a.dart:3:1 • undefined_identifier"),
    ("Executed 2 out of 2 tests: 2 tests pass.", "Executed 2 out of 2 tests: 1 test passes and 1 fails locally."),
    ("100% tests passed, 0 tests failed out of 4", "The following tests FAILED:\n\t  2 - cart (Failed)"),
    ("error: no such coupon\nretry 2 failed with 503\n 7 pass\n 0 fail", " 0 fail\nerror: script \"lint\" exited with code 1"),
];

#[test]
fn behind_a_pipe_the_summary_decides() {
    let rows = ENDINGS.iter().flat_map(|&(green, red)| [(green, "ok passed"), (red, "ok failed")]);
    let rows: Vec<_> = rows.map(|(output, right)| ("make test 2>&1 | tail -5", 0, output, right)).collect();
    assert_commands(&rows);
}

#[test]
#[rustfmt::skip]
fn a_result_is_given_only_where_the_output_or_the_exit_code_tells() {
    assert_commands(&[
        ("bun run tsc:check 2>&1 | tail -5", 0, "$ tsc --noEmit", "ok passed"),
        ("pnpm lint 2>&1 | tail -9", 0, "> shop@1.0.0 lint /w/shop\n> eslint .", "ok passed"),
        ("tsc | head; go vet ./... || true", 0, "", "ok passed"),
        ("pnpm test 2>&1 | tail -9", 0, "> shop@1.0.0 test /w/shop\n> vitest", "ok unknown"),
        ("go vet ./... 2>/dev/null | head", 0, "", "ok unknown"),
        ("timeout 9 tsc | tail", 0, "", "ok unknown"),
        ("tsc | grep cart", 0, "", "ok unknown"),
        ("npm run build &", 0, "", "ok unknown"),
        ("npm run lint | head -2", 0, "> shop@1.0.0 lint\n> eslint .", "ok unknown"),
        ("go test ./... | head -2", 0, "ok  \tshop/a\t1s\nok  \tshop/b\t1s", "ok unknown"),
        ("go test ./... | head -n 9", 0, "ok  \tshop/a\t1s\nok  \tshop/b\t1s", "ok passed"),
        ("go test ./... | head -2", 0, "ok  \tshop/a\t1s\nFAIL\tshop/b\t1s", "ok failed"),
        ("tsc | tail; bun test | tail", 0, "a.ts(1,1): error TS2304: No name\n 0 fail", "ok failed"),
        ("./check.sh > log; echo \"exit: $?\"", 0, "exit: 2", "ok failed"),
        ("./check.sh | tail; echo \"rc=${PIPESTATUS[0]}\"", 0, "done\nrc=0", "ok passed"),
        ("./check.sh | tail; echo \"exit: $?\"", 0, "done\nexit: 0", "ok unknown"),
        ("go build . && ./shop list | head", 0, "3 failed orders", "ok passed"),
        ("go build . && ./shop lisst", 1, "Usage: shop list", "failed nonzero_exit unknown"),
        ("npm run lint | grep cart || echo 'No issues in cart'", 0, "No issues in cart", "ok unknown"),
        ("pytest -qq | head -1", 0, "........ [ 80%]", "ok unknown"),
        ("rtk test bun test", 0, " 5 pass\n 2 fail", "ok failed"),
        ("rtk test bun test", 0, " 7 pass\n 0 fail", "ok passed"),
        ("./check.sh", 1, "totals differ", "ok failed"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_check_that_never_ran_is_a_failed_call() {
    assert_commands(&[
        ("npm test", 1, "npm error Missing script: \"test\"", "failed nonzero_exit"),
        ("pnpm test | tail", 0, "> vitest\nsh: vitest: command not found\n ELIFECYCLE  Test failed.", "failed nonzero_exit"),
        ("rm db* && bun test", 1, "(eval):1: no matches found: db*", "failed nonzero_exit"),
        ("golangci-lint run --quick", 3, "Error: unknown flag: --quick", "failed nonzero_exit"),
        ("rtk deno test", 2, "error: unrecognized subcommand 'deno'\n\nUsage: rtk <COMMAND>", "failed nonzero_exit"),
        ("rtk deno test | tail", 0, "error: unrecognized subcommand 'deno'\n\nUsage: rtk <COMMAND>", "failed nonzero_exit"),
        ("golangci-lint run | head", 0, "Error: can't load config: no version", "failed nonzero_exit"),
        ("cargo test | tail", 0, "error: could not find `Cargo.toml` in `/w`", "failed not_found"),
        ("python test_cart.py", 1, "Traceback (most recent call last):\n  File \"a\"\nKeyError: 1", "ok failed"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_hook_is_a_check_and_the_failures_of_git_itself_are_not() {
    assert_commands(&[
        ("git commit -m a", 1, "husky - pre-commit script failed (code 1)", "ok failed"),
        ("git commit -m a", 0, "Running tasks for staged files\n[main 1a2b3c4] a", "ok passed"),
        ("git commit -m a", 0, "[main 1a2b3c4] Add a pre-commit hook", "ok"),
        ("git commit -m a", 128, "Running tasks for staged files\nerror: no key\nfatal: failed to write commit object", "failed nonzero_exit"),
        ("git commit -m a", 1, "ruff............Passed\nnothing to commit, working tree clean", "failed nonzero_exit"),
        ("git commit -qm a && git push", 1, "error: failed to push some refs", "failed nonzero_exit"),
        ("git commit -m a && git push && gh pr create", 1, "[main 1a2b3c4] Fix 2 errors\nno base", "failed nonzero_exit"),
        ("git push", 1, "tests............Failed\nerror: failed to push some refs", "ok failed"),
    ]);
}
