//! Scratch checkouts. The repository that a case names is only read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::outcomes::Repository;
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

/// The whole hash of a commit that must be there.
pub(super) fn hash_of(origin: &Path, commit: &str) -> Result<String> {
    let missing = || Error::Git { place: origin.display().to_string(), reason: format!("it has no commit `{commit}`") };
    Repository(origin).resolve([commit].into_iter())?.pop().flatten().ok_or_else(missing)
}

/// A repository with the commit's own history and no remote: the agent cannot look up the later fix, nor push.
pub(super) fn check_out(origin: &Path, hash: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let (scratch, place) = (Repository(folder), origin.display().to_string());
    scratch.run(&["init", "--quiet"], "")?;
    let fetch = ["-c", "protocol.version=2", "fetch", "--quiet", "--no-tags", "--update-shallow", "--no-auto-gc"];
    scratch.run(&[&fetch[..], &["--no-write-fetch-head", "--", &place, hash]].concat(), "")?;
    scratch.run(&["checkout", "--quiet", "-B", "main", hash], "").map(drop)
}
