//! What is to be run, and within what limits.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::set::Case;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct WorkOptions {
    /// The ids of the cases to run. With none, all are run.
    pub cases: Vec<String>,
    /// The time that each command may take.
    pub limit: Duration,
    /// The clone to use in place of each case's own repository.
    pub repository: Option<PathBuf>,
    /// How many jobs may run at once.
    pub jobs: usize,
    /// The image in which commands run. With none, they run on this machine.
    pub container: Option<String>,
    /// The variables that a container is given.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub case: Arc<Case>,
    pub trial: u32,
    pub repository: String,
    pub commit: String,
}

impl WorkOptions {
    /// The case's first trial. `None` if it lacks a repository or a commit.
    pub(crate) fn job(&self, case: &Case) -> Result<Option<Job>> {
        let whole = |folder: &PathBuf| match folder.canonicalize() {
            Ok(whole) => Ok(whole.display().to_string()),
            Err(error) => Err(Error::Git { place: folder.display().to_string(), reason: error.to_string() }),
        };
        let repository = self.repository.as_ref().map(whole).transpose()?.or_else(|| case.repository.clone());
        let start = repository.zip(case.commit.clone());
        Ok(start.map(|(repository, commit)| Job { case: Arc::new(case.clone()), trial: 1, repository, commit }))
    }
}
