//! Reads groups of files on all cores, one batch ahead of the batch that is being committed.

use std::io;
use std::sync::Arc;

use futures::future::try_join_all;
use itertools::Itertools;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;
use tokio::task::block_in_place;
use tracewheel_ingest::{LogFile, Logs, Reader};
use tracewheel_writer::Accounts;

use crate::Result;

/// The log bytes of one commit.
pub(super) const BATCH_BYTES: u64 = 64 << 20;
/// The log bytes of one commit of drafts, which hold their text compressed. Much of a commit's cost does not
/// depend on its size, but two batches and the facts of one are in memory at once.
pub(super) const DRAFTED_BYTES: u64 = 96 << 20;
/// The log bytes that one thread takes at a time. What it makes of them still fits in the processor's cache.
const GROUP_BYTES: u64 = 4 << 20;

/// Told the bytes just read, and the bytes to read in all.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

type Work<T> = dyn Fn(Logs, Accounts) -> T + Send + Sync;

/// What the passes of one ingest share.
#[derive(Clone)]
pub(super) struct Reading {
    pub(super) reader: Arc<Reader>,
    pub(super) progress: Progress,
    pub(super) total_bytes: u64,
}

pub(super) struct ReadAhead<T> {
    reading: Reading,
    work: Arc<Work<T>>,
    /// In the shared pool, deriving one batch would wait until all of the next is read.
    pool: ThreadPool,
    batch_bytes: u64,
    waiting: std::vec::IntoIter<Vec<LogFile>>,
    started: Vec<oneshot::Receiver<(Vec<LogFile>, T)>>,
}

impl Reading {
    /// `work` is done to each group's logs by the thread that read them.
    pub(super) fn start<T: Send + 'static>(
        &self,
        files: Vec<LogFile>,
        batch_bytes: u64,
        work: impl Fn(Logs, Accounts) -> T + Send + Sync + 'static,
    ) -> Result<ReadAhead<T>> {
        // A panic drops the group's sender, which the receiver reports.
        let pool = ThreadPoolBuilder::new().panic_handler(drop).build().map_err(io::Error::other)?;
        let waiting = block_in_place(|| LogFile::in_batches(files, GROUP_BYTES)).into_iter();
        let mut ahead =
            ReadAhead { reading: self.clone(), work: Arc::new(work), pool, batch_bytes, waiting, started: Vec::new() };
        ahead.started = ahead.start_batch();
        Ok(ahead)
    }

    fn read(&self, files: &[LogFile]) -> (Logs, Accounts) {
        let read = |file: &LogFile| {
            let read = self.reader.read(file);
            (self.progress)(file.bytes, self.total_bytes);
            read
        };
        // Only a session with very many large files is shared out.
        let together = if LogFile::bytes_of(files) > BATCH_BYTES / 2 { 1 } else { usize::MAX };
        let (mut logs, mut accounts) = (Logs::default(), Accounts::default());
        for read in files.par_iter().with_min_len(together).map(read).collect::<Vec<_>>() {
            logs.extend(read.logs);
            accounts.extend([read.source], read.skips);
        }
        (logs, accounts)
    }
}

impl<T: Send + 'static> ReadAhead<T> {
    /// Each group of the next batch, with what came of it.
    pub(super) async fn next(&mut self) -> Result<Option<Vec<(Vec<LogFile>, T)>>> {
        let later = self.start_batch();
        let batch = try_join_all(std::mem::replace(&mut self.started, later)).await.map_err(io::Error::other)?;
        Ok((!batch.is_empty()).then_some(batch))
    }

    fn start_batch(&mut self) -> Vec<oneshot::Receiver<(Vec<LogFile>, T)>> {
        // Nothing runs beside the last commit, so it is kept small.
        let left: u64 = self.waiting.as_slice().iter().map(|files| LogFile::bytes_of(files)).sum();
        let (mut bytes, limit) = (0, (left / 2).clamp(BATCH_BYTES, self.batch_bytes));
        let groups = self.waiting.by_ref().take_while_inclusive(|files| {
            bytes += LogFile::bytes_of(files);
            bytes < limit
        });
        let start = |files: Vec<LogFile>| {
            let (sender, receiver) = oneshot::channel();
            let (reading, work) = (self.reading.clone(), Arc::clone(&self.work));
            self.pool.spawn_fifo(move || {
                // Nobody listens after a commit has failed.
                if !sender.is_closed() {
                    let (logs, accounts) = reading.read(&files);
                    let _ = sender.send((files, work(logs, accounts)));
                }
            });
            receiver
        };
        groups.map(start).collect()
    }
}
