//! A log that is read piece by piece as it grows gives the tables of one that is read whole.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileRead, Reader, Tails};
use crate::{Derived, LogFile, Logs, Rules, derive, discover};

struct Growing {
    _folder: tempfile::TempDir,
    path: PathBuf,
    reader: Reader,
    tails: Arc<Tails>,
}

impl Growing {
    fn new(like: &Path) -> Self {
        let (folder, tails) = (tempfile::tempdir().unwrap(), Arc::<Tails>::default());
        let (path, reader) =
            (folder.path().join(like.file_name().unwrap()), Reader::default().noting(Some(tails.clone())));
        Self { _folder: folder, path, reader, tails }
    }

    fn write(&self, bytes: &[u8]) -> LogFile {
        fs::write(&self.path, bytes).unwrap();
        discover(std::slice::from_ref(&self.path)).unwrap().files.remove(0)
    }

    fn read_on(&self, bytes: &[u8], last: &FileRead) -> Option<FileRead> {
        self.tails.read_on(&self.reader, &self.write(bytes), last.source.stamp)
    }
}

fn tables(logs: &mut Logs) -> Vec<String> {
    let Derived { sessions, turns, model_calls, tool_calls, file_edits, events, .. } = derive(logs, &Rules::default());
    let rows = format!("{sessions:#?} {turns:#?} {model_calls:#?} {tool_calls:#?} {file_edits:#?} {events:#?}");
    rows.lines().map(str::to_owned).collect()
}

/// The examples of Claude Code and Codex, or the logs below `TRACEWHEEL_TAIL_LOGS`.
fn examples() -> Vec<PathBuf> {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/logs");
    let folders = match std::env::var_os("TRACEWHEEL_TAIL_LOGS") {
        Some(folder) => vec![folder.into()],
        None => vec![samples.join("claude-code"), samples.join("codex")],
    };
    discover(&folders).unwrap().files.into_iter().map(|file| file.path).collect()
}

#[test]
fn pieces_that_end_anywhere_add_up_to_the_whole() {
    let (mut read_on, mut differing) = (0, Vec::new());
    for example in examples() {
        let (text, log) = (fs::read(&example).unwrap(), Growing::new(&example));
        let mut last = log.reader.read(&log.write(&text[..text.len() / 23]));
        let mut pieces = std::mem::take(&mut last.logs);
        for piece in 2..=23 {
            let start = &text[..text.len() * piece / 23];
            let more = log.read_on(start, &last).inspect(|_| read_on += 1);
            last = more.unwrap_or_else(|| log.reader.read(&log.write(start)));
            pieces.extend(std::mem::take(&mut last.logs));
        }
        let mut whole = Reader::default().read(&log.write(&text));
        assert_eq!((last.source.records, last.skips), (whole.source.records, whole.skips), "{}", example.display());
        let (pieces, whole) = (tables(&mut pieces), tables(&mut whole.logs));
        let first = pieces.iter().zip(&whole).find(|(piece, whole)| piece != whole);
        differing.extend((pieces != whole).then(|| format!("{}: {first:?}", example.display())));
    }
    assert_eq!(differing, [""; 0]);
    assert!(read_on > 40, "only {read_on} pieces were read on");
}

#[test]
fn a_log_is_read_on_only_if_the_store_has_its_start_and_that_is_unchanged() {
    let line = |number: u32| {
        let message = format!(r#"{{"id":"m{number}","model":"acme","content":"Done.","usage":{{"input_tokens":5}}}}"#);
        format!(r#"{{"type":"assistant","sessionId":"s","uuid":"u{number}","message":{message}}}"#) + "\n"
    };
    let (start, log) = (line(1) + &line(2), Growing::new(Path::new("s.jsonl")));
    let first = || log.reader.read(&log.write(start.as_bytes()));
    let grown = start.clone() + &line(3);

    let mut more = log.read_on(grown.as_bytes(), &first()).unwrap();
    assert_eq!((derive(&mut more.logs, &Rules::default()).model_calls.len(), more.source.records), (1, 3));
    assert!(log.read_on(grown.replace("m2", "m9").as_bytes(), &first()).is_none());
    assert!(log.read_on(line(1).as_bytes(), &first()).is_none());
    let stored = first();
    log.read_on(grown.as_bytes(), &stored).unwrap();
    assert!(log.read_on((grown + &line(4)).as_bytes(), &stored).is_none(), "the third line was never stored");
}
