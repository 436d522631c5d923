//! Finds the files to read.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use tracewheel_store::tables::Skip;
use walkdir::WalkDir;

use crate::read::{Reason, write_ahead_log};
use crate::{HashSet, LogFile, formats};

/// Folders that hold thousands of files and never a log.
const IGNORED_FOLDERS: [&str; 2] = [".git", "node_modules"];
const UNFINISHED_TRIAL: &str = "the trial has no `result.json`, so no verdict: it crashed, or is still running";

#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<LogFile>,
    /// Folders that could not be entered, links that loop or lead nowhere, and the like.
    pub skips: Vec<Skip>,
    /// Files that agents keep beside their logs, which say nothing more.
    pub companions: u64,
}

/// Lists every file below the paths, once each. A path that does not exist is an error.
pub fn discover(paths: &[PathBuf]) -> io::Result<Found> {
    let mut found = Found::default();
    for given in paths {
        let root = given
            .canonicalize()
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", given.display())))?;
        let mut side_entries = 0;
        let entries = WalkDir::new(&root).follow_links(true).into_iter().filter_entry(|entry| {
            let is_side = entry.depth() > 0 && formats::is_side_entry(entry.path());
            side_entries += u64::from(is_side);
            !is_side && (entry.depth() == 0 || !IGNORED_FOLDERS.iter().any(|name| entry.file_name() == *name))
        });
        for entry in entries {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, _)) if metadata.is_dir() => {}
                // Opening a pipe would wait for ever.
                Ok((metadata, entry)) if !metadata.is_file() => {
                    found.skip(Reason::Unreadable, entry.path(), "it is not a regular file")
                }
                Ok((_, entry)) if entry.path().strip_prefix(&root).is_ok_and(formats::is_companion) => {
                    found.companions += 1
                }
                Ok((_, entry)) if formats::is_unfinished_trial(entry.path()) => {
                    found.skip(Reason::HalfWritten, entry.path(), UNFINISHED_TRIAL);
                }
                Ok((_, entry)) if formats::is_side_file(entry.path(), &root) => found.companions += 1,
                Ok((metadata, entry)) => found.files.push(LogFile::new(entry.into_path(), &metadata)),
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or("the link leads back to a folder above it".into(), io::Error::to_string);
                    found.skip(Reason::Unreadable, error.path().unwrap_or(&root), &cause);
                }
            }
        }
        found.companions += side_entries;
    }
    found.files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found.files.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    found.set_partners_aside();
    Ok(found)
}

impl Found {
    /// A partner whose log was not found stays, and so is read alone or reported.
    fn set_partners_aside(&mut self) {
        let partners: HashSet<PathBuf> = self.files.iter().flat_map(|file| &file.partners).cloned().collect();
        let all = self.files.len();
        self.files.retain(|file| !file.partners.is_empty() || !partners.contains(&file.path));
        self.companions += (all - self.files.len()) as u64;
    }

    fn skip(&mut self, reason: Reason, path: &Path, detail: &str) {
        let reason = <&str>::from(reason).to_owned();
        self.skips.push(Skip {
            path: path.display().to_string(),
            lines: Vec::new(),
            reason,
            detail: detail.to_owned(),
            count: 1,
        });
    }
}

impl LogFile {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        let version_of = |metadata: &Metadata| {
            let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            format!("{} {}", metadata.len(), modified.unwrap_or_default().as_nanos())
        };
        let mut version = version_of(metadata);
        if formats::is_database(&path.to_string_lossy())
            && let Ok(log) = write_ahead_log(&path).metadata()
        {
            version = format!("{version} {}", version_of(&log));
        }
        let (mut bytes, mut partners) = (metadata.len(), Vec::new());
        let mut named = formats::partners_of(&path);
        named.sort_unstable();
        for partner in named.into_iter().filter(|partner| *partner != path) {
            let Some(about) = partner.metadata().ok().filter(Metadata::is_file) else { continue };
            version = format!("{:x}", crate::hash_all([version.as_str(), version_of(&about).as_str()]));
            bytes += about.len();
            partners.push(partner);
        }
        Self { path, bytes, partners, version }
    }
}
