use std::io;
use std::path::Path;

use serde_json::Value;
use tracewheel_store::{CheckResult, Status, Time};

use super::{BATCH_LIMIT_BYTES, BadBatch, Batch, FileAccount, Packer, Sent};
use crate::{FileRead, Logs, Reader, Rules, derive, discover};

/// Never edit this file: laptops that send it are in use.
const VERSION_1: &str = include_str!("version_1.jsonl");

fn unpack(lines: &str) -> Result<Batch, BadBatch> {
    Batch::unpack(&zstd::bulk::compress(lines.as_bytes(), 1).unwrap())
}

fn as_read(lines: &str) -> FileRead {
    let Batch { logs, mut files, .. } = unpack(lines).unwrap();
    let (source, skips) = files.remove(0).into_rows();
    FileRead { logs, source, skips }
}

/// The batches, and what is returned for the last file.
fn pack(reads: Vec<FileRead>, bytes: usize, before: Option<&Sent>) -> (Vec<Vec<u8>>, FileAccount, Sent) {
    let mut batches = Vec::new();
    let send = |batch| {
        batches.push(batch);
        io::Result::Ok(())
    };
    let mut packer = Packer::new("laptop-7", bytes, send).unwrap();
    let mut last = Default::default();
    for read in reads {
        last = packer.add(read, before).unwrap();
        packer.close(&last.0).unwrap();
    }
    packer.flush().unwrap();
    (batches, last.0, last.1)
}

fn plain(batch: &[u8]) -> String {
    String::from_utf8(zstd::decode_all(batch).unwrap()).unwrap()
}

#[test]
fn version_1_is_read_and_written_as_it_always_was() {
    let rows = derive(&mut unpack(VERSION_1).unwrap().logs, &Rules::default());
    let session = &rows.sessions[0];
    assert_eq!((session.user_id.as_deref(), session.project.as_deref()), (Some("ana.lopez"), Some("shop")));
    assert_eq!((rows.turns.len(), rows.events.len(), rows.outcomes[0].score), (1, 1, Some(0.5)));
    assert_eq!((rows.model_calls[0].input_tokens, rows.model_calls[0].output_tokens), (Some(1200), Some(80)));
    assert_eq!((rows.tool_calls[0].status, rows.tool_calls[1].check_result), (Status::Ok, Some(CheckResult::Failed)));
    assert_eq!(
        (rows.file_edits[0].relative_path.as_deref(), rows.file_edits[0].lines_added),
        (Some("cart.py"), Some(2))
    );

    let values = |lines: &str| lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let (batches, ..) = pack(vec![as_read(VERSION_1)], BATCH_LIMIT_BYTES, None);
    assert_eq!(values(&plain(&batches[0])), values(VERSION_1));
}

