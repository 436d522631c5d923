//! The same logs give the same tables, whatever their order, their copies and their cuts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tracewheel_ingest::discover;

use crate::harness::{Scratch, rows};

const RUNS: usize = 4;
const FOLDERS: [&str; 3] = ["laptop", "backup", "archive"];
/// These say where the files were and how they were cut.
const ABOUT_FILES: [&str; 2] = ["sources", "skips"];

/// The sorted rows of each table.
type Tables = BTreeMap<&'static str, Vec<String>>;

struct Reference {
    files: Vec<(PathBuf, Vec<u8>)>,
    /// The files that are read with each file. They go wherever it goes, and are never cut.
    partners: BTreeMap<PathBuf, Vec<PathBuf>>,
    tables: Tables,
}

/// The examples and a small team, read once and whole.
static REFERENCE: LazyLock<Reference> = LazyLock::new(|| {
    let scratch = Scratch::new();
    tracewheel_samples::write_examples(&scratch.path("logs")).unwrap();
    let team = scratch.add_team("logs");
    scratch.ingest_cleanly();
    let tables = tables(&scratch);
    assert!(tables["tool_calls"].len() as u64 > team.tool_calls, "the comparison must see every row");
    let root = scratch.path("logs").canonicalize().unwrap();
    let below = |path: &PathBuf| path.strip_prefix(&root).unwrap().to_owned();
    let found = discover(std::slice::from_ref(&root)).unwrap().files;
    let partners = found.iter().map(|file| (below(&file.path), file.partners.iter().map(below).collect())).collect();
    Reference { files: scratch.files("logs"), partners, tables }
});

impl Reference {
    /// All files but those that are only read with another.
    fn logs(&self) -> impl Iterator<Item = &(PathBuf, Vec<u8>)> {
        self.files.iter().filter(|(path, _)| !self.partners.values().flatten().any(|partner| partner == path))
    }

    fn partners_of<'a>(&'a self, log: &'a Path) -> impl Iterator<Item = &'a (PathBuf, Vec<u8>)> {
        self.files
            .iter()
            .filter(move |(path, _)| self.partners.get(log).is_some_and(|partners| partners.contains(path)))
    }
}

fn tables(scratch: &Scratch) -> Tables {
    let public = tracewheel_store::tables::public().into_iter().map(|table| table.name);
    let names = public.filter(|name| !ABOUT_FILES.contains(name));
    let sorted_rows = |name| {
        let answer = scratch.run(&["sql", &format!("select * from {name}")]);
        let mut rows: Vec<String> = rows(&answer).iter().map(ToString::to_string).collect();
        rows.sort();
        (name, rows)
    };
    names
        .chain([
            "messages",
            "call_facts",
            "file_facts",
            "turn_facts",
            "session_facts",
            "response_facts",
            "usage_facts",
            "context_facts",
        ])
        .map(sorted_rows)
        .collect()
}

/// The store must hold the examples and the small team.
pub(crate) fn assert_same_tables(scratch: &Scratch) {
    for (name, found) in tables(scratch) {
        let expected = &REFERENCE.tables[name];
        let first_only_in = |these: &[String], those: &[String]| {
            these.iter().find(|row| those.binary_search(row).is_err()).cloned().unwrap_or_default()
        };
        assert!(
            found == *expected,
            "{name} has {} rows for {}\nmissing: {}\nextra:   {}",
            found.len(),
            expected.len(),
            first_only_in(expected, &found),
            first_only_in(&found, expected),
        );
    }
}

/// Each file appears in some run, grows by arbitrary cuts and is complete in some later run. Its
/// copies do the same in other folders, but may never be completed.
fn ingest_in_pieces(seed: u64) {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let mut writes: [Vec<(PathBuf, &[u8])>; RUNS] = Default::default();
    for (path, bytes) in REFERENCE.logs() {
        let places = dice.random_range(1..=FOLDERS.len());
        for (copy, folder) in FOLDERS.choose_multiple(&mut dice, places).enumerate() {
            let last = dice.random_range(0..RUNS);
            let first = dice.random_range(0..=last);
            let mut length = 0;
            for (run, writes) in writes.iter_mut().enumerate().take(last + 1).skip(first) {
                let is_whole = run == last && (copy == 0 || dice.random());
                length = if is_whole { bytes.len() } else { dice.random_range(length..=bytes.len()) };
                writes.push((Path::new(folder).join(path), &bytes[..length]));
                let partners = REFERENCE.partners_of(path);
                writes.extend(partners.map(|(path, bytes)| (Path::new(folder).join(path), bytes.as_slice())));
            }
        }
    }

    let scratch = Scratch::new();
    for writes in writes {
        writes.into_iter().for_each(|(path, bytes)| scratch.write(path, bytes));
        let mut folders = FOLDERS.to_vec();
        folders.retain(|folder| scratch.path(folder).exists());
        folders.shuffle(&mut dice);
        scratch.run(&[&["ingest"], &folders[..]].concat());
    }
    assert_same_tables(&scratch);
}

/// `TRACEWHEEL_TEST_SEEDS=50` searches further.
#[test]
fn any_order_any_copies_and_any_cuts_give_the_same_tables() {
    let seeds = std::env::var("TRACEWHEEL_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        ingest_in_pieces(seed);
    }
}

#[test]
fn two_ingests_at_once_end_with_the_tables_of_one() {
    let scratch = Scratch::new();
    // Neighbours are parents, forks and sub-agents of each other. A third of the files go to both runs.
    for (index, (path, bytes)) in REFERENCE.logs().enumerate() {
        for (folder, left_out) in [("left", 0), ("right", 1)] {
            if index % 3 != left_out {
                scratch.write(Path::new(folder).join(path), bytes);
                let partners = REFERENCE.partners_of(path);
                partners.for_each(|(path, bytes)| scratch.write(Path::new(folder).join(path), bytes));
            }
        }
    }
    thread::scope(|scope| {
        scope.spawn(|| scratch.run(&["ingest", "left"]));
        scope.spawn(|| scratch.run(&["ingest", "right"]));
    });
    assert_same_tables(&scratch);
    let again = scratch.run(&["ingest", "left", "right"]);
    assert_eq!(again["summary"]["files_read"], 0, "one run's read positions were lost");
}
