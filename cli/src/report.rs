//! `report`: one screen, or with its tables.

use anyhow::Result;
use clap::Args;
use tracewheel_engine::Engine;

use crate::flags::Format;
use crate::print::{Printer, note};

#[derive(Args)]
pub(crate) struct Report {
    /// An ISO week such as 2026-W45, or `all` [default: the latest complete week with work among the last four, else all]
    #[arg(long)]
    week: Option<String>,
    /// Only the work with this value, such as team=payments, or without it as K!=V; can be repeated
    #[arg(long = "where", value_name = "K=V")]
    filters: Vec<String>,
    /// Add each model's tables and the anomalies, which show people's paths
    #[arg(long)]
    full: bool,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, Report { week, filters, full }: Report) -> Result<()> {
    if engine.view().await?.snapshot().manifest.segments.is_empty() {
        note("The store is empty. Read this machine's logs with `tracewheel ingest`, or try `tracewheel demo`.");
        if printer.format == Format::Table {
            return Ok(());
        }
    }
    if full || matches!(printer.format, Format::Json | Format::Csv) {
        return printer.report(&engine.report(week.as_deref(), &filters).await?);
    }
    printer.brief(&engine.brief(week.as_deref(), &filters).await?, engine.is_demo().await?)
}
