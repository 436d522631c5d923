//! Where in a repository the files are that a session edited. A log has paths on another machine, in a
//! checkout or worktree whose top it does not name.

use std::collections::{BTreeMap, HashSet};
use std::iter::once;

use itertools::Itertools;
use tracewheel_store::Operation;
use tracewheel_store::tables::{LineHashes, Session};

use super::files::Files;
use super::repository::Repository;

/// A plan or a review in such a file, which nobody ever committed, was not meant to land.
const NOTES: &str = ".md";

/// An edit of a file that is in the repository, or could have been committed to it.
pub(super) struct Placed<'a> {
    pub(super) edit: &'a LineHashes,
    /// Below the repository's top.
    pub(super) path: &'a str,
    /// In seconds.
    pub(super) at: i64,
    /// Whether some commit has the file.
    pub(super) is_known: bool,
}

pub(super) struct Placement<'a> {
    pub(super) edits: Vec<Placed<'a>>,
    /// False if most of the session's files were there before it, and are not in this repository.
    pub(super) fits: bool,
}

/// A repository's paths. A folder's ends in a slash.
struct Known<'a> {
    files: HashSet<&'a str>,
    folders: HashSet<&'a str>,
}

/// One for each session.
pub(super) fn place<'a>(
    git: &Repository,
    files: &Files,
    sessions: &[(&'a Session, &'a [LineHashes])],
) -> Vec<Placement<'a>> {
    let known = Known::new(files.paths());
    let located = sessions.iter().map(|&(session, edits)| known.locate(session, edits)).collect_vec();
    let unknown = located.iter().flatten().filter(|placed| !placed.is_known);
    let ignored = git.ignored(&unknown.clone().map(|placed| placed.path).unique().collect_vec());
    let creations = unknown.map(|placed| placed.edit).filter(|edit| edit.operation == Operation::Create);
    let created: HashSet<&'a str> = creations.map(|edit| edit.path.as_str()).collect();

    let count = |edits: &[Placed]| edits.iter().map(|placed| placed.path).unique().count();
    let placements = located.into_iter().map(|edits| {
        let (edits, strangers): (Vec<Placed<'a>>, Vec<Placed<'a>>) = edits
            .into_iter()
            .filter(|placed| placed.is_known || !(ignored.contains(placed.path) || placed.path.ends_with(NOTES)))
            .partition(|placed| placed.is_known || created.contains(placed.edit.path.as_str()));
        Placement { fits: count(&strangers) <= count(&edits), edits }
    });
    placements.collect()
}

/// Each way to cut a path behind a slash, the longest rest first.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1)).map(move |at| path.split_at(at))
}

impl<'a> Known<'a> {
    fn new(paths: impl Iterator<Item = &'a str>) -> Self {
        let files: HashSet<&'a str> = paths.collect();
        let folders = files.iter().flat_map(|&path| splits(path)).map(|(folder, _)| folder).collect();
        Self { files, folders }
    }

    fn locate<'e>(&self, session: &Session, edits: &'e [LineHashes]) -> Vec<Placed<'e>> {
        let tops = self.tops(session.cwd.as_deref(), edits);
        let placed = edits.iter().filter_map(|edit| {
            let below = tops.iter().filter_map(|top| edit.path.strip_prefix(top.as_str())).collect_vec();
            let known = below.iter().copied().filter(|path| self.files.contains(*path)).max_by_key(|path| path.len());
            let new = below.iter().copied().min_by_key(|path| path.len()).filter(|path| self.can_hold(path));
            let at = edit.started_at.or(session.started_at)?.0 / 1000;
            Some(Placed { edit, path: known.or(new)?, at, is_known: known.is_some() })
        });
        placed.collect()
    }

    /// The folders that are checkouts: the working folder or one above it, and others that hold known files.
    fn tops(&self, cwd: Option<&str>, edits: &[LineHashes]) -> Vec<String> {
        // Any folder can have a `README.md`, so a file speaks for a top by the number of parts in its path.
        let mut scores: BTreeMap<&str, usize> = BTreeMap::new();
        for path in edits.iter().map(|edit| edit.path.as_str()).unique() {
            if let Some((top, rest)) = splits(path).find(|(_, rest)| self.files.contains(*rest)) {
                *scores.entry(top).or_default() += rest.split('/').count();
            }
        }
        let score = |top: &str| scores.get(top).copied().unwrap_or(0);
        let cwd = cwd.map(|cwd| format!("{}/", cwd.trim_end_matches('/'))).unwrap_or_default();
        let homes = splits(&cwd).filter(|(_, rest)| self.folders.contains(*rest)).map(|(top, _)| top);
        let home = homes.max_by_key(|top| score(top)).unwrap_or_default();
        let needed = if score(home) == 0 { 2 } else { 3 };
        let others = scores.keys().copied().filter(|top| score(top) >= needed);
        // A path that was never absolute starts at the top.
        others.chain([home, ""]).map(str::to_owned).collect()
    }

    /// A known file above a path is a submodule or a link.
    fn can_hold(&self, path: &str) -> bool {
        let is_plain = |part: &str| !matches!(part, "" | "." | ".." | ".git" | "~") && !part.contains([':', '\0']);
        !path.starts_with('$')
            && path.split('/').all(is_plain)
            && splits(path).all(|(folder, _)| !self.files.contains(folder.trim_end_matches('/')))
    }
}

#[cfg(test)]
mod tests {
    use tracewheel_store::Time;

    use super::*;

    /// Where the paths lie, for a session in that folder.
    fn located(cwd: &str, paths: &[&str]) -> Vec<String> {
        let known = Known::new(["README.md", "src/cart.py", "src/tax/rates.py", "vendor"].into_iter());
        let session = Session { cwd: Some(cwd.to_owned()), started_at: Some(Time(0)), ..Session::default() };
        let edits =
            paths.iter().map(|&path| LineHashes { path: path.to_owned(), ..LineHashes::default() }).collect_vec();
        known.locate(&session, &edits).iter().map(|placed| placed.path.to_owned()).collect()
    }

    #[test]
    fn the_top_is_found_from_a_sub_folder_and_in_a_worktree() {
        assert_eq!(located("/w/shop/src", &["/w/shop/src/cart.py", "/w/shop/new.py"]), ["src/cart.py", "new.py"]);
        let in_worktree = ["/w/shop/.trees/a/src/cart.py", "/w/shop/.trees/a/src/new.py"];
        assert_eq!(located("/w/shop", &in_worktree), ["src/cart.py", "src/new.py"]);
        assert_eq!(located("C:/w/shop", &["C:/w/shop-2/src/tax/rates.py"]), ["src/tax/rates.py"]);
    }

    #[test]
    fn a_common_name_moves_no_file_into_the_repository_or_within_it() {
        assert_eq!(located("/w/shop", &["/w/shop/docs/README.md", "/w/other/README.md"]), ["docs/README.md"]);
        assert!(located("/w/shop", &["/tmp/a.py", "/w/shop/.git/hooks/a", "/w/shop/vendor/a.py"]).is_empty());
    }
}
