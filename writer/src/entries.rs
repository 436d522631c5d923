//! A change as an entry of the journal, and how much deriving it costs.

use itertools::Itertools;
use rayon::prelude::*;
use tokio::task::block_in_place;
use tracewheel_ingest::{EntryLabel, FileAccount};
use tracewheel_store::{self as store, Entry, Store};

use crate::Result;
use crate::change::Change;
use crate::derivation::Derivation;
use crate::sources::Accounts;

/// The entries that are derived in one commit, and past which that is due at once.
pub(crate) const BATCH_BYTES: u64 = 32 << 20;
/// Each entry counts as at least this, since a reader has to open every one.
const LEAST_ENTRY_BYTES: u64 = 64 << 10;

pub(crate) fn weight(plain_bytes: u64) -> u64 {
    plain_bytes.max(LEAST_ENTRY_BYTES)
}

/// Whether these entries are too many to leave to the timer.
pub fn is_batch(entries: &[Entry]) -> bool {
    entries.iter().map(|entry| weight(entry.plain_bytes)).sum::<u64>() >= BATCH_BYTES
}

/// Returns the entry, and its size before compression.
pub(crate) fn encode(change: Change, derivation: &Derivation) -> std::io::Result<(Vec<u8>, u64)> {
    let Change { logs, accounts, .. } = change;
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

/// It decodes none of the entry's evidence.
pub(crate) fn accounts_in(entry: &Entry, bytes: &[u8]) -> Result<Accounts> {
    Ok(accounts_of(EntryLabel::of(bytes).map_err(|error| store::Error::damaged(&entry.path, error))?))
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
