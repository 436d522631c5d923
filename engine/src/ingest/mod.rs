//! From paths to commits: finds the files that changed, and has them read and written.

mod read_ahead;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use itertools::{Itertools, izip};
use serde_json::json;
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, record};
use tracewheel_ingest::{Labels, LogFile, Logs, Reader, discover, format_names, local_agent_folders};
use tracewheel_store::tables::Skip;
use tracewheel_writer::{Accounts, Change, Derivation, Draft, Limits, Merged, Naming, text_mode};

use crate::live::surviving_panic;
use crate::{Engine, Error, Result};
pub use read_ahead::Progress;
use read_ahead::{BATCH_BYTES, DRAFTED_BYTES, Reading};

pub(crate) const FOLLOW_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files and folders. With none, the folders of this machine's agents.
    pub paths: Vec<PathBuf>,
    pub labels: Labels,
}

impl Request {
    pub(crate) fn places(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() {
            return local_agent_folders().into_iter().filter(|folder| folder.exists()).collect();
        }
        self.paths.clone()
    }
}

/// What came of one pass over the paths.
#[derive(Debug)]
pub struct Ingested {
    /// A row for each skip, those of unchanged files included.
    pub answer: Answer,
    pub files_read: usize,
    /// Set when no file was a log.
    pub failure: Option<Error>,
}

impl Engine {
    pub async fn ingest(&self, request: &Request, progress: Progress) -> Result<Ingested> {
        let found = block_in_place(|| discover(&request.places()))?;
        let derivation = self.writer.lock().await.derivation().clone();
        if self.tails.is_none() {
            self.derive_journal().await?;
        }
        let (before, stored) = self.journal.latest_accounts().await?;
        let limits = self.writer.lock().await.limits(&before).await?;
        let reader = Reader::new(derivation.rules.clone(), request.labels.clone(), text_mode(&before)?);
        let reader = Arc::new(reader.noting(self.tails.clone()));
        let Sorted { new, changed, mut accounts } = Sorted::of(found.files, stored, &reader, &self.naming);
        let files_unchanged = logs_in(&accounts);

        let mut changed = self.append_growth(changed, &reader, &mut accounts).await?;
        let is_committed = !(new.is_empty() && changed.is_empty());
        let mut reading =
            Reading { reader, progress, total_bytes: LogFile::bytes_of(&new) + LogFile::bytes_of(&changed) };
        let (copies, refused) = self.add_files(new, &reading, derivation, limits, &mut accounts).await?;
        reading.total_bytes += LogFile::bytes_of(&refused);
        changed.extend(refused);
        let merged = self.merge_files(changed, &reading, &mut accounts).await?;
        let files_read = logs_in(&accounts) - files_unchanged;
        if files_read > 0 && is_committed {
            self.store.sweep().await?;
        }

        let mut ingested = report(request, &accounts, files_read, &found.skips, found.companions);
        let manifest = self.store.snapshot().await?.manifest;
        ingested.answer.summary.extend(record! {
            "copies_removed": copies + merged.copies,
            "moved_from": count_by_user(merged.moved.values()),
            "text": text_mode(&manifest)?,
        });
        // The tables' sizes say nothing of what waits in the journal.
        if self.tails.is_none() || manifest.pending(&self.store.entries().await?).is_empty() {
            let tables = ["sessions", "turns", "model_calls", "tool_calls"];
            ingested.answer.summary.extend(tables.map(|table| (table.to_owned(), json!(manifest.rows_in(table)))));
        }
        Ok(ingested)
    }

    /// Puts what live logs have gained into the journal. Each file comes with its stored stamp. Returns
    /// those that have to be read from their start.
    async fn append_growth(
        &self,
        files: Vec<(LogFile, u64)>,
        reader: &Reader,
        accounts: &mut Accounts,
    ) -> Result<Vec<LogFile>> {
        let mut others = Vec::new();
        for (file, stamp) in files {
            let Some(read) =
                self.tails.as_ref().and_then(|tails| block_in_place(|| tails.read_on(reader, &file, stamp)))
            else {
                others.push(file);
                continue;
            };
            let own = Accounts { sources: vec![read.source], skips: read.skips };
            self.append(read.logs, &own).await?;
            accounts.append(own);
        }
        Ok(others)
    }

    /// Returns the number of copies, and the files that turned out to belong with others.
    async fn add_files(
        &self,
        files: Vec<LogFile>,
        reading: &Reading,
        derivation: Derivation,
        limits: Limits,
        accounts: &mut Accounts,
    ) -> Result<(u64, Vec<LogFile>)> {
        let (mut copies, mut refused) = (0, Vec::new());
        let runtime = Handle::current();
        let draft = move |logs: Logs, read: Accounts| {
            let change = Change::new(logs, &read, &derivation.naming, &limits);
            (change.and_then(|change| Draft::new(change, &derivation, &runtime)), read)
        };
        let mut batches = reading.start(files, DRAFTED_BYTES, draft)?;
        while let Some(batch) = batches.next().await? {
            let (groups, (drafts, reads)): (Vec<_>, (Vec<_>, Vec<_>)) = batch.into_iter().unzip();
            let drafts: Vec<Draft> = drafts.into_iter().try_collect()?;
            let is_added = self.writer.lock().await.add(&drafts).await?;
            for (files, draft, read, is_added) in izip!(groups, drafts, reads, is_added) {
                if is_added {
                    copies += draft.copies;
                    accounts.append(read);
                } else {
                    refused.extend(files);
                }
            }
        }
        Ok((copies, refused))
    }

