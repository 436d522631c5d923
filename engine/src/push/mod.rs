//! `ingest --to`: reads and masks logs here, and sends their evidence to a server.
//!
//! No position is kept on this machine. The server says which files it has, so a run that follows any
//! failure sends what is missing, and what arrives twice merges into one.

mod client;
mod machine;
mod text_choice;
mod trial;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use tracewheel_ingest::{
    BATCH_VERSION, FileAccount, LogFile, Packer, Reader, Rules, Sent, TextMode, check_machine, discover,
};
use tracewheel_writer::Accounts;

use crate::ingest::{FOLLOW_EVERY, report};
use crate::{Error, Ingested, MovedFrom, Progress, Request, Result, Stamps};
use client::Client;
pub use client::Destination;
pub use text_choice::TextChoice;

/// The log bytes that are parsed at a time.
const READ_BYTES: u64 = 96 << 20;
const STAMPS_A_REQUEST: usize = 2_000;
/// A server that was restored from a backup lacks files that it once acknowledged.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(3600);

/// A server to send to. It needs Tokio's multi-threaded runtime.
pub struct Sender {
    client: Client,
    machine: String,
    batch_bytes: usize,
    text: TextChoice,
    /// The files that the server has acknowledged, so that a pass in which none changed asks nothing.
    known: HashMap<PathBuf, Known>,
    is_following: bool,
}

struct Known {
    /// Its stamp under this machine's own text mode, which the server's can override.
    seen: u64,
    account: FileAccount,
    /// Empty until the file changes while it is followed, since most never do.
    sent: Sent,
}

/// What one pass read and sent.
#[derive(Default)]
struct Traffic {
    logs_read: usize,
    batches: u64,
    bytes: usize,
    moved_from: MovedFrom,
}

fn name(file: &LogFile) -> String {
    file.path.display().to_string()
}

impl Sender {
    pub fn new(destination: Destination, text: TextChoice) -> Result<Self> {
        let client = Client::new(&destination)?;
        let machine = destination.machine.unwrap_or_else(machine::name);
        check_machine(&machine).map_err(|cause| Error::Refused(cause.to_owned()))?;
        Ok(Self {
            client,
            machine,
            batch_bytes: destination.batch_bytes,
            text,
            known: HashMap::new(),
            is_following: false,
        })
    }

    /// Once this succeeds, the server holds everything that the paths held.
    pub async fn send(&mut self, request: &Request, progress: Progress) -> Result<Ingested> {
        let found = block_in_place(|| discover(&request.places()))?;
        let text = self.text.get()?;
        let own = Reader::new(Rules::default(), request.labels.clone(), text);
        // A file that could not be read has no stamp, and is tried again.
        let is_known = |file: &LogFile| {
            self.known.get(&file.path).is_some_and(|known| known.seen == own.stamp(file) && known.account.stamp != 0)
        };
        let doubtful: Vec<LogFile> = found.files.iter().filter(|file| !is_known(file)).cloned().collect();

        let mut traffic = Traffic::default();
        if !doubtful.is_empty() || self.known.is_empty() {
            let reader = self.reader(request, text).await?;
            let changed = self.set_unchanged_aside(doubtful, &reader, &own).await?;
            traffic = block_in_place(|| self.read_and_send(changed, &reader, &own, &progress))?;
        }

        let mut accounts = Accounts::default();
        for known in found.files.iter().filter_map(|file| self.known.get(&file.path)) {
            let (source, skips) = known.account.clone().into_rows();
            accounts.extend([source], skips);
        }
        let mut ingested = report(request, &accounts, traffic.logs_read, &found.skips, found.companions);
        ingested.answer.summary.extend([
            ("batches_sent".to_owned(), json!(traffic.batches)),
            ("bytes_sent".to_owned(), json!(traffic.bytes)),
            ("moved_from".to_owned(), json!(traffic.moved_from)),
            ("text".to_owned(), json!(text)),
            ("server".to_owned(), json!(self.client.place())),
        ]);
        Ok(ingested)
    }

