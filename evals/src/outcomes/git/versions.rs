//! What the edited files held after each commit. Only the lines that some edit shows are kept.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;
use tracewheel_store::tables::LineHashes;

use super::files::{Change, Files, Step};
use super::history::Id;
use super::lines::Lines;
use super::repository::Repository;
use crate::Result;

/// A line in more files than this, a file and its new name, is one that anybody writes.
const RARE_FILES: usize = 2;
/// The letters and digits from which two people are unlikely to write the same line.
const LONG_CHARACTERS: usize = 16;
/// Fewer lines that leave one file and enter another have not been moved.
pub(super) const FEW_LINES: usize = 3;

/// Each undoes what formatters do within a line: they align it, and choose its quotes and its last sign.
const RESPELLINGS: [fn(&str) -> String; 3] = [
    |line| line.split_whitespace().join(" "),
    |line| line.split('"').map(|part| part.replace('\'', "\"")).join("'"),
    |line| line.strip_suffix([';', ',']).map_or_else(|| format!("{line};"), str::to_owned),
];

#[derive(Default)]
pub(super) struct Versions<'a> {
    /// The changes of each file that is followed, on all branches, in the order of the history.
    timelines: HashMap<&'a str, Vec<(&'a Step, &'a Change)>>,
    at_tip: HashMap<&'a str, &'a str>,
    by_blob: HashMap<&'a str, Lines>,
    /// The first few files that have each line.
    sightings: HashMap<u32, Vec<&'a str>>,
    long: HashSet<u32>,
    /// The edited files of which the clone lacks a version, or has one too large to read.
    pub(super) unread: HashSet<&'a str>,
    nothing: Lines,
}

impl<'a> Versions<'a> {
    /// Follows the edited files, and the new files of the main branch that one of them may have been moved to.
    pub(super) fn read(
        git: &Repository,
        files: &'a Files,
        edited: &HashSet<&'a str>,
        wanted: &HashSet<u32>,
    ) -> Result<Self> {
        let kinds: HashSet<_> = edited.iter().map(|&path| Path::new(path).extension()).collect();
        let on_line = files.steps.iter().filter(|step| step.is_on_line).flat_map(|step| &step.changes);
        let new = on_line.filter(|change| change.old.is_none()).map(|change| change.path.as_str());
        let followed: HashSet<&'a str> =
            new.filter(|&path| kinds.contains(&Path::new(path).extension())).chain(edited.iter().copied()).collect();

        let mut all = Self::default();
        let mut blobs: Vec<(&'a str, &'a str)> = Vec::new();
        for step in &files.steps {
            for change in step.changes.iter().filter(|change| followed.contains(change.path.as_str())) {
                all.timelines.entry(&change.path).or_default().push((step, change));
                blobs.extend(change.old.iter().chain(&change.new).map(|blob| (blob.as_str(), change.path.as_str())));
            }
        }
        all.at_tip = edited.iter().filter_map(|&path| Some((path, files.tip.get(path)?.as_str()))).collect();
        blobs.extend(all.at_tip.iter().map(|(&path, &blob)| (blob, path)).sorted());

        // Git unpacks the versions of a file fastest one after another.
        let names = blobs.iter().sorted_by_key(|(_, path)| *path).map(|&(blob, _)| blob).unique().collect_vec();
        let paths: BTreeMap<&'a str, &'a str> = blobs.iter().copied().collect();
        let mut recognised: HashMap<u32, Option<u32>> = HashMap::new();
        git.read_blobs(&names, |name, text| {
            let Some((&blob, &path)) = paths.get_key_value(name) else { return };
            let lines = text.lines().filter_map(|line| {
                *recognised.entry(LineHashes::hash(line)).or_insert_with(|| all.recognise(line, wanted))
            });
            let lines: Lines = lines.collect();
            all.add(blob, path, lines);
        })?;
        let unread = blobs.iter().filter(|(blob, path)| edited.contains(*path) && !all.by_blob.contains_key(*blob));
        all.unread = unread.map(|&(_, path)| path).collect();
        Ok(all)
    }

    /// The hash under which an edit has this line, as it stands or before it was formatted.
    fn recognise(&mut self, line: &str, wanted: &HashSet<u32>) -> Option<u32> {
        let hash = spellings(line).iter().map(|line| LineHashes::hash(line)).find(|hash| wanted.contains(hash))?;
        if line.chars().filter(|character| character.is_alphanumeric()).count() >= LONG_CHARACTERS {
            self.long.insert(hash);
        }
        Some(hash)
    }

