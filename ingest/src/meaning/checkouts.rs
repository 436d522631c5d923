//! Which repository a working folder is a checkout of, by its path and its branch alone.

/// Names of a folder that holds worktrees, of one repository or of all.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "worktrees", "worktree", ".worktrees", ".worktree", ".trees", ".wt", ".conductor", "git-worktrees", ".git-worktrees",
    ".claude-worktrees", "claude-worktrees", "codex-worktrees", "copilot-worktrees",
];
/// Endings of a folder beside a repository that holds its worktrees.
const HOLDER_ENDINGS: &[&str] = &["__worktrees", "-worktrees", ".worktrees", "_worktrees", ".git"];
/// Folders in which people keep all their repositories, in lower case.
#[rustfmt::skip]
const SHELVES: &[&str] = &[
    "code", "src", "source", "dev", "developer", "development", "projects", "repos", "repositories", "git", "github",
    "work", "workspace", "workspaces", "documents", "desktop", "tmp",
];
/// How the names of branches and worktrees start, which no repository is called.
const BRANCH_KINDS: &[&str] =
    &["feat", "feature", "fix", "bugfix", "hotfix", "chore", "refactor", "release", "issue", "pr", "wt", "worktree"];
const MAIN_BRANCHES: [&str; 2] = ["main", "master"];

/// What a path tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Checkout<'a> {
    /// A known layout names the repository.
    Of(&'a str),
    /// It is a worktree, and its path names no repository.
    Unnamed,
    /// It may be the repository's own folder, a copy of it, or a folder inside it.
    Plain,
}

/// `parts` are the folders of the path.
pub(super) fn checkout<'a>(parts: &[&'a str], branch: &str) -> Checkout<'a> {
    let by_layout = (0..parts.len()).find_map(|index| match parts[index..] {
        [".codex" | "vibe-kanban" | ".vibe-kanban", "worktrees", _, name, ..] => Some(Checkout::Of(name)),
        ["vibe-kanban" | ".vibe-kanban" | ".claude-squad", "worktrees", ..] | ["opencode", "worktree", _, _, ..] => {
            Some(Checkout::Unnamed)
        }
        // Cursor can add where the window is, as in `shop__WSL__Ubuntu_`.
        [".cursor", "worktrees", name, ..] => name.split("__").next().map(Checkout::Of),
        // Conductor marks a second copy so. A later mark is as likely a part of the name, as in `api-v2`.
        ["conductor", "workspaces", name, ..] => Some(Checkout::Of(name.strip_suffix("-v1").unwrap_or(name))),
        [name, ".claude", "worktrees", ..] | ["orca", "workspaces", name, _, ..] | [".mux", "src", name, _, ..] => {
            Some(Checkout::Of(name))
        }
        [holder, _, ..] if HOLDERS.contains(&holder) => {
            Some(held(&parts[..index], holder, &parts[index + 1..], branch))
        }
        [holder, _, ..] => {
            let name = HOLDER_ENDINGS.iter().find_map(|ending| holder.strip_suffix(ending));
            name.filter(|name| !name.is_empty() && !name.starts_with('.')).map(Checkout::Of)
        }
        _ => None,
    });
    match (by_layout, parts) {
        (None | Some(Checkout::Unnamed), [.., last]) if without_branch(last, branch) != *last => {
            Checkout::Of(without_branch(last, branch))
        }
        (Some(found), _) => found,
        (None, [.., name, last]) if MAIN_BRANCHES.contains(last) && !is_shared(&parts[..parts.len() - 1]) => {
            Checkout::Of(name)
        }
        (None, [.., last]) if is_named_for(last, branch) => Checkout::Unnamed,
        (None, _) => Checkout::Plain,
    }
}

/// A holder inside a repository has `<worktree>` below it, and any other has `<repository>/<worktree>`.
fn held<'a>(above: &[&'a str], holder: &str, below: &[&'a str], branch: &str) -> Checkout<'a> {
    // A tool may keep its holder in a folder of its own, such as `.claude`.
    let tool = above.iter().rposition(|part| !part.starts_with('.')).map_or(0, |owner| owner + 1);
    let is_hidden = holder.starts_with('.') || tool < above.len();
    let above = &above[..tool];
    let is_branch = |folders: &[&str]| match folders {
        [only] => is_named_for(only, branch),
        [first, ..] => BRANCH_KINDS.contains(first) || folders.join("/") == branch,
        [] => false,
    };
    // A container often has its one repository in a folder such as `/workspace`.
    let is_own = !is_shared(above) || is_hidden && matches!(above, [only] if *only != "root" && *only != "tmp");
    match (above.last(), below) {
        (Some(owner), _) if is_own && (is_hidden || is_branch(below)) => Checkout::Of(owner),
        (_, [host, _, name, _, ..]) if host.ends_with(".com") => Checkout::Of(name),
        (_, [name, _, ..]) if !is_branch(below) => Checkout::Of(name),
        _ if is_branch(below) => Checkout::Unnamed,
        _ => Checkout::Plain,
    }
}

/// Whether a folder is a home, a drive or another place for many repositories.
fn is_shared(parts: &[&str]) -> bool {
    match parts {
        [] | ["root" | "~"] => true,
        [.., homes, _] if *homes == "home" || homes.eq_ignore_ascii_case("users") => true,
        [.., last] => last.ends_with(':') || SHELVES.contains(&last.to_lowercase().as_str()),
    }
}

/// The ways in which a folder's name spells a branch: whole, or by its last part.
fn spellings(branch: &str) -> [String; 2] {
    [branch.replace('/', "-"), branch.rsplit('/').next().unwrap_or(branch).to_owned()]
}

fn is_named_for(folder: &str, branch: &str) -> bool {
    spellings(branch).iter().any(|spelling| spelling == folder)
}

/// `shop` of `shop-round-once`. A branch of one word is not taken off, as `shop-docs` can have a branch `docs`.
fn without_branch<'a>(folder: &'a str, branch: &str) -> &'a str {
    let spellings = spellings(branch);
    let name = spellings
        .iter()
        .filter(|spelling| spelling.contains('-'))
        .find_map(|spelling| folder.strip_suffix(spelling.as_str())?.strip_suffix(['-', '.', '_']));
    let is_a_name = |name: &&str| name.contains(char::is_alphabetic) && !BRANCH_KINDS.contains(name);
    name.filter(is_a_name).filter(|_| !is_named_for(folder, branch)).map_or(folder, |name| name.trim_end_matches("-wt"))
}