#[test]
fn the_examples_give_the_same_evidence_however_they_are_split() {
    let files = discover(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/logs")]).unwrap().files;
    let reader = Reader::default();
    let reads = || files.iter().map(|file| reader.read(file)).collect::<Vec<_>>();
    let evidence = |parts: Vec<Logs>| {
        let mut logs = Logs::default();
        parts.into_iter().for_each(|part| logs.extend(part));
        let derived = derive(&mut logs, &Rules::default());
        derived.evidence_rows(&logs)
    };
    let expected = evidence(reads().into_iter().map(|read| read.logs).collect());
    for (bytes, fewest) in [(BATCH_LIMIT_BYTES, 1), (4096, 20), (1, 500)] {
        let (batches, ..) = pack(reads(), bytes, None);
        assert!(batches.len() >= fewest);
        let parts = batches.iter().map(|batch| Batch::unpack(batch).unwrap().logs);
        let found = evidence(parts.collect());
        assert_eq!(found.len(), expected.len());
        found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
    }
}

#[test]
fn a_stamp_comes_after_its_records() {
    let (batches, ..) = pack(vec![as_read(VERSION_1)], 1, None);
    let files: Vec<usize> = batches.iter().map(|batch| Batch::unpack(batch).unwrap().files.len()).collect();
    assert_eq!(files, [0, 0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn only_what_changed_is_sent_again() {
    let (.., sent) = pack(vec![as_read(VERSION_1)], BATCH_LIMIT_BYTES, Some(&Sent::default()));
    let grown = VERSION_1.replace("281474976710664", "281474976710665").replace("1 failed", "2 failed");
    let (batches, ..) = pack(vec![as_read(&grown)], BATCH_LIMIT_BYTES, Some(&sent));
    let lines = plain(&batches[0]);
    let kinds: Vec<&str> = lines.lines().filter_map(|line| line.split('"').nth(1)).collect();
    assert_eq!(kinds, ["version", "head", "record", "text", "file"]);
    assert!(lines.contains("2 failed"));
}

#[test]
fn a_record_that_the_server_would_refuse_is_left_out_and_accounted_for() {
    let mut read = as_read(VERSION_1);
    read.logs.by_session.values_mut().for_each(|log| log.records[2].mark.at = Some(Time(i64::MAX)));
    let (batches, account, _) = pack(vec![read], BATCH_LIMIT_BYTES, None);
    assert_eq!(unpack(&plain(&batches[0])).unwrap().files, std::slice::from_ref(&account));
    let left_out = &account.skips[1];
    assert_eq!((&*left_out.detail, left_out.count), ("not sent: a time is outside 1700 to 2199", 1));
}

#[test]
fn a_batch_past_a_limit_is_refused_with_its_line() {
    let long = format!(r#""id":"{}""#, "x".repeat(1025));
    let heads = r#"{"head":{"id":"a"}}"#.to_owned() + "\n";
    for (lines, cause) in [
        (VERSION_1.replace(r#""version":1"#, r#""version":2"#), "it has version 2"),
        (VERSION_1.replace("laptop-7", "a:b"), "line 1: a machine's name"),
        (VERSION_1.replace(r#""id":"bot:1""#, &long), "line 2: a session's id"),
        (VERSION_1.replace(r#""at":1772443803000"#, r#""at":-9223372036854775808"#), "line 9: a time"),
        (VERSION_1.replace(r#""input":1200"#, r#""input":-1"#), "line 5: a token count"),
        (VERSION_1.replace(r#""bytes":26"#, r#""bytes":9223372036854775807"#), "line 9: a size"),
        (VERSION_1.replace(r#""records":8"#, r#""records":9223372036854775807"#), "line 15: a file's"),
        (VERSION_1.to_owned() + r#"{"text":"stray"}"#, "line 16: a text follows no record"),
        (VERSION_1.to_owned() + &heads.repeat(5000), "over 5,000 heads"),
        (VERSION_1.to_owned() + &"[".repeat(1000), "line 16"),
        (String::new(), "it is empty"),
    ] {
        match unpack(&lines).err() {
            Some(BadBatch::Malformed(found)) => assert!(found.contains(cause), "{found} for {cause}"),
            other => panic!("{other:?} for {cause}"),
        }
    }
}

/// Each number in turn takes extreme values, and each line and byte is dropped or changed.
#[test]
fn no_change_to_a_batch_makes_reading_or_deriving_it_panic() {
    let numbers = regex::Regex::new(r"\d+").unwrap();
    let mut variants = Vec::new();
    for number in numbers.find_iter(VERSION_1) {
        for value in ["0", "-1", "8589934591", "9223372036854775807", "-9223372036854775808", "1e308", "null"] {
            variants.push([&VERSION_1[..number.start()], value, &VERSION_1[number.end()..]].concat());
        }
    }
    variants.extend(VERSION_1.lines().map(|line| VERSION_1.replace(line, "")));
    variants.push(VERSION_1.replace(r#""parent":null"#, r#""parent":"bot:1""#));
    variants.push(VERSION_1.replace(r#""channel":"file""#, r#""channel":"otlp","is_fragment":true"#));
    let mut bodies: Vec<_> = variants.iter().map(|lines| zstd::bulk::compress(lines.as_bytes(), 1).unwrap()).collect();
    let whole = pack(vec![as_read(VERSION_1)], BATCH_LIMIT_BYTES, None).0.remove(0);
    for place in 0..whole.len() {
        assert!(Batch::unpack(&whole[..place]).is_err(), "a batch cut at {place} was taken");
        bodies.push(whole.iter().enumerate().map(|(at, byte)| if at == place { !byte } else { *byte }).collect());
    }
    let taken = bodies.iter().filter_map(|body| Batch::unpack(body).ok());
    let sessions: usize = taken.map(|mut batch| derive(&mut batch.logs, &Rules::default()).sessions.len()).sum();
    assert!(sessions > 100, "too few of the changed batches reached `derive`");
}