    fn add(&mut self, blob: &'a str, path: &'a str, lines: Lines) {
        for line in lines.iter().dedup() {
            let paths = self.sightings.entry(line).or_default();
            if paths.len() <= RARE_FILES && !paths.contains(&path) {
                paths.push(path);
            }
        }
        self.by_blob.insert(blob, lines);
    }

    pub(super) fn follows(&self, path: &str) -> bool {
        self.timelines.contains_key(path)
    }

    pub(super) fn of(&self, blob: Option<&str>) -> &Lines {
        blob.and_then(|blob| self.by_blob.get(blob)).unwrap_or(&self.nothing)
    }

    pub(super) fn is_seen(&self, line: u32) -> bool {
        self.sightings.contains_key(&line)
    }

    pub(super) fn is_rare(&self, line: u32) -> bool {
        self.sightings.get(&line).is_none_or(|paths| paths.len() <= RARE_FILES)
    }

    pub(super) fn is_long(&self, line: u32) -> bool {
        self.long.contains(&line)
    }

    fn timeline(&self, path: &str) -> &[(&'a Step, &'a Change)] {
        self.timelines.get(path).map_or(&[][..], Vec::as_slice)
    }

    /// What the main branch had in a file just before a time.
    pub(super) fn on_main(&self, path: &str, at: i64) -> &Lines {
        let next = self.timeline(path).iter().find(|(step, _)| step.is_on_line && step.at >= at);
        self.of(next.map_or(self.at_tip.get(path).copied(), |(_, change)| change.old.as_deref()))
    }

    /// What the last commit before a time left in a file, on any branch.
    pub(super) fn last_committed(&self, path: &str, at: i64) -> &Lines {
        let last = self.timeline(path).iter().filter(|(step, _)| step.at < at).max_by_key(|(step, _)| step.at);
        self.of(last.and_then(|(_, change)| change.new.as_deref()))
    }

    /// How many of the lines that a commit brought into a file the main branch has after the steps that count.
    /// Lines that a step moves to another file are followed there.
    pub(super) fn still_there(&self, path: &str, since: Id, lines: Lines, counts: impl Fn(&Step) -> bool) -> usize {
        let (mut places, mut found) = (vec![(path.to_owned(), since, lines)], 0);
        while let Some((path, since, mut lines)) = places.pop() {
            let mut present = lines.clone();
            let later = self.timeline(&path).iter().copied().filter(|(step, _)| step.is_on_line && step.commit > since);
            for (step, change) in later.take_while(|&(step, _)| counts(step)) {
                let now = lines.common(self.of(change.new.as_deref()));
                if let Some((to, moved)) = self.move_of(&present.without(&now), step, change) {
                    lines = lines.without(&moved);
                    places.push((to.path.clone(), step.commit, moved));
                }
                present = now;
            }
            found += present.len();
        }
        found
    }

    /// The file that gained most of what another lost in the same step.
    fn move_of(&self, lost: &Lines, step: &'a Step, from: &Change) -> Option<(&'a Change, Lines)> {
        let others = step.changes.iter().filter(|other| !lost.is_empty() && other.path != from.path);
        let gains = others.map(|to| (to, lost.common(self.of(to.new.as_deref())).without(self.of(to.old.as_deref()))));
        let best = gains.max_by_key(|(_, moved)| moved.len());
        best.filter(|(_, moved)| 2 * moved.len() > lost.len() && (moved.len() >= FEW_LINES || from.new.is_none()))
    }
}

/// A line as it stands, then as it may have been written.
fn spellings(line: &str) -> Vec<String> {
    let mut all = vec![line.trim().to_owned()];
    for respell in RESPELLINGS {
        let others = all.iter().map(|line| respell(line)).filter(|other| !all.contains(other)).collect_vec();
        all.extend(others);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::spellings;

    #[test]
    fn a_formatted_line_is_known_by_how_it_was_written() {
        let is_from = |formatted: &str, written: &str| spellings(formatted).iter().any(|line| line == written);
        assert!(is_from("\tname    = \"cart\";", "name = 'cart'"));
        assert!(is_from("import tax from 'tax'", "import tax from \"tax\";"));
        assert!(is_from("total,", "total"));
        assert!(!is_from("total = price + tax", "total = price - tax"));
    }
}
