//! New evidence, and what a store's owner allows of it. Nothing reaches the disk before these limits are applied.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::Mutex;
use tracewheel_ingest::{Logs, TextMode, Tombstones};
use tracewheel_store::tables::Tombstone;
use tracewheel_store::{DataFile, Manifest, Row, Store, Time};

use crate::Result;
use crate::naming::Naming;
use crate::sections::stored;
use crate::sources::Accounts;

/// The section of a store's settings that says whether it keeps text.
pub(crate) const TEXT_MODE: &str = "text";
/// The section with the time before which a store keeps no text.
pub(crate) const PRUNED_BEFORE: &str = "pruned_before";

pub fn text_mode(manifest: &Manifest) -> Result<TextMode> {
    stored(manifest, TEXT_MODE)
}

pub(crate) fn pruned_before(manifest: &Manifest) -> Result<Option<Time>> {
    stored(manifest, PRUNED_BEFORE)
}

/// What a store may not hold, as of one commit.
#[derive(Clone, Default)]
pub struct Limits {
    text: TextMode,
    pruned_before: Option<Time>,
    tombstones_file: Option<DataFile>,
    pub(crate) tombstones: Arc<Tombstones>,
}

impl PartialEq for Limits {
    fn eq(&self, other: &Self) -> bool {
        (self.text, self.pruned_before, &self.tombstones_file)
            == (other.text, other.pruned_before, &other.tombstones_file)
    }
}

/// The limits that were read last, so that the tombstones are read only when they change. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct KnownLimits(Arc<Mutex<Limits>>);

impl KnownLimits {
    pub(crate) async fn of(&self, store: &Store, manifest: &Manifest) -> Result<Limits> {
        let (file, mut last) = (manifest.tables.get(Tombstone::TABLE), self.0.lock().await);
        if last.tombstones_file.as_ref() != file {
            last.tombstones = Arc::new(store.rows::<Tombstone>(file).await?.into_iter().collect());
            last.tombstones_file = file.cloned();
        }
        Ok(Limits { text: text_mode(manifest)?, pruned_before: pruned_before(manifest)?, ..last.clone() })
    }
}

/// Evidence, with the accounts of the files or requests that it came from.
#[derive(Default)]
pub struct Change {
    pub(crate) logs: Logs,
    pub(crate) accounts: Accounts,
    /// The forgotten sessions that were taken out of it.
    pub(crate) erased: HashSet<String>,
    /// The limits that were applied last. The default ones forbid nothing.
    pub(crate) limits: Limits,
}

impl Change {
    /// Gives it its pseudonyms, and applies the limits. It blocks.
    pub fn new(mut logs: Logs, accounts: &Accounts, naming: &Naming, limits: &Limits) -> Result<Self> {
        // A user who was forgotten before the store took up pseudonyms is known by the real name.
        let erased = if naming.key()?.is_some() { limits.tombstones.erase(&mut logs) } else { HashSet::new() };
        naming.apply(&mut logs)?;
        let mut change = Self { logs, accounts: accounts.named(naming), erased, limits: Limits::default() };
        change.hold_to(limits);
        Ok(change)
    }

    /// A copy for one attempt at a commit, which mixes it with stored sessions. It blocks.
    pub(crate) fn duplicate(&self) -> Self {
        let Self { logs, accounts, erased, limits } = self;
        Self { logs: logs.duplicate(), accounts: accounts.clone(), erased: erased.clone(), limits: limits.clone() }
    }

    /// Applies the limits, unless it has them. It is for new evidence alone: choosing to keep no text
    /// leaves the text that is stored.
    pub(crate) fn hold_to(&mut self, limits: &Limits) {
        if self.limits == *limits {
            return;
        }
        self.limits = limits.clone();
        if limits.text == TextMode::None {
            self.logs.drop_text();
        }
        self.erase();
    }

    /// Takes out the forgotten sessions, and the text from before the store was pruned.
    pub(crate) fn erase(&mut self) {
        self.erased.extend(self.limits.tombstones.erase(&mut self.logs));
        if let Some(limit) = self.limits.pruned_before {
            self.logs.drop_text_before(limit);
        }
    }
}
