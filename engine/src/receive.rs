//! Live OTLP, and batches of evidence.
//!
//! OTLP goes to the journal. A request whose answer depends on the stored sessions is committed instead:
//! a batch, or one from a token that is limited to projects. Those that arrive during one commit share the next.

mod batches;
mod dropped;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::task::block_in_place;
use tracewheel_ingest::{Encoding, Labels, Logs, Reader, Rules, Signal, TextMode};
use tracewheel_writer::{Accounts, Change, Merged, Writer};

pub use batches::{ServerRules, Stamps, Unchanged};
pub use dropped::Dropped;

use crate::ingest::count_by_user;
use crate::{Engine, MovedFrom, Projects};

/// The request bodies that may be waiting for a commit.
const INBOX_BYTES: usize = 192 << 20;

/// Why a request was not stored.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    /// Sending it again will not help.
    #[error("{0}")]
    Unusable(String),
    /// It goes beyond the projects of the sender's token.
    #[error("{0}")]
    Forbidden(String),
    #[error("the body is over the limit of 64 MiB")]
    TooLarge,
    /// The server is overloaded, or its storage failed.
    #[error("{0}")]
    Unavailable(String),
}

impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Refused(reason) => Self::Unusable(reason),
            crate::Error::Forbidden(reason) => Self::Forbidden(reason),
            // It can name the store's files, which a sender may not see.
            error => {
                tracing::error!(%error, "a request could not be stored");
                Self::Unavailable("the store failed; the server's log says why".to_owned())
            }
        }
    }
}

impl From<tracewheel_writer::Error> for Refusal {
    fn from(error: tracewheel_writer::Error) -> Self {
        crate::Error::from(error).into()
    }
}

/// A request in the inbox. It holds its room until it is stored, even if its client has left.
struct Waiting {
    logs: Logs,
    accounts: Accounts,
    projects: Projects,
    room: OwnedSemaphorePermit,
    sender: oneshot::Sender<Result<MovedFrom, Refusal>>,
}

pub struct Receiver {
    engine: Arc<Engine>,
    reader: Reader,
    /// The store's rules, by which senders of batches read their logs too.
    rules: Rules,
    inbox: Mutex<Vec<Waiting>>,
    room: Arc<Semaphore>,
}

impl Receiver {
    pub async fn new(engine: Arc<Engine>, labels: Labels) -> Arc<Self> {
        let rules = engine.writer.lock().await.derivation().rules.clone();
        // The commit drops the text if the store keeps none at that moment.
        let reader = Reader::new(rules.clone(), labels, TextMode::Full);
        Arc::new(Self { engine, reader, rules, inbox: Mutex::default(), room: Arc::new(Semaphore::new(INBOX_BYTES)) })
    }

    /// Once this succeeds, the request is masked, durable and visible to queries.
    pub async fn receive(
        self: &Arc<Self>,
        signal: Signal,
        encoding: Encoding,
        body: &[u8],
        projects: Projects,
    ) -> Result<Option<Dropped>, Refusal> {
        let room = self.reserve(body.len())?;
        let read = block_in_place(|| self.reader.receive(signal, encoding, body)).map_err(Refusal::Unusable)?;
        let dropped = Dropped::of(&read.skips);
        let accounts = Accounts { sources: vec![read.source], skips: read.skips };
        if projects.is_limited() {
            return self.store(read.logs, accounts, projects, room).await.map(|_| dropped);
        }
        // In a task of its own, since a client that leaves must not stop it between two steps.
        let engine = Arc::clone(&self.engine);
        let appended = tokio::spawn(async move { engine.append(read.logs, &accounts).await.map(|()| drop(room)) });
        appended.await.map_err(|_| Refusal::Unavailable("the write was cut short".to_owned()))??;
        Ok(dropped)
    }

    fn reserve(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        let room =
            u32::try_from(bytes).ok().and_then(|bytes| Arc::clone(&self.room).try_acquire_many_owned(bytes).ok());
        room.ok_or_else(|| Refusal::Unavailable("too many requests are waiting to be stored".to_owned()))
    }

    async fn store(
        self: &Arc<Self>,
        logs: Logs,
        accounts: Accounts,
        projects: Projects,
        room: OwnedSemaphorePermit,
    ) -> Result<MovedFrom, Refusal> {
        let (sender, outcome) = oneshot::channel();
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner).push(Waiting {
            logs,
            accounts,
            projects,
            room,
            sender,
        });
        // In a task of its own, since a client that leaves must not stop a commit that others share.
        tokio::spawn(Arc::clone(self).commit());
        outcome.await.map_err(|_| Refusal::Unavailable("the commit was cut short".to_owned()))?
    }

    async fn commit(self: Arc<Self>) {
        let writer = self.engine.writer.lock().await;
        let waiting = std::mem::take(&mut *self.inbox.lock().unwrap_or_else(PoisonError::into_inner));
        for (projects, group) in waiting.into_iter().into_group_map_by(|request| request.projects.clone()) {
            self.commit_group(&writer, group, &projects).await;
        }
    }

    /// Requests with the same limit share a commit. If one goes beyond it, each is tried alone, so that only it fails.
    async fn commit_group(&self, writer: &Writer, group: Vec<Waiting>, projects: &Projects) {
        let may_be_split = projects.is_limited() && group.len() > 1;
        let (mut logs, mut accounts, mut senders) = (Logs::default(), Accounts::default(), Vec::new());
        for request in group {
            let spare = may_be_split.then(|| (request.logs.duplicate(), request.accounts.clone()));
            let sessions: BTreeSet<String> = request.logs.session_ids().cloned().collect();
            logs.extend(request.logs);
            accounts.update(request.accounts);
            senders.push((request.sender, sessions, spare, request.room));
        }
        let together = self.merge(writer, logs, &accounts, projects).await;
        for (sender, sessions, spare, _room) in senders {
            let outcome = match (&together, spare) {
                (Err(Refusal::Forbidden(_)), Some((logs, accounts))) => {
                    self.merge(writer, logs, &accounts, projects).await
                }
                _ => together.clone(),
            };
            let own = |merged: Merged| count_by_user(sessions.iter().filter_map(|id| merged.moved.get(id)));
            // A sender whose client has left has nobody to tell.
            let _ = sender.send(outcome.map(own));
        }
    }

    async fn merge(
        &self,
        writer: &Writer,
        logs: Logs,
        accounts: &Accounts,
        projects: &Projects,
    ) -> Result<Merged, Refusal> {
        // This also refuses the demo's store.
        let limits = self.engine.journal.limits().await?;
        let change = block_in_place(|| Change::new(logs, accounts, &self.engine.naming, &limits))?;
        Ok(writer.commit(change, projects).await?)
    }

    /// Returns once all that was received is committed, though its client may have left.
    pub async fn drain(self: Arc<Self>) {
        Arc::clone(&self).commit().await;
        // A request holds its room until it is stored.
        let _all = self.room.acquire_many(INBOX_BYTES as u32).await;
        if let Err(error) = self.engine.derive_journal().await {
            tracing::warn!(%error, "the journal was not derived, and stays for the next writer");
        }
    }
}
