//! One name for each repository, wherever it is checked out.

use std::sync::LazyLock;

use regex::Regex;

use super::checkouts::{Checkout, checkout};
use crate::Rules;

/// What a session's log says of where it ran.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Whereabouts<'a> {
    /// The remote's address, or a name.
    pub(crate) repository: Option<&'a str>,
    pub(crate) cwd: Option<&'a str>,
    pub(crate) branch: Option<&'a str>,
    /// The repository that a command in that folder named in its output.
    pub(crate) shown_remote: Option<&'a str>,
}

/// In lower case, since hosts and most disks ignore case, unless the settings spell it.
pub(crate) fn project_name(place: Whereabouts, rules: &Rules) -> Option<String> {
    let (name, written) = match place.repository {
        Some(address) => {
            let name = address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':', '\\']).next()?;
            (name, name)
        }
        None => {
            let parts: Vec<&str> = place.cwd?.split('/').filter(|part| !part.is_empty()).collect();
            (by_folder(&parts, place)?, plain_name(&parts)?)
        }
    };
    let lower = name.to_lowercase();
    let is_same = |other: &&String| other.to_lowercase() == lower;
    let renamed = (rules.projects.get(written).or(rules.projects.get(name)))
        .or_else(|| rules.projects.get(rules.projects.keys().find(is_same)?))
        .or_else(|| rules.projects.values().find(is_same));
    Some(renamed.cloned().unwrap_or(lower)).filter(|name| !name.is_empty())
}

/// Only some sessions in a folder show a remote. So that it does not part them from the others, it
/// counts only where it explains the path, or the path tells nothing.
fn by_folder<'a>(parts: &[&'a str], place: Whereabouts<'a>) -> Option<&'a str> {
    let last = *parts.last()?;
    let checkout = checkout(parts, place.branch.unwrap_or_default());
    let name = match checkout {
        Checkout::Of(name) => name,
        Checkout::Unnamed | Checkout::Plain => without_copy_mark(last),
    };
    let explains = |remote: &&str| {
        let (remote, name) = (remote.to_lowercase(), name.to_lowercase());
        let is_suffixed = name.strip_prefix(&remote).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
        checkout == Checkout::Unnamed || is_suffixed || parts.iter().any(|part| part.to_lowercase() == remote)
    };
    Some(place.shown_remote.filter(explains).unwrap_or(name))
}

/// `shop` of `20260303-shop`, `shop-2026-03-03` and `shop copy 2`.
fn without_copy_mark(folder: &str) -> &str {
    static MARKED: LazyLock<Regex> = LazyLock::new(|| {
        let date = "20[0-9]{2}-?(?:0[1-9]|1[0-2])-?[0-3][0-9]";
        let source = format!(r"^(?:{date}[-_])?([^0-9].*?)(?:[-_]{date}| copy(?: [0-9]+)?| - Copy| \([0-9]+\))?$");
        Regex::new(&source).expect("the pattern is a constant")
    });
    MARKED.captures(folder).and_then(|found| found.get(1)).map_or(folder, |name| name.as_str())
}

/// The name as the path writes it, past only the plainest layouts. Settings can name a project so, and
/// thereby part it from the repository that it is taken for.
fn plain_name<'a>(parts: &[&'a str]) -> Option<&'a str> {
    let of_worktree = (0..parts.len()).find_map(|index| match parts[index..] {
        [".codex", "worktrees", _, name, ..]
        | [".cursor", "worktrees", name, ..]
        | ["conductor", "workspaces", name, ..]
        | [name, ".claude", "worktrees", ..]
        | [name, ".worktrees" | ".worktree" | ".trees" | ".conductor", _, ..] => Some(name),
        [folder, _, ..] => {
            folder.strip_suffix("worktrees")?.strip_suffix(['-', '.', '_']).filter(|name| !name.is_empty())
        }
        _ => None,
    });
    of_worktree.or(parts.last().copied())
}
