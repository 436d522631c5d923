//! Makes a small write durable at once, and leaves its tables for later.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Mutex, Notify};
use tokio::task::block_in_place;
use tracewheel_ingest::Logs;
use tracewheel_store::{self as store, Entry, Manifest, Store};

use crate::Result;
use crate::change::{Change, KnownLimits, Limits};
use crate::derivation::{Derivation, check_version};
use crate::entries::{self, BATCH_BYTES, weight};
use crate::sections::refuse_demo;
use crate::sources::Accounts;
use crate::writer::Writer;

/// Past this, a write waits until the journal is derived.
const MOST_BYTES: u64 = 8 * BATCH_BYTES;

/// Adding to the journal needs no turn among the writers, so it does not wait for a commit.
pub struct Journal {
    store: Store,
    derivation: Derivation,
    known_limits: KnownLimits,
    /// The number of a commit, and its limits.
    latest: Mutex<Option<(u64, Limits)>>,
    /// The accounts in the entries that were pending when they were last asked for. An entry never changes.
    known_accounts: Mutex<BTreeMap<Entry, Accounts>>,
    /// The weight of what this process has added since it last began to derive the journal.
    added: AtomicU64,
    pub is_due: Notify,
}

/// What is left to do after [`Journal::append`].
pub enum Appended {
    Done,
    /// The entry must be derived before its sender is answered.
    DeriveNow,
    /// It held a forgotten session, whose files only a commit can hide. Nothing was written.
    Refused(Box<Change>),
}

impl Journal {
    /// The journal of the writer's store.
    pub fn of(writer: &Writer) -> Self {
        Self {
            store: writer.store.clone(),
            derivation: writer.derivation.clone(),
            known_limits: writer.known_limits.clone(),
            latest: Mutex::default(),
            known_accounts: Mutex::default(),
            added: AtomicU64::default(),
            is_due: Notify::new(),
        }
    }

    /// The limits of the latest commit. It fails if this process may no longer write to the store.
    pub async fn limits(&self) -> Result<Limits> {
        let number = self.store.latest().await?;
        let mut latest = self.latest.lock().await;
        if let Some((_, limits)) = latest.as_ref().filter(|(known, _)| *known == number) {
            return Ok(limits.clone());
        }
        let mut snapshot = self.store.snapshot().await?;
        check_version(&snapshot.manifest)?;
        self.derivation.naming.write_to(&mut snapshot.manifest)?;
        refuse_demo(&self.store, &snapshot.manifest)?;
        let limits = self.known_limits.of(&self.store, &snapshot.manifest).await?;
        *latest = Some((snapshot.number, limits.clone()));
        Ok(limits)
    }

    pub async fn append(&self, logs: Logs, accounts: &Accounts) -> Result<Appended> {
        let limits = self.limits().await?;
        let change = block_in_place(|| Change::new(logs, accounts, &self.derivation.naming, &limits))?;
        if !change.erased.is_empty() {
            return Ok(Appended::Refused(Box::new(change)));
        }
        let (bytes, plain_bytes) = block_in_place(|| entries::encode(change, &self.derivation))?;
        let path = self.store.append_entry(bytes, plain_bytes).await?;
        let weight = weight(plain_bytes);
        let added = weight + self.added.fetch_add(weight, Ordering::Relaxed);
        if added >= BATCH_BYTES {
            self.is_due.notify_one();
        }
        // Whoever has tightened the limits meanwhile may have emptied the journal just before this entry came.
        match self.limits().await {
            Ok(now) if now == limits && added < MOST_BYTES => Ok(Appended::Done),
            Ok(_) => Ok(Appended::DeriveNow),
            Err(error) => {
                self.store.withdraw_entry(&path).await?;
                Err(error)
            }
        }
    }

    /// The latest commit, and the accounts of every file that it or the journal has.
    pub async fn latest_accounts(&self) -> Result<(Manifest, Accounts)> {
        let mut known = self.known_accounts.lock().await;
        loop {
            let listed = self.store.entries().await?;
            let manifest = self.store.snapshot().await?.manifest;
            let mut unread = manifest.pending(&listed);
            known.retain(|entry, _| unread.binary_search(entry).is_ok());
            unread.retain(|entry| !known.contains_key(entry));
            let files = match self.store.read_entries(&unread).await {
                Err(store::Error::Conflict) => continue,
                files => files?,
            };
            for (entry, bytes) in unread.iter().zip(&files) {
                known.insert(entry.clone(), entries::accounts_in(entry, bytes)?);
            }
            let mut accounts = Accounts::stored(&self.store, &manifest).await?;
            known.values().for_each(|later| accounts.update(later.clone()));
            return Ok((manifest, accounts));
        }
    }

    /// Runs what derives the journal, and then no longer counts what was there before.
    pub async fn emptied_by(&self, derive: impl Future<Output = Result<()>>) -> Result<()> {
        let before = self.added.load(Ordering::Relaxed);
        derive.await?;
        self.added.fetch_sub(before, Ordering::Relaxed);
        Ok(())
    }

    /// Whether so much is waiting that a write must not add to it.
    pub fn is_full(&self) -> bool {
        self.added.load(Ordering::Relaxed) >= MOST_BYTES
    }
}
