//! Reads one file into evidence. Whatever is wrong with it costs only itself, and is reported.

mod account;
mod archive;
mod collector;
#[cfg(test)]
mod container_tests;
mod detect;
mod feed;
mod lines;
mod partner;
mod reader;
mod receive;
mod records;
mod reflog;
mod repository;
mod signal;
mod skips;
mod sqlite;
mod tail;
#[cfg(test)]
mod tail_tests;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub(crate) use archive::Archive;
pub(crate) use collector::{Collector, FormatLabel, Thread};
use detect::{DETECT_BYTES, DETECT_LINES, detect_in_line};
pub use lines::read_text;
pub(crate) use lines::{LIMIT_BYTES, open, repair};
use lines::{Line, Lines};
pub(crate) use partner::read_partner;
use reader::LiveLogs;
pub use reader::{FileRead, Reader, TextMode};
pub use signal::{Encoding, Signal};
pub(crate) use skips::{Reason, describe};
pub(crate) use sqlite::write_ahead_log;
pub use tail::Tails;
use zip::result::ZipError;

use crate::LogFile;
use crate::formats::{self, Adapter, Format, LineAdapter, Unreadable, otlp};

impl Reader {
    /// With `tails`, it notes there how far it has read each live log.
    pub fn noting(self, tails: Option<Arc<Tails>>) -> Self {
        Self { tails: tails.map(|tails| tails as Arc<dyn LiveLogs>), ..self }
    }

    pub fn read(&self, file: &LogFile) -> FileRead {
        if let Some(read) = self.tails.as_ref().and_then(|tails| tails.read_if_live(self, file)) {
            return read;
        }
        let mut out = Collector::new(self).expecting(file.bytes);
        let outcome = read_into(&file.path, &mut out);
        if let Err(error) = &outcome {
            out.skip_file(Reason::Unreadable, error);
        }
        self.account_for(file, out, outcome.is_ok())
    }
}

impl LiveLogs for Tails {
    fn read_if_live(&self, reader: &Reader, file: &LogFile) -> Option<FileRead> {
        self.read_whole(reader, file)
    }
}

fn read_into(path: &Path, out: &mut Collector) -> io::Result<()> {
    let (mut input, mut start) = (open(path)?, Vec::new());
    input.by_ref().take(otlp::SNIFF_BYTES).read_to_end(&mut start)?;
    if start.starts_with(archive::MAGIC) {
        return read_archive(path, out);
    }
    let input = start.as_slice().chain(input);
    if let Some(framing) = otlp::Framing::of(&start) {
        return framing.read(input, out);
    }
    let mut lines = Lines::new(input);
    let mut first_lines: Vec<Line<String>> = Vec::new();
    let mut first_bytes = 0;
    while first_lines.len() < DETECT_LINES && first_bytes < DETECT_BYTES {
        let Some(line) = lines.next()? else { break };
        if line.number == 1 && line.text.is_some_and(|text| text.starts_with(sqlite::MAGIC)) {
            return sqlite::read(path, out);
        }
        if first_lines.is_empty() && line.text.is_some_and(|text| text.contains('\0') && !text.contains("{\"")) {
            out.skip_file(Reason::NotALog, "it is binary");
            return Ok(());
        }
        let format = line.text.and_then(|text| detect_in_line(text, path));
        first_bytes += line.text.map_or(0, str::len);
        first_lines.push(line.to_owned());
        // One line of a pretty-printed document can look like anything.
        let is_inside_document = first_lines.len() > 1 && opens_document(&first_lines[0]);
        match format.filter(|_| !is_inside_document) {
            Some(format @ Format { adapter: Adapter::Lines(start), .. }) => {
                out.start(format);
                return read_lines(start(path), true, &first_lines, &mut lines, out);
            }
            Some(format @ Format { adapter: Adapter::Documents(read), .. }) => {
                out.start(format);
                return read_lines(Box::new(*read), false, &first_lines, &mut lines, out);
            }
            Some(Format { name, adapter: Adapter::Refused(why), .. }) => {
                out.skip_file(Reason::TooLossy, format!("{name}: {why}"));
                return Ok(());
            }
            Some(_) => break,
            None => {}
        }
    }
    match first_lines.first() {
        None => out.skip_file(Reason::Empty, "it has no content"),
        Some(Line { text: None, .. }) => out.skip_file(Reason::TooLarge, lines::TOO_LARGE),
        Some(Line { text: Some(text), .. }) if text.starts_with(['{', '[']) => read_document(path, out)?,
        Some(_) => out.skip_file(Reason::NotALog, "it is not JSON"),
    }
    Ok(())
}

