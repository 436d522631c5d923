//! A repository's commits as a graph, with the changes of those that can bear on a session's.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::repository::Repository;
use crate::Result;

/// A commit's position in the history. Parents come before their children.
pub(super) type Id = usize;

const FIELDS: &str = "--format=%x00%H%x00%P%x00%an%x00%at%x00%ct%x00%B%x00";
/// A branch is followed this far beyond a session's commit.
const MOST_DESCENDANTS: usize = 200;
/// In seconds. The clocks of two machines differ.
pub(super) const CLOCK_SLACK: i64 = 86_400;

#[derive(Default)]
pub(super) struct Commit {
    pub(super) hash: String,
    pub(super) parents: Vec<Id>,
    children: Vec<Id>,
    pub(super) author: String,
    pub(super) authored: i64,
    pub(super) committed: i64,
    /// Off the main branch: the latest time of it or a descendant. On it: its own.
    pub(super) active: i64,
    pub(super) message: String,
    /// The commit of the main branch's own line that brought this one in: itself, or a merge.
    pub(super) entry: Option<Id>,
    /// Its latest ancestor on the main branch.
    base: Option<Id>,
    /// The files that it changed, if it is recent and no merge.
    pub(super) files: BTreeSet<String>,
    pub(super) patch: Option<String>,
    /// On the main branch: the patch that this one undoes.
    pub(super) reverse_patch: Option<String>,
    /// Off the main branch: the patch of all that leads here from `base`.
    pub(super) branch_patch: Option<String>,
}

impl Commit {
    pub(super) fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// What a rebase or a cherry-pick keeps.
    pub(super) fn identity(&self) -> (&str, i64, &str) {
        (&self.author, self.authored, self.subject())
    }

    pub(super) fn shares_a_file(&self, other: &Self) -> bool {
        !self.files.is_disjoint(&other.files)
    }
}

pub(super) struct History {
    pub(super) commits: Vec<Commit>,
    pub(super) ids: HashMap<String, Id>,
}

impl History {
    /// All that a ref or a reflog reaches, and `extra`, which may be of a deleted branch.
    pub(super) fn read<'a>(git: &Repository, main: &'a str, extra: impl Iterator<Item = &'a str>) -> Result<Self> {
        let input: String = extra.chain([main]).map(|hash| format!("{hash}\n")).collect();
        let log =
            git.run(&["rev-list", "--topo-order", "--reverse", "--all", "--reflog", FIELDS, "--stdin"], &input)?;
        let mut history = Self { commits: Vec::new(), ids: HashMap::new() };
        for (_, hash, parents, author, authored, committed, message) in log.split('\0').tuples() {
            let id = history.commits.len();
            let parents = parents.split(' ').filter_map(|parent| history.ids.get(parent).copied()).collect_vec();
            parents.iter().for_each(|&parent| history.commits[parent].children.push(id));
            history.ids.insert(hash.to_owned(), id);
            history.commits.push(Commit {
                hash: hash.to_owned(),
                parents,
                author: author.to_owned(),
                authored: authored.parse().unwrap_or(0),
                committed: committed.parse().unwrap_or(0),
                message: message.to_owned(),
                ..Commit::default()
            });
        }
        history.mark_main(history.ids.get(main).copied());
        Ok(history)
    }

    fn mark_main(&mut self, tip: Option<Id>) {
        let commits = &mut self.commits;
        let line = std::iter::successors(tip, |&id| commits[id].parents.first().copied()).collect_vec();
        for entry in line.into_iter().rev() {
            let mut reached = vec![entry];
            while let Some(id) = reached.pop() {
                if commits[id].entry.is_none() {
                    commits[id].entry = Some(entry);
                    reached.extend(&commits[id].parents);
                }
            }
        }
        for id in 0..commits.len() {
            let inherited = commits[id].parents.iter().filter_map(|&parent| commits[parent].base).max();
            commits[id].base = commits[id].entry.map(|_| id).or(inherited);
        }
        for id in (0..commits.len()).rev() {
            let later = commits[id].children.iter().filter(|_| commits[id].entry.is_none());
            let active = later.map(|&child| commits[child].active).fold(commits[id].committed, i64::max);
            commits[id].active = active;
        }
    }

    /// The times of the first and the newest commit of the main branch's own line. A wrong clock can be ahead of now.
    pub(super) fn main_span(&self, now: i64) -> (i64, i64) {
        let line = self.commits.iter().enumerate().filter(|(id, commit)| commit.entry == Some(*id));
        let times = line.map(|(_, commit)| commit.committed).collect_vec();
        (times.first().copied().unwrap_or(0), times.into_iter().filter(|&at| at <= now).max().unwrap_or(0))
    }

    /// Reads the patches of the commits that share a file with one of `made`.
    pub(super) fn read_patches(&mut self, git: &Repository, made: &[Id]) -> Result<()> {
        let files: HashSet<&String> = made.iter().flat_map(|&id| &self.commits[id].files).collect();
        let related = self.commits.iter().positions(|commit| commit.files.iter().any(|file| files.contains(file)));
        let (on_main, off_main): (Vec<Id>, Vec<Id>) = related.partition(|&id| self.commits[id].entry.is_some());
        let tips = off_main.iter().flat_map(|&id| self.branch_from(id)).unique().map(|id| &self.commits[id]);
        let ranges: String =
            tips.filter_map(|tip| Some(format!("{} {}\n", tip.hash, self.commits[tip.base?].hash))).collect();
        let (on_main, off_main) = (self.lines(&on_main), self.lines(&off_main));
        self.keep(git.patch_ids(&(off_main + &on_main), false)?, |commit| &mut commit.patch);
        self.keep(git.patch_ids(&on_main, true)?, |commit| &mut commit.reverse_patch);
        self.keep(git.patch_ids(&ranges, false)?, |commit| &mut commit.branch_patch);
        Ok(())
    }

    fn lines(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| format!("{}\n", self.commits[id].hash)).collect()
    }

    fn keep(&mut self, patches: Vec<(String, String)>, field: fn(&mut Commit) -> &mut Option<String>) {
        for (patch, hash) in patches {
            if let Some(&id) = self.ids.get(&hash) {
                *field(&mut self.commits[id]) = Some(patch);
            }
        }
    }

    /// A commit, then its nearest descendants that came in by the same merge, or are as yet off the main branch.
    pub(super) fn branch_from(&self, start: Id) -> Vec<Id> {
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&id) = found.get(next).filter(|_| found.len() < MOST_DESCENDANTS) {
            for &child in &self.commits[id].children {
                if self.commits[child].entry == self.commits[start].entry && !found.contains(&child) {
                    found.push(child);
                }
            }
            next += 1;
        }
        found
    }

    /// The commits off the main branch that lead to a tip, and the tip.
    pub(super) fn branch_to(&self, tip: Id) -> HashSet<Id> {
        let (mut found, mut reached) = (HashSet::new(), vec![tip]);
        while let Some(id) = reached.pop() {
            if self.commits[id].entry.is_none() && found.insert(id) {
                reached.extend(&self.commits[id].parents);
            }
        }
        found
    }
}
