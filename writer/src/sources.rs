//! The `sources` and `skips` tables: what became of each file when it was last read.

use std::collections::{BTreeMap, HashSet};

use tracewheel_ingest::Tombstones;
use tracewheel_store::tables::{Skip, Source};
use tracewheel_store::{Encoded, Manifest, Row, Store};
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::naming::Naming;

/// Starts the `path` of OTLP requests. Their account adds to the stored one. A file is read whole each
/// time, so its account replaces it.
pub(crate) const REQUESTS: &str = "otlp:";
/// Starts the `path` of a file that another machine sent. That machine's name follows.
const PUSHED: &str = "push:";
/// Starts what stands for the `path` of a forgotten session's file.
pub(crate) const HIDDEN: &str = "forgotten:";
const PUSHED_PARTS: u64 = 16;

/// An account is what became of one file or sender: its row of `sources`, and its rows of `skips`.
#[derive(Clone, Debug, Default)]
pub struct Accounts {
    pub sources: Vec<Source>,
    pub skips: Vec<Skip>,
}

impl Accounts {
    pub async fn stored(store: &Store, manifest: &Manifest) -> Result<Self> {
        let sources = store.rows(manifest.files_of(Source::TABLE)).await?;
        Ok(Self { sources, skips: store.rows(manifest.files_of(Skip::TABLE)).await? })
    }

    /// The accounts of one machine's files, with those of the few others that share their part.
    pub async fn pushed_by(store: &Store, machine: &str, naming: &Naming) -> Result<Self> {
        let part = part_of(&naming.path(&Self::pushed_path(machine, "")));
        Self::of_part(store, &store.snapshot().await?.manifest, &part).await
    }

    /// A sent file's `path`. It is that of no other machine's file, nor of one of the server's own.
    pub fn pushed_path(machine: &str, path: &str) -> String {
        format!("{PUSHED}{machine}:{path}")
    }

    pub fn extend(&mut self, sources: impl IntoIterator<Item = Source>, skips: Vec<Skip>) {
        self.sources.extend(sources);
        self.skips.extend(skips);
    }

    pub fn append(&mut self, other: Self) {
        self.extend(other.sources, other.skips);
    }

    /// Adds accounts that came later. Of two of one file, as when a batch is sent again, the later holds.
    pub fn update(&mut self, later: Self) {
        let paths = later.sources.iter().map(|source| &*source.path);
        let files: HashSet<&str> = paths.filter(|path| !path.starts_with(REQUESTS)).collect();
        self.sources.retain(|source| !files.contains(&*source.path));
        self.skips.retain(|skip| !files.contains(&*skip.path));
        self.extend(later.sources, later.skips);
    }

    /// A copy with pseudonyms for names, if the store keeps pseudonyms.
    pub(crate) fn named(&self, naming: &Naming) -> Self {
        let mut named = self.clone();
        named.sources.iter_mut().for_each(|source| source.path = naming.path(&source.path));
        for skip in &mut named.skips {
            (skip.path, skip.detail) = (naming.path(&skip.path), naming.text(&skip.detail));
        }
        named
    }

    /// Puts pseudonyms into the accounts of a store that is taking them up, or that an older version wrote.
    pub(crate) async fn rename(store: &Store, manifest: &mut Manifest, naming: &Naming) -> Result<()> {
        let renamed = Self::stored(store, manifest).await?.named(naming);
        // Under its new path an account can belong to another part.
        manifest.tables.retain(|name, _| !name.starts_with(Source::TABLE) && !name.starts_with(Skip::TABLE));
        renamed.write_to(store, manifest, &Tombstones::default(), &HashSet::new()).await
    }

