//! Runs an eval set. Each trial is recorded as it ends, so a run that is stopped goes on where it was.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde_json::json;
use tempfile::TempDir;
use tracewheel_analytics::{Answer, Record, record};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::checkout::Origins;
use super::frame::Trial;
use super::trial::{Attempt, Ending, Finished};
use crate::set::{Case, EvalSet};
use crate::{Error, Result};

const COLUMNS: [&str; 6] = ["case_id", "trial", "passed", "duration_ms", "session_id", "note"];

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// A shell command.
    pub agent: String,
    pub run: Option<String>,
    pub model: Option<String>,
    pub tags: BTreeMap<String, String>,
    /// With none, all.
    pub cases: Vec<String>,
    pub trials: u32,
    pub limit: Duration,
    /// In place of each case's own.
    pub repository: Option<PathBuf>,
    /// Where trials' folders are made and left. Otherwise they are temporary.
    pub keep: Option<PathBuf>,
}

/// What a run has left to do. Nothing has been run yet.
pub struct Plan<'a> {
    pub run: String,
    pub jobs: Vec<Job<'a>>,
    /// The trials that the store already holds.
    pub done: usize,
    /// The cases that lack a repository or a commit.
    pub unfit: Vec<&'a str>,
    set: &'a EvalSet,
    pub options: &'a RunOptions,
}

pub struct Job<'a> {
    pub case: &'a Case,
    pub trial: u32,
    pub repository: String,
    pub commit: &'a str,
}

impl RunOptions {
    /// The same command gives the same name, and so resumes.
    fn name(&self, set: &EvalSet) -> String {
        let hash = xxh3_64(json!([self.agent, self.model, self.tags, dataset(set)]).to_string().as_bytes());
        self.run.clone().unwrap_or_else(|| format!("run-{:08x}", hash as u32))
    }
}

fn dataset(set: &EvalSet) -> Option<String> {
    set.path().file_stem().map(|name| name.to_string_lossy().into_owned())
}

/// A trial's session, and why it has no log if it has none.
pub(super) type Recorded = (String, Option<&'static str>);

impl<'a> Plan<'a> {
    /// `trials` are those of every run that the store holds.
    pub fn new(set: &'a EvalSet, options: &'a RunOptions, trials: Vec<Trial>) -> Result<Self> {
        let refused = |what: String| Err(Error::Refused(format!("{} has no {what}", set.path().display())));
        if let Some(id) = options.cases.iter().find(|id| set.get(id).is_none()) {
            return refused(format!("case `{id}`"));
        }
        let run = options.name(set);
        let own = trials.into_iter().filter(|trial| trial.run_id == run);
        let stored: HashSet<_> = own.filter_map(|trial| trial.case_id.zip(trial.trial)).collect();
        let repository = options.repository.as_deref().map(Path::canonicalize).transpose()?;

        let mut plan = Plan { run, jobs: Vec::new(), done: 0, unfit: Vec::new(), set, options };
        for case in set.cases().iter().filter(|case| options.cases.is_empty() || options.cases.contains(&case.id)) {
            let repository = repository.as_ref().map(|folder| folder.display().to_string());
            let Some((repository, commit)) = repository.or(case.repository.clone()).zip(case.commit.as_deref()) else {
                plan.unfit.push(&case.id);
                continue;
            };
            for trial in 1..=options.trials {
                match stored.contains(&(case.id.clone(), trial.to_string())) {
                    true => plan.done += 1,
                    false => plan.jobs.push(Job { case, trial, repository: repository.clone(), commit }),
                }
            }
        }
        if plan.jobs.is_empty() && plan.done == 0 {
            return refused("case with a `repository` and a `commit`".to_owned());
        }
        // Every case has its first trial before any has its second.
        plan.jobs.sort_by_key(|job| job.trial);
        Ok(plan)
    }

    /// A row for each job. One whose checkout failed has no session, and is tried again when the run resumes.
    pub async fn run<E: From<Error>>(
        &self,
        record: impl AsyncFn(&Job<'_>, &Finished) -> Result<Recorded, E>,
        mut tell: impl FnMut(&Record),
    ) -> Result<Answer, E> {
        let mut origins = Origins::new(&std::path::absolute(self.set.path()).map_err(Error::from)?.with_file_name(""));
        let mut answer = Answer::table(COLUMNS, []);
        for job in &self.jobs {
            let mut row = record! {"case_id": job.case.id, "trial": job.trial};
            row.extend(match self.attempt(job, &mut origins).await {
                Err(error @ Error::Git { .. }) => record! {
                    "passed": None::<bool>, "duration_ms": None::<u64>, "session_id": None::<&str>,
                    "note": error.to_string(),
                },
                Err(error) => return Err(error.into()),
                Ok((finished, _folder)) => ending(&finished, record(job, &finished).await?),
            });
            tell(&row);
            answer.rows.push(row);
        }
        let ran = answer.texts("session_id").count();
        answer.summary = record! {
            "run_id": self.run, "ran": ran, "passed": answer.rows.iter().filter(|row| row["passed"] == true).count(),
            "done_before": self.done, "not_run": self.jobs.len() - ran, "unfit": self.unfit,
        };
        if !self.unfit.is_empty() {
            answer.warnings.push(format!("These cases lack a repository or a commit: {}.", self.unfit.join(", ")));
        }
        Ok(answer)
    }

    pub fn dataset(&self) -> Option<String> {
        dataset(self.set)
    }

    /// The trial's folder lasts as long as the second value.
    async fn attempt(&self, job: &Job<'_>, origins: &mut Origins) -> Result<(Finished, TempDir)> {
        let (Job { case, trial, repository, commit }, options) = (job, self.options);
        let parent = options.keep.clone().unwrap_or_else(std::env::temp_dir);
        std::fs::create_dir_all(&parent)?;
        let mut builder = tempfile::Builder::new();
        // It holds the checkout, the prompt and unmasked output.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder
            .prefix(&format!("{}-{trial}-", case.id))
            .disable_cleanup(options.keep.is_some())
            .tempdir_in(parent.canonicalize()?)?;
        let attempt = Attempt {
            case,
            repository,
            commit,
            run: &self.run,
            trial: *trial,
            session_id: &Uuid::new_v4().to_string(),
            agent: &options.agent,
            limit: options.limit,
            folder: folder.path(),
        };
        Ok((attempt.run(origins).await?, folder))
    }
}

fn ending(finished: &Finished, (session_id, problem): Recorded) -> Record {
    let notes = [
        finished.agent.fault().map(|fault| format!("the agent {fault}")),
        problem.map(str::to_owned),
        finished.check.as_ref().map_or(Some("the case has no check".to_owned()), |check| {
            check.fault().map(|fault| format!("the check {fault}"))
        }),
    ];
    record! {
        "passed": finished.check.as_ref().map(Ending::is_success),
        "duration_ms": finished.duration.as_millis() as u64,
        "session_id": session_id,
        "note": Some(notes.iter().flatten().join("; ")).filter(|note| !note.is_empty()),
    }
}
