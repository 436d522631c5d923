//! Runs an eval set. Each trial is recorded as it ends, so a run that is stopped goes on where it was.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Record, record};
use tracewheel_store::tables::Outcome;
use xxhash_rust::xxh3::xxh3_64;

use super::conduct::Conduct;
use super::stamps::{halves, joined};
use super::trial::{Attempt, Finished};
use super::trials::Trial;
use crate::scratch::{Job, Pool, WorkOptions};
use crate::set::{Case, EvalSet, stamp};
use crate::{Error, Result};

const COLUMNS: [&str; 6] = ["case_id", "trial", "passed", "duration_ms", "session_id", "note"];

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// A shell command.
    pub agent: String,
    pub run: Option<String>,
    /// The person's word that the run's trials with no stamp were made by this agent too.
    pub is_same_agent: bool,
    pub model: Option<String>,
    pub tags: BTreeMap<String, String>,
    pub trials: u32,
    /// Where trials' folders are made and left. Otherwise they are temporary.
    pub keep: Option<PathBuf>,
    pub work: WorkOptions,
}

/// What a run has left to do. Nothing has been run yet.
pub struct Plan<'a> {
    pub run: String,
    pub jobs: Vec<Job>,
    /// The trials that the store already holds.
    pub done: usize,
    /// The cases that the run covers.
    pub cases: Vec<&'a Case>,
    /// The cases that lack a repository or a commit.
    unfit: Vec<&'a str>,
    set: &'a EvalSet,
    pub options: &'a RunOptions,
}

/// What came of storing a trial.
pub struct Recorded {
    pub session_id: String,
    /// Why it has no log, if it has none.
    pub problem: Option<&'static str>,
    /// For a case that its assertions decide.
    pub conduct: Option<Conduct>,
}

impl RunOptions {
    /// The same command gives the same name, and so resumes.
    fn name(&self, set: &EvalSet) -> String {
        let mut parts = vec![json!(self.agent), json!(self.model), json!(self.tags), json!(dataset(set))];
        parts.extend(self.work.container.iter().map(|image| json!(image)));
        self.run.clone().unwrap_or_else(|| format!("run-{:08x}", xxh3_64(json!(parts).to_string().as_bytes()) as u32))
    }

    /// A stamp of what is under test.
    fn agent_stamp(&self) -> String {
        stamp(&json!([self.agent, self.model, self.tags, self.work.container]))
    }

    /// What the verdict on a trial of this case keeps as its `agent_stamp`.
    pub fn stamps(&self, case: &Case) -> String {
        joined(&self.agent_stamp(), case)
    }
}

fn dataset(set: &EvalSet) -> Option<String> {
    set.path().file_stem().map(|name| name.to_string_lossy().into_owned())
}

impl<'a> Plan<'a> {
    /// `trials` are those of every run that the store holds.
    pub fn new(set: &'a EvalSet, options: &'a RunOptions, trials: &[Trial], outcomes: &[Outcome]) -> Result<Self> {
        let run = options.name(set);
        let own = trials.iter().filter(|trial| trial.run_id == run).collect_vec();
        let stored: HashSet<_> =
            own.iter().filter_map(|trial| trial.case_id.clone().zip(trial.trial.clone())).collect();
        let mut plan = Plan { run, jobs: Vec::new(), done: 0, cases: Vec::new(), unfit: Vec::new(), set, options };
        for case in set.chosen(&options.work.cases)? {
            let Some(job) = options.work.job(case)? else {
                plan.unfit.push(&case.id);
                continue;
            };
            plan.cases.push(case);
            for trial in 1..=options.trials {
                match stored.contains(&(case.id.clone(), trial.to_string())) {
                    true => plan.done += 1,
                    false => plan.jobs.push(Job { trial, ..job.clone() }),
                }
            }
        }
        if plan.cases.is_empty() {
            let place = set.path().display();
            return Err(Error::Refused(format!("{place} has no case with a `repository` and a `commit`")));
        }
        plan.refuse_other_agent(&own, outcomes)?;
        // Every case has its first trial before any has its second.
        plan.jobs.sort_by_key(|job| job.trial);
        Ok(plan)
    }

