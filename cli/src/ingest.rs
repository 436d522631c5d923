//! `ingest`, in its three ways: once, as a dry run, and following.

use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use tracewheel_engine::{Answer, Engine, Ingested, Progress, Request, glance};

use crate::flags::{Format, Global};
use crate::next;
use crate::print::{Printer, ingest_summary, note};

/// The bar clears itself when the last of its copies is dropped.
pub(crate) fn progress_bar() -> Result<Progress> {
    let style = ProgressStyle::with_template("Reading {bar:30} {bytes} of {total_bytes}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    Ok(Arc::new(move |bytes, total_bytes| {
        bar.set_length(total_bytes);
        bar.inc(bytes);
    }))
}

pub(crate) async fn with_progress(engine: &Engine, request: &Request) -> Result<Ingested> {
    Ok(engine.ingest(request, progress_bar()?).await?)
}

pub(crate) fn verdict(ingested: Ingested, is_strict: bool) -> Result<()> {
    ingested.failure.map_or(Ok(()), Err)?;
    ensure!(!is_strict || ingested.answer.rows.is_empty(), "files or records were skipped, which --strict forbids");
    Ok(())
}

pub(crate) async fn run(
    global: &Global,
    engine: &Engine,
    printer: Printer,
    request: &Request,
    is_strict: bool,
) -> Result<()> {
    engine.refuse_demo().await?;
    // The other formats are for programs and documents, which need no welcome and should not wait for one.
    let is_first = printer.format == Format::Table
        && glance(&global.store_folder()?).await.is_ok_and(|found| found.is_none_or(|store| store.is_empty));
    let ingested = with_progress(engine, request).await?;
    printer.ingested(&ingested.answer)?;
    let has_sessions = ingested.answer.summary.get("sessions").is_some_and(|sessions| *sessions != 0);
    verdict(ingested, is_strict)?;
    if is_first && has_sessions { next::after_first_ingest(global, engine).await } else { Ok(()) }
}

pub(crate) async fn dry_run(global: &Global, printer: Printer, request: &Request, is_strict: bool) -> Result<()> {
    let engine = global.open_scratch().await?;
    let mut ingested = with_progress(&engine, request).await?;
    ingested.answer.summary.extend(engine.view().await?.preview().await?);
    printer.ingested(&ingested.answer)?;
    note("This was a dry run: nothing was stored.");
    verdict(ingested, is_strict)
}

/// A folder with no log yet is no error here.
pub(crate) async fn watch(engine: Engine, printer: Printer, request: &Request) -> Result<()> {
    let engine = &engine.following();
    engine.refuse_demo().await?;
    let first = with_progress(engine, request).await?.answer;
    printer.ingested(&first)?;
    note("Watching for changes. Ctrl-C stops.");
    tokio::join!(follow(engine, request, first), keep_deriving(engine)).0
}

pub(crate) async fn keep_deriving(engine: &Engine) -> ! {
    engine.keep_deriving(|error| note(format!("warning: the journal was not derived: {error}; trying again"))).await
}

pub(crate) async fn follow(engine: &Engine, request: &Request, first: Answer) -> ! {
    engine.follow(request, teller(first)).await
}

/// Tells what each pass read, and each skip or error once.
pub(crate) fn teller(first: Answer) -> impl FnMut(tracewheel_engine::Result<Ingested>) {
    let (mut told_skips, mut told_error) = (first.rows, String::new());
    move |pass| match pass {
        Ok(Ingested { mut answer, files_read, .. }) => {
            told_error.clear();
            let before = std::mem::replace(&mut told_skips, answer.rows.clone());
            answer.rows.retain(|skip| !before.contains(skip));
            if files_read > 0 || !answer.rows.is_empty() {
                note(ingest_summary(&answer));
            }
        }
        Err(error) if error.to_string() == told_error => {}
        Err(error) => {
            told_error = error.to_string();
            note(format!("error: {error}; trying again"));
        }
    }
}
