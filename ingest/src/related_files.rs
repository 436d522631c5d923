//! Guesses from their first bytes which files belong together. A wrong guess costs only time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use chrono::DateTime;
use itertools::Itertools;
use memchr::memmem;
use rayon::prelude::*;
use regex::bytes::Regex;
use xxhash_rust::xxh3::xxh3_64;

use crate::formats::PLAN_OPENING;
use crate::groups::Groups;
use crate::read::open;
use crate::{HashSet, LogFile};

const GLANCE_BYTES: u64 = 8 << 10;
/// An id that unrelated files happen to share must not put them all into memory at once.
const LARGEST_FAMILY_BYTES: u64 = 256 << 20;

impl LogFile {
    /// Splits files into batches of about `bytes`, oldest first. A session's files, its sub-agents' and its
    /// forks' stay together, and so do those that hand a plan to each other.
    pub fn in_batches(files: Vec<Self>, bytes: u64) -> Vec<Vec<Self>> {
        if Self::bytes_of(&files) <= bytes {
            return Vec::from_iter((!files.is_empty()).then_some(files));
        }
        let glances: Vec<_> = files.par_iter().map(|file| Glance::at(&file.path)).collect();
        let mut groups = Groups::new(files.len());
        for (index, glance) in glances.iter().enumerate() {
            glance.ids.iter().for_each(|id| groups.mark(index, *id));
        }
        for (index, mark) in handovers(&files, &glances) {
            groups.mark(index, mark);
        }
        let families = (0..files.len()).into_group_map_by(|index| groups.find(*index)).into_values();
        let age = |family: &Vec<usize>| family.iter().map(|index| (&glances[*index].time, *index)).min();

        let mut batches: Vec<Vec<Self>> = Vec::new();
        let mut filled = bytes;
        for family in families.sorted_by_cached_key(age) {
            for (place, file) in family.into_iter().map(|index| &files[index]).enumerate() {
                if filled >= if place == 0 { bytes } else { bytes.max(LARGEST_FAMILY_BYTES) } {
                    batches.push(Vec::new());
                    filled = 0;
                }
                filled += file.bytes;
                batches.last_mut().into_iter().for_each(|batch| batch.push(file.clone()));
            }
        }
        batches
    }

    pub fn bytes_of(files: &[Self]) -> u64 {
        files.iter().map(|file| file.bytes).sum()
    }
}

/// Marks that a log which opens with a plan shares with those of its folder that ended just before.
fn handovers(files: &[LogFile], glances: &[Glance]) -> Vec<(usize, u64)> {
    let mark = |file: &LogFile, minute: i64| xxh3_64(format!("{:?} {minute}", file.path.parent()).as_bytes());
    let starts = glances.iter().enumerate().filter(|(_, glance)| glance.opens_with_plan);
    let starts = starts.filter_map(|(index, glance)| Some((index, minute(&glance.time)?)));
    let starts =
        starts.flat_map(|(index, minute)| [minute - 1, minute].map(|minute| (index, mark(&files[index], minute))));
    let mut marks = starts.collect_vec();
    let wanted: HashSet<u64> = marks.iter().map(|(_, mark)| *mark).collect();
    let folders: HashSet<_> = marks.iter().map(|(index, _)| files[*index].path.parent()).collect();
    let near = files.par_iter().enumerate().filter(|(_, file)| folders.contains(&file.path.parent()));
    let ends = near.filter_map(|(index, file)| Some((index, mark(file, minute(&last_time(file).ok()?)?))));
    marks.par_extend(ends.filter(|(_, mark)| wanted.contains(mark)));
    marks
}

fn minute(time: &[u8]) -> Option<i64> {
    Some(DateTime::parse_from_rfc3339(str::from_utf8(time).ok()?).ok()?.timestamp() / 60)
}

fn last_time(file: &LogFile) -> io::Result<Vec<u8>> {
    let (mut opened, mut end) = (File::open(&file.path)?, Vec::new());
    opened.seek(SeekFrom::Start(file.bytes.saturating_sub(GLANCE_BYTES)))?;
    opened.take(GLANCE_BYTES).read_to_end(&mut end)?;
    Ok(values(&TIME, &end).last().unwrap_or_default().to_vec())
}

static ID: LazyLock<Regex> =
    LazyLock::new(|| key(r#"sessionId|session_id|uuid|forked_from_id|parent_thread_id|session_meta","payload":\{"id"#));
static TIME: LazyLock<Regex> = LazyLock::new(|| key("timestamp"));

fn key(names: &str) -> Regex {
    Regex::new(&format!(r#"(?-u)"(?:{names})": ?"[^"]+"#)).expect("the pattern is a constant")
}

struct Glance {
    /// The hashes of the ids of sessions and records.
    ids: Vec<u64>,
    time: Vec<u8>,
    opens_with_plan: bool,
}

impl Glance {
    fn at(path: &Path) -> Self {
        let mut start = Vec::with_capacity(GLANCE_BYTES as usize);
        // A file that cannot be read is reported when its turn comes.
        let _ = open(path).and_then(|file| file.take(GLANCE_BYTES).read_to_end(&mut start));
        Self {
            ids: values(&ID, &start).map(xxh3_64).collect(),
            time: values(&TIME, &start).next().unwrap_or_default().to_vec(),
            opens_with_plan: memmem::find(&start, PLAN_OPENING.as_bytes()).is_some(),
        }
    }
}

fn values<'a>(key: &'a Regex, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    key.find_iter(text).filter_map(|found| found.as_bytes().rsplit(|byte| *byte == b'"').next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forks_sub_agents_and_plans_stay_with_their_session_and_the_oldest_come_first() {
        let meta = |id: &str, more: &str| format!(r#""type":"session_meta","payload":{{"id":"{id}"{more}}}"#);
        let logs = [
            ("a", 5, r#""sessionId":"s1","uuid":"u1""#.to_owned()),
            ("b", 3, meta("t1", "")),
            ("c", 6, r#""sessionId":"s2","uuid":"u1""#.to_owned()),
            ("d", 1, r#""sessionId":"s3","uuid":"u2""#.to_owned()),
            ("e", 8, meta("t2", r#","forked_from_id":"t1""#)),
            ("f", 9, meta("t3", r#","source":{"parent_thread_id":"t2"}"#)),
            ("g", 4, r#""sessionId":"s4","next":{"timestamp":"2026-03-07T09:59:59Z"}"#.to_owned()),
            ("h", 7, format!(r#""sessionId":"s5","content":"{PLAN_OPENING}""#)),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (name, day, fields) in logs {
            std::fs::write(folder.path().join(name), format!(r#"{{"timestamp":"2026-03-0{day}T10:00:01Z",{fields}}}"#))
                .unwrap();
        }
        let batches = LogFile::in_batches(crate::discover(&[folder.path().to_owned()]).unwrap().files, 1);
        let names = |batch: &Vec<LogFile>| batch.iter().filter_map(|file| file.path.file_name()?.to_str()).join("");
        assert_eq!(batches.iter().map(names).collect_vec(), ["d", "bef", "gh", "ac"]);
    }
}