    /// Sends what changes below the paths, for ever. A failed pass is told too, and tried again.
    pub async fn follow(&mut self, request: &Request, mut tell: impl FnMut(Result<Ingested>)) -> ! {
        self.is_following = true;
        let mut asked_at = Instant::now();
        loop {
            tokio::time::sleep(FOLLOW_EVERY).await;
            if asked_at.elapsed() > ASK_AGAIN_AFTER {
                self.known.clear();
                asked_at = Instant::now();
            }
            tell(self.send(request, Arc::new(|_, _| {})).await);
        }
    }

    /// Asked for anew at each change, since the server may have been restarted with other settings.
    async fn reader(&self, request: &Request, own_text: TextMode) -> Result<Reader> {
        let server = self.client.server_rules().await?;
        let place = self.client.place();
        if !server.batch_versions.contains(&BATCH_VERSION) {
            return Err(Error::Refused(format!(
                "{place} takes batch versions {:?}, and this Tracewheel sends version {BATCH_VERSION}; upgrade the older of the two",
                server.batch_versions
            )));
        }
        let rules = Rules::deserialize(&server.rules).map_err(|error| {
            Error::Refused(format!("cannot use the rules of {place}, so upgrade this Tracewheel: {error}"))
        })?;
        let text = if server.keeps_text { own_text } else { TextMode::None };
        Ok(Reader::new(rules, request.labels.clone(), text))
    }

    /// Returns the files to read. Those still known afterwards are at the server as they were last sent.
    async fn set_unchanged_aside(
        &mut self,
        files: Vec<LogFile>,
        reader: &Reader,
        own: &Reader,
    ) -> Result<Vec<LogFile>> {
        let mut changed = Vec::new();
        for files in files.chunks(STAMPS_A_REQUEST) {
            // Sending only a file's growth to a server that has lost the rest would leave a hole under a good stamp.
            let stamp = |file: &LogFile| {
                self.known.get(&file.path).map_or_else(|| reader.stamp(file), |known| known.account.stamp)
            };
            let stamps = files.iter().map(|file| (name(file), stamp(file))).collect();
            let held = self.client.unchanged(&Stamps { machine: self.machine.clone(), stamps }).await?.files;
            let mut held: HashMap<_, _> = held.into_iter().map(|account| (account.path.clone(), account)).collect();
            for file in files {
                match held.remove(&name(file)) {
                    Some(account) if !self.known.contains_key(&file.path) => {
                        let known = Known { seen: own.stamp(file), account, sent: Sent::default() };
                        self.known.insert(file.path.clone(), known);
                        continue;
                    }
                    Some(_) => {}
                    None => drop(self.known.remove(&file.path)),
                }
                changed.push(file.clone());
            }
        }
        Ok(changed)
    }

    /// After a failure the files are not known, and the next pass asks the server about them.
    fn read_and_send(
        &mut self,
        files: Vec<LogFile>,
        reader: &Reader,
        own: &Reader,
        progress: &Progress,
    ) -> Result<Traffic> {
        let total_bytes = LogFile::bytes_of(&files);
        let (mut traffic, mut packed) = (Traffic::default(), Vec::new());
        let mut packer = Packer::new(&self.machine, self.batch_bytes, |batch: Vec<u8>| {
            traffic.batches += 1;
            traffic.bytes += batch.len();
            for (user, sessions) in Handle::current().block_on(self.client.store(batch))? {
                *traffic.moved_from.entry(user).or_default() += sessions;
            }
            Result::<_>::Ok(())
        })?;
        let nothing = Sent::default();
        for files in LogFile::in_batches(files, READ_BYTES) {
            let reads: Vec<_> = files.par_iter().with_max_len(1).map(|file| reader.read(file)).collect();
            for (file, read) in files.iter().zip(reads) {
                let before = self.known.remove(&file.path);
                let sent = self.is_following.then(|| before.as_ref().map_or(&nothing, |before| &before.sent));
                let is_log = read.source.format.is_some();
                let (account, sent) = packer.add(read, sent)?;
                if before.is_none_or(|before| before.account != account) {
                    packer.close(&account)?;
                    traffic.logs_read += usize::from(is_log);
                }
                packed.push((file.path.clone(), Known { seen: own.stamp(file), account, sent }));
                progress(file.bytes, total_bytes);
            }
        }
        packer.flush()?;
        self.known.extend(packed);
        Ok(traffic)
    }
}
