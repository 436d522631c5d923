//! Small invented logs that are easy to misread, each with its right value.
//!
//! A folder of `readings/` has `logs/` and `check.json`: `about` says why the value is right, `sql` or
//! `command` with `columns` asks for it, and `want` has the rows. A `NAME.db.sql` stands for the database that it builds.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::harness::{Scratch, fields, rows};

const PARTS: usize = 4;

fn is_same(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| is_same(found, wanted))
        }
        _ => match found.as_f64().zip(wanted.as_f64()) {
            Some((found, wanted)) => (found - wanted).abs() <= 1e-6 * wanted.abs(),
            None => found == wanted,
        },
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

fn answer(case: &Path, check: &Value) -> Value {
    let scratch = Scratch::new();
    for file in WalkDir::new(case.join("logs")).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let (below, text) = (file.path().strip_prefix(case).unwrap(), fs::read_to_string(file.path()).unwrap());
        if below.extension().is_some_and(|extension| extension == "sql") {
            scratch.write(below.with_extension(""), "");
            let database = rusqlite::Connection::open(scratch.path(below.with_extension(""))).unwrap();
            database.execute_batch(&text).unwrap();
        } else {
            scratch.write(below, text);
        }
    }
    scratch.ingest();
    match check["sql"].as_str() {
        Some(query) => scratch.sql(query),
        None => {
            let columns = words(&check["columns"]).join(" ");
            rows(&scratch.run(&words(&check["command"]))).iter().map(|row| fields(row, &columns)).collect()
        }
    }
}

/// The cases are shared out, so that they run on several cores.
fn assert_part(part: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/readings");
    let cases = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().map(Result::unwrap);
    let cases: Vec<_> = cases.skip(part).step_by(PARTS).collect();
    assert!(!cases.is_empty());
    let mut wrong = Vec::new();
    for case in cases {
        let check: Value = serde_json::from_slice(&fs::read(case.path().join("check.json")).unwrap()).unwrap();
        let found = answer(case.path(), &check);
        if !is_same(&found, &check["want"]) {
            wrong.push(format!("{}: {found}, not {}", case.file_name().display(), check["want"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn first_part() {
    assert_part(0);
}

#[test]
fn second_part() {
    assert_part(1);
}

#[test]
fn third_part() {
    assert_part(2);
}

#[test]
fn fourth_part() {
    assert_part(3);
}
