//! `advice`: its flags, whose comments are the help text, and what they call.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use tracewheel_engine::{ADVICE_LISTED, AdviceDecision, AdviceOptions, AdviceRequest, EXAMPLES_LISTED, Engine};

use crate::flags::SliceFlags;
use crate::print::Printer;

#[derive(Args)]
pub(crate) struct Advice {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these kinds: correction, failure, permission or context
    #[arg(long, value_name = "A,B")]
    kind: Vec<String>,
    /// How many to list
    #[arg(long, default_value_t = ADVICE_LISTED)]
    limit: usize,
    /// List every lint rule, wrong path and the like, not only a project's most widespread
    #[arg(long)]
    all: bool,
    /// Leave out what this folder's AGENTS.md or CLAUDE.md says, and flag what it says in vain
    #[arg(long, value_name = "DIR")]
    repository: Option<PathBuf>,
    /// Send the rows to the model under `[judge]` in the settings, to be worded and merged
    #[arg(long)]
    judge: bool,
    #[command(flatten)]
    slice: SliceFlags,
}

#[derive(Subcommand)]
enum Action {
    /// Record that advice was followed, so that `advice` shows whether it helped
    Adopt {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// The day, week or time of the change [default: now]
        #[arg(long, value_name = "DATE")]
        at: Option<String>,
        /// What was changed [default: the proposal]
        #[arg(long, value_name = "TEXT")]
        change: Option<String>,
        /// Why, or where
        #[arg(long)]
        note: Option<String>,
    },
    /// Hide advice
    Dismiss {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// Why
        #[arg(long)]
        note: Option<String>,
    },
    /// Take an adoption or a dismissal back
    Reopen { id: String },
    /// How pushback, cost and kept work differ with the parts that an opening prompt has
    Prompts {
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Turns that passed their checks at once, drew no pushback and were kept, by task type
    Examples {
        /// How many to list for each task type
        #[arg(long, default_value_t = EXAMPLES_LISTED)]
        limit: usize,
        #[command(flatten)]
        slice: SliceFlags,
    },
}

pub(crate) async fn run(engine: &Engine, printer: Printer, flags: Advice) -> Result<()> {
    let Advice { action, kind, limit, all, repository, judge, slice } = flags;
    let options = AdviceOptions { kinds: kind, limit, is_all: all, ..AdviceOptions::default() };
    let request = AdviceRequest { slice: slice.into(), options, repository, asks_judge: judge };
    let Some(action) = action else { return printer.advice(&engine.advice(request).await?) };
    let slice = &request.slice;
    let is_filtered = !slice.filters.is_empty() || slice.since.is_some() || slice.until.is_some();
    anyhow::ensure!(!is_filtered, "a filter goes after the subcommand, as in `advice prompts --where project=shop`");
    match action {
        Action::Adopt { ids, at, change, note } => {
            printer.plain(&engine.decide_advice(AdviceDecision { ids, is_adopted: true, at, change, note }).await?)
        }
        Action::Dismiss { ids, note } => {
            printer.plain(&engine.decide_advice(AdviceDecision { ids, note, ..AdviceDecision::default() }).await?)
        }
        Action::Reopen { id } => printer.plain(&engine.reopen_advice(&id).await?),
        Action::Prompts { slice } => printer.task_prompts(&engine.view().await?.task_prompts(&slice.into()).await?),
        Action::Examples { limit, slice } => {
            printer.example_turns(&engine.view().await?.example_turns(&slice.into(), limit).await?)
        }
    }
}
