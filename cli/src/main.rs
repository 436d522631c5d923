//! The `tracewheel` binary: parse flags, call a library, print.

mod alerts;
mod cases;
mod check;
mod cluster;
mod demo;
mod flags;
mod help;
mod ingest;
mod link;
mod log;
mod outcomes;
mod print;
mod push;
mod runs;
mod serve;
mod tokens;
mod upkeep;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use tracewheel_engine::{Engine, Error, QueryError, Settings};

use flags::{Command, Flags, Global};
use print::{Printer, note};

/// An ingest is faster with it than with glibc's or mimalloc, and peaks a quarter lower than with mimalloc.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let Flags { global, command } = help::parse();
    let Err(error) = run(&global, command) else { return ExitCode::SUCCESS };
    if error.is::<check::Found>() {
        note(error.to_string());
        return ExitCode::from(check::EXIT_STATUS);
    }
    note(format!("error: {error:#}"));
    let question = match error.downcast_ref() {
        Some(Error::Query(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    match question {
        Some(QueryError::Usage(_) | QueryError::NoMetric(_)) => ExitCode::from(WRONG_USAGE),
        _ => ExitCode::FAILURE,
    }
}

#[tokio::main]
async fn run(global: &Global, command: Command) -> Result<()> {
    let printer = Printer { format: global.format };
    let engine = async || {
        let engine = global.open(&global.folder("store")?).await?;
        if engine.is_demo().await? {
            note(demo::NOTICE);
        }
        anyhow::Ok(engine)
    };
    let view = async || anyhow::Ok(engine().await?.view().await?);
    match command {
        Command::Demo { no_serve, listen } => demo::run(global, printer, (!no_serve).then_some(&listen)).await,
        Command::Ingest { reading, strict, watch, sending, .. } if sending.is_asked() => {
            push::run(sending, printer, &reading.into(), strict, watch).await
        }
        Command::Ingest { reading, strict, dry_run: true, .. } => {
            ingest::dry_run(global, printer, &reading.into(), strict).await
        }
        Command::Ingest { reading, watch: true, .. } => ingest::watch(&engine().await?, printer, &reading.into()).await,
        Command::Ingest { reading, strict, .. } => {
            ingest::run(&engine().await?, printer, &reading.into(), strict).await
        }
        Command::Serve { reading, listen, set, serving } => {
            log::start(serving.log_format)?;
            serve::run(engine().await?.with_eval_set(set), &listen, reading.into(), &serving).await
        }
        Command::Tokens(command) => tokens::run(&engine().await?, printer, command).await,
        Command::Report { week } => printer.report(&engine().await?.report(week.as_deref()).await?),
        Command::Metric { name: None, .. } => printer.metrics(&view().await?.list_metrics().await?),
        Command::Metric { name: Some(name), by, slice } => {
            printer.metric(&view().await?.metric(&name, &by, &slice.into()).await?)
        }
        Command::Ratios { baseline, by, slice } => {
            printer.ratios(&view().await?.ratios(&by, baseline.as_deref(), &slice.into()).await?)
        }
        Command::Network { slice } => printer.network(&view().await?.network(&slice.into()).await?),
        Command::Context { slice } => printer.context(&view().await?.context(&slice.into()).await?),
        Command::Anomalies { kind, limit, slice } => {
            printer.anomalies(&view().await?.anomalies_of(&kind, &slice.into(), limit).await?)
        }
        Command::Sessions { search, limit, slice } => {
            printer.sessions(&view().await?.sessions(search.as_deref(), &slice.into(), limit).await?)
        }
        Command::Regressions { week, window, check } => {
            let answer = engine().await?.regressions(week, window).await?;
            check::after(printer.regressions(&answer), check, &answer)
        }
        Command::Compare { by: Some(by), check, slice, .. } => {
            let answer = view().await?.compare_each(&by, &slice.into()).await?;
            check::after(printer.sequence(&answer), check, &answer)
        }
        Command::Compare { from, to, check, slice, .. } => {
            let answer = view().await?.compare(from.as_slice(), to.as_slice(), &slice.into()).await?;
            check::after(printer.comparison(&answer), check, &answer)
        }
        Command::Alerts(command) => alerts::run(&engine().await?, printer, command).await,
        Command::Completions { shell } => help::completions(shell),
        Command::Show { id, full } => printer.replay(&view().await?.replay(&id).await?, full),
        Command::Sql { query } => printer.plain(&view().await?.sql(&query, None).await?),
        Command::Cluster(process) => cluster::run(global.cluster.clone(), process).await,
        Command::Cases(command) => cases::run(engine, printer, *command).await,
        Command::Outcomes(command) => outcomes::run(&engine().await?, printer, command).await,
        Command::Runs(command) => runs::run(&engine().await?, printer, command).await,
        Command::Store(command) => upkeep::run(global, engine, printer, command).await,
    }
}

impl Global {
    /// The store that was given, or else the one of this name in the user's data folder.
    fn folder(&self, name: &str) -> Result<PathBuf> {
        let default = || Some(dirs::data_dir()?.join("tracewheel").join(name));
        self.store.clone().or_else(default).context("there is no data folder to keep the store in; give --store")
    }

    fn settings(&self, store: &Path) -> Result<Settings> {
        Ok(Settings::find(self.config.as_deref(), store)?.in_zone(self.timezone).on_cluster(self.cluster.clone()))
    }

    async fn open(&self, store: &Path) -> Result<Engine> {
        Ok(Engine::open(store, self.settings(store)?).await?)
    }
}
