//! Which commands are tests, builds or lints.

use super::options::VALUE_OPTIONS;
use super::programs::Invocation;
use super::runners::past_options;
use crate::meaning::paths::file_name;

/// Programs that run tests however they are called.
#[rustfmt::skip]
const TEST_RUNNERS: &[&str] = &[
    "pytest", "py.test", "unittest", "tox", "nox", "behave", "jest", "vitest", "mocha", "ava", "jasmine", "karma",
    "vscode-test", "rspec", "cucumber", "phpunit", "pest", "paratest", "behat", "gotestsum", "ginkgo", "ctest", "bats",
    "busted", "shellspec", "Invoke-Pester",
];
/// Other programs that are a check however they are called.
#[rustfmt::skip]
const CHECKERS: &[&str] = &[
    "mypy", "pyright", "basedpyright", "pylint", "flake8", "pyflakes", "pycodestyle", "py_compile", "compileall",
    "sphinx-build", "tsc", "tsgo", "vue-tsc", "svelte-check", "eslint", "oxlint", "stylelint", "knip", "webpack", "tsup",
    "rubocop", "standardrb", "brakeman", "phpstan", "psalm", "phpcs", "staticcheck", "shellcheck", "hadolint",
    "actionlint", "yamllint", "markdownlint", "markdownlint-cli2", "tflint", "luacheck", "ninja", "gcc", "g++", "clang",
    "clang++", "clang-tidy", "cppcheck", "javac", "kotlinc", "ktlint", "detekt", "rustc", "msbuild", "MSBuild",
    "xcodebuild", "swiftc", "swiftlint",
];
/// Words that make a subcommand, task or script run tests.
const TEST_WORDS: &[&str] = &["test", "tests", "runtests", "spec", "e2e", "nextest"];
/// Other words that make a subcommand, task or script a check: `lint:go`, `check-types`, `run_tests.sh`.
#[rustfmt::skip]
const CHECK_WORDS: &[&str] = &[
    "lint", "check", "typecheck", "tsc", "build", "compile", "vet", "clippy", "verify", "validate", "credo", "dialyzer",
    "analyze", "analyse", "precommit",
];
/// Subcommands that check only for these programs.
const CHECK_SUBCOMMANDS: &[(&[&str], &[&str])] = &[
    (&["make", "just", "task", "biome"], &["all", "ci"]),
    (&["cargo"], &["b", "c", "t"]),
    (&["npm", "pnpm"], &["t"]),
    (&["golangci-lint", "pre-commit", "prek", "lefthook", "cypress"], &["run"]),
    (&["srb"], &["tc"]),
];
/// Programs with subcommands that never check, whatever those are called.
const NEVER_CHECK: &[&str] =
    &["git", "gh", "aws", "gcloud", "kubectl", "brew", "apt", "apt-get", "systemctl", "docker", "pip", "pip3"];
/// With one of these, a program only informs, or never ends.
#[rustfmt::skip]
const NO_CHECK_OPTIONS: &[&str] = &[
    "--version", "-version", "--help", "-h", "--init", "--watch", "--showConfig", "--print-config", "--listTests",
    "--list", "-list", "-showBuildSettings", "-showdestinations", "--collect-only", "--co",
];
const FORMATTERS: &[&str] =
    &["prettier", "black", "isort", "rustfmt", "fmt", "format", "pint", "php-cs-fixer", "swiftformat", "clang-format"];
#[rustfmt::skip]
const FORMAT_CHECK_OPTIONS: &[&str] = &[
    "--check", "-check", "--check-formatted", "--check-only", "-c", "--verify-no-changes", "--set-exit-if-changed",
    "--test", "--lint", "--dry-run",
];
/// They run a package's program as they do a script: `pnpm biome check`.
const PACKAGE_MANAGERS: &[&str] = &["pnpm", "yarn", "bun"];
/// Each of their operands can be a task, or name one: `make clean test`, `nx run-many -t lint`.
const WITH_TASKS: &[&str] = &["make", "rake", "turbo", "nx", "lerna", "moon", "mvn", "mvnw"];
/// Programs whose tasks are spelled like `testDebugUnitTest` and `ktlintCheck`.
const WITH_CAMEL_CASE_TASKS: &[&str] = &["gradle", "gradlew", "sbt", "mill"];
/// The subcommands of task runners whose operands are no tasks.
const NO_TASKS: &[&str] = &["g", "generate", "add", "show", "graph", "ls", "help", "watch"];

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split([':', '-', '_', '.', ',', '#']).any(|word| words.contains(&word))
}

