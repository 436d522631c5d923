//! The accounts of forgotten sessions' files. A path names a person or a session, so only its hash is kept.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tracewheel_ingest::Tombstones;
use tracewheel_store::tables::Source;
use tracewheel_store::{Manifest, Row, Store};

use crate::Result;
use crate::sources::{Accounts, HIDDEN, REQUESTS, hidden};

impl Accounts {
    /// Gives the accounts of forgotten files their paths back, where they are among these, so that
    /// such a file is not read again and again.
    pub fn reveal(&mut self, paths: impl Iterator<Item = String>) {
        if self.sources.iter().any(|source| source.path.starts_with(HIDDEN)) {
            let mut paths: HashMap<String, String> = paths.map(|path| (hidden(&path), path)).collect();
            for source in &mut self.sources {
                source.path = paths.remove(&source.path).unwrap_or_else(|| std::mem::take(&mut source.path));
            }
        }
    }

    /// Leaves of a forgotten session's file only its stamp, under a hash of its path. `erased` are
    /// forgotten sessions that may have no tombstone of their own. A push can send a file's account
    /// without its sessions, so a file that is hidden among the `stored` ones stays so.
    pub(crate) fn hide(&mut self, tombstones: &Tombstones, erased: &HashSet<String>, stored: &Self) {
        if tombstones.is_empty() {
            return;
        }
        let is_gone = |id: &str| erased.contains(id) || tombstones.has_session(id);
        let known: HashSet<&String> = stored.sources.iter().map(|source| &source.path).collect();
        let mut paths = HashSet::new();
        let is_file = |source: &&mut Source| !source.path.starts_with(REQUESTS) && !source.path.starts_with(HIDDEN);
        for source in self.sources.iter_mut().filter(is_file) {
            let had_sessions = !source.session_ids.is_empty();
            source.session_ids.retain(|id| !is_gone(id));
            let names = || source.path.split(['/', '\\', ':']);
            let is_theirs =
                (source.session_ids.is_empty() && had_sessions) || names().any(|name| tombstones.has_user(name));
            if is_theirs || names().filter_map(id_in).any(is_gone) || known.contains(&hidden(&source.path)) {
                let Source { path, stamp, format, .. } = std::mem::take(source);
                *source = Source { path: hidden(&path), stamp, format, ..Source::default() };
                paths.insert(path);
            }
        }
        self.skips.retain(|skip| !paths.contains(&skip.path));
    }

    /// Hides what the store has of forgotten files. Returns how many that were.
    pub(crate) async fn forget(store: &Store, manifest: &mut Manifest, tombstones: &Tombstones) -> Result<usize> {
        let parts = manifest.tables.keys().filter_map(|name| name.strip_prefix(Source::TABLE));
        let parts = parts.map(str::to_owned).collect_vec();
        let mut files = 0;
        for part in parts {
            let stored = Self::of_part(store, manifest, &part).await?;
            let mut kept = stored.clone();
            kept.hide(tombstones, &HashSet::new(), &stored);
            files += kept.sources.iter().zip(&stored.sources).filter(|(now, was)| now.path != was.path).count();
            kept.replace_part(store, manifest, &part, &stored).await?;
        }
        Ok(files)
    }
}

/// The end of a file's or folder's name, where agents put a session's UUID.
fn id_in(name: &str) -> Option<&str> {
    let stem = name.split('.').next()?;
    stem.get(stem.len().checked_sub(uuid::fmt::Hyphenated::LENGTH)?..)
}