fn read_archive(path: &Path, out: &mut Collector) -> io::Result<()> {
    let mut archive = match Archive::open(path) {
        Ok(archive) => archive,
        // The list of entries comes last, so an archive that is being written has none.
        Err(ZipError::InvalidArchive(_)) => {
            out.skip_file(Reason::HalfWritten, "it is a zip file that is unfinished or damaged");
            return Ok(());
        }
        Err(error) => return Err(error.into()),
    };
    if !formats::read_archive(&mut archive, path, out) {
        out.skip_file(Reason::NotALog, "it is a zip file, but in no format that Tracewheel reads");
    }
    Ok(())
}

fn opens_document(first: &Line<String>) -> bool {
    let Some(text) = first.text.as_deref() else { return false };
    let opens_objects = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    matches!(text, "{" | "[") || (opens_objects && text.ends_with(['{', ',']))
}

fn read_lines(
    mut adapter: Box<dyn LineAdapter>,
    unpacks_arrays: bool,
    first_lines: &[Line<String>],
    lines: &mut Lines<impl Read>,
    out: &mut Collector,
) -> io::Result<()> {
    first_lines.iter().for_each(|line| feed::one(&mut *adapter, unpacks_arrays, &line.borrowed(), out));
    let ended = feed::all(&mut *adapter, unpacks_arrays, lines, out);
    adapter.finish(out);
    ended
}

fn read_document(path: &Path, out: &mut Collector) -> io::Result<()> {
    let mut bytes = Vec::new();
    if path.metadata()?.len() > LIMIT_BYTES as u64
        || open(path)?.take(LIMIT_BYTES as u64 + 1).read_to_end(&mut bytes)? > LIMIT_BYTES
    {
        out.skip_file(Reason::TooLarge, lines::TOO_LARGE);
        return Ok(());
    }
    let mut spare = String::new();
    let (text, is_repaired) = lines::repair(&bytes, &mut spare);
    let finite = formats::without_nan(text);
    let text = &*finite;
    match formats::detect(text, path) {
        Some(format @ Format { adapter: Adapter::Document(read), .. }) => {
            out.start(format);
            out.next_line(1, is_repaired);
            if let Err(unreadable) = read(text, path, out) {
                out.skip_document(&unreadable);
            }
        }
        Some(Format { name, adapter: Adapter::Refused(why), .. }) => {
            out.skip_file(Reason::TooLossy, format!("{name}: {why}"));
        }
        Some(format @ Format { adapter: Adapter::Documents(read), .. }) => {
            out.start(format);
            out.next_line(1, is_repaired);
            read(text, out).unwrap_or_else(|unreadable| out.skip_document(&unreadable));
        }
        Some(format) => match (&format.adapter, records::of_array(text)) {
            (Adapter::Lines(start), Some(items)) => {
                out.start(format);
                let mut adapter = start(path);
                let array = Line { number: 1, text: Some(text), is_repaired, is_complete: true };
                feed::items(&mut *adapter, &array, items, out);
                adapter.finish(out);
            }
            _ => out.skip_file(Reason::NotALog, format!("{} needs one record a line", format.name)),
        },
        None => match serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>().next() {
            Some(Err(error)) => out.skip_document(&Unreadable::Json(error)),
            _ => out.skip_file(Reason::NotALog, "it is JSON, but in no format that Tracewheel reads"),
        },
    }
    Ok(())
}
