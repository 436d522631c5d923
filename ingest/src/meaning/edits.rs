//! What an edit does to a file's lines.

use serde::{Deserialize, Serialize};
use tracewheel_store::tables::LineHashes;

use super::{expectations, resolve};
use crate::HashMap;
use crate::evidence::is_default;

/// A line with fewer letters and digits, such as `}` or `end`, is not worth following.
const DISTINCT_LINE_CHARACTERS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    Create,
    #[default]
    Update,
    Delete,
    /// The whole file is written, and the arguments do not say whether it existed.
    Overwrite,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Edit {
    pub(crate) path: String,
    pub(crate) change: Change,
    /// None where the call does not show the lines.
    pub(crate) added: Option<Lines>,
    pub(crate) removed: Option<Lines>,
    /// The hashes of the old and the new text, context included, where one text replaces another.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) texts: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) changes_expectation: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lines {
    pub(crate) count: i64,
    /// Of the distinctive lines, without their indentation.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) hashes: Vec<u32>,
}

impl Lines {
    fn add(&mut self, line: &str) {
        self.count += 1;
        if line.chars().filter(|character| character.is_alphanumeric()).nth(DISTINCT_LINE_CHARACTERS - 1).is_some() {
            self.hashes.push(LineHashes::hash(line));
        }
    }
}

impl Edit {
    pub(super) fn unseen(path: String, change: Change) -> Self {
        Self { path, change, ..Self::default() }
    }

    pub(super) fn whole(path: String, content: &str) -> Self {
        Self { removed: None, ..Self::between(path, Change::Overwrite, [], content.lines()) }
    }

    /// A line that is in both counts as neither added nor removed, so context costs nothing.
    pub(super) fn between<'a>(
        path: String,
        change: Change,
        old: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
        new: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let old = old.into_iter();
        let mut unmatched: HashMap<&str, usize> = HashMap::default();
        old.clone().for_each(|line| *unmatched.entry(line).or_default() += 1);
        let mut take = |line| unmatched.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let new: Vec<&str> = new.into_iter().filter(|line| !take(*line)).collect();
        let old: Vec<&str> = old.filter(|line| take(*line)).collect();
        let (mut added, mut removed) = (Lines::default(), Lines::default());
        new.iter().for_each(|line| added.add(line));
        old.iter().for_each(|line| removed.add(line));
        let changes_expectation =
            if change == Change::Update { expectations::is_changed(&path, &old, &new) } else { None };
        Self { path, change, added: Some(added), removed: Some(removed), texts: None, changes_expectation }
    }
}

/// The edits of a patch, in Codex's `*** Begin Patch` form or as a unified diff.
pub(super) fn of_patch(patch: &str, cwd: Option<&str>) -> Vec<Edit> {
    let is_unified = !patch.contains("*** Begin Patch");
    let mut files: Vec<(&str, Change, Vec<&str>, Vec<&str>)> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let header = [
            ("*** Add File: ", Change::Create),
            ("*** Update File: ", Change::Update),
            ("*** Delete File: ", Change::Delete),
        ]
        .into_iter()
        .find_map(|(start, change)| Some((line.strip_prefix(start)?, change)))
        .or_else(|| {
            let old = diff_path(line.strip_prefix("--- ").filter(|_| is_unified)?);
            let new = diff_path(&lines.next_if(|next| next.starts_with("+++ "))?[4..]);
            Some(match (old, new) {
                ("/dev/null", _) => (new, Change::Create),
                (_, "/dev/null") => (old, Change::Delete),
                _ => (new, Change::Update),
            })
        });
        match (header, files.last_mut()) {
            (Some((path, change)), _) => files.push((path, change, Vec::new(), Vec::new())),
            (None, Some((path, _, removed, added))) => {
                *path = line.strip_prefix("*** Move to: ").unwrap_or(path);
                removed.extend(line.strip_prefix('-'));
                added.extend(line.strip_prefix('+'));
            }
            (None, None) => {}
        }
    }
    let mut edits: Vec<Edit> = Vec::new();
    for (path, change, removed, added) in files {
        let is_unseen = change == Change::Delete && removed.is_empty();
        let mut edit = Edit::between(resolve(cwd, path.trim()), change, removed, added);
        edit.removed.take_if(|_| is_unseen);
        add(&mut edits, edit);
    }
    edits
}

fn diff_path(header: &str) -> &str {
    let path = header.split('\t').next().unwrap_or(header);
    path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path)
}

/// Adds an edit to those of one call, which has one a file.
pub(super) fn add(edits: &mut Vec<Edit>, next: Edit) {
    let Some(edit) = edits.iter_mut().find(|edit| edit.path == next.path) else { return edits.push(next) };
    let join = |first: Option<Lines>, second: Option<Lines>| {
        let (first, second) = first.zip(second)?;
        Some(Lines { count: first.count + second.count, hashes: [first.hashes, second.hashes].concat() })
    };
    match (edit.change, next.change) {
        (_, Change::Update) => {
            edit.texts = None;
            edit.added = join(edit.added.take(), next.added);
            edit.removed = join(edit.removed.take(), next.removed);
            edit.changes_expectation = edit.changes_expectation.max(next.changes_expectation);
        }
        // Codex rewrites a file by deleting it and adding it again.
        (Change::Delete, _) => *edit = Edit { change: Change::Update, removed: edit.removed.take(), ..next },
        _ => *edit = next,
    }
}