fn names_a_check(name: &str) -> bool {
    has_word(name, TEST_WORDS) || has_word(name, CHECK_WORDS)
}

fn names_a_camel_case_check(task: &str) -> bool {
    let mut spaced = String::new();
    for character in task.chars() {
        spaced.extend((character.is_ascii_uppercase() || matches!(character, ' ' | '/')).then_some('-'));
        spaced.push(character.to_ascii_lowercase());
    }
    let spaced = spaced.replace([' ', '/'], "");
    names_a_check(&spaced) || has_word(&spaced, &["assemble", "detekt"])
}

fn is_checker(program: &str) -> bool {
    TEST_RUNNERS.contains(&program) || CHECKERS.contains(&program)
}

impl Invocation<'_> {
    /// Whether it is a test, build or lint.
    pub(super) fn is_check(&self) -> bool {
        let program = self.program;
        if NEVER_CHECK.contains(&program) || self.has(NO_CHECK_OPTIONS) {
            return false;
        }
        let subject = self.subject();
        let (first, last) = (subject.first().copied(), subject.last().copied());
        let is_first = |names: &[&str]| first.is_some_and(|first| names.contains(&first));
        let tasks = || self.operands(&["-C", "-f", "-F", "--filter", "-pl", "-p", "-x", "--projects"]).into_iter();
        match (program, last) {
            _ if CHECK_SUBCOMMANDS.iter().any(|(programs, names)| programs.contains(&program) && is_first(names)) => {
                true
            }
            ("make" | "just" | "rake", None) => true,
            ("mvn" | "mvnw", _) if self.has(&["package", "install"]) => true,
            ("node", _) if self.has(&["--test", "--check"]) => true,
            ("php", _) if self.has(&["-l"]) => true,
            ("cmake", _) => self.has(&["--build"]),
            _ if FORMATTERS.contains(&program) => self.has(FORMAT_CHECK_OPTIONS),
            (_, Some(last)) if FORMATTERS.contains(&last) && self.has(FORMAT_CHECK_OPTIONS) => true,
            _ if WITH_CAMEL_CASE_TASKS.contains(&program) => {
                !is_first(NO_TASKS) && tasks().any(names_a_camel_case_check)
            }
            _ if WITH_TASKS.contains(&program) => {
                !is_first(NO_TASKS)
                    && tasks().any(|task| !task.contains('=') && (is_checker(task) || names_a_check(file_name(task))))
            }
            (_, None) => is_checker(program) || (program.contains('.') && names_a_check(program)),
            (_, Some(last)) => is_checker(last) || names_a_check(file_name(last)) || self.runs_a_packaged_check(),
        }
    }

    fn runs_a_packaged_check(&self) -> bool {
        let words = match past_options(self.arguments, VALUE_OPTIONS) {
            [run, rest @ ..] if run == "run" => past_options(rest, VALUE_OPTIONS),
            words => words,
        };
        PACKAGE_MANAGERS.contains(&self.program)
            && Invocation::of(words).is_some_and(|inner| !PACKAGE_MANAGERS.contains(&inner.program) && inner.is_check())
    }

    /// Whether a check runs tests, which never pass in silence.
    pub(super) fn runs_tests(&self) -> bool {
        let is_test = |name: &str| TEST_RUNNERS.contains(&name) || has_word(file_name(name), TEST_WORDS);
        is_test(self.program) || self.subject().into_iter().any(is_test)
    }
}
