//! Which sessions worked on this repository. One that left no commit can be told from another
//! repository's only by its project.

use std::collections::HashMap;

use tracewheel_store::tables::Session;

use super::matching::MANY_LINES;
use crate::outcomes::sessions::last_part;

/// What speaks for one session.
pub(super) struct Signs<'a> {
    pub(super) session: &'a Session,
    /// Whether it has edits, and began in time for the clone to have them.
    pub(super) is_witness: bool,
    /// Whether the files that it changed are this repository's.
    pub(super) fits: bool,
    /// Whether a hash or a trailer ties it to a commit.
    pub(super) is_tied: bool,
    /// Its lines, and those of them that commits here hold.
    pub(super) written: usize,
    pub(super) found: usize,
    pub(super) has_commit: bool,
}

/// `names` are those of the clone's folder and remotes.
pub(super) fn belonging(all: &[Signs], names: &[String]) -> Vec<bool> {
    // A repository can have been renamed, and a worktree can pass for a project.
    let mut votes: HashMap<&str, (usize, usize)> = HashMap::new();
    for signs in all.iter().filter(|signs| signs.is_witness) {
        if let Some(project) = signs.session.project.as_deref() {
            let (with_commits, witnesses) = votes.entry(project).or_default();
            *with_commits += usize::from(signs.has_commit);
            *witnesses += 1;
        }
    }
    let belongs = |signs: &Signs| {
        let Session { project, repository, .. } = signs.session;
        let is_named = project.iter().chain(repository).any(|name| names.contains(&last_part(name)));
        let is_voted = match project {
            Some(project) => votes.get(project.as_str()).is_some_and(|&(with, witnesses)| 2 * with >= witnesses),
            None => signs.has_commit,
        };
        let is_found = signs.found >= MANY_LINES && 2 * signs.found >= signs.written;
        signs.is_tied || is_found || ((is_named || is_voted) && (signs.fits || signs.has_commit))
    };
    all.iter().map(belongs).collect()
}
