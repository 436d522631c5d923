//! Sorts what a session touched by the repository's files.

use std::cmp::Reverse;

use itertools::Itertools;
use tracewheel_store::FileText;

use super::file::{File, Sight};
use super::mirror::{Mirror, Tree};
use super::touches::{Touch, moves_tree};
use crate::cases::fields::{is, texts};
use crate::cases::replay::{Episode, is_edit};
use crate::outcomes::Repository;

/// Of the files that were only read, the latest are compared.
const MOST_READ_FILES: usize = 100;
/// Kinds of call that can change a file without the log showing it.
const UNSEEN_WRITERS: [&str; 3] = ["shell", "subagent", "mcp"];

/// One of the repository's files that the session touched.
pub(super) struct Followed<'t> {
    /// From the repository's root.
    pub(super) path: &'t str,
    /// Before the turn.
    pub(super) earlier: Vec<&'t Touch>,
    /// In the episode.
    pub(super) later: Vec<&'t Touch>,
    pub(super) sight: Option<Sight<'t>>,
}

impl<'t> Followed<'t> {
    pub(super) fn touches(&self) -> impl Iterator<Item = &'t Touch> {
        self.earlier.iter().chain(&self.later).copied()
    }

    pub(super) fn is_edited(&self) -> bool {
        self.touches().any(|touch| touch.text.is_some() && !touch.is_read())
    }

    /// How many of the earlier touches a commit of this time can hold.
    pub(super) fn touches_before(&self, time: i64) -> usize {
        self.earlier.iter().take_while(|touch| touch.time.is_some_and(|at| at < time)).count()
    }

    pub(super) fn at_start(&self, committed: Option<&str>, old: usize) -> File {
        File::at_start(committed, &self.earlier[..old], &self.earlier[old..], self.sight.as_ref())
    }
}

/// A path from the repository's root. With no working folder, a log's paths are taken to be such.
pub(super) fn below<'p>(root: &str, path: &'p str) -> Option<&'p str> {
    if root.is_empty() { Some(path) } else { path.strip_prefix(root)?.strip_prefix('/') }
}

/// The working folder, or the folder above it under which most of the touched files are the repository's.
pub(super) fn root(cwd: &str, touches: &[Touch], tree: &Tree) -> String {
    let paths = touches.iter().map(|touch| touch.path.as_str()).unique().collect_vec();
    let count = |root: &str| paths.iter().filter_map(|path| below(root, path)).filter(|path| tree.has(path)).count();
    let above = cwd.rmatch_indices('/').filter(|(end, _)| *end > 0 && tree.has_folder(&cwd[end + 1..]));
    let roots = [cwd].into_iter().chain(above.map(|(end, _)| &cwd[..end]));
    roots.filter(|root| count(root) > 0).max_by_key(|root| count(root)).unwrap_or(cwd).to_owned()
}

pub(super) fn follow<'t>(
    episode: &Episode,
    touches: &'t [Touch],
    root: &str,
    tree: &Tree,
    mirror: &Mirror,
) -> Vec<Followed<'t>> {
    let own = episode.own.clone();
    let moved = own.clone().find(|step| moves_tree(&episode.steps[*step])).unwrap_or(own.end);
    let may_write = |step: &usize| {
        let call = &episode.steps[*step];
        let is_script = is_edit(call) && !texts(call, "commands").is_empty();
        is_script || UNSEEN_WRITERS.into_iter().any(|kind| is(call, "kind", kind))
    };
    let disturbed = own.clone().find(may_write).unwrap_or(own.end);

    let by_path = touches.iter().filter_map(|touch| Some((below(root, &touch.path)?, touch))).into_group_map();
    let paths = by_path.keys().copied().filter(|path| tree.can_hold(path)).collect_vec();
    let untracked = paths.iter().copied().filter(|path| !tree.has(path)).collect_vec();
    // Ignored files are where secrets are kept.
    let ignored = Repository(&mirror.folder).ignored(&untracked);
    let files = paths.into_iter().filter(|path| !ignored.contains(*path)).map(|path| {
        let (earlier, later): (Vec<&Touch>, Vec<&Touch>) = by_path[path].iter().partition(|it| it.step < own.start);
        let sight = later.first().copied().filter(|touch| touch.step < moved).and_then(|touch| {
            let text = touch.text.as_ref().filter(|text| !matches!(text, FileText::Write(_) | FileText::Delete))?;
            Some(Sight { text, is_untouched: touch.step < disturbed })
        });
        Followed { path, earlier, later, sight }
    });
    let latest_first = files.sorted_by_key(|file| {
        (Reverse(file.touches().map(|touch| touch.step).filter(|step| *step < own.end).max()), file.path)
    });
    let (read, changed): (Vec<_>, Vec<_>) = latest_first.partition(|file| file.touches().all(Touch::is_read));
    changed.into_iter().chain(read.into_iter().take(MOST_READ_FILES)).collect()
}
