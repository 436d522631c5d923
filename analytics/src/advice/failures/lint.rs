//! Which rules a linter's output names, and what the well-known ones ask for.

use std::sync::LazyLock;

use crate::advice::text::Rule;

/// `rule` is the rule, `part` one check of a linter that has many, and `says` the message. Rust's rules are `clippy`,
/// which lacks its prefix, and `lint`, which has hyphens for its underscores.
const REPORTS: [&str; 11] = [
    // golangci-lint. Go's tests print such lines too, but indented.
    r"^(?:\S+ )?\S+\.go:\d+(?::\d+)?: (?:(?P<part>[A-Za-z][\w-]+): )?(?P<says>.+) \((?P<rule>[a-z][a-z0-9_]+)\) *$",
    // ESLint.
    r" \d+:\d+ +error +(?P<says>\S.*?)  +(?:@[\w-]+/|react-hooks/)?(?P<rule>[a-z][\w/-]+) *$",
    // Biome.
    r":\d+:\d+ lint/\w+/(?P<rule>\w+)(?:.*\n *\n +\S+ (?P<says>\w.+))?",
    // Flake8, Pylint, and Ruff in its two layouts.
    r"\.pyi?:\d+:\d+: (?P<rule>[A-Z]{1,4}\d{3,4}):? (?:\[\*\] )?(?P<says>.+)",
    r"^(?P<rule>[A-Z]{1,4}\d{3,4}) (?:\[\*\] )?(?P<says>.+)\n *--> ",
    // Clippy, however the lint was turned on, and what is left of its output or rustc's where the start was cut off.
    r"^error: (?P<says>.+)\n(?:[^e\n].*\n)*? *= help: .*/rust-clippy/\S+#(?P<clippy>\w+)",
    r"`-D (?P<lint>[a-z][\w:-]+)` implied by",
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
    static RULES: LazyLock<[Rule; 11]> = LazyLock::new(|| REPORTS.map(Rule::new));
    let mut broken: Vec<(String, &str)> = Vec::new();
    for found in RULES.iter().flat_map(|report| report.all(output)) {
        let clippy = found.group("clippy").map(|rule| format!("clippy::{rule}"));
        let of_rust = clippy.or_else(|| found.group("lint").map(|rule| rule.replace('-', "_")));
        let named = of_rust.as_deref().or(found.group("rule"));
        let Some(rule) = named.filter(|rule| !COMPILING.contains(rule)) else { continue };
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
    let rows = include_str!("lint_rules.txt").lines().filter(|line| !line.starts_with('#'));
    let mut rows = rows.filter_map(|line| line.split_once(": "));
    rows.find(|(names, _)| names.split(' ').any(|name| name == rule)).map(|(_, demand)| demand)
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
            ("  = note: `-D clippy::collapsible-if` implied by `-D warnings`", "clippy::collapsible_if"),
            ("docs/cart.md:9 MD040/fenced-code-language Name the language [Context: x]", "MD040"),
            ("cart.rb:2:1: C: [Correctable] Layout/LineLength: Line is too long.", "Layout/LineLength"),
            ("     ^--^ SC2086 (info): Double quote it.", "SC2086"),
            ("✖   subject may not be empty [subject-empty]", "subject-empty"),
        ] {
            let found: Vec<String> = broken_rules(output).into_iter().map(|(rule, _)| rule).collect();
            assert_eq!(found, [rule], "{output}");
        }
        assert!(demand("clippy::collapsible_if").is_some() && demand("gosec").is_none());
    }

    #[test]
    fn a_message_on_another_line_is_found() {
        let clippy = "error: too many arguments\n --> src/cart.rs:9:5\n  |\n  \
            = help: visit https://rust-lang.github.io/rust-clippy/master/index.html#too_many_arguments\n";
        let implied = format!("{clippy}  = note: `-D clippy::too-many-arguments` implied by `-D warnings`\n");
        for output in [clippy, implied.as_str()] {
            assert_eq!(broken_rules(output), [("clippy::too_many_arguments".to_owned(), "too many arguments")]);
        }
        assert!(broken_rules(&clippy.replace("error", "warning")).is_empty());
        let biome = "a.ts:4:7 lint/style/useConst ━━━\n\n  × It is assigned once.\n";
        assert_eq!(broken_rules(biome), [("useConst".to_owned(), "It is assigned once.")]);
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
