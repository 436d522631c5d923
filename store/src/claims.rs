//! How a slow writer gets its turn among quick ones: it asks them to wait.
//!
//! A claim is only a request. Commits are safe without it, and it lapses if its writer dies.

use std::time::Duration;

use object_store::path::Path;
use object_store::{ObjectStoreExt, PutPayload};

use crate::{Result, Store, Time, layout};

const LONGEST_CLAIM: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Claim {
    path: Path,
    since: Time,
}

impl Store {
    /// Asks for a time in which no other writer begins. A renewed claim keeps its place in the queue.
    pub async fn claim(&self, time: Duration, renewed: Option<Claim>) -> Result<Claim> {
        let since = renewed.as_ref().map_or_else(Time::now, |claim| claim.since);
        let path = layout::new_claim(since, Time(Time::now().0 + time.min(LONGEST_CLAIM).as_millis() as i64));
        self.objects.put(&path, PutPayload::new()).await?;
        self.release(renewed).await;
        Ok(Claim { path, since })
    }

    pub async fn release(&self, claim: Option<Claim>) {
        // One that stays lapses.
        let _ = self.delete(claim.into_iter().map(|claim| claim.path).collect()).await;
    }

    /// Whether a writer has a claim, and had it before `own`.
    pub async fn is_claimed(&self, own: Option<&Claim>) -> Result<bool> {
        let claims = self.list(layout::WAITING).await?;
        // A claim from a machine whose clock is far ahead must not hold the others up for as long.
        let running = Time::now().0..=Time::now().0 + LONGEST_CLAIM.as_millis() as i64;
        let mut times = claims.iter().filter_map(|claim| layout::claim_times(&claim.location));
        Ok(times.any(|(since, until)| running.contains(&until.0) && own.is_none_or(|own| since < own.since)))
    }
}
