//! `runs`: its flags, whose comments are the help text, and what they call.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand, value_parser};
use tracewheel_engine::set::{DEFAULT_PATH, EvalSet};
use tracewheel_engine::{Engine, Plan, RunOptions};

use crate::check::Found;
use crate::flags::{Text, tag};
use crate::print::{Printer, note, trial_line};

#[derive(Subcommand)]
pub(crate) enum Runs {
    /// Each run's cases, trials, passes and tags, oldest first
    List,
    /// Run the eval set: for each case a scratch checkout, your agent, then the case's check
    Start(Start),
    /// The cases that B fixed and broke against A, and whether that is more than noise
    Diff {
        a: String,
        b: String,
        #[command(flatten)]
        set: Set,
        /// Include the blind cases
        #[arg(long)]
        blind: bool,
        /// Exit with 3 if a case broke or an easy case fails in B
        #[arg(long)]
        check: bool,
    },
    /// Outcome against tokens, with the wasteful passes and the quick failures first
    Quadrants { run: String },
    /// Success rate, pass^k, tool-call accuracy, time and cost
    Score {
        run: String,
        #[command(flatten)]
        set: Set,
    },
}

#[derive(Args)]
pub(crate) struct Set {
    /// The eval set [default: evalset.jsonl, if it is there]
    #[arg(long = "set", value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Set {
    /// A mistyped name must not pass for a set with no blind and no easy case.
    fn read(&self) -> Result<EvalSet> {
        if let Some(file) = self.file.as_ref().filter(|file| !file.exists()) {
            bail!("there is no eval set at {}", file.display());
        }
        Ok(EvalSet::read(self.file.clone().unwrap_or_else(|| DEFAULT_PATH.into()))?)
    }
}

#[derive(Args)]
pub(crate) struct Start {
    /// A shell command, run in the checkout with the prompt on standard input
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    agent: String,
    #[command(flatten)]
    set: Set,
    /// The run's name; a run that exists is resumed [default: made from the command and the tags]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    run: Option<String>,
    /// What this version is, such as prompt=v2; can be repeated
    #[arg(long, value_name = "K=V", value_parser = tag)]
    tag: Vec<(String, String)>,
    /// The model, for logs that name none
    #[arg(long)]
    model: Option<String>,
    /// Run only this case; can be repeated
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// How often each case is run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    trials: u32,
    /// The time limit for the agent, and again for the check
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// A local clone to take every case's commit from
    #[arg(long, value_name = "DIR")]
    repository: Option<PathBuf>,
    /// Leave each trial's checkout and unmasked output in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// `none` stores no prompts, file contents or outputs; so does a store that takes no text
    #[arg(long, value_enum, default_value_t = Text::Full, ignore_case = true)]
    text: Text,
    /// Run the commands without asking
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, command: Runs) -> Result<()> {
    match command {
        Runs::List => printer.runs(&engine.view().await?.runs().await?),
        Runs::Start(flags) => start(engine, printer, flags).await,
        Runs::Quadrants { run } => printer.quadrants(&engine.run_quadrants(&run).await?),
        Runs::Score { run, set } => printer.score(&engine.score_run(&run, &set.read()?).await?),
        Runs::Diff { a, b, set, blind, check } => {
            let answer = engine.diff_runs([&a, &b], &set.read()?, blind).await?;
            let printed = printer.diff(&answer);
            let found = &answer.summary;
            ensure!(!check || found["cases"] != 0, "the runs share no case with a verdict, so nothing was checked");
            ensure!(
                !check || found["broken"] == 0 && found["easy_failures"].get(0).is_none(),
                Found("a case broke, or an easy one fails".to_owned())
            );
            let lost = &found["lost_verdicts"];
            ensure!(!check || lost.get(0).is_none(), "cases that passed in {a} have no verdict in {b}: {lost}");
            printed
        }
    }
}

async fn start(engine: &Engine, printer: Printer, flags: Start) -> Result<()> {
    let Start { agent, set, run, tag, model, case, trials, timeout, repository, keep, text, yes } = flags;
    let (tags, limit, text) = (tag.into_iter().collect(), Duration::from_secs(timeout.into()), text.into());
    let options = RunOptions { agent, run, model, tags, cases: case, trials, limit, repository, keep };
    let set = set.read()?;
    let plan = engine.plan_run(&set, &options).await?;
    if plan.jobs.is_empty() {
        note(format!("The run {} is complete. For a new one, give another --run.", plan.run));
    } else {
        show(&plan, &options);
        ensure!(yes || is_confirmed()?, "nothing was run; answer y, or give --yes");
    }
    // Leaving the run ends the agent, which has a process group of its own and so gets no signal.
    let answer = tokio::select! {
        biased;
        stopped = stop_signal() => {
            stopped?;
            bail!("stopped; the same command resumes the run {}", plan.run)
        }
        answer = engine.start_run(&plan, text, |row| note(trial_line(row))) => answer?,
    };
    printer.started(&answer)?;
    ensure!(answer.summary["not_run"] == 0, "some cases could not be checked out; the same command tries them again");
    Ok(())
}

/// Commands are quoted, so that no line break or control character can hide a part of one.
fn show(plan: &Plan, options: &RunOptions) {
    note(format!("Run {}: trials to do: {}, done: {}.", plan.run, plan.jobs.len(), plan.done));
    note(format!("Agent: {:?}", options.agent));
    let mut shown = std::collections::HashSet::new();
    for job in plan.jobs.iter().filter(|job| shown.insert(&job.case.id)) {
        let check = job.case.check.as_ref().map_or_else(|| "none".to_owned(), |check| format!("{check:?}"));
        note(format!("  {}: {:?} at {:?}, check: {check}", job.case.id, job.repository, job.commit));
    }
    note("They run with your rights, each in a scratch checkout. There is no sandbox.");
}

fn is_confirmed() -> io::Result<bool> {
    note("Run them? [y/N]");
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(["y", "yes"].contains(&&*line.trim().to_lowercase()))
}

#[cfg(unix)]
async fn stop_signal() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
use tokio::signal::ctrl_c as stop_signal;
