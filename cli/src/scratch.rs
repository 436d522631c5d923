//! What `runs start` and `cases verify` share: their flags, the question before anything runs, and stopping.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use itertools::Itertools;
use tracewheel_engine::{Job, WorkOptions};

use crate::input::{answers_yes, stop_signal};
use crate::print::note;

#[derive(Args)]
pub(crate) struct WorkFlags {
    /// Only this case; can be repeated
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// The time limit for each command
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// A local clone to take every case's commit from
    #[arg(long, value_name = "DIR")]
    repository: Option<PathBuf>,
    /// How many to run at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Run every command in this image, through docker or podman
    #[arg(long, value_name = "IMAGE", value_parser = image)]
    container: Option<String>,
    /// A variable to hand to the container, such as the agent's key; can be repeated
    #[arg(long = "env", value_name = "NAME", requires = "container")]
    variables: Vec<String>,
    /// Run the commands without asking
    #[arg(long, short)]
    yes: bool,
}

/// Docker or podman would take a name with a leading dash for one of its own flags.
fn image(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|letter: char| letter.is_ascii_alphanumeric());
    is_name.then(|| name.to_owned()).ok_or("an image's name starts with a letter or a digit")
}

impl WorkFlags {
    pub(crate) fn options(&self) -> WorkOptions {
        WorkOptions {
            cases: self.case.clone(),
            limit: Duration::from_secs(self.timeout.into()),
            repository: self.repository.clone(),
            jobs: self.jobs.into(),
            container: self.container.clone(),
            variables: self.variables.clone(),
        }
    }

    /// Commands are quoted, so that no line break or control character can hide a part of one.
    pub(crate) fn confirm(&self, jobs: &[Job]) -> Result<()> {
        for Job { case, repository, commit, .. } in jobs.iter().unique_by(|&job| &job.case.id) {
            let setup = case.setup.as_ref().map(|setup| format!(", setup: {setup:?}")).unwrap_or_default();
            let check = case.check_to_run().map_or_else(|| "none".to_owned(), |check| format!("{check:?}"));
            note(format!("  {}: {repository:?} at {commit:?}{setup}, check: {check}", case.id));
        }
        match &self.container {
            Some(image) => note(format!("They run in containers of {image:?}, each with a scratch checkout.")),
            None => note("They run with your rights, each in a scratch checkout. There is no sandbox."),
        }
        if !self.yes {
            note("Run them? [y/N]");
            ensure!(answers_yes()?, "nothing was run; answer y, or give --yes");
        }
        Ok(())
    }
}

/// Leaving the work ends its commands, which have process groups of their own and so get no signal.
pub(crate) async fn until_stopped<T>(work: impl Future<Output = T>, afterwards: &str) -> Result<T> {
    let stopped = stop_signal()?;
    tokio::select! {
        biased;
        () = stopped => bail!("stopped; {afterwards}"),
        done = work => Ok(done),
    }
}
