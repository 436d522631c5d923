//! What test runners, compilers and linters say of their own run.

use std::sync::LazyLock;

use regex::bytes::Regex;
use tracewheel_store::CheckResult;

use super::output::{any_of, pattern};

/// What a task runner puts before each line of a task, such as `web:test: ` or `[lint] `, and indentation.
const LINE_START: &str = r"^(?:\S+(?: \S+)?: |\[\S+\] )?[ \t]*";

/// Lines that start so report a failure.
const FAILED_LINES: &[&str] = &[
    // Go, Jest, Vitest, pytest, unittest, Deno, Bun, Node, PHPUnit and GoogleTest.
    r"(?:--- )?FAIL(?:ED)?\b|\(fail\) |[1-9]\d* fail$|(?:#|ℹ) fail [1-9]|FAILURES!|ERRORS!|\[  FAILED  \]",
    // Linters that count their findings.
    r"[1-9]\d* issues?[:.]|Total errors: [1-9]\d*, Skipped: 0\b|[1-9]\d* errors? found",
    r"(?:\[ERROR\] )?Found [1-9]\d* (?:errors?(?:\.|$| in )|diagnostic|problem)",
    // Compilers and linters that may print their findings alone.
    r"error\[[\w-]+\]|\S+\.go:\d+:\d+: |\S+\.pyi?:\d+:(?:\d+: [A-Z]+\d+| error: )|e: \S+\.kts?:|error (?:•|-) ",
    r"\S+:\d+(?::\d+)? (?:error )?MD\d+/|Type error: ",
    // Dart fails on a warning, and a very quiet pytest has only a letter for each test.
    r"warning (?:•|-) .*\.dart:\d+|[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$",
    // Formatters.
    r"[Ww]ould reformat|Diff in |error: Found \d+ not formatted",
];

/// These report a failure anywhere in a line.
const FAILED: &[&str] = &[
    // A count that is set off as in a summary, and so is not a test's own log.
    r"(?:^|[,;:(|=]|\bFiles|\bTests|\bErrors|\bwith|\bfound|\band)[ \t]*[1-9]\d* (?:(?:tests? )?failed|failing|uncaught exceptions?|failures?|errors?)(?:$|[,.;)]| +[(|]| in \d| and \d| generated| occurred)",
    r"\b(?:Failures|Errors|Failed): +[1-9]\d*(?:$|[,.])|\b[1-9]\d* Error\(s\)|\([0-9]+ fixed, [1-9]\d* remaining\)",
    r"\berror (?:TS|CS|FS|MSB)\d+|:\d+:\d+: (?:fatal )?error|\.java:\d+: error",
    // Cargo.
    r"test result: FAILED|error: (?:could not compile|test (?:run )?failed)",
    // Gradle, Maven, sbt, .NET, Xcode and Swift.
    r"BUILD FAIL|Build FAILED|Build failed (?:with|in) |\[error\] Total time|\*\* TEST FAILED|Test run with .* failed after",
    // Bazel, CMake and Dart.
    r"Build did NOT complete|\b[1-9]\d* (?:tests? FAILED|fails? (?:locally|remotely|to build))|The following tests FAILED",
    r"ninja: build stopped|Some tests failed",
    // Biome, ESLint, Prettier, Jest, Next.js and Docker.
    r"Some (?:errors|warnings) were emitted|ESLint found too many warnings|Code style issues found",
    r"coverage threshold for .* not met|does not meet global threshold|Failed to compile|Build error occurred|ERROR: failed to (?:solve|build)",
    // Black, tox, SymPy, RuboCop, Credo, Dialyzer and Mix.
    r"would be reformatted|evaluation failed :\(|DO \*NOT\* COMMIT|[1-9]\d* offenses? detected(?:$|, \d+ offenses? auto)",
    r"mods/funs, found [1-9]|done \(warnings were emitted\)|== Compilation error",
    // Hooks.
    r"\.{10}Failed$|^husky - .* (?:failed|exited with code)",
];

/// A task runner says so of a check that failed, and also of one that could not start.
const TASK_FAILED: &[&str] = &[
    r"ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+_FIRST_FAIL|^npm (?:ERR!|error) |^error Command failed with exit code",
    r#"error: script "[^"\n]+" exited with code|: Exited with code [1-9]"#,
    r"^Failed: +\S+#|ERROR +run failed|NX +R(?:an|unning) targets? .* failed|^ *Failed tasks:",
    r"ERROR task failed|^g?make.* Error \d+|^error: Recipe .* failed|^task: Failed to run task|^\*\* \(Mix\)",
];

/// Tests that pass can log these too, so a later pass outweighs them.
const MAYBE_FAILED: &[&str] = &[
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^Total errors: [1-9]",
    r"^error:|^\*\* \(|^panic: |^AssertionError|^not ok \d|\ATraceback \(most recent call last\)",
    // Biome, Vitest, Playwright and Jest mark each finding, and may retry a test.
    r"^ *(?:×|✘|● .* ›|\d+\) \[\w+\] ›) ",
];

