//! Findings, told once. A check first commits what it found, then posts it, then commits that it did.
//! So nothing is lost to a restart, and only a crash between the last two steps repeats a notice.

mod findings;
mod ledger;
mod message;
mod settings;
mod webhook;

use std::time::Duration;

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Week, record};
use tracewheel_writer::sections::{ALERTS, keep, stored};

use crate::{Engine, QueryError, Result};
use ledger::Ledger;
pub(crate) use settings::AlertSettings;
use webhook::Failure;

const FIRST_RETRY: Duration = Duration::from_secs(5);
const COLUMNS: [&str; 7] = ["id", "state", "metric", "model", "week", "note", "sentence"];

impl Engine {
    async fn ledger(&self) -> Result<Ledger> {
        if self.settings.scope.is_limited() {
            // Its findings and notes are of all projects together.
            return Ok(Ledger::default());
        }
        Ok(stored(&self.store.snapshot().await?.manifest, ALERTS)?)
    }

    async fn change_ledger(&self, change: impl Fn(&mut Ledger)) -> Result<()> {
        let writer = self.writer.lock().await;
        writer
            .amend(|manifest| {
                let mut ledger = stored(manifest, ALERTS)?;
                change(&mut ledger);
                keep(manifest, ALERTS, &ledger);
                Ok(())
            })
            .await
            .map_err(Into::into)
    }

    /// The findings that are open, acknowledged or accepted, as of the last check.
    pub async fn alerts(&self) -> Result<Answer> {
        let ledger = self.ledger().await?;
        let open = ledger.open.values().map(|open| (open, if open.note.is_some() { "acknowledged" } else { "open" }));
        let rows = open.chain(ledger.accepted.iter().map(|accepted| (accepted, "accepted"))).map(|(open, state)| {
            let found = &open.finding;
            vec![
                json!(found.id),
                json!(state),
                json!(found.metric),
                json!(found.model),
                json!(found.week),
                json!(open.note),
                json!(found.sentence),
            ]
        });
        Ok(Answer { summary: record! {"undelivered": ledger.outbox.len()}, ..Answer::table(COLUMNS, rows) })
    }

    /// Scans a week, by default the latest complete one, and posts what is new. Failed posts are warnings.
    pub async fn check_alerts(&self, week: Option<Week>) -> Result<Answer> {
        let scan = self.regressions(week, self.settings.alerts.window.get()).await?;
        let seen = findings::seen(&scan);
        self.change_ledger(|ledger| ledger.record(&seen)).await?;
        let warnings = self.deliver().await?;
        Ok(Answer { warnings, ..self.alerts().await? })
    }

    /// Each webhook gets its notices in order. One that is refused stays for the next try, and holds up no other.
    async fn deliver(&self) -> Result<Vec<String>> {
        let webhooks = &self.settings.alerts.webhooks;
        let mut failures = Vec::new();
        for webhook in webhooks {
            let hash = webhook.hash();
            for notice in self.ledger().await?.owed_to(&hash) {
                let Err(failure) = webhook.post(&notice).await else {
                    self.change_ledger(|ledger| ledger.mark_delivered(notice.number, &hash)).await?;
                    continue;
                };
                failures.push(webhook.warning(&failure));
                if matches!(failure, Failure::OfWebhook(_)) {
                    break;
                }
            }
        }
        let hashes = webhooks.iter().map(settings::Webhook::hash).collect_vec();
        self.change_ledger(|ledger| ledger.drop_delivered(&hashes)).await?;
        Ok(failures.into_iter().unique().collect())
    }

    /// Silences a finding or a whole incident. With `accepts`, its new level becomes the baseline.
    pub async fn acknowledge(&self, id: &str, note: &str, accepts: bool, week: Option<Week>) -> Result<Answer> {
        let scan = self.regressions(week, self.settings.alerts.window.get()).await?;
        let open = self.ledger().await?.open.into_values().map(|open| open.finding);
        let known = findings::seen(&scan).bad.into_iter().chain(open).unique_by(|finding| finding.test.clone());
        let named = known.filter(|finding| finding.id == id || finding.incident == id).collect_vec();
        if named.is_empty() {
            return Err(QueryError::NotFound(format!(
                "no finding or incident has the id `{id}`; `regressions` lists them"
            ))
            .into());
        }
        if accepts && named.iter().any(|finding| finding.since.is_none()) {
            return Err(QueryError::Usage(
                "a fixed limit has no baseline to accept; change it in the settings".to_owned(),
            )
            .into());
        }
        self.change_ledger(|ledger| ledger.acknowledge(&named, note, accepts)).await?;
        self.alerts().await
    }

    /// Checks on the schedule of the settings, and sooner after a failure. It ends only if no webhook is set.
    pub async fn keep_alerting(&self, mut tell: impl FnMut(String)) {
        let every = Duration::from_secs(60 * u64::from(self.settings.alerts.every_minutes.get()));
        while !self.settings.alerts.webhooks.is_empty() {
            let due = tokio::time::Instant::now() + every;
            let mut failures = self.check_alerts(None).await.map(|answer| answer.warnings);
            let mut pause = FIRST_RETRY;
            loop {
                let told = failures.unwrap_or_else(|error| vec![format!("The check for alerts failed: {error}")]);
                let is_done = told.is_empty() || tokio::time::Instant::now() + pause >= due;
                told.into_iter().for_each(&mut tell);
                if is_done {
                    break;
                }
                tokio::time::sleep(pause).await;
                pause *= 2;
                failures = self.deliver().await;
            }
            tokio::time::sleep_until(due).await;
        }
    }
}
