//! Verdicts from outside the logs. They are in no segment, so deriving a session again leaves them alone.

use itertools::Itertools;
use tracewheel_evals::judge;
use tracewheel_evals::outcomes::{Changes, merge};
use tracewheel_store::tables::{Judgement, Outcome};
use tracewheel_store::{Encoded, Manifest, Row};

use super::Writer;
use super::attempts::Attempts;
use crate::Result;

impl Writer {
    /// Commits nothing where the store already says the same.
    pub(crate) async fn add_outcomes(&self, outcomes: &[Outcome]) -> Result<Changes> {
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let change = self.with_outcomes(base.manifest.clone(), outcomes).await;
            if let Some(changes) = attempts.commit(&base, change).await? {
                return Ok(changes);
            }
        }
    }

    /// Replaces the session's judgement and the judge's verdict on it, in one commit. A failure replaces no verdict.
    pub(crate) async fn add_judgement(&self, judgement: &Judgement) -> Result<()> {
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let change = self.with_judgement(base.manifest.clone(), judgement).await;
            if attempts.commit(&base, change).await?.is_some() {
                return Ok(());
            }
        }
    }

    async fn with_outcomes(&self, mut manifest: Manifest, outcomes: &[Outcome]) -> Result<(Manifest, Changes)> {
        // A session can have been forgotten since its verdict was matched to it.
        let tombstones = self.limits(&manifest).await?.tombstones;
        let outcomes =
            outcomes.iter().filter(|row| !tombstones.has_session(&row.root_session_id)).cloned().collect_vec();
        let (rows, changes) = merge(self.store.rows(manifest.tables.get(Outcome::TABLE)).await?, &outcomes);
        if changes.added + changes.replaced > 0 {
            manifest.tables.insert(Outcome::TABLE.to_owned(), self.store.put(Encoded::from_rows(&rows)?).await?);
        }
        Ok((manifest, changes))
    }

    async fn with_judgement(&self, mut manifest: Manifest, judgement: &Judgement) -> Result<(Manifest, Changes)> {
        if !self.limits(&manifest).await?.tombstones.has_session(&judgement.root_session_id) {
            let mut rows: Vec<Judgement> = self.store.rows(manifest.tables.get(Judgement::TABLE)).await?;
            let is_verdict = |row: &Judgement| row.session_id == judgement.session_id && row.problem.is_none();
            if judgement.problem.is_some() && rows.iter().any(is_verdict) {
                return Ok((manifest, Changes::default()));
            }
            rows.retain(|row| row.session_id != judgement.session_id);
            rows.push(judgement.clone());
            manifest.tables.insert(Judgement::TABLE.to_owned(), self.store.put(Encoded::from_rows(&rows)?).await?);
        }
        self.with_outcomes(manifest, &[judge::outcome(judgement)]).await
    }
}
