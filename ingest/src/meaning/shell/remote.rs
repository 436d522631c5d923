//! The repository that `git`, `gh` and Go's tests name in their output.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::output::{any_of, pattern};
use super::part::Part;
use super::roles::Role;

/// In each, the group is the repository's name.
const ADDRESSES: &[&str] = &[
    r"^(?:To |From |origin\t)\S+:\S*/([\w.-]+)/?(?: \(\w+\))?$",
    r"^https://\S+/([\w.-]+)/pull/\d+$",
    r"^(?:ok|FAIL|\?)[ \t]+github\.com/[\w.-]+/([\w.-]+)",
];
/// GitHub allows no more.
const LONGEST_NAME: usize = 100;

/// Whether all the remotes that a command can print are the `origin` of the folder that it runs in.
pub(super) fn is_shown_by(parts: &[Part]) -> bool {
    let shows = |part: &Part| {
        let call = &part.call;
        let is_check = matches!(part.role, Role::Check);
        if !is_check && !matches!(call.program, "git" | "gh") {
            return None;
        }
        if call.has(&["-C", "--git-dir", "-R", "--repo", "--all", "--recurse-submodules"]) {
            return Some(false);
        }
        match (call.program, &call.operands(&[])[..]) {
            ("git", ["push" | "pull" | "fetch"] | ["push" | "pull" | "fetch", "origin", ..] | ["remote"])
            | ("gh", ["pr", "create", ..]) => Some(true),
            ("git", ["push" | "pull" | "fetch" | "submodule", ..]) => Some(false),
            _ => is_check.then_some(true),
        }
    };
    parts.iter().filter_map(shows).min().unwrap_or(false)
}

/// `shop` of `To github.com:acme/shop.git`, of a pull request's address, or of a Go package's path.
pub(crate) fn name_in(text: &str) -> Option<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(&any_of(ADDRESSES)));
    let found = ADDRESS.captures(text.as_bytes())?;
    let name = std::str::from_utf8(found.iter().skip(1).flatten().next()?.as_bytes()).ok()?;
    Some(name.trim_end_matches(".git").to_owned()).filter(|name| (1..=LONGEST_NAME).contains(&name.len()))
}