    fn refuse_other_agent(&self, earlier: &[&Trial], outcomes: &[Outcome]) -> Result<()> {
        let sessions: HashSet<_> = earlier.iter().map(|trial| &trial.session_id).collect();
        let own = outcomes.iter().filter(|outcome| sessions.contains(&outcome.root_session_id));
        let (stamps, wanted) = (own.filter_map(halves).collect_vec(), self.options.agent_stamp());
        // A name that was made from the command needs no other proof. A stamp shows that the word was given before.
        let is_known = !stamps.is_empty() || self.options.run.is_none() || self.options.is_same_agent;
        let reason = if stamps.iter().any(|(agent, _)| *agent != wanted) {
            "was started with another command, model, tags or container; give this one another --run"
        } else if !is_known && !earlier.is_empty() && !self.jobs.is_empty() {
            "has trials whose command was not stored; give --same-agent if it was this one, or else another --run"
        } else {
            return Ok(());
        };
        Err(Error::Refused(format!("the run {} {reason}", self.run)))
    }

    /// A row for each job. One whose checkout or setup failed has no session, and is tried again when the run resumes.
    pub async fn run<E: From<Error>>(
        &self,
        record: impl AsyncFn(&Job, &Finished) -> Result<Recorded, E>,
        mut tell: impl FnMut(&Record),
    ) -> Result<Answer, E> {
        let RunOptions { agent, keep, work, .. } = self.options;
        let attempt = Attempt { run: self.run.clone(), agent: agent.clone(), keep: keep.clone() };
        let mut pool = Pool::start(self.set, work, &self.jobs, move |bench| attempt.run(bench))?;
        let (mut rows, mut unequipped) = (BTreeMap::new(), 0);
        while let Some((index, result)) = pool.next_result().await {
            let job = &self.jobs[index];
            let mut row = record! {"case_id": job.case.id, "trial": job.trial};
            row.extend(match result {
                Err(error @ (Error::Git { .. } | Error::Refused(_))) => record! {
                    "passed": None::<bool>, "duration_ms": None::<u64>, "session_id": None::<&str>,
                    "note": error.to_string().lines().next(),
                },
                Err(error) => return Err(error.into()),
                Ok(finished) => {
                    unequipped += usize::from(finished.is_unequipped);
                    ending(&finished, record(job, &finished).await?)
                }
            });
            tell(&row);
            rows.insert(index, row);
        }
        Ok(self.answer(rows.into_values().collect(), unequipped))
    }

    fn answer(&self, rows: Vec<Record>, unequipped: usize) -> Answer {
        let mut answer = Answer { rows, ..Answer::table(COLUMNS, []) };
        let ran = answer.texts("session_id").count();
        answer.summary = record! {
            "run_id": self.run, "ran": ran, "passed": answer.rows.iter().filter(|row| row["passed"] == true).count(),
            "done_before": self.done, "not_run": self.jobs.len() - ran, "check_not_started": unequipped,
            "cases": self.cases.len(), "verified": self.verified(), "unfit": self.unfit,
        };
        let unsound = self.cases.iter().filter(|case| !case.is_verified());
        let unsound = unsound.filter_map(|case| Some(format!("{} ({})", case.id, case.verified?))).join(", ");
        for (ids, what) in
            [(self.unfit.join(", "), "lack a repository or a commit"), (unsound, "failed `cases verify`")]
        {
            answer.warnings.extend((!ids.is_empty()).then(|| format!("These cases {what}: {ids}.")));
        }
        answer.warnings.extend(self.set.taken_warning());
        if unequipped > 0 {
            answer.warnings.push(format!("Trials with no verdict, since their check could not start: {unequipped}."));
        }
        answer
    }

    /// How many of its cases are verified.
    pub fn verified(&self) -> usize {
        self.cases.iter().filter(|case| case.is_verified()).count()
    }

    pub fn dataset(&self) -> Option<String> {
        dataset(self.set)
    }
}

fn ending(finished: &Finished, recorded: Recorded) -> Record {
    let Recorded { session_id, problem, conduct } = recorded;
    let verdict = match (&finished.check, &conduct) {
        (Some(check), _) if finished.is_unequipped => {
            check.fault().map(|fault| format!("the check could not start: it {fault}"))
        }
        (Some(check), _) => check.fault().map(|fault| format!("the check {fault}")),
        (None, Some(conduct)) => conduct.fault(),
        (None, None) => Some("the case has no check".to_owned()),
    };
    let notes = [finished.agent.fault().map(|fault| format!("the agent {fault}")), problem.map(str::to_owned), verdict];
    record! {
        "passed": conduct.as_ref().map_or(finished.passed(), Conduct::passed),
        "duration_ms": finished.agent.duration.as_millis() as u64,
        "session_id": session_id,
        "note": Some(notes.iter().flatten().join("; ")).filter(|note| !note.is_empty()),
    }
}
