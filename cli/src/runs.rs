//! `runs`: its flags, whose comments are the help text, and what they call.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand, value_parser};
use tracewheel_engine::set::{DEFAULT_PATH, EvalSet};
use tracewheel_engine::{Engine, RunOptions};

use crate::check::Found;
use crate::flags::{Text, tag};
use crate::print::{Printer, note, trial_line};
use crate::scratch::{WorkFlags, until_stopped};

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
    /// Each case in each run: its trials, passes and mean tokens
    Grid {
        /// Only this run; can be repeated
        #[arg(long, value_name = "NAME")]
        run: Vec<String>,
        #[command(flatten)]
        set: Set,
        /// Include the blind cases
        #[arg(long)]
        blind: bool,
    },
    /// Outcome against tokens, with the wasteful passes and the quick failures first
    Quadrants { run: String },
    /// Success rate, pass^k, assertions, tool-call accuracy, time and cost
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
    pub(crate) fn read(&self) -> Result<EvalSet> {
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
    /// Resume a run whose command was not stored, on your word that it was this one
    #[arg(long, requires = "run")]
    same_agent: bool,
    /// What this version is, such as prompt=v2; can be repeated
    #[arg(long, value_name = "K=V", value_parser = tag)]
    tag: Vec<(String, String)>,
    /// The model, for logs that name none
    #[arg(long)]
    model: Option<String>,
    /// How often each case is run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    trials: u32,
    /// Leave each trial's checkout and unmasked output in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// `none` stores no prompts, file contents or outputs; so does a store that takes no text
    #[arg(long, value_enum, default_value_t = Text::Full, ignore_case = true)]
    text: Text,
    #[command(flatten)]
    work: WorkFlags,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, command: Runs) -> Result<()> {
    match command {
        Runs::List => printer.runs(&engine.view().await?.runs().await?),
        Runs::Start(flags) => start(engine, printer, flags).await,
        Runs::Grid { run, set, blind } => printer.grid(&engine.run_grid(&run, &set.read()?, blind).await?),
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
            let edited = &found["edited_failures"];
            ensure!(
                !check || edited.get(0).is_none(),
                "cases that passed in {a} were edited and fail in {b}, so run the agent of {a} on them again: {edited}"
            );
            printed
        }
    }
}

async fn start(engine: &Engine, printer: Printer, flags: Start) -> Result<()> {
    let Start { agent, set, run, same_agent: is_same_agent, tag, model, trials, keep, text, work } = flags;
    let tags = tag.into_iter().collect();
    let options = RunOptions { agent, run, is_same_agent, model, tags, trials, keep, work: work.options() };
    let set = set.read()?;
    let plan = engine.plan_run(&set, &options).await?;
    if plan.jobs.is_empty() {
        note(format!("The run {} is complete. For a new one, give another --run.", plan.run));
    } else {
        note(format!("Run {}: trials to do: {}, done: {}.", plan.run, plan.jobs.len(), plan.done));
        note(format!("Verified cases: {} of {}.", plan.verified(), plan.cases.len()));
        note(format!("Agent: {:?}", options.agent));
        work.confirm(&plan.jobs)?;
    }
    let trials = engine.start_run(&plan, text.into(), |row| note(trial_line(row)));
    let answer = until_stopped(trials, &format!("the same command resumes the run {}", plan.run)).await??;
    printer.started(&answer)?;
    ensure!(answer.summary["not_run"] == 0, "some cases could not be set up; the same command tries them again");
    Ok(())
}
