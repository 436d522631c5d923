//! `outcomes`: its flags, whose comments are the help text, and what they call.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Subcommand, ValueEnum};
use tracewheel_engine::{DateOrder, Engine, JudgeOptions, SheetOptions};

use crate::flags::SliceFlags;
use crate::print::{Printer, note};
use crate::runs::Set;

#[derive(Subcommand)]
pub(crate) enum Outcomes {
    /// Read a review system's export, matched by session, case, commit or branch
    Import {
        /// CSV, xlsx or JSON Lines
        file: PathBuf,
        /// Who gave the verdicts; they replace this source's earlier ones [default: the `source` column, else review]
        #[arg(long, value_name = "NAME")]
        source: Option<String>,
        /// The workbook's sheet [default: the first with verdicts]
        #[arg(long, value_name = "NAME")]
        sheet: Option<String>,
        /// How to read 03/04/2026 [default: as the column's other dates show]
        #[arg(long, value_enum, value_name = "ORDER", ignore_case = true)]
        dates: Option<Dates>,
        /// Fail, and store nothing, if any row is unmatched, ambiguous or invalid
        #[arg(long)]
        strict: bool,
    },
    /// Find which sessions' work landed on the main branch, was reworked first, was reverted later, or was abandoned
    Git {
        /// A clone's folder, which is only read
        #[arg(value_name = "REPO")]
        repository: PathBuf,
        /// The main branch [default: origin's default, else main, master or trunk]
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        /// How long work has to land, counted up to the main branch's newest commit
        #[arg(long, value_name = "DAYS", default_value_t = 14, value_parser = clap::value_parser!(u32).range(1..=3650))]
        abandoned_after: u32,
    },
    /// Have the model under `[judge]` in the settings score sessions, the newest first
    Judge {
        /// Send at most this many sessions
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// The most tokens to spend [default: `budget_tokens` in the settings]
        #[arg(long, value_name = "TOKENS")]
        budget: Option<u64>,
        /// Ask again about sessions whose answer was unusable
        #[arg(long)]
        retry_unjudged: bool,
        #[command(flatten)]
        set: Set,
        #[command(flatten)]
        slice: SliceFlags,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Dates {
    DayFirst,
    MonthFirst,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, command: Outcomes) -> Result<()> {
    match command {
        Outcomes::Import { file, source, sheet, dates, strict } => {
            let dates = dates.map(|dates| match dates {
                Dates::DayFirst => DateOrder::DayFirst,
                Dates::MonthFirst => DateOrder::MonthFirst,
            });
            let answer = engine.import_outcomes(&file, &SheetOptions { source, sheet, dates }, strict).await?;
            printer.imported(&answer)?;
            let is_none = |name: &str| answer.summary.get(name).is_none_or(|count| *count == 0);
            ensure!(is_none("rejected") || !is_none("matched"), "no row could be used");
            ensure!(is_none("rejected") || !strict, "rows were rejected, so --strict stored nothing");
            Ok(())
        }
        Outcomes::Judge { limit, budget, retry_unjudged, set, slice } => {
            let options =
                JudgeOptions { slice: slice.into(), limit, budget_tokens: budget, retries_unjudged: retry_unjudged };
            let answer =
                engine.judge(&options, &set.read()?, |found| note(format!("Asked about {}", found.session_id))).await?;
            printer.judged(&answer)?;
            answer.summary["error"].as_str().map_or(Ok(()), |cause| Err(anyhow!("the judge stopped: {cause}")))
        }
        Outcomes::Git { repository, branch, abandoned_after } => {
            engine.record_instructions(&repository, branch.as_deref()).await?;
            printer.landed(&engine.outcomes_from_git(&repository, branch.as_deref(), abandoned_after).await?)
        }
    }
}
