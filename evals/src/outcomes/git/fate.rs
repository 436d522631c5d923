//! What became of the commits of one session.

use std::collections::HashMap;

use itertools::Itertools;

use super::history::{Commit, History, Id};

/// In seconds. The commits of one rebase are made at once.
const ONE_REBASE: u64 = 60;

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Way {
    Direct,
    Merge,
    Rebase,
    Squash,
}

/// How a commit's change reached the main branch.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub(super) way: Way,
    /// The commit there that holds the change.
    pub(super) carrier: Id,
    pub(super) is_reworked: Option<bool>,
}

pub(super) enum Fate {
    /// The last commit has not landed. It may yet, or may have been given up.
    Open {
        has_partly_landed: bool,
    },
    Landed {
        landing: Landing,
        revert: Option<Id>,
    },
}

/// A history, with its commits under what they can be recognised by.
pub(super) struct Fates<'a> {
    history: &'a History,
    commits: &'a [Commit],
    by_subject: HashMap<&'a str, Vec<Id>>,
    /// These three hold commits of the main branch only.
    by_patch: HashMap<&'a str, Vec<Id>>,
    by_reverse_patch: HashMap<&'a str, Vec<Id>>,
    by_mention: HashMap<Mention<'a>, Vec<Id>>,
}

/// What git and the hosts write into the message of a commit that is made from others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention<'a> {
    Holds(&'a str),
    HoldsSubject(&'a str),
    Reverts(&'a str),
}

fn mentions(commit: &Commit) -> impl Iterator<Item = Mention<'_>> {
    let title = commit.subject().rsplit_once(" (#").map(|(title, _)| Mention::HoldsSubject(title));
    let lines = commit.message.lines().filter_map(|line| {
        let hash = |before| line.strip_prefix(before)?.split(|letter: char| !letter.is_ascii_hexdigit()).next();
        let holds = hash("commit ").or(hash("(cherry picked from commit ")).map(Mention::Holds);
        let reverts = hash("This reverts commit ").or(hash("This reverts merge commit ")).map(Mention::Reverts);
        holds.or(reverts).or(line.strip_prefix("* ").map(Mention::HoldsSubject))
    });
    lines.chain(title)
}

impl<'a> Fates<'a> {
    pub(super) fn new(history: &'a History) -> Self {
        let commits = &history.commits[..];
        let recent = commits.iter().zip(0..).filter(|(commit, _)| !commit.files.is_empty());
        let main = commits.iter().zip(0..).filter(|(commit, _)| commit.entry.is_some());
        Self {
            history,
            commits,
            by_subject: recent.map(|(commit, id)| (commit.subject(), id)).into_group_map(),
            by_patch: main.clone().filter_map(|(commit, id)| Some((commit.patch.as_deref()?, id))).into_group_map(),
            by_reverse_patch: main
                .clone()
                .filter_map(|(c, id)| Some((c.reverse_patch.as_deref()?, id)))
                .into_group_map(),
            by_mention: main.flat_map(|(commit, id)| mentions(commit).map(move |found| (found, id))).into_group_map(),
        }
    }

    /// `made` are the session's commits, in order.
    pub(super) fn of(&self, made: &[Id]) -> Fate {
        let kept = made.iter().enumerate().filter(|&(at, &id)| !made[at + 1..].iter().any(|&by| self.amends(by, id)));
        let landings = kept.map(|(_, &id)| Some((id, self.landing(id, made)?))).collect_vec();
        let Some(&Some((_, last))) = landings.last() else {
            return Fate::Open { has_partly_landed: landings.iter().any(Option::is_some) };
        };
        let landed = landings.iter().flatten();
        let said = |answer| landed.clone().any(|(_, landing)| landing.is_reworked == answer);
        let is_reworked = if said(Some(true)) { Some(true) } else { (!said(None)).then_some(false) };
        let revert = landed.filter_map(|(id, landing)| self.revert(*id, landing.carrier, made)).min();
        Fate::Landed { landing: Landing { is_reworked, ..last }, revert }
    }

    /// What a session amends is a draft, and no sign of rework.
    fn amends(&self, later: Id, earlier: Id) -> bool {
        let (later, earlier) = (&self.commits[later], &self.commits[earlier]);
        let is_in_its_place = later.parents == earlier.parents && later.authored == earlier.authored;
        earlier.entry.is_none() && (is_in_its_place || later.identity() == earlier.identity())
    }

    fn is_own(&self, id: Id, made: &[Id]) -> bool {
        made.iter().any(|&own| self.commits[own].identity() == self.commits[id].identity())
    }

    /// The commit itself, else a rebased or amended copy of it, else a commit that names it.
    fn landing(&self, id: Id, made: &[Id]) -> Option<Landing> {
        let commit = &self.commits[id];
        let namesakes = self.by_subject.get(commit.subject()).map_or(&[][..], Vec::as_slice);
        let is_copy = |other: Id| self.commits[other].identity() == commit.identity();
        let copied = || {
            namesakes.iter().filter(|&&copy| is_copy(copy) && self.commits[copy].shares_a_file(commit)).find_map(
                |&copy| {
                    let landing = self.by_content(copy, made)?;
                    let is_changed = self.commits[copy].patch != commit.patch;
                    let way = if matches!(landing.way, Way::Direct) { Way::Rebase } else { landing.way };
                    Some(Landing { way, is_reworked: landing.is_reworked.map(|is| is || is_changed), ..landing })
                },
            )
        };
        let named = || {
            // A second attempt at the same task tends to have the same subject.
            let is_unique = namesakes.iter().all(|&other| is_copy(other));
            let by_subject = self.mentioning(Mention::HoldsSubject(commit.subject())).filter(|&id| {
                let squash = &self.commits[id];
                let is_credited = squash.author == commit.author || squash.message.contains(&commit.author);
                is_unique && is_credited && squash.committed >= commit.authored && commit.files.is_subset(&squash.files)
            });
            let mut carriers = self.mentioning(Mention::Holds(&commit.hash)).chain(by_subject);
            let carrier = carriers.find(|&id| self.commits[id].shares_a_file(commit))?;
            Some(Landing { way: Way::Squash, carrier, is_reworked: None })
        };
        self.by_content(id, made).or_else(copied).or_else(named)
    }

    /// By ancestry, or by an equal patch.
    fn by_content(&self, id: Id, made: &[Id]) -> Option<Landing> {
        let commit = &self.commits[id];
        let branch = self.history.branch_from(id);
        let mut fixes = branch
            .iter()
            .copied()
            .filter(|&later| self.commits[later].shares_a_file(commit) && !self.is_own(later, made));
        let landing = |way, carrier, is_reworked| Landing { way, carrier, is_reworked: Some(is_reworked) };
        if let Some(entry) = commit.entry {
            return Some(landing(if entry == id { Way::Direct } else { Way::Merge }, id, fixes.next().is_some()));
        }
        if let Some(carrier) = self.with_patch(commit.patch.as_deref(), commit) {
            let landed = &self.commits[carrier];
            let mut landed_fixes = fixes.filter_map(|fix| self.with_patch(self.commits[fix].patch.as_deref(), commit));
            let with_it = landed_fixes.any(|fix| self.commits[fix].committed.abs_diff(landed.committed) <= ONE_REBASE);
            // A branch that was rebased before it was merged has its fixes on the copy.
            let on_copy = self.by_content(carrier, &[made, &[carrier]].concat())?.is_reworked == Some(true);
            let way = if landed.identity() == commit.identity() { Way::Rebase } else { Way::Squash };
            return Some(landing(way, carrier, with_it || on_copy));
        }
        let squash = |&tip: &Id| Some((tip, self.with_patch(self.commits[tip].branch_patch.as_deref(), commit)?));
        let (tip, carrier) = branch.iter().find_map(squash)?;
        let squashed = self.history.branch_to(tip);
        Some(landing(Way::Squash, carrier, fixes.any(|fix| squashed.contains(&fix))))
    }

    /// The first commit of the main branch that has a patch and is no older than the work.
    fn with_patch(&self, patch: Option<&str>, work: &Commit) -> Option<Id> {
        let found = self.by_patch.get(patch?)?.iter().copied();
        found.filter(|&id| self.commits[id].committed >= work.authored).min()
    }

    fn mentioning(&self, mention: Mention<'a>) -> impl Iterator<Item = Id> {
        self.by_mention.get(&mention).into_iter().flatten().copied()
    }

    /// A revert that came in with the change is rework, and one that the session made is part of its work.
    pub(super) fn revert(&self, id: Id, carrier: Id, made: &[Id]) -> Option<Id> {
        let entry = self.commits[carrier].entry?;
        let undone = [id, carrier, entry].map(|id| &self.commits[id]);
        let named = undone.iter().flat_map(|commit| self.mentioning(Mention::Reverts(&commit.hash)));
        let patches = undone.iter().flat_map(|commit| [&commit.patch, &commit.branch_patch]).flatten();
        let reversed = patches.filter_map(|patch| self.by_reverse_patch.get(&**patch)).flatten().copied();
        named.chain(reversed).filter(|&by| self.commits[by].entry > Some(entry) && !self.is_own(by, made)).min()
    }
}
