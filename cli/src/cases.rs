//! `cases`: its flags, whose comments are the help text, and what they call.

mod labels;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use tracewheel_engine::cases::{self, CASES_LISTED, Choice, Clones, ExportOptions, Mining, Target};
use tracewheel_engine::set::{Cause, DEFAULT_PATH, EvalSet};
use tracewheel_engine::{Answer, ByRules, Error, mine_cases};

use crate::flags::{Global, SliceFlags};
use crate::print::{Printer, with_warnings};
use crate::scratch::WorkFlags;
use labels::{LabelFlags, word};

#[derive(Args)]
pub(crate) struct Cases {
    /// The eval set
    #[arg(long, global = true, value_name = "FILE", default_value = DEFAULT_PATH)]
    set: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// The turns most worth keeping, each with its evidence and a suggested cause
    List {
        /// Only those with this cause
        #[arg(long, value_parser = word::<Cause>())]
        cause: Option<Cause>,
        /// How many to list
        #[arg(long, default_value_t = CASES_LISTED)]
        limit: usize,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Put turns into the eval set
    Add {
        /// A turn, or a session for its worst turn; an id's beginning is enough
        #[arg(value_name = "ID", required_unless_present = "top", conflicts_with_all = ["top", "filters", "since", "until"])]
        ids: Vec<String>,
        /// The first N of the list that the set lacks
        #[arg(long, value_name = "N")]
        top: Option<usize>,
        /// A clone in which to find where each turn began; it is only read, and this can be repeated
        #[arg(long = "clone", value_name = "DIR")]
        clones: Vec<PathBuf>,
        #[command(flatten)]
        slice: SliceFlags,
        #[command(flatten)]
        labels: Box<LabelFlags>,
    },
    /// Set fields of cases in the eval set
    Label {
        /// A case, or the turn that it came from
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        #[command(flatten)]
        labels: Box<LabelFlags>,
    },
    /// Take cases out of the eval set
    Remove {
        /// A case, or the turn that it came from
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// The set's cases; as JSON, with all their fields
    Show {
        /// Include the blind cases
        #[arg(long)]
        blind: bool,
    },
    /// The set's mix, coverage and age, what needs a person, and what passed in the latest run
    Status {
        /// Also say which blind cases passed
        #[arg(long)]
        blind: bool,
    },
    /// Propose cases from the changes merged into a repository's main branch
    Mine {
        /// A clone's folder, which is only read
        #[arg(value_name = "REPO")]
        repository: PathBuf,
        /// The main branch [default: origin's default, else main, master or trunk]
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        /// The command that runs the tests; each case runs it on its commit's own test files
        #[arg(long, value_name = "COMMAND")]
        check: Option<String>,
        /// The command that installs what the tests need
        #[arg(long, value_name = "COMMAND")]
        setup: Option<String>,
        /// How many to propose
        #[arg(long, default_value_t = CASES_LISTED)]
        limit: usize,
        /// Put them into the eval set
        #[arg(long)]
        add: bool,
    },
    /// Show that each check fails at the case's start and passes on its reference
    Verify(WorkFlags),
    /// Write the eval set in another tool's format
    Export {
        #[arg(long, value_name = "FORMAT", value_parser = word::<Target>())]
        to: Target,
        /// A file, or for Harbor an empty folder [default: standard output]
        #[arg(long, value_name = "PATH", required_if_eq("to", "harbor"))]
        out: Option<PathBuf>,
        /// Include the blind cases
        #[arg(long)]
        blind: bool,
        /// For Harbor, include the cases that lack a repository, commit or check
        #[arg(long)]
        incomplete: bool,
        /// For Harbor, the image to build on; it needs git and the project's tools [default: buildpack-deps:bookworm]
        #[arg(long)]
        image: Option<String>,
    },
}

/// Only the commands that need the store open it.
pub(crate) async fn run(global: &Global, printer: Printer, cases: Cases) -> Result<()> {
    let Cases { set, command } = cases;
    let engine = async || anyhow::Ok(global.open_existing().await?.with_eval_set(set.clone()));
    match command {
        Command::List { cause, limit, slice } => {
            printer.cases(&engine().await?.list_cases(&slice.into(), cause, limit).await?)
        }
        Command::Add { ids, top, clones, slice, labels } => {
            let choice = top.map_or(Choice::Ids(ids), |count| Choice::Top(count, slice.into()));
            let clones = Clones { given: clones, tries_working_folders: true, ..Clones::default() };
            added(printer, &engine().await?.add_cases(choice, &(*labels).into(), clones).await?)
        }
        Command::Label { ids, labels } => {
            printer.plain(&cases::label(&set, &ids, &(*labels).into(), &ByRules::default()).map_err(Error::from)?)
        }
        Command::Remove { ids } => printer.removed(&cases::remove(&set, &ids).map_err(Error::from)?),
        Command::Show { blind } => printer.saved_cases(&cases::contents(&EvalSet::read(&set)?, blind)),
        Command::Status { blind } => {
            printer.set_status(&global.open_or_empty().await?.with_eval_set(set.clone()).set_status(blind).await?)
        }
        Command::Mine { repository, branch, check, setup, limit, add } => {
            let (branch, test_command, setup) = (branch.as_deref(), check.as_deref(), setup.as_deref());
            let mining = Mining { repository: &repository, branch, test_command, setup, limit, adds: add };
            let answer = mine_cases(&set, &mining)?;
            if add { added(printer, &answer) } else { printer.mined(&answer) }
        }
        Command::Verify(flags) => crate::verify::run(&set, printer, &flags).await,
        Command::Export { to, out, blind, incomplete, image } => {
            let options = ExportOptions { with_blind: blind, with_incomplete: incomplete, image: image.as_deref() };
            let export = cases::export(&EvalSet::read(&set)?, to, options, &ByRules::default())?;
            let remedies = [
                (!incomplete, " `cases label` fills in what a case lacks, and --incomplete exports it as it is."),
                (!blind, " --blind exports the blind cases too."),
            ];
            let remedies: String = remedies.iter().filter(|(applies, _)| *applies).map(|(_, words)| *words).collect();
            let warnings = export.answer.warnings.join(" ");
            ensure!(!export.answer.rows.is_empty(), "no case is left to export. {warnings}{remedies}");
            match out {
                Some(out) => {
                    export.write(&out)?;
                    printer.exported(&export.answer, &out)
                }
                None => with_warnings(export.text()?, &export.answer),
            }
        }
    }
}

fn added(printer: Printer, answer: &Answer) -> Result<()> {
    printer.added(answer)?;
    ensure!(answer.rows.is_empty() || answer.texts("case_id").next().is_some(), "no case could be added");
    Ok(())
}
