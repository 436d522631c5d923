//! `cases`: its flags, whose comments are the help text, and what they call.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use strum::VariantNames;
use tracewheel_engine::cases::{self, CASES_LISTED, CaseLabels, Choice, ExportOptions, Mining, Target};
use tracewheel_engine::set::{Cause, DEFAULT_PATH, Difficulty, EvalSet};
use tracewheel_engine::{Answer, ByRules, Error, TaskType, mine_cases};

use crate::flags::{Global, SliceFlags};
use crate::print::{Printer, with_warnings};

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
        #[command(flatten)]
        slice: SliceFlags,
        #[command(flatten)]
        labels: LabelFlags,
    },
    /// Set fields of cases in the eval set
    Label {
        /// A case, or the turn that it came from
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        #[command(flatten)]
        labels: LabelFlags,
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
        /// How many to propose
        #[arg(long, default_value_t = CASES_LISTED)]
        limit: usize,
        /// Put them into the eval set
        #[arg(long)]
        add: bool,
    },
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

#[derive(Args)]
#[command(next_help_heading = "Labels")]
struct LabelFlags {
    /// Why the turn went wrong
    #[arg(long, value_parser = word::<Cause>())]
    cause: Option<Cause>,
    /// How hard the task is
    #[arg(long, value_parser = word::<Difficulty>())]
    difficulty: Option<Difficulty>,
    /// The kind of work
    #[arg(long, value_name = "TYPE", value_parser = word::<TaskType>())]
    task_type: Option<TaskType>,
    /// A remote address or a folder
    #[arg(long, value_name = "REPO")]
    repository: Option<String>,
    /// Where the work starts
    #[arg(long)]
    commit: Option<String>,
    /// A command that exits with 0 when the work is right
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// What a good result is
    #[arg(long, value_name = "TEXT")]
    expected: Option<String>,
    /// A mistake to watch for; can be repeated
    #[arg(long, value_name = "TEXT")]
    pitfall: Option<Vec<String>>,
}

impl From<LabelFlags> for CaseLabels {
    fn from(flags: LabelFlags) -> Self {
        let LabelFlags { cause, difficulty, task_type, repository, commit, check, expected, pitfall: pitfalls } = flags;
        Self { cause, difficulty, task_type, repository, commit, check, expected, pitfalls, expected_calls: None }
    }
}

fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

/// Only the commands that need the store open it.
pub(crate) async fn run(global: &Global, printer: Printer, cases: Cases) -> Result<()> {
    let Cases { set, command } = cases;
    let engine = async || anyhow::Ok(global.open_existing().await?.with_eval_set(set.clone()));
    match command {
        Command::List { cause, limit, slice } => {
            printer.cases(&engine().await?.list_cases(&slice.into(), cause, limit).await?)
        }
        Command::Add { ids, top, slice, labels } => {
            let choice = top.map_or(Choice::Ids(ids), |count| Choice::Top(count, slice.into()));
            added(printer, &engine().await?.add_cases(choice, &labels.into()).await?)
        }
        Command::Label { ids, labels } => {
            printer.plain(&cases::label(&set, &ids, &labels.into(), &ByRules::default()).map_err(Error::from)?)
        }
        Command::Status { blind } => {
            printer.set_status(&global.open_or_empty().await?.with_eval_set(set.clone()).set_status(blind).await?)
        }
        Command::Mine { repository, branch, check, limit, add } => {
            let (branch, test_command) = (branch.as_deref(), check.as_deref());
            let answer = mine_cases(&set, &Mining { repository: &repository, branch, test_command, limit, adds: add })?;
            if add { added(printer, &answer) } else { printer.mined(&answer) }
        }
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
