//! Verdicts from outside the logs. They are in no segment, so deriving a session again leaves them alone.

use std::collections::HashSet;

use itertools::Itertools;
use tracewheel_store::tables::{Judgement, Outcome, TurnKept};
use tracewheel_store::{Encoded, Manifest, Row};

use crate::Result;
use crate::Writer;
use crate::attempts::until_committed;
use crate::sources::replace;

/// Puts new outcomes among the stored ones, and says what that changed.
type Merge<T> = fn(Vec<Outcome>, &[Outcome]) -> (Vec<Outcome>, T);

impl Writer {
    /// Commits nothing where the store already says the same.
    pub async fn add_outcomes<T>(&self, outcomes: &[Outcome], merge: Merge<T>) -> Result<T> {
        until_committed(&self.store, |manifest| self.with_outcomes(manifest, outcomes, merge)).await
    }

    /// As [`Self::add_outcomes`]. In the same commit, `turns` replace the stored ones of those sessions.
    pub async fn add_kept<T>(&self, outcomes: &[Outcome], turns: &[TurnKept], merge: Merge<T>) -> Result<T> {
        until_committed(&self.store, |manifest| self.with_kept(manifest, outcomes, turns, merge)).await
    }

    /// Replaces the session's judgement and the judge's verdict on it, in one commit. A failure replaces no verdict.
    pub async fn add_judgement<T>(&self, judgement: &Judgement, verdict: Outcome, merge: Merge<T>) -> Result<()> {
        until_committed(&self.store, |manifest| self.with_judgement(manifest, judgement, &verdict, merge)).await
    }

    async fn with_outcomes<T>(
        &self,
        mut manifest: Manifest,
        outcomes: &[Outcome],
        merge: Merge<T>,
    ) -> Result<(Manifest, T)> {
        // A session can have been forgotten since its verdict was matched to it.
        let tombstones = self.limits(&manifest).await?.tombstones;
        let outcomes =
            outcomes.iter().filter(|row| !tombstones.has_session(&row.root_session_id)).cloned().collect_vec();
        let stored: Vec<Outcome> = self.store.rows(manifest.tables.get(Outcome::TABLE)).await?;
        let (rows, changes) = merge(stored.clone(), &outcomes);
        replace(&self.store, &mut manifest, "", &stored, &rows).await?;
        Ok((manifest, changes))
    }

    async fn with_kept<T>(
        &self,
        mut manifest: Manifest,
        outcomes: &[Outcome],
        turns: &[TurnKept],
        merge: Merge<T>,
    ) -> Result<(Manifest, T)> {
        let tombstones = self.limits(&manifest).await?.tombstones;
        let stored: Vec<TurnKept> = self.store.rows(manifest.tables.get(TurnKept::TABLE)).await?;
        let traced: HashSet<&str> = outcomes.iter().map(|row| &*row.root_session_id).collect();
        let mut rows = stored.iter().filter(|row| !traced.contains(&*row.root_session_id)).cloned().collect_vec();
        rows.extend(turns.iter().filter(|row| !tombstones.has_session(&row.root_session_id)).cloned());
        rows.sort_by(|a, b| a.root_session_id.cmp(&b.root_session_id));
        replace(&self.store, &mut manifest, "", &stored, &rows).await?;
        self.with_outcomes(manifest, outcomes, merge).await
    }

    async fn with_judgement<T>(
        &self,
        mut manifest: Manifest,
        judgement: &Judgement,
        verdict: &Outcome,
        merge: Merge<T>,
    ) -> Result<(Manifest, ())> {
        if !self.limits(&manifest).await?.tombstones.has_session(&judgement.root_session_id) {
            let mut rows: Vec<Judgement> = self.store.rows(manifest.tables.get(Judgement::TABLE)).await?;
            let is_verdict = |row: &Judgement| row.session_id == judgement.session_id && row.problem.is_none();
            if judgement.problem.is_some() && rows.iter().any(is_verdict) {
                return Ok((manifest, ()));
            }
            rows.retain(|row| row.session_id != judgement.session_id);
            rows.push(judgement.clone());
            manifest.tables.insert(Judgement::TABLE.to_owned(), self.store.put(Encoded::from_rows(&rows)?).await?);
        }
        Ok((self.with_outcomes(manifest, std::slice::from_ref(verdict), merge).await?.0, ()))
    }
}
