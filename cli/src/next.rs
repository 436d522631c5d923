//! What to do next: for `tracewheel` alone, and at the end of a first ingest.

use anyhow::Result;
use chrono::Utc;
use tracewheel_engine::{Engine, Glance, glance, local_agents, wrapped};

use crate::flags::Global;
use crate::print::{DEMO_NOTICE, note, say};
use crate::{shell, timer};

/// A weekend without work does not make a store stale.
const STALE_AFTER_DAYS: i64 = 3;

/// A command, and what it is for.
type Step = (&'static str, &'static str);

const DEMO: Step = ("demo", "See a made-up team's report and dashboard");
const INGEST: Step = ("ingest", "Read this machine's logs");
const INGEST_FOLDER: Step = ("ingest FOLDER", "Read logs from somewhere else");
const REPORT: Step = ("report", "What was spent, what got worse and what to change");
const SERVE: Step = ("serve", "Serve the dashboard");
const SETUP: Step = ("setup", "Read new logs every day, since agents delete old ones");

pub(crate) async fn run(global: &Global) -> Result<()> {
    let folder = global.store_folder()?;
    let place = folder.display();
    let (state, steps) = match glance(&folder).await? {
        None => unfilled(&format!("There is no store at {place} yet.")),
        Some(Glance { is_demo: true, .. }) => (DEMO_NOTICE.to_owned(), vec![REPORT, SERVE]),
        Some(Glance { is_empty: true, .. }) => unfilled(&format!("The store at {place} is empty.")),
        Some(Glance { last_at, .. }) => {
            let age = last_at.map(|last| (Utc::now() - last).num_days());
            let (state, mut steps) = match age.filter(|days| *days > STALE_AFTER_DAYS) {
                Some(days) => {
                    let refill = if local_agents().is_empty() { INGEST_FOLDER } else { INGEST };
                    (format!("The newest work in the store at {place} is {days} days old."), vec![refill, REPORT])
                }
                None if age.is_some() => (format!("The store at {place} has recent work."), vec![REPORT, SERVE]),
                None => (format!("The store at {place} has work in it."), vec![REPORT, SERVE]),
            };
            steps.extend(setup());
            (state, steps)
        }
    };
    let timer = if timer::is_installed() { "\nA daily timer is installed." } else { "" };
    say(&format!("{state}{timer}\n\n{}\n`tracewheel --help` lists every command.\n", listed(global, &steps)))
}

fn unfilled(state: &str) -> (String, Vec<Step>) {
    let agents: Vec<String> = local_agents().into_iter().map(|agent| agent.name).collect();
    if agents.is_empty() {
        return (format!("{state}\nNo agent's logs were found on this machine."), vec![DEMO, INGEST_FOLDER]);
    }
    (format!("{state}\nThis machine has logs of: {}.", agents.join(", ")), vec![INGEST, DEMO])
}

/// A timer is of use only where there are logs to read.
fn setup() -> Option<Step> {
    (!timer::is_installed() && !local_agents().is_empty()).then_some(SETUP)
}

/// The logs are stored by now, so a question that fails is only a warning.
pub(crate) async fn after_first_ingest(global: &Global, engine: &Engine) -> Result<()> {
    let found = async { anyhow::Ok(engine.view().await?.highlights().await?) }.await;
    let sentences = found.unwrap_or_else(|error| {
        note(format!("warning: the logs are stored, but could not be summed up: {error}"));
        Vec::new()
    });
    let lines: Vec<String> = sentences.iter().flat_map(|sentence| wrapped(sentence)).collect();
    let told = if lines.is_empty() { String::new() } else { format!("\n{}\n", lines.join("\n")) };
    let steps: Vec<Step> = [REPORT].into_iter().chain(setup()).collect();
    say(&format!("{told}\n{}", listed(global, &steps)))
}

/// Each command works as it is shown, so it has the flags that chose the store and the settings.
fn listed(global: &Global, steps: &[Step]) -> String {
    let inherited = std::env::var_os("TRACEWHEEL_STORE");
    let store = global.store.as_ref().filter(|store| inherited.as_deref() != Some(store.as_os_str()));
    let given = [("--store", store), ("--config", global.config.as_ref())];
    let flags: String = given
        .into_iter()
        .filter_map(|(flag, path)| Some(format!(" {flag} {}", shell::quoted(&path?.to_string_lossy()))))
        .collect();
    // The demo would take an empty store for its own.
    let command = |step: &Step| format!("tracewheel {}{}", step.0, if *step == DEMO { "" } else { flags.as_str() });
    let width = steps.iter().map(|step| command(step).chars().count()).max().unwrap_or(0);
    steps.iter().fold("Next:\n".to_owned(), |text, step| format!("{text}  {:width$}   {}\n", command(step), step.1))
}
