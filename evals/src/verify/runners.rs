//! What the common test runners call a test, and how each is told to run only some.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Runner {
    Bun,
    Jest,
    Vitest,
    Go,
    Pytest,
    Unittest,
    Cargo,
}

const SCRIPT_TEST: &str = r"([._](test|spec)|(^|/)__tests__/.*)\.[cm]?[jt]sx?$";
const PYTHON_TEST: &str = r"(^|/)(test[^/]*|[^/]*_test)\.py$";

/// The words that start a runner, the paths of its test files, and the line that names a test which failed.
const RUNNERS: [(Runner, &str, &str, &str); 7] = [
    (Runner::Bun, "bun test", SCRIPT_TEST, r"^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$"),
    (Runner::Jest, "jest", SCRIPT_TEST, r"^\s*● (.+)$"),
    (Runner::Vitest, "vitest", SCRIPT_TEST, r"^\s*FAIL .*?\.[cm]?[jt]sx? > (.+)$"),
    (Runner::Go, "go test", r"_test\.go$", r"^--- FAIL: (\S+)"),
    (Runner::Pytest, "pytest", PYTHON_TEST, r"^(?:FAILED|ERROR) (\S+?::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$"),
    (Runner::Unittest, "unittest", PYTHON_TEST, r"^(?:FAIL|ERROR): (\w+) \("),
    (Runner::Cargo, "cargo test", r"(^|/)tests/[^/]+(/main)?\.rs$", r"^---- (\S+) stdout ----$"),
];
/// Lines that look like a failed test, and are about a whole file. No test could be picked by such a name.
const NO_TEST: [&str; 4] = ["● Test suite failed to run", "● Console", "_FailedTest", "(unnamed)"];

static PATTERNS: LazyLock<Vec<(Runner, [Regex; 2])>> = LazyLock::new(|| {
    let pattern = |text: &str| Regex::new(text).expect("the pattern is a constant");
    RUNNERS.iter().map(|(runner, _, file, failure)| (*runner, [pattern(file), pattern(failure)])).collect()
});

impl Runner {
    /// The runner in a command's words, and how many words there are up to its arguments.
    pub(super) fn find(words: &[String]) -> Option<(Self, usize)> {
        let names = words.iter().map(|word| word.rsplit('/').next().unwrap_or_default()).collect_vec();
        (0..names.len()).find_map(|start| {
            RUNNERS.iter().find_map(|(runner, own, ..)| {
                let own = own.split(' ').collect_vec();
                names[start..].starts_with(&own).then_some((*runner, start + own.len()))
            })
        })
    }

    fn patterns(self) -> impl Iterator<Item = &'static [Regex; 2]> {
        PATTERNS.iter().filter(move |(runner, _)| *runner == self).map(|(_, patterns)| patterns)
    }

    pub(super) fn is_test_file(self, path: &str) -> bool {
        self.patterns().any(|[file, _]| file.is_match(path))
    }

    pub(super) fn failures(self, output: &str) -> Vec<String> {
        let lines = output.lines().filter(|line| !NO_TEST.iter().any(|words| line.contains(words)));
        let name = |line: &str| self.patterns().find_map(|[_, failure]| Some(failure.captures(line)?[1].to_owned()));
        lines.filter_map(name).unique().collect()
    }

    /// The arguments that pick the tests of a file, or of the smallest unit that holds it.
    pub(super) fn by_file(self, path: &str) -> Vec<String> {
        match self {
            Self::Bun | Self::Vitest => vec![format!("./{path}")],
            Self::Jest => vec!["--runTestsByPath".to_owned(), format!("./{path}")],
            Self::Go => vec![path.rsplit_once('/').map_or(".".to_owned(), |(folder, _)| format!("./{folder}"))],
            Self::Pytest | Self::Unittest => vec![path.to_owned()],
            Self::Cargo => {
                let target = path.trim_end_matches("/main.rs").trim_end_matches(".rs").rsplit('/').next();
                vec!["--test".to_owned(), target.unwrap_or_default().to_owned()]
            }
        }
    }

    /// The arguments that pick tests by the names that [`Self::failures`] gave.
    pub(super) fn by_name(self, names: &[String]) -> Vec<String> {
        // A report puts an arrow after a group's name, where the filter has a space or, in some versions, the arrow.
        let nested = |name: &String| name.split(" > ").flat_map(|part| part.split(" › ")).map(literal).join("[ >]+");
        match self {
            Self::Bun | Self::Jest | Self::Vitest => {
                vec!["-t".to_owned(), format!("(^| )({})$", names.iter().map(nested).join("|"))]
            }
            Self::Go => vec!["-run".to_owned(), format!("^({})$", names.join("|"))],
            Self::Pytest => names.to_vec(),
            Self::Unittest => names.iter().flat_map(|name| ["-k".to_owned(), format!("*.{name}")]).collect(),
            Self::Cargo => ["--exact".to_owned()].into_iter().chain(names.iter().cloned()).collect(),
        }
    }
}

/// As a pattern of JavaScript, which escapes fewer characters than Rust does.
fn literal(text: &str) -> String {
    let escaped = |letter: char| r"\^$.*+?()[]{}|".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escaped).collect()
}
