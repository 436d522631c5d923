//! Small writes that keep coming. Each is durable at once, and their tables are made on a timer.

use std::io;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use tracewheel_ingest::Logs;
use tracewheel_store::{Entry, Time};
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
    let limit = Time::now().0 - LONGEST_PAUSE.as_millis() as i64;
    is_batch(pending) || pending.first().is_some_and(|oldest| oldest.written_at.0 < limit)
}

/// How long to leave the journal alone. `timed_work` is the length of a derive that succeeded and came by the timer.
fn pause_after(timed_work: Option<Duration>) -> Duration {
    timed_work.map_or(SHORTEST_PAUSE, |work| (work * PAUSE_PER_WORK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
}

/// A panic is a failure like any other, so that it does not end a loop that nobody is watching. Commits are
/// atomic, so it leaves at most some files that nothing lists.
pub(crate) async fn surviving_panic<T>(work: BoxFuture<'_, Result<T>>) -> Result<T> {
    match AssertUnwindSafe(work).catch_unwind().await {
        Ok(outcome) => outcome,
        Err(panic) => {
            let made = panic.downcast_ref::<String>().map(String::as_str);
            let cause = made.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it gave no cause");
            Err(io::Error::other(format!("a bug in Tracewheel stopped it: {cause}")).into())
        }
    }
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
        let (mut pause, mut has_failed, mut swept) = (Duration::ZERO, false, Instant::now());
        loop {
            let is_timed = if has_failed {
                // A full journal must not make it try again at once.
                tokio::time::sleep(pause).await;
                true
            } else {
                tokio::time::timeout(pause, self.journal.is_due.notified()).await.is_err()
            };
            let begun = Instant::now();
            let outcome = surviving_panic(self.derive_journal().boxed()).await;
            has_failed = outcome.is_err();
            pause = pause_after((is_timed && !has_failed).then(|| begun.elapsed()));
            outcome.unwrap_or_else(&tell);
            if swept.elapsed() > SWEEP_EVERY {
                swept = Instant::now();
                let sweep = async { self.store.sweep().await.map_err(crate::Error::from) };
                surviving_panic(sweep.boxed()).await.unwrap_or_else(&tell);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_timed_work_that_succeeded_lengthens_the_pause() {
        let seconds = |work_ms: Option<u64>| pause_after(work_ms.map(Duration::from_millis)).as_secs();
        assert_eq!([None, Some(10), Some(2_000), Some(30_000)].map(seconds), [30, 30, 400, 600]);
    }
}