    async fn merge_files(&self, files: Vec<LogFile>, reading: &Reading, accounts: &mut Accounts) -> Result<Merged> {
        let mut all = Merged::default();
        let mut batches = reading.start(files, BATCH_BYTES, |logs, accounts| (logs, accounts))?;
        while let Some(batch) = batches.next().await? {
            let (mut logs, mut read) = (Logs::default(), Accounts::default());
            for (_, (more_logs, more_read)) in batch {
                block_in_place(|| logs.extend(more_logs));
                read.append(more_read);
            }
            let merged = self.writer.lock().await.merge(logs, &read).await?;
            all.copies += merged.copies;
            all.moved.extend(merged.moved);
            accounts.append(read);
        }
        Ok(all)
    }

    /// From now on it notes how far it has read each live log, and later reads only what that gains.
    pub fn following(self) -> Self {
        Self { tails: Some(Arc::default()), ..self }
    }

    /// Reads what changes below the paths, for ever. A failed pass is told too, and tried again.
    pub async fn follow(&self, request: &Request, mut tell: impl FnMut(Result<Ingested>)) -> ! {
        loop {
            tokio::time::sleep(FOLLOW_EVERY).await;
            let pass = self.ingest(request, Arc::new(|_, _| {})).boxed();
            tell(surviving_panic(pass).await);
        }
    }
}

/// How many sessions each user lost to another.
pub type MovedFrom = BTreeMap<String, usize>;

pub(crate) fn count_by_user<'a>(users: impl Iterator<Item = &'a String>) -> MovedFrom {
    users.cloned().counts().into_iter().collect()
}

fn logs_in(accounts: &Accounts) -> usize {
    accounts.sources.iter().filter(|source| source.format.is_some()).count()
}

/// `accounts` are those of all the files found, read or unchanged.
pub(crate) fn report(
    request: &Request,
    accounts: &Accounts,
    files_read: usize,
    unopened: &[Skip],
    side_files: u64,
) -> Ingested {
    let skips = accounts.skips.iter().chain(unopened).sorted_by_key(|skip| &skip.path).collect_vec();
    let count =
        |is_file| skips.iter().filter(|skip| skip.lines.is_empty() == is_file).map(|skip| skip.count).sum::<i64>();
    let summary = record! {
        "files_read": files_read,
        "files_unchanged": logs_in(accounts) - files_read,
        "files_skipped": count(true),
        "side_files": side_files,
        "records_skipped": count(false),
        "records_repaired": accounts.sources.iter().map(|source| source.repaired_records).sum::<i64>(),
        "impossible_times": accounts.sources.iter().map(|source| source.impossible_times).sum::<i64>(),
    };
    let row = |skip: &&Skip| {
        vec![json!(skip.path), json!(skip.lines), json!(skip.reason), json!(skip.detail), json!(skip.count)]
    };
    let answer =
        Answer { summary, ..Answer::table(["path", "lines", "reason", "detail", "count"], skips.iter().map(row)) };
    Ingested { answer, files_read, failure: (logs_in(accounts) == 0).then(|| no_logs(request)) }
}

/// The files that were found, by what the store knows of them.
struct Sorted {
    new: Vec<LogFile>,
    /// Each comes with the stamp that the store has for it.
    changed: Vec<(LogFile, u64)>,
    /// What was recorded earlier for the files that are not read again.
    accounts: Accounts,
}

impl Sorted {
    fn of(files: Vec<LogFile>, mut accounts: Accounts, reader: &Reader, naming: &Naming) -> Self {
        let name = |file: &LogFile| naming.path(&file.path.display().to_string());
        accounts.reveal(files.iter().map(name));
        let stamps: HashMap<&str, u64> = accounts.sources.iter().map(|source| (&*source.path, source.stamp)).collect();
        let (mut new, mut changed, mut unchanged) = (Vec::new(), Vec::new(), HashSet::new());
        for file in files {
            let name = name(&file);
            match stamps.get(&*name) {
                None => new.push(file),
                Some(stamp) if *stamp != reader.stamp(&file) => changed.push((file, *stamp)),
                Some(_) => drop(unchanged.insert(name)),
            }
        }
        accounts.sources.retain(|source| unchanged.contains(&source.path));
        accounts.skips.retain(|skip| unchanged.contains(&skip.path));
        Self { new, changed, accounts }
    }
}

fn no_logs(request: &Request) -> Error {
    let paths = if request.paths.is_empty() { local_agent_folders() } else { request.paths.clone() };
    Error::NoLogs { places: paths.iter().map(|path| path.display()).join(", "), formats: format_names().join(", ") }
}
