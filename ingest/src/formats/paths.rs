//! The parts of a path by which logs are known, and what lies beside them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// The last part of a path. Empty for the root.
pub(super) fn name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A file's name before `.json`, which an ending such as `.gz` may follow.
pub(super) fn stem(path: &Path) -> String {
    let name = name(path);
    name.rsplit_once(".json").map_or(&*name, |(stem, _)| stem).to_owned()
}

pub(super) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The name of the file, or of a folder so many levels above it, without its endings.
pub(super) fn name_at(path: &Path, levels: usize) -> String {
    let name = path.iter().rev().nth(levels).unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}

pub(crate) fn is_database(name: &str) -> bool {
    [".db", ".sqlite", ".sqlite3", ".vscdb"].iter().any(|ending| name.ends_with(ending))
}

/// What a folder holds, in no order. One that cannot be read holds nothing.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// What exists of `<folder>/*/<name>`, in order. Naming these spares a walk through all else that lies there.
pub(super) fn in_each(folder: &Path, name: &str) -> Vec<PathBuf> {
    entries(folder).map(|entry| entry.join(name)).filter(|path| path.exists()).sorted().collect()
}
