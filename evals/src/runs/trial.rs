//! One trial: a checkout, the agent, then the case's check.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use tokio::task::block_in_place;

use super::checkout::{Origins, check_out, restore_tests};
use super::process::{run, shell};
use crate::set::Case;
use crate::{Error, Result};

/// The shell's exit codes for a program that it cannot run or find.
const NOT_RUN: [i32; 2] = [126, 127];
const LINE_CHARACTERS: usize = 200;

pub(super) struct Attempt<'a> {
    pub case: &'a Case,
    pub repository: &'a str,
    pub commit: &'a str,
    pub run: &'a str,
    pub trial: u32,
    /// A new id that the agent may take for its session.
    pub session_id: &'a str,
    pub agent: &'a str,
    /// For the agent, and again for the check.
    pub limit: Duration,
    /// Absolute and empty.
    pub folder: &'a Path,
}

/// How a command ended.
#[derive(Clone, Debug)]
pub struct Ending {
    /// None if its time ran out.
    status: Option<ExitStatus>,
    last_line: String,
}

impl Ending {
    fn of(status: Option<ExitStatus>, output: &Path) -> Self {
        let bytes = fs::read(output).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let last_line = text.trim_end().lines().next_back().unwrap_or_default().chars().take(LINE_CHARACTERS).collect();
        Self { status, last_line }
    }

    pub fn is_success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// "exited with 2: no such file".
    pub fn fault(&self) -> Option<String> {
        let how = match self.status.map(|status| status.code()) {
            Some(Some(0)) => return None,
            Some(Some(code)) => format!("exited with {code}"),
            Some(None) => "was killed".to_owned(),
            None => "ran out of time".to_owned(),
        };
        Some(if self.last_line.is_empty() { how } else { format!("{how}: {}", self.last_line) })
    }
}

pub struct Finished {
    pub started_at: DateTime<Utc>,
    /// The agent's time.
    pub duration: Duration,
    pub agent: Ending,
    /// None for a case that has none.
    pub check: Option<Ending>,
    pub checkout: PathBuf,
    /// The folder with the agent's standard output, and whatever it wrote there.
    pub logs: PathBuf,
}

impl Attempt<'_> {
    pub(super) async fn run(&self, origins: &mut Origins) -> Result<Finished> {
        let path = |name: &str| self.folder.join(name);
        // A session's project is named for its folder, which so has the repository's name.
        let name = self.repository.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
        let name = name.filter(|name| name.starts_with(char::is_alphanumeric)).unwrap_or("repository");
        let (checkout, logs) = (path("work").join(name), path("logs"));
        let origin = block_in_place(|| origins.git_folder(self.repository))?;
        block_in_place(|| check_out(&origin, self.commit, &checkout))?;
        fs::create_dir(&logs)?;
        fs::write(path("prompt.txt"), self.case.instruction())?;

        let mut command = shell(self.agent, &checkout);
        command.stdin(File::open(path("prompt.txt"))?).env("TRACEWHEEL_LOGS", &logs).envs([
            ("TRACEWHEEL_RUN", self.run),
            ("TRACEWHEEL_CASE", &self.case.id),
            ("TRACEWHEEL_TRIAL", &self.trial.to_string()),
            ("TRACEWHEEL_SESSION_ID", self.session_id),
        ]);
        let (started_at, clock) = (Utc::now(), Instant::now());
        let outputs = [File::create(logs.join("stdout.jsonl"))?, File::create(path("stderr.txt"))?];
        let agent = Ending::of(run(command, outputs, self.limit).await?, &path("stderr.txt"));
        let duration = clock.elapsed();
        if agent.status.and_then(|status| status.code()).is_some_and(|code| NOT_RUN.contains(&code)) {
            return Err(Error::Agent(agent.fault().unwrap_or_default()));
        }

        let mut check = None;
        if let Some(command) = self.case.check.as_ref().filter(|check| !check.trim().is_empty()) {
            block_in_place(|| restore_tests(&origin, self.case, &checkout))?;
            let output = File::create(path("check.txt"))?;
            let status = run(shell(command, &checkout), [output.try_clone()?, output], self.limit).await?;
            check = Some(Ending::of(status, &path("check.txt")));
        }
        Ok(Finished { started_at, duration, agent, check, checkout, logs })
    }
}
