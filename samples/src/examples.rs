//! The example logs, embedded so that other crates' tests need no path to them.

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, DirEntry, include_dir};

static LOGS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/logs");

/// One example file. `logs/README.md` says what each shows and what it adds up to.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// Relative, and starting with the format's folder, such as `codex`.
    pub path: &'static Path,
    pub bytes: &'static [u8],
}

/// Every example, sorted by path.
pub fn examples() -> Vec<Example> {
    let mut found = Vec::new();
    let mut pending: Vec<&'static DirEntry<'static>> = LOGS.entries().iter().collect();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(folder) => pending.extend(folder.entries()),
            DirEntry::File(file) if file.path().ends_with("README.md") => {}
            DirEntry::File(file) => found.push(Example { path: file.path(), bytes: file.contents() }),
        }
    }
    found.sort_by_key(|example| example.path);
    found
}

/// Writes every example below `folder`, creating folders as needed.
pub fn write_examples(folder: &Path) -> io::Result<()> {
    examples().iter().try_for_each(|example| write_file(&folder.join(example.path), example.bytes))
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::write(path, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_are_sorted_and_hold_only_json_or_are_databases_or_archives() {
        let examples = examples();
        assert!(examples.is_sorted_by_key(|example| example.path));
        for format in ["claude-code", "codex"] {
            assert!(examples.iter().any(|example| example.path.starts_with(format)));
        }
        for example in examples {
            let is_binary = example.bytes.starts_with(b"SQLite format 3") || example.bytes.starts_with(b"PK");
            if is_binary || serde_json::from_slice::<serde_json::Value>(example.bytes).is_ok() {
                continue;
            }
            for line in std::str::from_utf8(example.bytes).unwrap().lines() {
                let record = serde_json::from_str::<serde_json::Value>(line);
                assert!(record.is_ok(), "{}: {line}", example.path.display());
            }
        }
    }
}
