//! A clone's commits, with their times, parents and messages.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::Result;
use crate::outcomes::Repository;

#[rustfmt::skip]
const LIST: [&str; 9] = [
    "rev-list", "--topo-order", "--reverse", "--no-commit-header", "--format=%H%x00%P%x00%ct%x00%B%x00", "--branches",
    "--remotes", "--tags", "--stdin",
];

/// A commit's position. Parents come before their children.
pub(super) type Id = usize;

pub(super) struct Commit {
    pub(super) hash: String,
    pub(super) parents: Vec<Id>,
    /// When it was committed. A rebased or amended commit can hold work from after its author's date.
    pub(super) time: i64,
    pub(super) message: String,
}

pub(super) struct Graph {
    pub(super) commits: Vec<Commit>,
    pub(super) main: Id,
    /// Those that share history with the main branch. Others hold pages, notes or a tool's data.
    pub(super) related: Vec<Id>,
    pub(super) landed: HashSet<Id>,
    /// Those that a clone of the remote has too.
    pub(super) pushed: HashSet<Id>,
    /// Each ref's full name, with its tip.
    refs: Vec<(String, Id)>,
    /// By the digits that a log gave.
    logged: HashMap<String, Id>,
}

impl Graph {
    /// `logged` may name commits that no branch has any more. None if the main branch has no commit.
    pub(super) fn read(git: &Repository, main: &str, logged: &[&str]) -> Result<Option<Self>> {
        let whole = git.resolve_logged(logged.iter().copied())?;
        let input = whole.iter().map(|(_, hash)| hash.as_str()).chain([main]).join("\n") + "\n";
        let listed = git.run(&LIST, &input)?;
        let (mut commits, mut ids) = (Vec::new(), HashMap::<&str, Id>::new());
        for (hash, parents, time, message) in listed.split('\0').tuples() {
            let parents = parents.split(' ').filter_map(|parent| ids.get(parent).copied()).collect();
            let (hash, time) = (hash.trim(), time.parse().unwrap_or(i64::MAX));
            ids.insert(hash, commits.len());
            commits.push(Commit { hash: hash.to_owned(), parents, time, message: message.to_owned() });
        }
        let Some(&main) = ids.get(main) else { return Ok(None) };

        let refs = git.run(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"], "")?;
        let refs = refs.lines().filter_map(|line| line.split_once(' '));
        let refs = refs.filter_map(|(hash, name)| Some((name.to_owned(), *ids.get(hash)?))).collect_vec();
        let remote = refs.iter().filter(|(name, _)| name.starts_with("refs/remotes/origin/"));
        let pushed = ancestors(&commits, remote.map(|(_, tip)| *tip).collect());
        let landed = ancestors(&commits, vec![main]);
        let mut is_related = vec![false; commits.len()];
        for (id, commit) in commits.iter().enumerate() {
            is_related[id] = landed.contains(&id) || commit.parents.iter().any(|parent| is_related[*parent]);
        }
        let related = is_related.into_iter().positions(|is_related| is_related).collect();
        let logged = whole.iter().filter_map(|(short, hash)| Some(((*short).to_owned(), *ids.get(hash.as_str())?)));
        Ok(Some(Self { logged: logged.collect(), commits, main, related, landed, pushed, refs }))
    }

    pub(super) fn logged(&self, digits: &str) -> Option<Id> {
        self.logged.get(digits).copied()
    }

    /// A commit, then its first parent, and so on.
    pub(super) fn line(&self, tip: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(tip), |id| self.commits[*id].parents.first().copied())
    }

    /// Where a branch stood at a time. One that was deleted is found by the merge that names it.
    pub(super) fn branch_at(&self, branch: &str, time: i64) -> Vec<Id> {
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        let tips = self.refs.iter().filter(|(name, _)| names.contains(name)).map(|(_, tip)| *tip);
        let (own, of_request) = (format!("Merge branch '{branch}'"), format!("/{branch}"));
        let merges = self.commits.iter().filter(|commit| {
            let subject = commit.message.lines().next().unwrap_or_default();
            let is_request = subject.starts_with("Merge pull request ") && subject.ends_with(&of_request);
            commit.time > time && (is_request || subject.starts_with(&own))
        });
        let merged = merges.min_by_key(|merge| merge.time).and_then(|merge| merge.parents.get(1).copied());
        tips.chain(merged).filter_map(|tip| self.line(tip).find(|id| self.commits[*id].time <= time)).collect()
    }
}

fn ancestors(commits: &[Commit], mut reached: Vec<Id>) -> HashSet<Id> {
    let mut found = HashSet::new();
    while let Some(id) = reached.pop() {
        if found.insert(id) {
            reached.extend(&commits[id].parents);
        }
    }
    found
}
