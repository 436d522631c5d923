//! `demo`: a synthetic team's logs and reviews, through the real ingest and import.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use tracewheel_engine::set::DEFAULT_PATH;
use tracewheel_engine::{Engine, Request, SETTINGS_FILE, SheetOptions, Tz, Week};
use tracewheel_samples::{AFFECTED_MODEL, SETTINGS, Team};

use crate::flags::{ADDRESS, Global};
use crate::print::{DEMO_NOTICE, Printer, note};
use crate::{ingest, serve};

const PORTS_TRIED: usize = 100;

pub(crate) async fn run(global: &Global, printer: Printer, no_serve: bool, listen: Option<String>) -> Result<()> {
    let folder = global.folder("demo")?;
    global.open(&folder).await?.reset_for_demo().await?;
    // A store on S3 is no folder, so its settings and cases last only for this run.
    let passing = tempfile::tempdir()?;
    let beside = if folder.is_dir() { folder.as_path() } else { passing.path() };
    let settings = beside.join(SETTINGS_FILE);
    if !settings.exists() {
        std::fs::write(&settings, SETTINGS).with_context(|| settings.display().to_string())?;
    }

    note(format!(
        "{DEMO_NOTICE} It has twelve weeks of a made-up team; in the last two, the edits of {AFFECTED_MODEL} fail more often."
    ));
    let logs = tempfile::tempdir()?;
    let written = Team::new(Week::now(Tz::UTC).earlier(1).monday()).write(logs.path())?;
    let engine = Engine::open(&folder, global.settings(beside)?).await?;
    let mut ingested =
        ingest::with_progress(&engine, &Request { paths: vec![logs.path().to_owned()], ..Request::default() }).await?;
    let reviews = logs.path().join("reviews.csv");
    std::fs::write(&reviews, written.reviews())?;
    engine.import_outcomes(&reviews, &SheetOptions::default(), false).await?;
    logs.close()?;
    ingested.answer.summary.insert("is_demo".to_owned(), true.into());
    printer.ingested(&ingested.answer)?;

    note(format!("Try: tracewheel report --store {:?}", folder.display().to_string()));
    if no_serve {
        return Ok(());
    }
    // Synthetic cases stay with the demo, out of the folder that it was started in.
    let engine = engine.with_eval_set(beside.join(DEFAULT_PATH));
    serve::run(engine, &addresses(listen, ADDRESS.parse()?), Request::default(), &serve::Serving::default()).await
}

/// The address that was asked for, or else the usual one and the ports after it. A real server or an OTLP collector
/// often has the usual one, and no sender is set up to find the demo there.
fn addresses(asked: Option<String>, usual: SocketAddr) -> Vec<String> {
    match asked {
        Some(address) => vec![address],
        None => {
            let ports = (usual.port()..=u16::MAX).take(PORTS_TRIED);
            ports.map(|port| SocketAddr::new(usual.ip(), port).to_string()).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, ErrorKind};
    use std::net::TcpListener;

    use super::*;

    async fn bind(address: &str) -> io::Result<TcpListener> {
        TcpListener::bind(address)
    }

    #[tokio::test]
    async fn a_taken_port_gives_way_to_a_later_one_unless_it_was_asked_for() {
        let other_program = TcpListener::bind("127.0.0.1:0").unwrap();
        let taken = other_program.local_addr().unwrap();

        let found = serve::first_free(&addresses(None, taken), bind).await.unwrap().local_addr().unwrap();
        assert!(found.ip() == taken.ip() && found.port() > taken.port(), "{found}");
        let refused = serve::first_free(&addresses(Some(taken.to_string()), taken), bind).await.unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::AddrInUse);
    }

    #[test]
    fn ports_are_tried_in_order_up_to_the_last() {
        let tried = addresses(None, "127.0.0.1:65533".parse().unwrap());
        assert_eq!(tried, ["127.0.0.1:65533", "127.0.0.1:65534", "127.0.0.1:65535"]);
    }
}
