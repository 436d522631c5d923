//! Wires the [ledger of alerts](tracewheel_analytics::alerts) to the store, the settings and the webhooks.
//!
//! A check first commits what it found, then posts it, then commits that it did. So nothing is lost to a restart,
//! and only a crash between the last two steps repeats a notice.

mod check;
mod delivery;
mod digest;
mod message;
mod scans;
mod settings;
mod webhook;

use tracewheel_analytics::alerts::{Alert, Filter, Ledger, Seen};
use tracewheel_analytics::{Answer, ScanRequest, Week};
use tracewheel_ingest::mask;
use tracewheel_store::Manifest;
use tracewheel_writer::sections::{ALERTS, stored};

use crate::{Engine, QueryError, Result};
pub(crate) use settings::AlertSettings;

/// The ledger is part of every commit, and has a copy of the note for each finding.
const LONGEST_NOTE_BYTES: usize = 2_000;

pub struct Acknowledgement {
    /// Of a finding, a whole incident or a broken limit.
    pub id: String,
    pub note: String,
    /// The new level becomes the baseline.
    pub accepts: bool,
    /// This and the rest are the scan that shows the id. Without a week, the one that last showed it is tried first.
    pub week: Option<Week>,
    pub window: Option<u32>,
    pub filters: Vec<String>,
}

impl Engine {
    async fn ledger(&self) -> Result<Ledger> {
        self.ledger_in(&self.store.snapshot().await?.manifest)
    }

    fn ledger_in(&self, manifest: &Manifest) -> Result<Ledger> {
        if self.settings.scope.is_limited() {
            // Its findings and notes are of all projects together.
            return Ok(Ledger::default());
        }
        Ok(stored(manifest, ALERTS)?)
    }

    async fn change_ledger(&self, change: impl Fn(&mut Ledger)) -> Result<()> {
        Ok(self.writer.lock().await.amend_section(ALERTS, change).await?)
    }

    /// The findings that are open, acknowledged or accepted as of the last check: under a filter, or else under any.
    pub async fn alerts(&self, filters: &[String]) -> Result<Answer> {
        let filter = self.alert_filter(filters).await?;
        Ok(self.ledger().await?.answer(&filter, &self.settings.scope))
    }

    pub async fn acknowledge(&self, asked: Acknowledgement) -> Result<Answer> {
        let Acknowledgement { id, note, accepts, week, window, filters } = asked;
        if note.len() > LONGEST_NOTE_BYTES {
            return Err(QueryError::Usage("a note can have 2,000 bytes".to_owned()).into());
        }
        let note = mask(&note).into_owned();
        let filter = self.alert_filter(&filters).await?;
        let window = window.unwrap_or(self.settings.alerts.window.get());
        let given = ScanRequest { week, window, filters: filters.clone() };
        let mut shown = Vec::new();
        // An incident has other members in other weeks, and only those that the person saw are meant.
        if week.is_some() {
            shown = self.shown(given.clone(), &id).await?;
        }
        let remembered = self.view().await?.request_that_showed(&id);
        if let Some(request) = remembered.filter(|_| shown.is_empty()) {
            // A request that was made of another store can fail on this one.
            shown = self.shown(request, &id).await.unwrap_or_default();
        }
        if shown.is_empty() && week.is_none() {
            shown = self.shown(given, &id).await?;
        }
        let named = self.ledger().await?.named(&id, &filter, shown, accepts)?;
        self.change_ledger(|ledger| ledger.acknowledge(&named, &note, accepts)).await?;
        self.alerts(&filters).await
    }

    async fn shown(&self, request: ScanRequest, id: &str) -> Result<Vec<Alert>> {
        let scan = self.scan(request).await?;
        Ok(Seen::of(&scan).named(id))
    }

    /// Takes back an acknowledgement or an accepted level.
    pub async fn undo_acknowledgement(&self, id: &str) -> Result<Answer> {
        // It is tried on a copy for its error. By the commit, someone else may have undone it too, which is none.
        self.ledger().await?.undo(id)?;
        self.change_ledger(|ledger| _ = ledger.undo(id)).await?;
        self.alerts(&[]).await
    }

    /// The whole store needs no view.
    async fn alert_filter(&self, typed: &[String]) -> Result<Filter> {
        if typed.is_empty() {
            return Ok(Filter::default());
        }
        Ok(self.view().await?.alert_filter(typed).await?)
    }
}
