//! The `tracewheel` binary: parse flags, call a library, print.

mod advice;
mod alerts;
mod cases;
mod check;
mod cluster;
mod demo;
mod flags;
mod help;
mod ingest;
mod input;
mod link;
mod log;
mod mcp;
mod next;
mod open;
mod outcomes;
mod print;
mod push;
mod report;
mod runs;
mod scratch;
mod serve;
mod setup;
mod shell;
mod timer;
mod tokens;
mod upkeep;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use tracewheel_engine::{Error, QueryError, ScanRequest};

use flags::{Command, Flags, Global};
use print::{Printer, note};
use runs::Runs;
use tokens::Tokens;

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
    note(format!("error: {}", in_words(&error)));
    let question = match error.downcast_ref() {
        Some(Error::Query(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    match question {
        Some(QueryError::Usage(_) | QueryError::NoMetric(_)) => ExitCode::from(WRONG_USAGE),
        _ => ExitCode::FAILURE,
    }
}

/// Many errors quote their cause, and then give it as their source too.
fn in_words(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(|cause| cause.to_string());
    causes.fold(error.to_string(), |told, cause| if told.ends_with(&cause) { told } else { format!("{told}: {cause}") })
}

#[tokio::main]
async fn run(global: &Global, command: Option<Command>) -> Result<()> {
    let Some(command) = command else { return next::run(global).await };
    let printer = Printer { format: global.format };
    let engine = async || global.open_existing().await;
    let view = async || anyhow::Ok(engine().await?.view().await?);
    match command {
        Command::Demo { no_serve, listen } => demo::run(global, printer, no_serve, listen).await,
        Command::Ingest { reading, strict, watch, sending, .. } if sending.is_asked() => {
            push::run(sending, global.text_choice(reading.text())?, printer, &reading.into(), strict, watch).await
        }
        Command::Ingest { reading, strict, dry_run: true, .. } => {
            ingest::dry_run(global, printer, &reading.into(), strict).await
        }
        Command::Ingest { reading, watch: true, .. } => {
            ingest::watch(global.open_for_logs(reading.text()).await?, printer, &reading.into()).await
        }
        Command::Ingest { reading, strict, .. } => {
            let engine = global.open_for_logs(reading.text()).await?;
            ingest::run(global, &engine, printer, &reading.into(), strict).await
        }
        Command::Setup(flags) => setup::run(global, flags).await,
        Command::Mcp(flags) => mcp::run(engine().await?, flags).await,
        Command::Serve { reading, listen, set, serving } => {
            log::start(serving.log_format)?;
            let engine = global.open_for_logs(reading.text()).await?;
            serve::run(engine.with_eval_set(set), &[listen], reading.into(), &serving).await
        }
        Command::Tokens(command @ (Tokens::Create { .. } | Tokens::Owner { .. })) => {
            tokens::run(&global.open_for_keys().await?, printer, command).await
        }
        Command::Tokens(command) => tokens::run(&engine().await?, printer, command).await,
        Command::Report(flags) => report::run(&engine().await?, printer, flags).await,
        Command::Metric { name: None, .. } => {
            printer.metrics(&global.open_or_empty().await?.view().await?.list_metrics().await?)
        }
        Command::Metric { name: Some(name), by, sql: true, slice } => {
            printer.query(&view().await?.metric_sql(&name, &by, &slice.into()).await?)
        }
        Command::Metric { name: Some(name), by, sql: false, slice } => {
            printer.metric(&view().await?.metric(&name, &by, &slice.into()).await?)
        }
        Command::Ratios { baseline, by, slice } => {
            printer.ratios(&view().await?.ratios(&by, baseline.as_deref(), &slice.into()).await?)
        }
        Command::Network { slice } => printer.network(&view().await?.network(&slice.into()).await?),
        Command::Spend { by, slice } => printer.spend(&view().await?.spend(&by, &slice.into()).await?),
        Command::Context { slice } => printer.context(&view().await?.context(&slice.into()).await?),
        Command::Anomalies { kind, limit, slice } => {
            printer.anomalies(&view().await?.anomalies_of(&kind, &slice.into(), limit).await?)
        }
        Command::Sessions { search, limit, slice } => {
            printer.sessions(&view().await?.sessions(search.as_deref(), &slice.into(), limit).await?)
        }
        Command::Regressions { week, window, filters, check } => {
            let answer = engine().await?.regressions(ScanRequest { week, window, filters }).await?;
            check::after(printer.regressions(&answer), check, &answer)
        }
        Command::Compare { by: Some(by), check, slice, .. } => {
            let answer = view().await?.compare_each(&by, &slice.into()).await?;
            check::after(printer.sequence(&answer), check, &answer)
        }
        Command::Compare { from, to, check, full, slice, .. } => {
            let answer = view().await?.compare(from.as_slice(), to.as_slice(), &slice.into()).await?;
            check::after(printer.comparison(&answer, full), check, &answer)
        }
        Command::Advice(flags) => advice::run(&engine().await?, printer, *flags).await,
        Command::Alerts(command) => alerts::run(&engine().await?, printer, command).await,
        Command::Completions { shell } => help::completions(shell),
        Command::Show { id, full } => printer.replay(view().await?.steps(&id).await?, full).await,
        Command::Sql { query } => printer.plain(&view().await?.sql(&query, None).await?),
        Command::Cluster(process) => cluster::run(global.cluster.clone(), process).await,
        Command::Cases(command) => cases::run(global, printer, *command).await,
        Command::Outcomes(command) => outcomes::run(&engine().await?, printer, command).await,
        Command::Runs(command @ Runs::Start(_)) => {
            runs::run(&global.open_for_logs(None).await?, printer, command).await
        }
        Command::Runs(command) => runs::run(&engine().await?, printer, command).await,
        Command::Store(command) => upkeep::run(global, printer, command).await,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cause_is_told_once() {
        let error = anyhow::anyhow!("no space").context("storage failed: no space").context("cannot ingest");
        assert_eq!(super::in_words(&error), "cannot ingest: storage failed: no space");
    }
}
