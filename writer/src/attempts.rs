//! Makes a change again until it is committed.
//!
//! Writers that collide pause for a random time. That does not help a slow writer among quick ones,
//! so one that keeps losing claims a turn, and the others let it finish.

use std::time::{Duration, Instant};

use tokio::time::sleep;
use tracewheel_store::{self as store, Claim, Manifest, Snapshot, Store};
use uuid::Uuid;

use crate::derivation::check_version;
use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const MOST_DOUBLINGS: u32 = 4;
const LOSSES_BEFORE_CLAIM: u32 = 2;
/// A claim is for twice the time of the lost attempt, and this much more.
const CLAIM_MARGIN: Duration = Duration::from_secs(2);
const WAITING_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Attempts<'a> {
    store: &'a Store,
    losses: u32,
    begun: Instant,
    claim: Option<Claim>,
}

fn up_to(longest: Duration) -> Duration {
    longest * u32::from(Uuid::new_v4().as_bytes()[0]) / u32::from(u8::MAX)
}

/// Commits what `change` makes of the latest manifest, and returns what came with it. After a conflict,
/// `change` is given the newer one.
pub(crate) async fn until_committed<T, F>(store: &Store, change: impl Fn(Manifest) -> F) -> Result<T>
where
    F: Future<Output = Result<(Manifest, T)>>,
{
    let mut attempts = Attempts::new(store);
    loop {
        let base = attempts.begin().await?;
        let changed = change(base.manifest.clone()).await;
        if let Some(value) = attempts.commit(&base, changed).await? {
            return Ok(value);
        }
    }
}

impl<'a> Attempts<'a> {
    pub(crate) fn new(store: &'a Store) -> Self {
        Self { store, losses: 0, begun: Instant::now(), claim: None }
    }

    /// Waits for the writers that have a claim, and returns the commit to build on.
    pub(crate) async fn begin(&mut self) -> Result<Snapshot> {
        while self.store.is_claimed(self.claim.as_ref()).await? {
            sleep(up_to(WAITING_PAUSE)).await;
        }
        self.begun = Instant::now();
        let base = self.store.snapshot().await?;
        check_version(&base.manifest)?;
        Ok(base)
    }

    /// Commits the manifest, and returns what came with it. None if it has to be made again.
    pub(crate) async fn commit<T>(&mut self, base: &Snapshot, change: Result<(Manifest, T)>) -> Result<Option<T>> {
        let outcome = match change {
            Ok((manifest, value)) if manifest == base.manifest => Ok(value),
            Ok((manifest, value)) => self.store.commit(base, manifest).await.map(|_| value).map_err(Error::from),
            // A later commit may have erased the files that this attempt was using.
            Err(Error::Store(_)) if self.store.latest().await.is_ok_and(|latest| latest > base.number) => {
                Err(store::Error::Conflict.into())
            }
            Err(error) => Err(error),
        };
        self.end(outcome).await
    }

    /// Takes how an attempt ended. None after a conflict.
    pub(crate) async fn end<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        self.store.discard().await;
        if !matches!(outcome, Err(Error::Store(store::Error::Conflict))) {
            self.losses = 0;
            self.store.release(self.claim.take()).await;
            return outcome.map(Some);
        }
        self.losses += 1;
        if self.losses >= LOSSES_BEFORE_CLAIM {
            self.claim = Some(self.store.claim(2 * self.begun.elapsed() + CLAIM_MARGIN, self.claim.take()).await?);
        }
        sleep(up_to(FIRST_PAUSE * (1 << self.losses.min(MOST_DOUBLINGS)))).await;
        Ok(None)
    }
}
