//! Whether an edit of a test changes what the test demands, and not only how it gets there.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::{Regex, RegexBuilder};

/// A file with none of these in its path is no test, and is not worth the search.
const TEST_PATHS: [&str; 5] = ["test", "Test", "spec", "Spec", "snap"];
/// Every line of such a file is an expected output.
const SNAPSHOTS: [&str; 3] = [".snap", ".golden", ".ambr"];
const COMMENTS: [&str; 4] = ["//", "# ", "/*", "* "];

/// A line that states an expectation.
const EXPECTATION: &str = r"(?i:assert|expect|\bwant|\bshould\b|\brefute)|\brequire\.[A-Z]|\bt\.is\b";
/// The parts of such a line that say what is expected: values, comparisons, and the name of the assertion.
const DEMAND: &str = r#"(?x)
    "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | `[^`]*` | -?\b\d[\w.]* | [=!]==? | [<>]= | \ [<>]\x20
  | \b(?i:true|false|nil|null|none|undefined|not)\b
  | \b(?:[aA]ssert|refute|require\b)\w*(?:\.[A-Z]\w*)? | \bexpect\b | \.to[A-Z]\w*"#;
/// A line that keeps a test from running, or from counting.
const SKIP: &str = r"(?x)
    \bt\.Skip | \b(?:it|test|describe)\.(?:skip|todo|fixme|failing)\b | \bx(?:it|describe|test)\(
  | \b(?:pytest|mark|unittest)\.(?:skip|xfail|expectedFailure) | \.skipTest\( | \#\[ignore | @(?:Disabled|Ignore)\b
  | @tag\ :skip";

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is a constant")
}

/// Whether the edit takes away something that was expected, or skips a test. Giving a call a new argument or name,
/// and adding a test, take nothing away. It is unknown for a file that is no test.
pub(super) fn is_changed(path: &str, removed: &[&str], added: &[&str]) -> Option<bool> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| [EXPECTATION, DEMAND, SKIP].map(pattern));
    if !TEST_PATHS.iter().any(|word| path.contains(word)) {
        return None;
    }
    if SNAPSHOTS.iter().any(|ending| path.ends_with(ending)) {
        return Some(!removed.is_empty());
    }
    let [expectation, demand, skip] = &*PATTERNS;
    // Go has no assertions: a test compares in an `if`, and reports on the next line.
    let is_go = path.ends_with(".go");
    let is_expectation =
        |line: &[u8]| expectation.is_match(line) || (is_go && line.starts_with(b"if ") && !line.ends_with(b" nil {"));
    let expectations = code(removed).filter(|line| is_expectation(line));
    let before = expectations.flat_map(|line| demand.find_iter(line)).map(|found| found.as_bytes()).counts();
    let is_lost = !before.is_empty() && {
        let after = code(added).flat_map(|line| demand.find_iter(line)).map(|found| found.as_bytes()).counts();
        before.iter().any(|(part, count)| after.get(part).is_none_or(|left| left < count))
    };
    let skips = |lines: &[&str]| code(lines).filter(|line| skip.is_match(line)).count();
    Some(is_lost || skips(added) > skips(removed))
}

fn code<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a [u8]> {
    let lines = lines.iter().map(|line| line.trim());
    lines.filter(|line| !COMMENTS.iter().any(|start| line.starts_with(start))).map(str::as_bytes)
}

#[cfg(test)]
mod tests {
    use super::is_changed;

    fn judged(path: &str, old: &str, new: &str) -> Option<bool> {
        is_changed(path, &old.lines().collect::<Vec<_>>(), &new.lines().collect::<Vec<_>>())
    }

    #[test]
    fn a_new_value_a_weaker_assertion_and_a_skip_are_changes() {
        for (path, old, new) in [
            ("fee_test.go", "\twant := 7", "\twant := 6"),
            ("fee_test.go", "if len(fees) != 4 {", "if len(fees) != 3 {"),
            ("fee_test.go", "require.NoError(t, err)", "require.Error(t, err)"),
            ("fee_test.go", "", "t.Skip(\"slow\")"),
            ("test_fee.py", "assert fee == 7", "assert fee >= 7"),
            ("test_fee.py", "assert fee.is_due", "# assert fee.is_due"),
            ("test_fee.py", "self.assertEqual(fee, due)", "self.assertLess(fee, due)"),
            ("test_fee.py", "", "@pytest.mark.xfail"),
            ("fee.spec.ts", "expect(label).toBe('Fällig')", "expect(label).toBe('Offen')"),
            ("fee.spec.ts", "it('adds up', () => {", "it.skip('adds up', () => {"),
            ("tests/fee.rs", "assert_eq!(fee(2), 7);", ""),
            ("__snapshots__/fee.snap", "Due", "Open"),
        ] {
            assert_eq!(judged(path, old, new), Some(true), "{old} -> {new}");
        }
    }

    #[test]
    fn following_a_signature_mending_the_setup_and_adding_a_test_are_not() {
        for (path, old, new) in [
            ("fee_test.go", "assert.Equal(t, 7, Fee(order))", "assert.Equal(t, 7, Fee(order, \"NOK\"))"),
            ("fee_test.go", "if got.Sum != 7 {", "if got.Total != 7 {"),
            ("fee_test.go", "if err := open(\"a.db\"); err != nil {", "open(t)"),
            ("test_fee.py", "port = 8000", "port = free_port()"),
            ("test_fee.py", "# We expect 7 here.", "# The fee is rounded."),
            ("test_fee.py", "assert fee(2) == 7", "due = 7\nassert fee(2) == due"),
            ("test_fee.py", "", "def test_free():\n    assert fee(0) == 0"),
            ("fee.spec.ts", "it.skip('adds', () => {", "it.skip('adds up', () => {"),
        ] {
            assert_eq!(judged(path, old, new), Some(false), "{old} -> {new}");
        }
        assert_eq!(judged("src/fee.py", "assert fee > 0", ""), None);
    }
}
