//! Which files the main branch has, and which ones each recent commit changed. No file is opened for this.

use std::collections::HashMap;
use std::iter::once;

use itertools::Itertools;

use super::history::{CLOCK_SLACK, History, Id};
use super::repository::Repository;
use crate::Result;

const CHANGES: [&str; 7] = ["diff-tree", "--stdin", "--root", "-r", "--raw", "--no-renames", "-z"];

/// A file's blobs before and after a commit. There is none where there is no file.
pub(super) struct Change {
    pub(super) path: String,
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
}

/// What a commit changed against its first parent.
pub(super) struct Step {
    pub(super) commit: Id,
    pub(super) at: i64,
    /// Whether it is of the main branch's own line, and so shows what that branch held.
    pub(super) is_on_line: bool,
    pub(super) is_merge: bool,
    pub(super) changes: Vec<Change>,
}

pub(super) struct Files {
    /// The blob of each path at the main branch's tip.
    pub(super) tip: HashMap<String, String>,
    /// In the order of the history.
    pub(super) steps: Vec<Step>,
}

impl Files {
    /// Also gives those commits of the history their `files`.
    pub(super) fn read(git: &Repository, history: &mut History, tip: &str, since: i64) -> Result<Self> {
        let mut input = String::new();
        for (id, commit) in history.commits.iter().enumerate() {
            let is_wanted = commit.parents.len() < 2 || commit.entry == Some(id);
            if is_wanted && commit.committed >= since.saturating_sub(CLOCK_SLACK) {
                let parent = commit.parents.first().map(|&parent| &history.commits[parent].hash);
                input += &once(&commit.hash).chain(parent).join(" ");
                input.push('\n');
            }
        }

        let output = git.run(&CHANGES, &input)?;
        let (mut steps, mut fields) = (Vec::<Step>::new(), output.split('\0'));
        while let Some(field) = fields.next() {
            if let Some(&id) = history.ids.get(field) {
                let commit = &history.commits[id];
                let (is_on_line, is_merge) = (commit.entry == Some(id), commit.parents.len() > 1);
                steps.push(Step { commit: id, at: commit.committed, is_on_line, is_merge, changes: Vec::new() });
            } else if let Some((_, _, old, new, _)) = field.split(' ').collect_tuple::<(_, _, _, _, _)>()
                && let Some((step, path)) = steps.last_mut().zip(fields.next())
            {
                step.changes.push(Change { path: path.to_owned(), old: blob(old), new: blob(new) });
            }
        }
        for step in steps.iter().filter(|step| !step.is_merge) {
            history.commits[step.commit].files = step.changes.iter().map(|change| change.path.clone()).collect();
        }

        let tree = git.run(&["ls-tree", "-r", "-z", "--full-tree", tip], "")?;
        let entries = tree.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            Some((path.to_owned(), about.rsplit_once(' ')?.1.to_owned()))
        });
        Ok(Self { tip: entries.collect(), steps })
    }

    /// Each path that the tip or a recent commit has, some more than once.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let changed = self.steps.iter().flat_map(|step| &step.changes).map(|change| &change.path);
        self.tip.keys().chain(changed).map(String::as_str)
    }
}

fn blob(hash: &str) -> Option<String> {
    hash.bytes().any(|digit| digit != b'0').then(|| hash.to_owned())
}