const PASSED: &[&str] = &[
    r"\b[1-9]\d* (?:(?:tests? )?passed|passing)\b|\b0 (?:failed|failures|errors|issues)\b|[Nn]o issues(?: found|[.!]?$)|passed successfully",
    // Go, Jest, unittest, PHPUnit, Bun, Node, GoogleTest and Dart.
    r"^ok\s|^PASS\b|^OK\b|^ *0 fail$|^\S+ fail 0|^\[  PASSED  \]|All tests passed",
    // A very quiet pytest prints nothing after its progress, unless a test failed.
    r"^[.sxX]+ +\[100%\]\z",
    // Cargo.
    r"test result: ok|^ *Finished .*target",
    // Gradle, Maven, sbt, .NET, Xcode and Swift.
    r"BUILD SUCCE|Build succeeded|\[success\] Total time|Failures: 0, Errors: 0|^Passed! +- |\b0 Error\(s\)",
    r"^Test Run Successful|\*\* TEST SUCCEEDED|Test run with .* passed after|^Build complete!",
    // Bazel and CMake.
    r"Build completed successfully|^Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.|^100% tests passed",
    // Biome and Deno, which count any errors on a line of their own.
    r"^Checked [1-9]\d* files?(?: in \d|$)",
    // Bundlers, and Docker.
    r"\bbuilt in \d|[Cc]ompiled successfully|Build success in|\[build\] Complete!|^#\d+ naming to ",
    r"^created \S.* in [\d.]+m?s\z|compiled with \d+ warnings? in",
    // Next.js ends with the legend of its routes.
    r"^\S+ +\((?:Static|SSG|Dynamic)\) +(?:prerendered as static|server-rendered on demand)",
    // Ruff, Black, Pylint, tox and Prettier.
    r"All checks passed|, 0 remaining\)|already formatted|would be left unchanged|rated at 10\.00/10|congratulations :\)",
    r"use Prettier code style",
    // RuboCop, PHPStan, Psalm, Mix, SwiftLint and Terraform.
    r"no offenses detected|\[OK\] No errors|No errors found|^Generated \w+ app|Done linting! .* 0 serious",
    r"The configuration is valid|No ESLint warnings or errors|\.{10}Passed$",
    // Nx. Turborepo, mise, Yarn and pnpm end so only when no task failed.
    r"Successfully ran targets? |^ +Time: +\S+(?: >>> FULL TURBO)?\z|^Finished in [\d.]+m?s\z|^Done in [\d.]+s\.\z",
    r"^\S+ \S+: Done\z|\A\S+ \S+: Exited with code 0\z",
];

/// What a runner prints before it starts a script, and what an agent adds.
const ECHOES: &[&str] = &[
    r"(?:\[\S+\] )?\$ |> |\S+ \S+\$ |task: \[|yarn run v|Scope: |npm (?:warn|WARN|notice)\b",
    r"Shell cwd was reset to |\s*$",
];

/// One failure outweighs any number of passes. With `has_other_cause`, something else than a check is
/// known to have failed, and so only a check's own words count.
pub(crate) fn summary(text: &str, has_other_cause: bool) -> Option<CheckResult> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let failed = format!("{LINE_START}{}|{}", any_of(FAILED_LINES), any_of(FAILED));
        [failed, any_of(TASK_FAILED), any_of(MAYBE_FAILED), any_of(PASSED)].map(|source| pattern(&source))
    });
    let [failed, task_failed, maybe_failed, passed] = &*PATTERNS;
    let text = text.as_bytes();
    if failed.is_match(text) {
        return Some(CheckResult::Failed);
    }
    let all_tasks_passed = all_tasks_passed(text);
    let last_pass = passed.find_iter(text).last().map(|found| found.end());
    let has_failed = all_tasks_passed == Some(false)
        || task_failed.is_match(text)
        || (all_tasks_passed.is_none() && maybe_failed.is_match_at(text, last_pass.unwrap_or(0)));
    match has_failed {
        true => (!has_other_cause).then_some(CheckResult::Failed),
        false => (last_pass.is_some() || all_tasks_passed.is_some()).then_some(CheckResult::Passed),
    }
}

/// By Turborepo's `Tasks: 5 successful, 8 total`.
fn all_tasks_passed(text: &[u8]) -> Option<bool> {
    static TASKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"Tasks: +(\d+) successful, ([1-9]\d*) total"));
    TASKS.captures_iter(text).map(|counts| counts[1] == counts[2]).min()
}

/// Whether the script itself printed nothing.
pub(crate) fn is_only_echo(text: &str) -> bool {
    static ECHO: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\A{}", any_of(ECHOES))));
    text.lines().all(|line| ECHO.is_match(line.as_bytes()))
}

/// The result by a last line such as `exit code: 1`.
pub(crate) fn echoed_exit(text: &str) -> Option<CheckResult> {
    static EXIT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\A(?:\D*(?:exit|status|code|rc|result)\D*)?(\d{1,3})\W*\z"));
    let last = text.lines().rfind(|line| !line.starts_with("Shell cwd was reset"))?;
    match &EXIT.captures(last.as_bytes())?[1] {
        b"0" => Some(CheckResult::Passed),
        // The shell's own codes say that it timed out, did not start or was killed.
        [b'1', b'2'..=b'9', _] => None,
        _ => Some(CheckResult::Failed),
    }
}
