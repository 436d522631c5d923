//! Databases, archives and partner files: what is wrong with one costs only itself, and has its place.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use rusqlite::Connection;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::lines::Lines;
use super::{Archive, Collector, Reader, feed, read_partner};
use crate::discover;
use crate::formats::Unreadable;

/// Each skip's reason.
fn reasons(path: &Path) -> Vec<String> {
    let file = discover(&[path.to_owned()]).unwrap().files.remove(0);
    Reader::default().read(&file).skips.into_iter().map(|skip| skip.reason).collect()
}

fn parse(text: &str) -> Result<Value, Unreadable> {
    Ok(serde_json::from_str(text)?)
}

#[test]
fn a_locked_database_is_read_but_not_while_a_commit_is_under_way_or_once_it_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.vscdb");
    let database = Connection::open(&path).unwrap();
    database.execute_batch("create table notes (text); begin exclusive; insert into notes values ('a')").unwrap();
    assert_eq!(reasons(&path), ["not_a_log"], "its tables could be read");

    // With so small a cache, SQLite writes to the file before the commit.
    database.execute_batch("pragma cache_size = 1; insert into notes values (zeroblob(1000000))").unwrap();
    assert_eq!(reasons(&path), ["unreadable"]);
    database.execute_batch("commit").unwrap();
    assert_eq!(reasons(&path), ["not_a_log"]);

    drop(database);
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 100]).unwrap();
    assert_eq!(reasons(&path), ["half_written"]);
}

#[test]
fn an_archives_entries_are_read_in_each_compression_and_a_bad_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.zip");
    let mut writer = ZipWriter::new(File::create(&path).unwrap());
    for (name, method, text) in [
        ("a.json", CompressionMethod::Stored, "1"),
        ("b.json", CompressionMethod::Deflated, "\n{"),
        ("c.json", CompressionMethod::Deflated, "3"),
        ("d.json", CompressionMethod::Zstd, "4"),
    ] {
        writer.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap();

    let (reader, mut archive) = (Reader::default(), Archive::open(&path).unwrap());
    let mut out = Collector::new(&reader);
    assert!(archive.has("d.json") && !archive.has("e.json"));
    let names = archive.names();
    let values: Vec<Value> =
        names.iter().filter_map(|name| archive.read(name, &mut out, |text, _| parse(text))).collect();
    assert_eq!(values, [1, 3, 4]);
    let read = out.finish("run.zip");
    assert_eq!((read.source.records, read.skips.len(), &*read.skips[0].reason), (4, 1, "broken"));
    assert!(read.skips[0].detail.starts_with("in `b.json`, line 2: "), "{:?}", read.skips);

    assert_eq!(reasons(&path), ["not_a_log"]);
    fs::write(&path, &fs::read(&path).unwrap()[..60]).unwrap();
    assert_eq!(reasons(&path), ["half_written"]);
}

#[test]
fn a_partner_may_be_absent_and_is_named_if_it_is_broken() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    assert!(matches!(read_partner(&path, parse), Ok(None)));
    fs::write(&path, "\u{feff}7").unwrap();
    assert_eq!(read_partner(&path, parse).unwrap(), Some(Value::from(7)));
    fs::write(&path, "{").unwrap();
    assert!(matches!(read_partner(&path, parse), Err(Unreadable::Within(name, _)) if name == "state.json"));
}

#[test]
fn no_line_is_read_after_a_version_that_is_too_new() {
    let mut adapter: fn(&str, &mut Collector) -> Result<(), Unreadable> =
        |line, _| Err(if line == "header" { Unreadable::Newer(4, 3) } else { Unreadable::Bad("it was read".into()) });
    let reader = Reader::default();
    let mut out = Collector::new(&reader);
    feed::all(&mut adapter, true, &mut Lines::new(&b"\nheader\nmessage\n"[..]), &mut out).unwrap();
    let skips = out.finish("log").skips;
    assert_eq!((skips.len(), &*skips[0].reason, skips[0].lines.join(" ")), (1, "newer_format", "2".to_owned()));
}
