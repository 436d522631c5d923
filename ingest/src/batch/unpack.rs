//! Reads a batch that anyone may have made. Nothing of it is taken unless all of it is in order.

use std::collections::BTreeMap;
use std::io::{self, Read};

use tracewheel_store::Channel;

use super::limits::{self, BATCH_LIMIT_BYTES, ENTRIES, LINE_BYTES, ROWS};
use super::{BATCH_VERSION, FileAccount, Line, Opening};
use crate::Logs;
use crate::evidence::{Head, Log, Spool};
use crate::mask::mask_in_place;
use crate::read::describe;

/// 8 MiB, which is all that the decoder may allocate on a frame's word.
const WINDOW_LOG: u32 = 23;

pub struct Batch {
    pub machine: String,
    pub logs: Logs,
    pub files: Vec<FileAccount>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum BadBatch {
    TooLarge,
    /// The place and the cause.
    Malformed(String),
}

impl Batch {
    /// The most bytes that [`Self::unpack`] will decompress, known before it does.
    pub fn size(body: &[u8]) -> Result<usize, BadBatch> {
        match zstd::zstd_safe::get_frame_content_size(body) {
            Ok(Some(bytes)) if bytes > BATCH_LIMIT_BYTES as u64 => Err(BadBatch::TooLarge),
            Ok(bytes) => Ok(bytes.map_or(BATCH_LIMIT_BYTES, |bytes| bytes as usize)),
            Err(_) => Err(BadBatch::Malformed("it is not zstd".to_owned())),
        }
    }

    /// Masks and cuts the text again.
    pub fn unpack(body: &[u8]) -> Result<Self, BadBatch> {
        let plain = decompress(body)?;
        let lines = plain.split(|byte| *byte == b'\n').zip(1_u64..);
        let mut lines = lines.filter(|(line, _)| !line.is_empty());
        let at = |number: u64, cause: &str| BadBatch::Malformed(format!("line {number}: {cause:.200}"));

        let (first, number) = lines.next().ok_or_else(|| BadBatch::Malformed("it is empty".to_owned()))?;
        let Opening { version, machine } = parse(first).map_err(|cause| at(number, &cause))?;
        if version != BATCH_VERSION {
            let cause = format!("it has version {version}, and this server takes version {BATCH_VERSION}");
            return Err(BadBatch::Malformed(cause));
        }
        limits::check_machine(&machine).map_err(|cause| at(number, cause))?;

        let mut contents = Contents::default();
        for (line, number) in lines {
            let line = parse(line).map_err(|cause| at(number, &cause))?;
            contents.add(line).map_err(|cause| at(number, cause))?;
        }
        let mut logs = Logs::default();
        for mut log in contents.logs {
            if log.has_lost_text() {
                log.drop_text();
            }
            log.settle();
            logs.insert(log);
        }
        Ok(Self { machine, logs, files: contents.files })
    }
}

fn decompress(body: &[u8]) -> Result<Vec<u8>, BadBatch> {
    let most = Batch::size(body)?;
    let mut plain = Vec::new();
    let mut read = || -> io::Result<usize> {
        let mut decoder = zstd::Decoder::with_buffer(body)?;
        decoder.window_log_max(WINDOW_LOG)?;
        decoder.take(most as u64 + 1).read_to_end(&mut plain)
    };
    match read().map_err(|error| BadBatch::Malformed(format!("it cannot be decompressed: {error}")))? {
        bytes if bytes > BATCH_LIMIT_BYTES => Err(BadBatch::TooLarge),
        bytes if bytes > most => Err(BadBatch::Malformed("it is longer than its first frame says".to_owned())),
        _ => Ok(plain),
    }
}

fn parse<T: serde::de::DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    if line.len() > LINE_BYTES {
        return Err("it is over 8 MiB".to_owned());
    }
    serde_json::from_slice(line).map_err(|error| describe(&error))
}

#[derive(Default)]
struct Contents {
    logs: Vec<Log>,
    /// Each session's place in `logs`. Several files can hold one session, and it is settled once.
    places: BTreeMap<(String, Channel), usize>,
    open: Option<usize>,
    awaits_text: bool,
    files: Vec<FileAccount>,
    spool: Spool,
    rows: usize,
    entries: usize,
}

impl Contents {
    fn add(&mut self, line: Line) -> Result<(), &'static str> {
        let awaits_text = std::mem::replace(&mut self.awaits_text, matches!(line, Line::Record(_)));
        match line {
            Line::Head(head) => self.open(*head)?,
            Line::Record(mut record) => {
                self.rows += limits::check_record(&record)?;
                record.mask_names();
                self.logs[self.open.ok_or("a record comes before any head")?].records.push(record);
            }
            Line::Text(text) => {
                let record = self.open.filter(|_| awaits_text).and_then(|open| self.logs[open].records.last_mut());
                let record = record.ok_or("a text follows no record")?;
                record.text = Some(self.spool.keep(&text));
            }
            Line::File(mut file) => {
                limits::check_file(&file)?;
                let names = [&mut file.agent, &mut file.agent_version].into_iter().flatten();
                mask_in_place(names.chain(file.skips.iter_mut().map(|skip| &mut skip.detail)));
                self.entries += 1 + file.skips.len();
                self.files.push(file);
            }
        }
        match (self.rows > ROWS, self.entries > ENTRIES) {
            (true, _) => Err("the batch has over 200,000 records and edits"),
            (_, true) => Err("the batch has over 5,000 heads, files and skips"),
            _ => Ok(()),
        }
    }

    fn open(&mut self, mut head: Head) -> Result<(), &'static str> {
        self.rows += limits::check_head(&head)?;
        head.mask();
        self.entries += 1;
        let place = *self.places.entry((head.id.clone(), head.channel)).or_insert(self.logs.len());
        match self.logs.get_mut(place) {
            Some(log) => log.head.merge(head),
            None => self.logs.push(Log { head, records: Vec::new() }),
        }
        self.open = Some(place);
        Ok(())
    }
}
