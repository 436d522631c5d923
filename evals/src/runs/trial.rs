//! One trial: a checkout, the agent, then the case's check.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::conduct::search_diff;
use crate::scratch::{Bench, Desk, Ending, Folder, Side, Streams};
use crate::set::Subject;
use crate::{Error, Result};

/// What all the trials of a run share.
pub(super) struct Attempt {
    pub run: String,
    pub agent: String,
    /// Where trials' folders are made and left. Otherwise they are temporary.
    pub keep: Option<PathBuf>,
}

/// The trial's folder lasts as long as this.
pub struct Finished {
    pub started_at: DateTime<Utc>,
    pub agent: Ending,
    /// None for a case that has no check.
    pub(super) check: Option<Ending>,
    /// Whether the check lacked a program that no agent could have supplied.
    pub(super) is_unequipped: bool,
    /// The stamps of what the case's assertions look for and the agent's diff has.
    pub diff_has: Vec<String>,
    /// The stamps of what they look for and the diff lacks.
    pub diff_lacks: Vec<String>,
    desk: Desk,
}

impl Finished {
    /// The check's verdict.
    pub fn passed(&self) -> Option<bool> {
        self.check.as_ref().filter(|_| !self.is_unequipped).map(Ending::is_success)
    }

    pub fn checkout(&self) -> &Path {
        &self.desk.checkout
    }

    /// The folder with the agent's standard output, and whatever it wrote there.
    pub fn logs(&self) -> PathBuf {
        self.desk.logs()
    }

    /// Where an agent in a container keeps its own logs.
    pub fn home(&self) -> PathBuf {
        self.desk.home()
    }
}

impl Attempt {
    pub(super) fn run(&self, bench: &Bench) -> Result<Finished> {
        let (case, trial) = (&bench.job.case, bench.job.trial);
        let desk = bench.desk(Folder::new(&format!("{}-{trial}-", case.id), self.keep.as_deref())?)?;
        fs::write(desk.path("prompt.txt"), case.instruction())?;
        let needs_diff = case.assertions.iter().any(|assertion| assertion.subject != Subject::Run);
        let before = needs_diff.then(|| bench.snapshot(&desk)).transpose()?;

        let variables = [
            ("TRACEWHEEL_LOGS", desk.logs().display().to_string()),
            ("TRACEWHEEL_RUN", self.run.clone()),
            ("TRACEWHEEL_CASE", case.id.clone()),
            ("TRACEWHEEL_TRIAL", trial.to_string()),
            ("TRACEWHEEL_SESSION_ID", Uuid::new_v4().to_string()),
        ];
        let streams = Streams {
            input: Some(File::open(desk.path("prompt.txt"))?),
            output: Some(File::create(desk.logs().join("stdout.jsonl"))?),
            variables: &variables,
        };
        let started_at = Utc::now();
        let agent = bench.run(&self.agent, &desk, "stderr.txt", streams)?;
        if agent.was_not_run() {
            return Err(Error::Agent(agent.fault().unwrap_or_default()));
        }

        // An agent can leave files that git cannot take in. Its diff is then unknown.
        let changes = before.and_then(|before| bench.versions.changes(&before, &bench.snapshot(&desk).ok()?).ok());
        let (diff_has, diff_lacks) = changes.map(|changes| search_diff(&case.assertions, &changes)).unwrap_or_default();
        let (mut check, mut is_unequipped) = (None, false);
        if let Some(command) = case.check_to_run() {
            let ending = bench.check(command, &desk)?;
            // The program may be a script that the agent removed, or was to write. Then the reference has it.
            let side = if bench.reference().is_ok() { Side::Reference } else { Side::Start };
            is_unequipped = ending.lacks_program() && bench.check_at(command, side)?.lacks_program();
            check = Some(ending);
        }
        Ok(Finished { started_at, agent, check, is_unequipped, diff_has, diff_lacks, desk })
    }
}
