//! Makes a small write durable at once, and leaves its tables for later.

use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use rayon::prelude::*;
use tokio::sync::{Mutex, Notify};
use tokio::task::block_in_place;
use tracewheel_ingest::{EntryLabel, FileAccount, Logs};
use tracewheel_store::{self as store, Entry, Manifest, Store};

use crate::Result;
use crate::change::{Change, KnownLimits, Limits};
use crate::derivation::{Derivation, check_version};
use crate::sections::refuse_demo;
use crate::sources::Accounts;

/// The entries that are derived in one commit, and past which that is due at once.
pub(crate) const BATCH_BYTES: u64 = 32 << 20;
/// Each entry counts as at least this, since a reader has to open every one.
const LEAST_ENTRY_BYTES: u64 = 64 << 10;
/// Past this, a write waits until the journal is derived.
const MOST_BYTES: u64 = 8 * BATCH_BYTES;

pub(crate) fn weight(entry: &Entry) -> u64 {
    entry.plain_bytes.max(LEAST_ENTRY_BYTES)
}

/// Whether these entries are too many to leave to the timer.
pub fn is_batch(entries: &[Entry]) -> bool {
    entries.iter().map(weight).sum::<u64>() >= BATCH_BYTES
}

/// It needs no turn among the writers, so it does not wait for a commit.
pub struct Journal {
    store: Store,
    derivation: Derivation,
    known_limits: KnownLimits,
    /// The number of a commit, and its limits.
    latest: Mutex<Option<(u64, Limits)>>,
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
    pub fn new(store: Store, derivation: Derivation) -> Self {
        let (known_limits, latest, added, is_due) = Default::default();
        Self { store, derivation, known_limits, latest, added, is_due }
    }

    /// Those of the latest commit. It fails if this process may no longer write to the store.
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
        let (bytes, plain_bytes) = block_in_place(|| encode(change, &self.derivation))?;
        let path = self.store.append_entry(bytes, plain_bytes).await?;
        let weight = plain_bytes.max(LEAST_ENTRY_BYTES);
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

fn encode(Change { logs, accounts, .. }: Change, derivation: &Derivation) -> std::io::Result<(Vec<u8>, u64)> {
    let mut skips = accounts.skips.into_iter().into_group_map_by(|skip| skip.path.clone());
    let account = |source: store::tables::Source| {
        let skips = skips.remove(&source.path).unwrap_or_default();
        FileAccount::new(source, skips)
    };
    EntryLabel { rules: derivation.hash.clone(), files: accounts.sources.into_iter().map(account).collect() }
        .encode(&logs)
}

fn accounts_of(label: EntryLabel) -> Accounts {
    let mut accounts = Accounts::default();
    label.files.into_iter().map(FileAccount::into_rows).for_each(|(source, skips)| accounts.extend([source], skips));
    accounts
}

/// Some entries as one change, under today's rules.
pub(crate) async fn read(store: &Store, entries: &[Entry], derivation: &Derivation) -> Result<Change> {
    let files = store.read_entries(entries).await?;
    let decode = |entry: &Entry, bytes: &[u8]| {
        let (label, mut logs) = EntryLabel::decode(bytes).map_err(|error| store::Error::damaged(&entry.path, error))?;
        let has_pseudonyms = derivation.has_pseudonyms(&label.rules);
        derivation.update(&mut logs, &label.rules)?;
        let accounts = accounts_of(label);
        Result::<_>::Ok((logs, if has_pseudonyms { accounts } else { accounts.named(&derivation.naming) }))
    };
    block_in_place(|| {
        let mut change = Change::default();
        for (logs, accounts) in
            entries.par_iter().zip(&files).map(|(entry, bytes)| decode(entry, bytes)).collect::<Result<Vec<_>>>()?
        {
            change.logs.extend(logs);
            change.accounts.update(accounts);
        }
        Ok(change)
    })
}

/// The latest commit, and the accounts of every file that it or the journal has.
pub async fn latest_accounts(store: &Store) -> Result<(Manifest, Accounts)> {
    loop {
        let listed = store.entries().await?;
        let manifest = store.snapshot().await?.manifest;
        let pending = manifest.pending(&listed);
        let files = match store.read_entries(&pending).await {
            Err(store::Error::Conflict) => continue,
            files => files?,
        };
        let mut accounts = Accounts::stored(store, &manifest).await?;
        for (entry, bytes) in pending.iter().zip(files) {
            accounts.update(accounts_of(
                EntryLabel::of(&bytes).map_err(|error| store::Error::damaged(&entry.path, error))?,
            ));
        }
        return Ok((manifest, accounts));
    }
}
