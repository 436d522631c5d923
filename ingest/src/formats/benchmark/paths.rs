//! The parts of a path that a trial's files are known by.

use std::borrow::Cow;
use std::path::Path;

/// The last part of a path. Empty for the root.
pub(crate) fn name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A file's name before `.json`, which an ending such as `.gz` may follow.
pub(super) fn stem(path: &Path) -> String {
    let name = name(path);
    name.rsplit_once(".json").map_or(&*name, |(stem, _)| stem).to_owned()
}

pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
