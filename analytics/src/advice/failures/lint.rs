//! Which rules a linter's output names, and what the well-known ones ask for.

use std::sync::LazyLock;

use crate::advice::text::Rule;

/// `rule` is the rule, `part` one check of a linter that has many, and `says` the message.
const REPORTS: [&str; 10] = [
    // golangci-lint. Go's tests print such lines too, but indented.
    r"^(?:\S+ )?\S+\.go:\d+(?::\d+)?: (?:(?P<part>[A-Za-z][\w-]+): )?(?P<says>.+) \((?P<rule>[a-z][a-z0-9_]+)\) *$",
    // ESLint.
    r" \d+:\d+ +error +(?P<says>\S.*?)  +(?:@[\w-]+/|react-hooks/)?(?P<rule>[a-z][\w/-]+) *$",
    // Biome.
    r":\d+:\d+ lint/\w+/(?P<rule>\w+)",
    // Flake8, Pylint, and Ruff in its two layouts.
    r"\.pyi?:\d+:\d+: (?P<rule>[A-Z]{1,4}\d{3,4}):? (?:\[\*\] )?(?P<says>.+)",
    r"^(?P<rule>[A-Z]{1,4}\d{3,4}) (?:\[\*\] )?(?P<says>.+)\n *--> ",
    // Clippy and rustc.
    r"`-D (?P<rule>[a-z][\w:-]+)` implied by",
    // markdownlint.
    r"\.mdx?:\d+(?::\d+)? (?:error )?(?P<rule>MD\d{3})/\S+ (?P<says>[^\[\n]+)",
    // RuboCop.
    r"\.rb:\d+:\d+: [CWE]: (?:\[\w+\] )?(?P<rule>\w+/\w+): (?P<says>.+)",
    // ShellCheck.
    r"\^-*\^? (?P<rule>SC\d{4})(?: \(\w+\))?: (?P<says>.+)",
    // commitlint.
    r"^\S+ +(?P<says>\w.+) \[(?P<rule>(?:type|scope|subject|header|body|footer)-[a-z-]+)\]",
];
/// These report code that does not compile, which is ordinary work.
const COMPILING: [&str; 3] = ["typecheck", "E999", "F821"];

/// Each rule that is broken, with the message if there is one.
pub(super) fn broken_rules(output: &str) -> Vec<(String, &str)> {
    static RULES: LazyLock<[Rule; 10]> = LazyLock::new(|| REPORTS.map(Rule::new));
    let mut broken: Vec<(String, &str)> = Vec::new();
    for found in RULES.iter().flat_map(|report| report.all(output)) {
        let Some(rule) = found.group("rule").filter(|rule| !COMPILING.contains(rule)) else { continue };
        let name = match found.group("part") {
            Some(part) if demand(rule).is_none() => format!("{rule} {part}"),
            _ => rule.to_owned(),
        };
        broken.push((name, found.group("says").unwrap_or_default()));
    }
    broken.sort_by(|a, b| a.0.cmp(&b.0));
    broken.dedup_by(|a, b| a.0 == b.0);
    broken
}

/// What a well-known rule asks for, without a full stop.
pub(super) fn demand(rule: &str) -> Option<&'static str> {
    // Rust's lints are printed with hyphens, and written with underscores.
    let underscored = rule.replace('-', "_");
    let rows = include_str!("lint_rules.txt").lines().filter(|line| !line.starts_with('#'));
    let mut rows = rows.filter_map(|line| line.split_once(": "));
    rows.find(|(names, _)| names.split(' ').any(|name| name == rule || name == underscored)).map(|(_, demand)| demand)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_linters_layout_gives_its_rule() {
        for (output, rule) in [
            ("[lint] cart/sum.go:12:9: Error return value is not checked (errcheck)", "errcheck"),
            ("cart/sum.go:12:9: G304: Potential file inclusion (gosec)", "gosec G304"),
            ("  4:7  error  Unexpected any  @typescript-eslint/no-explicit-any", "no-explicit-any"),
            ("src/cart.ts:4:7 lint/style/useConst  FIXABLE  ━━━", "useConst"),
            ("cart.py:1:8: F401 [*] `os` imported but unused", "F401"),
            ("E501 Line too long (130 > 120)\n --> cart.py:3:121", "E501"),
            ("  = note: `-D clippy::collapsible-if` implied by `-D warnings`", "clippy::collapsible-if"),
            ("docs/cart.md:9 MD040/fenced-code-language Name the language [Context: x]", "MD040"),
            ("cart.rb:2:1: C: [Correctable] Layout/LineLength: Line is too long.", "Layout/LineLength"),
            ("     ^--^ SC2086 (info): Double quote it.", "SC2086"),
            ("✖   subject may not be empty [subject-empty]", "subject-empty"),
        ] {
            let found: Vec<String> = broken_rules(output).into_iter().map(|(rule, _)| rule).collect();
            assert_eq!(found, [rule], "{output}");
        }
        assert!(demand("clippy::collapsible-if").is_some() && demand("gosec").is_none());
    }

    #[test]
    fn a_failing_test_and_a_type_error_break_no_rule() {
        for output in [
            "    sum_test.go:12: got 3 (wanted)",
            "sum.go:3:2: undefined: tax (typecheck)",
            "a.ts(1,2): error TS2322: no",
        ] {
            assert!(broken_rules(output).is_empty(), "{output}");
        }
    }
}
