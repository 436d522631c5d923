//! What kind of file a path names, and what two commits differ in.

use std::sync::LazyLock;

use regex::Regex;

use super::strings::pattern;
use crate::Result;
use crate::outcomes::Repository;

const DIFF: [&str; 7] =
    ["-c", "core.quotepath=false", "diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"];

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(^|/)(tests?|specs?|__tests__|testdata)/|(^|/)(test_[^/]*|tests?\.\w+)$|([._-](test|spec)|[a-z]Tests?)\.\w+$",
    )
});
static NOT_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(docs?|\.github)/|\.(mdx?|rst|txt|lock|sum)$|-lock\.\w+$|(^|/)(LICENSE|\.gitignore)$"));

/// A file of tests, or one that they use.
pub(super) fn is_test(path: &str) -> bool {
    TEST.is_match(path)
}

pub(super) fn is_code(path: &str) -> bool {
    !is_test(path) && !NOT_CODE.is_match(path)
}

/// The way from one commit to another, each by its hash.
pub(super) struct Diff<'a> {
    pub(super) git: &'a Repository<'a>,
    pub(super) from: &'a str,
    pub(super) to: &'a str,
}

impl Diff<'_> {
    pub(super) fn run(&self, options: &[&str]) -> Result<String> {
        self.git.run(&[&DIFF[..], options, &[self.from, self.to]].concat(), "")
    }

    /// Those of the changed files that are tests, and are still there.
    pub(super) fn tests(&self) -> Result<Vec<String>> {
        let kept = self.run(&["--name-only", "--diff-filter=d", "-z"])?;
        Ok(kept.split('\0').filter(|path| is_test(path)).map(str::to_owned).collect())
    }
}