    pub(crate) async fn write_to(
        &self,
        store: &Store,
        manifest: &mut Manifest,
        tombstones: &Tombstones,
        erased: &HashSet<String>,
    ) -> Result<()> {
        let mut parts: BTreeMap<String, Self> = BTreeMap::new();
        self.sources.iter().for_each(|row| parts.entry(part_of(&row.path)).or_default().sources.push(row.clone()));
        self.skips.iter().for_each(|row| parts.entry(part_of(&row.path)).or_default().skips.push(row.clone()));
        for (part, mut new) in parts {
            let stored = Self::of_part(store, manifest, &part).await?;
            let mut all = stored.clone();
            // Whether or not a file is hidden now, its account replaces that under its other name.
            if !tombstones.is_empty() {
                let names = new.sources.iter().filter(|source| !source.path.starts_with(REQUESTS));
                let names: HashSet<String> = names.flat_map(|file| [file.path.clone(), hidden(&file.path)]).collect();
                all.sources.retain(|source| !names.contains(&source.path));
                all.skips.retain(|skip| !names.contains(&skip.path));
            }
            new.hide(tombstones, erased, &stored);
            all.update(new);
            all.add_up();
            all.replace_part(store, manifest, &part, &stored).await?;
        }
        Ok(())
    }

    fn add_up(&mut self) {
        // A list of every session that ever came that way would grow for ever.
        self.sources.iter_mut().filter(|row| row.path.starts_with(REQUESTS)).for_each(|row| row.session_ids.clear());
        let sender = |source: &Source| (source.path.clone(), source.agent.clone(), source.agent_version.clone());
        add_up(&mut self.sources, sender, |total, source| {
            total.size_bytes += source.size_bytes;
            total.records += source.records;
            total.repaired_records += source.repaired_records;
            total.impossible_times += source.impossible_times;
            total.dropped_images += source.dropped_images;
        });
        let cause = |skip: &Skip| (skip.path.clone(), skip.reason.clone(), skip.detail.clone());
        add_up(&mut self.skips, cause, |total, skip| total.count += skip.count);
    }

    pub(crate) async fn of_part(store: &Store, manifest: &Manifest, part: &str) -> Result<Self> {
        let file = |table: &str| manifest.tables.get(&format!("{table}{part}"));
        Ok(Self { sources: store.rows(file(Source::TABLE)).await?, skips: store.rows(file(Skip::TABLE)).await? })
    }

    pub(crate) async fn replace_part(
        &self,
        store: &Store,
        manifest: &mut Manifest,
        part: &str,
        stored: &Self,
    ) -> Result<()> {
        replace(store, manifest, part, &stored.sources, &self.sources).await?;
        replace(store, manifest, part, &stored.skips, &self.skips).await
    }
}

pub(crate) fn hidden(path: &str) -> String {
    format!("{HIDDEN}{:016x}", xxh3_64(path.as_bytes()))
}

/// What follows the table's name in that of the file with this path's account. So a request's commit
/// does not rewrite the accounts of every file of every machine.
fn part_of(path: &str) -> String {
    match path.strip_prefix(PUSHED).and_then(|rest| rest.split(':').next()) {
        Some(machine) => format!("/pushed-{}", xxh3_64(machine.as_bytes()) % PUSHED_PARTS),
        None if path.starts_with(REQUESTS) => "/requests".to_owned(),
        None => String::new(),
    }
}

/// Sorts rows by a key, and adds those with the same one to the first.
fn add_up<R, K: Ord>(rows: &mut Vec<R>, key: impl Fn(&R) -> K, add: impl Fn(&mut R, &R)) {
    rows.sort_by_cached_key(&key);
    rows.dedup_by(|row, total| (key(row) == key(total)).then(|| add(total, row)).is_some());
}

/// Stores a table's rows, or those of one part of it, unless they are the ones that it has.
pub(crate) async fn replace<R: Row + PartialEq>(
    store: &Store,
    manifest: &mut Manifest,
    part: &str,
    stored: &[R],
    rows: &[R],
) -> Result<()> {
    if rows != stored {
        manifest.tables.insert(format!("{}{part}", R::TABLE), store.put(Encoded::from_rows(rows)?).await?);
    }
    Ok(())
}
