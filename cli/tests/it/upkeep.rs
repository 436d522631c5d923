//! `store verify`, `compact`, `prune` and `export`.

use std::fs::{self, File};
use std::path::PathBuf;

use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serde_json::{Value, json};

use crate::harness::calls::{bad_edit, bash, edit, failing_tests, read};
use crate::harness::{Claude, Scratch, fields, rows};
use crate::privacy::{assert_absent, on_disk};

fn work(name: &str, day: &str) -> Claude {
    let session = Claude::new(name).at(&format!("2026-{day}T12:00:00Z")).prompt(&format!("Fix the {name} total."));
    let calls = [bad_edit("cart.py"), read("cart.py"), edit("cart.py"), failing_tests()];
    session.calls(calls).calls([bash("./pay.sh").exits(1, &format!("{name} says no"))]).say("Done.")
}

/// The one data file of a table.
fn file_of(scratch: &Scratch, table: &str) -> (PathBuf, Vec<u8>) {
    let is_its = |(path, _): &(PathBuf, Vec<u8>)| path.to_string_lossy().starts_with(&format!("{table}-"));
    let (name, bytes) = scratch.files("store/data").into_iter().find(is_its).unwrap();
    (PathBuf::from("data").join(name), bytes)
}

/// What a `store verify` that must fail says of each file.
fn faults(scratch: &Scratch) -> Vec<Value> {
    let output = scratch.command("json", &["store", "verify"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    rows(&serde_json::from_slice(&output.stdout).unwrap()).iter().map(|row| fields(row, "file problem")).collect()
}

#[test]
fn damage_is_named_by_verify_and_fails_a_query() {
    let scratch = Scratch::with([work("cart", "03-02")]);
    let in_store = |path: &PathBuf| scratch.path("store").join(path);
    assert_eq!(scratch.run(&["store", "verify"])["summary"]["damaged"], 0);

    let (flipped, mut bytes) = file_of(&scratch, "model_calls");
    bytes[100] ^= 1;
    fs::write(in_store(&flipped), bytes).unwrap();
    let (_, message) = scratch.refusal(&["sql", "select sum(input_tokens * seq) from model_calls"]);
    assert!(message.contains(&*flipped.to_string_lossy()), "{message}");

    let ((missing, _), (cut, bytes)) = (file_of(&scratch, "tool_calls"), file_of(&scratch, "turns"));
    fs::remove_file(in_store(&missing)).unwrap();
    assert!(scratch.refusal(&["metric", "tool_failure_rate"]).1.contains(&*missing.to_string_lossy()));
    fs::write(in_store(&cut), &bytes[..10]).unwrap();
    let expected = [
        json!([flipped, "its checksum differs"]),
        json!([missing, "it is not there"]),
        json!([cut, format!("it has 10 bytes, not {}", bytes.len())]),
    ];
    assert_eq!(faults(&scratch), expected);
    assert_eq!(scratch.refusal(&["store", "export", "out"]).0, 1);
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 0, "half an export is left");

    let latest = PathBuf::from("manifests").join(scratch.files("store/manifests").pop().unwrap().0);
    fs::remove_file(in_store(&latest)).unwrap();
    assert_eq!(faults(&scratch)[0][0], json!(latest));
    assert!(scratch.refusal(&["sql", "select count(*) from sessions"]).1.contains(&*latest.to_string_lossy()));
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let scratch = Scratch::new();
    assert!(scratch.refusal(&["store", "verify"]).1.contains("there is no store"));
    scratch.write("store/manifests/00000000000000000001.json", r#"{"format_version": 3, "manifest": []}"#);
    scratch.write("store/data/turns-0123456789abcdef0123456789abcdef.parquet", "unknown");
    let before = scratch.files("store");
    for command in ["verify", "compact --now", "prune --older-than 0", "forget --user ana", "export out"] {
        let (status, message) = scratch.refusal(&["store"].into_iter().chain(command.split(' ')).collect::<Vec<_>>());
        assert!(status == 1 && message.contains("format version 3"), "{command}: {message}");
    }
    assert!(scratch.files("store") == before && !scratch.path("out").exists());
}

/// The rows of each exported table, sorted.
fn export(scratch: &Scratch, folder: &str) -> Vec<(String, Vec<String>)> {
    let answer = scratch.run(&["store", "export", folder]);
    let table = |row: &Value| {
        let name = row["table"].as_str().unwrap();
        let files = fs::read_dir(scratch.path(folder).join(name)).unwrap().map(|file| file.unwrap().path());
        let readers = files.map(|path| ParquetRecordBatchReader::try_new(File::open(path).unwrap(), 1).unwrap());
        let mut found: Vec<String> = readers.flatten().map(|row| format!("{:?}", row.unwrap().columns())).collect();
        found.sort();
        assert_eq!(row["rows"], found.len());
        (name.to_owned(), found)
    };
    rows(&answer).iter().map(table).collect()
}

#[test]
fn an_export_has_each_row_once_and_is_the_same_after_a_compaction() {
    let scratch = Scratch::with([work("cart", "03-02"), work("tax", "03-03")]);
    scratch.add("logs", work("cart", "03-02").prompt("And the coupon.").calls([edit("coupon.py")]));
    scratch.ingest_cleanly();
    let before = export(&scratch, "before");
    let count = |table: &str| before.iter().find(|(name, _)| name == table).unwrap().1.len();
    assert_eq!(["sessions", "turns", "tool_calls", "call_facts", "judgements"].map(count), [2, 3, 11, 11, 0]);
    assert_eq!(scratch.sql("select count(*) from messages"), json!([[count("messages")]]));
    assert!(scratch.refusal(&["store", "export", "before"]).1.contains("not empty"));

    let summary = scratch.run(&["store", "compact", "--now"])["summary"].clone();
    assert_eq!(fields(&summary, "segments_before segments"), json!([2, 1]));
    assert_eq!(summary["files"], scratch.files("store/data").len());
    assert!(export(&scratch, "after") == before);
}

#[test]
fn pruning_drops_old_text_for_good_and_changes_no_other_table() {
    let scratch = Scratch::with([work("old", "03-02"), work("new", "03-09")]);
    let without_text = |folder| {
        let tables = export(&scratch, folder).into_iter();
        tables.filter(|(name, _)| !["messages", "sources"].contains(&&**name)).collect::<Vec<_>>()
    };
    let before = without_text("before");
    assert_eq!(scratch.refusal(&["store", "prune"]).0, 2);
    assert_eq!(scratch.refusal(&["store", "prune", "--before", "soon"]).0, 2);
    // A prompt, an answer, and five calls with their results.
    assert_eq!(scratch.run(&["store", "prune", "--before", "2026-03-09"])["summary"]["texts_dropped"], 12);

    // A rule that matches nothing has every session derived again from what is left.
    scratch.write("store/tracewheel.toml", "[rules.models]\nabsent = 'other'\n");
    assert!(without_text("derived") == before);
    scratch.add("logs/moved", work("old", "03-02"));
    scratch.ingest_cleanly();
    assert!(without_text("reread") == before);

    scratch.run(&["store", "compact", "--now"]);
    let stored = on_disk(&scratch);
    ["Fix the old total", "old says no"].iter().for_each(|text| assert_absent(&stored, text));
    assert!(stored.contains("Fix the new total") && stored.contains("new says no"));
}
