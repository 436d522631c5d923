//! `demo`: a synthetic team's logs and reviews, through the real ingest and import.

use anyhow::{Context, Result};
use tracewheel_engine::set::DEFAULT_PATH;
use tracewheel_engine::{Engine, Request, SETTINGS_FILE, SheetOptions, Tz, Week};
use tracewheel_samples::{AFFECTED_MODEL, SETTINGS, Team};

use crate::flags::Global;
use crate::print::{DEMO_NOTICE, Printer, note};
use crate::{ingest, serve};

pub(crate) async fn run(global: &Global, printer: Printer, listen: Option<&str>) -> Result<()> {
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
    match listen {
        // Synthetic cases stay with the demo, out of the folder that it was started in.
        Some(address) => {
            serve::run(
                engine.with_eval_set(beside.join(DEFAULT_PATH)),
                address,
                Request::default(),
                &serve::Serving::default(),
            )
            .await
        }
        None => Ok(()),
    }
}
