//! `ingest --to`, once or following. It opens no store.

use anyhow::Result;
use clap::Args;
use tracewheel_engine::{Answer, Destination, Error, Request, Sender, TextChoice};

use crate::ingest::{progress_bar, teller, verdict};
use crate::print::{Printer, note};

/// No flag takes the token, since other users can list a process's arguments.
pub(crate) const TOKEN_VARIABLE: &str = "TRACEWHEEL_TOKEN";

pub(crate) fn token() -> Option<String> {
    std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().into_owned())
}

#[derive(Args)]
pub(crate) struct Sending {
    /// Send the masked evidence to this server and keep no store here; its token is read from TRACEWHEEL_TOKEN
    #[arg(long, value_name = "URL", conflicts_with = "dry_run")]
    to: Option<String>,
    /// Send the token over plain http to another machine
    #[arg(long, requires = "to")]
    allow_http: bool,
    /// This machine's name among the senders [default: a hash that names nobody]
    #[arg(long, value_name = "NAME", requires = "to")]
    machine: Option<String>,
    /// The size of a batch before compression
    #[arg(long, value_name = "KIB", requires = "to", default_value_t = 32_768, value_parser = clap::value_parser!(u32).range(1..=65_536))]
    batch_kib: u32,
}

impl Sending {
    pub(crate) fn is_asked(&self) -> bool {
        self.to.is_some()
    }
}

pub(crate) async fn run(
    sending: Sending,
    text: TextChoice,
    printer: Printer,
    request: &Request,
    is_strict: bool,
    is_watching: bool,
) -> Result<()> {
    let destination = Destination {
        url: sending.to.unwrap_or_default(),
        token: token(),
        allows_http: sending.allow_http,
        machine: sending.machine,
        batch_bytes: (sending.batch_kib as usize) << 10,
    };
    let mut sender = Sender::new(destination, text)?;
    let first = sender.send(request, progress_bar()?).await;
    if !is_watching {
        let ingested = first?;
        printer.ingested(&ingested.answer)?;
        return verdict(ingested, is_strict);
    }
    let tell = match first {
        // A laptop is often off the network when it starts. A wrong address or token will not mend itself.
        Err(error @ Error::Unreachable(_)) => {
            let mut tell = teller(Answer::default());
            tell(Err(error));
            tell
        }
        first => {
            let answer = first?.answer;
            printer.ingested(&answer)?;
            teller(answer)
        }
    };
    note("Watching for changes. Ctrl-C stops.");
    sender.follow(request, tell).await
}
