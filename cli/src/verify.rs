//! `cases verify`. It needs no store.

use std::path::Path;

use anyhow::{Result, ensure};
use tracewheel_engine::set::EvalSet;
use tracewheel_engine::{ByRules, Record, Verification, as_text};

use crate::print::{Printer, note};
use crate::scratch::{WorkFlags, until_stopped};

pub(crate) async fn run(set: &Path, printer: Printer, flags: &WorkFlags) -> Result<()> {
    ensure!(set.exists(), "there is no eval set at {}", set.display());
    let (set, options, reading) = (EvalSet::read(set)?, flags.options(), ByRules::default());
    let plan = Verification::new(&set, &options)?;
    if !plan.jobs.is_empty() {
        note(format!("Cases to verify: {}.", plan.jobs.len()));
        flags.confirm(&plan.jobs)?;
    }
    let tell = |row: &Record| note(format!("{}: {}", as_text(&row["case_id"]), as_text(&row["note"])));
    printer.verified_cases(&until_stopped(plan.run(&reading, tell), "the verdicts so far are in the eval set").await??)
}
