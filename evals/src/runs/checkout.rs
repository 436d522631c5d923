//! Scratch checkouts. The repository that a case names is only read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::outcomes::Repository;
use crate::set::Case;
use crate::{Error, Result};

/// Where cases' commits come from. A remote repository is cloned once.
pub(super) struct Origins {
    /// What a relative folder starts from.
    base: PathBuf,
    clones: HashMap<String, TempDir>,
}

impl Origins {
    pub(super) fn new(base: &Path) -> Self {
        Self { base: base.to_owned(), clones: HashMap::new() }
    }

    /// The git folder of a folder or an address.
    pub(super) fn git_folder(&mut self, repository: &str) -> Result<PathBuf> {
        let in_home = repository.strip_prefix("~/").zip(std::env::home_dir()).map(|(below, home)| home.join(below));
        let folder = in_home.unwrap_or_else(|| self.base.join(repository));
        if folder.is_dir() {
            return Ok(Repository(&folder).run(&["rev-parse", "--absolute-git-dir"], "")?.trim_end().into());
        }
        if let Some(clone) = self.clones.get(repository) {
            return Ok(clone.path().to_owned());
        }
        let clone = TempDir::with_prefix("tracewheel-clone-")?;
        Repository(clone.path()).run(&["clone", "--quiet", "--mirror", "--", repository, "."], "")?;
        Ok(self.clones.entry(repository.to_owned()).or_insert(clone).path().to_owned())
    }
}

/// A repository with the commit's own history and no remote: the agent cannot look up the later fix, nor push.
pub(super) fn check_out(origin: &Path, commit: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let scratch = Repository(folder);
    scratch.run(&["init", "--quiet"], "")?;
    let hash = fetch(origin, commit, folder)?;
    scratch.run(&["checkout", "--quiet", "-B", "main", &hash], "").map(drop)
}

/// A case from a merged commit is checked with that commit's tests, whatever the agent made of them.
pub(super) fn restore_tests(origin: &Path, case: &Case, folder: &Path) -> Result<()> {
    let Some(commit) = case.source.commit.as_ref().filter(|_| !case.tests.is_empty()) else { return Ok(()) };
    let source = format!("--source={}", fetch(origin, commit, folder)?);
    let restore = ["--literal-pathspecs", "restore", &source, "--staged", "--worktree", "--"];
    let arguments: Vec<&str> = restore.into_iter().chain(case.tests.iter().map(String::as_str)).collect();
    Repository(folder).run(&arguments, "").map(drop)
}

/// Returns the whole hash.
fn fetch(origin: &Path, commit: &str, folder: &Path) -> Result<String> {
    let place = origin.display().to_string();
    let Some(hash) = Repository(origin).resolve([commit].into_iter())?.pop().flatten() else {
        return Err(Error::Git { place, reason: format!("it has no commit `{commit}`") });
    };
    // The folder is named outright, so that git does not look above it if the agent removed `.git`.
    let fetch = ["--git-dir=.git", "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags", "--update-shallow"];
    Repository(folder)
        .run(&[&fetch[..], &["--no-auto-gc", "--no-write-fetch-head", "--", &place, &hash]].concat(), "")?;
    Ok(hash)
}
