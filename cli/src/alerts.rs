//! `alerts`: list, check, acknowledge, undo and send the digest.

use anyhow::Result;
use clap::{Args, Subcommand};
use tracewheel_engine::{Acknowledgement, Engine, Week};

use crate::print::Printer;

#[derive(Subcommand)]
pub(crate) enum Alerts {
    /// The findings that are open, acknowledged or accepted, as of the last check
    List {
        /// Only those under this filter, such as team=payments; can be repeated
        #[arg(long = "where", value_name = "K=V")]
        filters: Vec<String>,
    },
    /// Look for findings now and post the new ones, as `serve` does on its schedule
    Check(Work),
    /// Silence a finding, or a whole incident
    Ack {
        /// Its id, as `regressions` shows it
        id: String,
        /// Why it needs no attention
        #[arg(long)]
        note: String,
        /// Take the new level as the baseline
        #[arg(long)]
        accept: bool,
        /// The week that it was found in [default: the latest complete week with work]
        #[arg(long)]
        week: Option<Week>,
        /// The window that it was found with [default: that of the settings]
        #[arg(long, value_name = "WEEKS")]
        window: Option<u32>,
        /// The filter that it was found under; can be repeated
        #[arg(long = "where", value_name = "K=V")]
        filters: Vec<String>,
    },
    /// Take back an acknowledgement or an accepted level
    Undo {
        /// The id that `alerts list` shows, or that of a whole incident
        id: String,
    },
    /// Post the weekly report now, to the webhooks that have `digest = true`
    Digest(Work),
}

#[derive(Args)]
pub(crate) struct Work {
    /// An ISO week [default: the latest complete week with work]
    #[arg(long)]
    week: Option<Week>,
    /// Only this filter and its webhooks, such as team=payments; can be repeated [default: that of every webhook]
    #[arg(long = "where", value_name = "K=V")]
    filters: Vec<String>,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, command: Alerts) -> Result<()> {
    let answer = match command {
        Alerts::List { filters } => engine.alerts(&filters).await?,
        Alerts::Check(Work { week, filters }) => engine.check_alerts(week, &filters).await?,
        Alerts::Ack { id, note, accept, week, window, filters } => {
            engine.acknowledge(Acknowledgement { id, note, accepts: accept, week, window, filters }).await?
        }
        Alerts::Undo { id } => engine.undo_acknowledgement(&id).await?,
        Alerts::Digest(Work { week, filters }) => engine.send_digest(week, &filters).await?,
    };
    printer.plain(&answer)
}
