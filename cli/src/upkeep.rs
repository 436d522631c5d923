//! `store`: what it holds, and its upkeep.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Subcommand};
use itertools::Itertools;
use tracewheel_engine::{Age, Error, Subject, delete_replaced, verify};

use crate::flags::Global;
use crate::print::Printer;

#[derive(Subcommand)]
pub(crate) enum Upkeep {
    /// What the store holds, and the health of each source
    Status,
    /// Make the rules, thresholds, pseudonyms and text setting of --config hold for everyone
    Apply,
    /// Read every file, and name those that are missing or damaged
    Verify,
    /// Merge the store's files into fewer, and delete those that readers are done with
    Compact {
        /// Delete replaced files now instead of after 15 minutes; queries and backups that are running can fail
        #[arg(long)]
        now: bool,
    },
    /// Drop old prompts, answers, arguments and output; every metric stays the same
    #[command(group(ArgGroup::new("age").required(true)))]
    Prune {
        /// Text from before this day, week or instant, such as 2026-11-03
        #[arg(long, group = "age", value_name = "DATE")]
        before: Option<String>,
        /// Text that is more than this many days old
        #[arg(long, group = "age", value_name = "DAYS")]
        older_than: Option<u32>,
        /// All text, as if it had been ingested with --text none
        #[arg(long, group = "age")]
        all: bool,
    },
    /// Erase a user or a session from the files for good, and keep them out from then on
    #[command(group(ArgGroup::new("subject").required(true)))]
    Forget {
        /// All sessions of this user, those to come included
        #[arg(long, group = "subject")]
        user: Option<String>,
        /// This session, with its sub-agents
        #[arg(long, group = "subject", value_name = "ID")]
        session: Option<String>,
        /// List the sessions, and erase nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write every table as plain Parquet, for DuckDB or pandas
    Export {
        /// A new or empty folder, which gets a folder for each table
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub(crate) async fn run(global: &Global, printer: Printer, command: Upkeep) -> Result<()> {
    let engine = async || global.open_existing().await;
    match command {
        Upkeep::Status => printer.status(&engine().await?.status().await?),
        Upkeep::Apply => printer.status(&global.open_for_logs(None).await?.status().await?),
        Upkeep::Verify => {
            let answer = verify(&global.store_folder()?).await?;
            let printed = printer.verified(&answer);
            // A closed pipe must not pass for a sound store.
            let files = answer.texts("file").join(", ");
            ensure!(answer.rows.is_empty(), "missing or damaged: {files}; restore from a backup");
            printed
        }
        Upkeep::Compact { now } => {
            let mut opened = engine().await;
            // Opening writes if the sessions have to be derived again.
            if now && opened.as_ref().is_err_and(|error| error.downcast_ref().is_some_and(Error::is_disk_full)) {
                delete_replaced(&global.store_folder()?).await?;
                opened = engine().await.context("the replaced files are deleted, but the store still cannot be opened");
            }
            printer.compacted(&opened?.compact(now).await?)
        }
        Upkeep::Prune { before, older_than, .. } => {
            let age = before.map(Age::Before).or(older_than.map(Age::Days)).unwrap_or(Age::All);
            printer.pruned(&engine().await?.prune(&age).await?)
        }
        Upkeep::Forget { user, session, dry_run } => {
            let subject =
                user.map(Subject::User).or(session.map(Subject::Session)).context("give --user or --session")?;
            printer.forgotten(&engine().await?.forget(subject, dry_run).await?)
        }
        Upkeep::Export { folder } => printer.tables_exported(&engine().await?.export(&folder).await?),
    }
}
