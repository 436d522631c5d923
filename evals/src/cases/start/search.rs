//! Finds the commit on which a session's edits give the files that it saw.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::file::{File, Fit};
use super::followed::{Followed, follow, root};
use super::graph::Id;
use super::hints::{Hint, Way, hints};
use super::mirror::Mirror;
use super::touches::Touch;
use crate::Result;
use crate::cases::replay::Episode;

/// What the turn itself saw says more of its start than what was seen before.
const OWN_SIGHT_WEIGHT: usize = 3;

/// A file when the turn began, on one commit.
pub(super) struct Started<'t> {
    pub(super) followed: Followed<'t>,
    pub(super) committed: Option<String>,
    pub(super) file: File,
}

pub(super) struct Found<'t> {
    pub(super) hint: Hint,
    /// The repository's folder on the session's machine.
    pub(super) root: String,
    pub(super) files: Vec<Started<'t>>,
}

impl Found<'_> {
    pub(super) fn count(&self, fit: Fit) -> usize {
        self.files.iter().filter(|started| started.file.fit == fit).count()
    }
}

/// The inner error says why no commit will do. `is_projects` says that the clone is known to be the session's.
pub(super) fn search<'t>(
    episode: &Episode,
    touches: &'t [Touch],
    mirror: &Mirror,
    is_projects: bool,
) -> Result<Result<Found<'t>, &'static str>> {
    let hints = hints(episode, &mirror.graph);
    let Some(likeliest) = hints.first() else { return Ok(Err("the clone has no commit from before it")) };
    let tree = mirror.tree(mirror.hash(likeliest.commit))?;
    let root = root(episode.replay.about("cwd").unwrap_or_default(), touches, &tree);
    let followed = follow(episode, touches, &root, &tree, mirror);

    let commits = hints.iter().map(|hint| hint.commit).chain([mirror.graph.main]).collect_vec();
    let versions = mirror.versions(&commits, &followed.iter().map(|file| file.path).collect_vec())?;
    let is_text = |file: usize| {
        (0..commits.len()).all(|at| versions.hash(at, file).is_some() == versions.text(at, file).is_some())
    };
    let is_tracked = |file: usize| (0..commits.len()).any(|at| versions.hash(at, file).is_some());
    let (known, foreign): (Vec<usize>, Vec<usize>) = (0..followed.len())
        .filter(|file| is_text(*file))
        .partition(|file| is_tracked(*file) || followed[*file].is_edited());
    let strangers = foreign.iter().filter(|file| followed[**file].touches().any(Touch::is_read)).count();

    let committed_at = |at: usize| mirror.graph.commits[commits[at]].time;
    let main_line: HashSet<Id> = mirror.graph.line(mirror.graph.main).collect();
    let mut seen = HashMap::new();
    let trials = hints.iter().enumerate().map(|(at, hint)| {
        let mut trial = Trial { strangers, ..Trial::default() };
        for &file in &known {
            let (own, text) = (&followed[file], versions.text(at, file));
            let old = own.touches_before(committed_at(at));
            let (fit, is_changed) = *seen.entry((file, versions.hash(at, file), old)).or_insert_with(|| {
                let started = own.at_start(text, old);
                (started.fit, started.text.as_deref() != text)
            });
            trial.add(fit, is_changed, own.sight.is_some());
        }
        (at, hint, trial)
    });
    let is_recorded = |hint: &Hint| {
        hint.way == Way::Reflog
            || (hint.way == Way::Log && followed.iter().all(|file| file.earlier.is_empty()) && hint.is_firm)
    };
    let trials = trials.collect_vec();
    let recorded = trials.iter().find(|(_, hint, trial)| is_recorded(hint) && trial.bears_out(hint, is_projects));
    let closest = trials.iter().min_by_key(|(at, hint, trial)| match hint.way {
        Way::Contents => (trial.cost, usize::MAX, trial.changed, !main_line.contains(&hint.commit)),
        _ => (trial.cost, *at, 0, false),
    });
    let (at, hint) = match recorded.or(closest) {
        Some((at, hint, trial)) if trial.bears_out(hint, is_projects) => (*at, **hint),
        Some((.., trial)) if trial.cost + trial.strangers == 0 => {
            return Ok(Err("it read no file that could confirm a commit"));
        }
        _ => return Ok(Err("no commit in the clone has the files that it read; its branch may be gone")),
    };
    let files = followed.into_iter().enumerate().filter(|(file, _)| known.contains(file)).map(|(file, followed)| {
        let text = versions.text(at, file);
        let file = followed.at_start(text, followed.touches_before(committed_at(at)));
        Started { followed, committed: text.map(str::to_owned), file }
    });
    Ok(Ok(Found { hint, files: files.collect(), root }))
}

/// How one commit fares. Each count is of files.
#[derive(Default)]
struct Trial {
    confirmed: usize,
    restored: usize,
    differing: usize,
    changed: usize,
    /// Those that were read and that no commit has, as when the clone is another project's.
    strangers: usize,
    cost: usize,
}

impl Trial {
    fn add(&mut self, fit: Fit, is_changed: bool, was_seen_in_turn: bool) {
        self.confirmed += usize::from(fit == Fit::Confirmed);
        self.restored += usize::from(fit == Fit::Restored);
        self.differing += usize::from(fit == Fit::Differs);
        self.changed += usize::from(is_changed);
        if !matches!(fit, Fit::Confirmed | Fit::Unseen) {
            self.cost += if was_seen_in_turn { OWN_SIGHT_WEIGHT } else { 1 };
        }
    }

    fn bears_out(&self, hint: &Hint, is_projects: bool) -> bool {
        let known = self.confirmed + self.restored;
        let mostly_agrees = self.differing == 0 || 2 * self.differing < known;
        let is_named = hint.way == Way::Trailer || (hint.way == Way::Branch && is_projects);
        let is_shown = self.confirmed > 0 || (is_named && self.cost == 0);
        mostly_agrees && (hint.is_firm || (is_shown && self.strangers <= known))
    }
}
