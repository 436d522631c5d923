//! Evidence as an entry of the store's journal: JSON lines, compressed by zstd with a checksum.
//!
//! ```text
//! {"rules":"…","files":[…]}
//! [{"head":{…}},null]        a session, to which the records below it belong
//! [{"record":{…}},"text"]
//! ```

use std::io::{self, BufRead, BufReader, Write};

use serde::{Deserialize, Serialize};

use crate::evidence::{Head, Record, Stored};
use crate::{FileAccount, Logs};

/// An entry lives for less than a minute, and its sender is waiting.
const ZSTD_LEVEL: i32 = 1;

/// The first line of an entry.
#[derive(Serialize, Deserialize)]
pub struct EntryLabel {
    /// The hash of the rules that the evidence was read under.
    pub rules: String,
    pub files: Vec<FileAccount>,
}

impl EntryLabel {
    /// Returns the entry, and its size before compression.
    pub fn encode(&self, logs: &Logs) -> io::Result<(Vec<u8>, u64)> {
        let mut plain = Vec::new();
        write_line(&mut plain, self)?;
        for log in logs.by_session.values() {
            write_line(&mut plain, &(Stored::<_, &Record>::Head(&log.head), ()))?;
            for record in &log.records {
                let text = record.text.as_ref().map(|text| text.load()).transpose()?;
                write_line(&mut plain, &(Stored::<&Head, _>::Record(record), text))?;
            }
        }
        let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
        compressor.include_checksum(true)?;
        Ok((compressor.compress(&plain)?, plain.len() as u64))
    }

    /// Reads no further than the first line.
    pub fn of(entry: &[u8]) -> io::Result<Self> {
        let mut line = String::new();
        BufReader::new(zstd::Decoder::with_buffer(entry)?).read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub fn decode(entry: &[u8]) -> io::Result<(Self, Logs)> {
        let plain = String::from_utf8(zstd::decode_all(entry)?).map_err(io::Error::other)?;
        let mut lines = plain.lines();
        let (label, mut logs) = (serde_json::from_str(lines.next().unwrap_or_default())?, Logs::default());
        for line in lines {
            let (stored, text) = serde_json::from_str(line)?;
            logs.restore_parsed(stored, text)?;
        }
        Ok((label, logs))
    }
}

fn write_line(out: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
