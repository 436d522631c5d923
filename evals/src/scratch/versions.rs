//! A case's start and its reference, as trees in a repository that no agent is shown.
//!
//! Files get into a checkout from here. So its own `.git` never holds the reference, and git never obeys the hooks or
//! settings that an agent left there.

use std::fs;
use std::path::Path;

use super::checkout::hash_of;
use super::folder::Folder;
use crate::outcomes::Repository;
use crate::set::Case;
use crate::{Error, Result};

const DIFF: [&str; 4] = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];

pub(crate) struct Versions(Folder);

/// What differs between two trees.
pub(crate) struct Changes {
    pub(crate) paths: Vec<String>,
    pub(crate) added_lines: Vec<String>,
}

fn entries(listing: &str) -> Vec<String> {
    listing.split_terminator('\0').map(str::to_owned).collect()
}

impl Versions {
    /// It borrows the origin's objects, and writes only its own.
    pub(super) fn new(origin: &Path) -> Result<Self> {
        let versions = Self(Folder::new("tracewheel-versions-", None)?);
        versions.git(&["init", "--quiet"], "")?;
        let objects = origin.join(Repository(origin).run(&["rev-parse", "--git-path", "objects"], "")?.trim_end());
        fs::write(versions.0.path.join(".git/objects/info/alternates"), format!("{}\n", objects.display()))?;
        Ok(versions)
    }

    fn git(&self, arguments: &[&str], input: &str) -> Result<String> {
        Repository(&self.0.path).run(arguments, input)
    }

    fn git_in(&self, checkout: &Path, arguments: &[&str], input: &str) -> Result<String> {
        let own = format!("--git-dir={}", self.0.path.join(".git").display());
        let options = [own.as_str(), "--work-tree=.", "--literal-pathspecs", "-c", "core.hooksPath=/dev/null"];
        Repository(checkout).run(&[&options[..], arguments].concat(), input)
    }

    fn written(&self) -> Result<String> {
        Ok(self.git(&["write-tree"], "")?.trim_end().to_owned())
    }

    /// The tree with a patch on it. `field` names the patch in an error.
    pub(super) fn patched(&self, tree: &str, field: &str, patch: &str) -> Result<String> {
        self.git(&["read-tree", tree], "")?;
        let whole = if patch.ends_with('\n') { patch.to_owned() } else { format!("{patch}\n") };
        match self.git(&["apply", "--cached", "--whitespace=nowarn"], &whole) {
            Err(Error::Git { reason, .. }) => Err(Error::Refused(format!("its `{field}` does not apply: {reason}"))),
            applied => applied.and_then(|_| self.written()),
        }
    }

    /// A commit is exact, while the diff that goes with it may be masked, so that serves only a clone that lacks it.
    pub(super) fn reference(&self, origin: &Path, start: &str, case: &Case) -> Result<Option<String>> {
        if let Some(patch) = &case.reference_patch {
            return self.patched(start, "reference_patch", patch).map(Some);
        }
        match (case.source.commit.as_ref().map(|commit| hash_of(origin, commit)), &case.reference_diff) {
            (None | Some(Err(_)), Some(diff)) => self.patched(start, "reference_diff", diff).map(Some),
            (commit, _) => commit.transpose(),
        }
    }

    pub(crate) fn files(&self, tree: &str) -> Result<Vec<String>> {
        Ok(entries(&self.git(&["ls-tree", "-r", "--name-only", "-z", tree], "")?))
    }

    pub(crate) fn text(&self, tree: &str, path: &str) -> Option<String> {
        self.git(&["cat-file", "blob", &format!("{tree}:{path}")], "").ok()
    }

    pub(super) fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        Ok(entries(&self.git(&[&DIFF[..], &["--no-renames", "--name-only", "-z", from, to]].concat(), "")?))
    }

    /// The lines of a file that was moved are not added.
    pub(crate) fn changes(&self, from: &str, to: &str) -> Result<Changes> {
        let patch = self.git(&[&DIFF[..], &["-p", "-U0", "-M", "--output-indicator-new=>", from, to]].concat(), "")?;
        let added_lines = patch.lines().filter_map(|line| line.strip_prefix('>')).map(str::to_owned).collect();
        Ok(Changes { paths: self.changed_paths(from, to)?, added_lines })
    }

    /// Makes these paths of a checkout as `to` has them. One that only `from` has is removed.
    pub(super) fn lay(&self, checkout: &Path, [from, to]: [&str; 2], paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.git(&["read-tree", from], "")?;
        let restore = ["restore", "--source", to, "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git_in(checkout, &restore, &paths.join("\0")).map(drop)
    }

    /// A checkout's files as a tree. Those that git ignores are in it only if `base` has them.
    pub(super) fn snapshot(&self, checkout: &Path, base: &str) -> Result<String> {
        self.git(&["read-tree", base], "")?;
        self.git_in(checkout, &["add", "--all"], "")?;
        self.written()
    }
}
