//! Small writes that keep coming. Each is durable at once, and their tables are made on a timer.

use std::time::{Duration, Instant};

use chrono::Utc;
use tracewheel_ingest::Logs;
use tracewheel_store::Entry;
use tracewheel_writer::{Accounts, Appended, Projects, is_batch};

use crate::{Engine, Result};

const SHORTEST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// A pause is this many times the work before it, so that a very long session takes a small share of a core.
const PAUSE_PER_WORK: u32 = 200;
const SWEEP_EVERY: Duration = Duration::from_secs(3600);

/// Whether a reader should commit these entries, and not only derive them for itself: there are
/// many, or the process that wrote them has evidently stopped.
pub(crate) fn is_overdue(pending: &[Entry]) -> bool {
    let limit = Utc::now().timestamp_millis() - LONGEST_PAUSE.as_millis() as i64;
    is_batch(pending) || pending.first().is_some_and(|oldest| oldest.written_at.0 < limit)
}

impl Engine {
    /// Once this succeeds, the evidence is durable and every reader sees it.
    pub(crate) async fn append(&self, logs: Logs, accounts: &Accounts) -> Result<()> {
        if self.journal.is_full() {
            self.derive_journal().await?;
        }
        match self.journal.append(logs, accounts).await? {
            Appended::Done => Ok(()),
            Appended::DeriveNow => self.derive_journal().await,
            Appended::Refused(change) => {
                self.writer.lock().await.commit(*change, &Projects::default()).await?;
                Ok(())
            }
        }
    }

    /// Commits all that the journal has now.
    pub async fn derive_journal(&self) -> Result<()> {
        let writer = self.writer.lock().await;
        Ok(self.journal.emptied_by(writer.derive_journal()).await?)
    }

    /// Derives the journal for ever, on a timer or by size. A failure is told, and loses nothing.
    pub async fn keep_deriving(&self, tell: impl Fn(crate::Error)) -> ! {
        let (mut pause, mut swept) = (Duration::ZERO, Instant::now());
        loop {
            let is_timed = tokio::time::timeout(pause, self.journal.is_due.notified()).await.is_err();
            let begun = Instant::now();
            if let Err(error) = self.derive_journal().await {
                tell(error);
                tokio::time::sleep(SHORTEST_PAUSE).await;
            }
            let work = if is_timed { begun.elapsed() } else { Duration::ZERO };
            pause = (work * PAUSE_PER_WORK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            if swept.elapsed() > SWEEP_EVERY {
                swept = Instant::now();
                self.store.sweep().await.unwrap_or_else(|error| tell(error.into()));
            }
        }
    }
}
