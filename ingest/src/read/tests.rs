//! However a log's records are laid out, they read as they do on lines of their own.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{FileRead, Reader, read_text};
use crate::{Rules, derive, discover};

fn read(text: &str) -> FileRead {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log.json"), text).unwrap();
    Reader::default().read(&discover(&[folder.path().to_owned()]).unwrap().files[0])
}

/// The records, the responses' input tokens, and each skip's reason and lines.
fn account(text: &str) -> Value {
    let mut found = read(text);
    let calls = derive(&mut found.logs, &Rules::default()).model_calls;
    let skips = found.skips.iter().map(|skip| json!([skip.reason, skip.lines])).collect_vec();
    json!([found.source.records, calls.iter().map(|call| call.input_tokens).collect_vec(), skips])
}

fn events() -> Vec<Value> {
    let event =
        |n: u32| json!({"session_id": "s", "timestamp": 1_772_443_800 + n, "kind": "model_call", "input_tokens": n});
    (1..=3).map(event).collect()
}

#[test]
fn events_read_alike_in_every_layout() {
    let joined = |between: &str| events().iter().join(between);
    let pretty = serde_json::to_string_pretty(&events()).unwrap();
    for text in [
        joined("\n"),
        joined("\r"),
        joined(""),
        format!("[{}]", joined(",")),
        format!("[{}\n]", joined(",\n")),
        format!("[\n{}\n]\n", joined(",\n")),
        pretty.replace('\n', "\r"),
        pretty,
    ] {
        assert_eq!(account(&text), json!([3, [1, 2, 3], []]), "{text}");
    }
}

#[test]
fn a_bad_record_costs_only_itself_and_is_named_by_its_line() {
    let (one, two, three) = events().iter().map(Value::to_string).collect_tuple().unwrap();
    let half = &two[..20];
    for (text, skip) in [
        (format!("{one}\r{half}\r{three}\r"), json!(["broken", ["2"]])),
        (format!("{one}\r\n\r\n{half}\r\n{three}"), json!(["broken", ["3"]])),
        (format!("{one}\n{half}{three}"), json!(["broken", ["2"]])),
        (format!("{one}\n{three}{half}"), json!(["half_written", ["2"]])),
        (format!("[\n{one},\n{{}},\n{three}\n]"), json!(["bad_record", ["3"]])),
    ] {
        assert_eq!(account(&text), json!([3, [1, 3], [skip]]), "{text}");
    }
}

#[test]
fn a_typed_file_in_another_encoding_is_refused_with_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let cases: [(&[u8], &str); 3] = [
        (b"[teams]\r\nshop = ['J\xfcrgen']", "line 2 "),
        (b"\xef\xbb\xbf\n\n# caf\xe9 au lait", "line 3 "),
        (b"a\0=\x001\0", "UTF-16"),
    ];
    for (bytes, cause) in cases {
        fs::write(file.path(), bytes).unwrap();
        let error = read_text(file.path()).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("UTF-8"), "{error}");
    }
}
