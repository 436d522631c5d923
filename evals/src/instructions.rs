//! What a repository tells its agents, now and in its history. The repository is only read.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use itertools::Itertools;
use tracewheel_analytics::InstructionLine;

use crate::outcomes::{Repository, name_in};
use crate::{Error, Result};

const FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md"];
const LARGEST_BYTES: u64 = 1 << 20;

/// The name that a clone's project has by default: its remote's, or else its folder's.
pub fn repository_name(folder: &Path) -> Option<String> {
    let address = Repository(folder).origin().or_else(|| Some(folder.canonicalize().ok()?.to_str()?.to_owned()))?;
    Some(name_in(&address).to_lowercase())
}

/// The lines of the instructions files in a folder, which need not be a clone.
pub fn lines_in(folder: &Path) -> Result<Vec<InstructionLine>> {
    let failed =
        |reason: String| Error::Refused(format!("cannot read the instructions in {}: {reason}", folder.display()));
    let top = folder.canonicalize().map_err(|error| failed(error.to_string()))?;
    if !top.is_dir() {
        return Err(failed("it is no folder".to_owned()));
    }
    let mut lines = Vec::new();
    // One file is often a link to another.
    for path in
        FILES.iter().filter_map(|name| top.join(name).canonicalize().ok()).filter(|path| path.is_file()).unique()
    {
        let name = path.strip_prefix(&top).unwrap_or(&path).to_string_lossy().into_owned();
        let facts = fs::metadata(&path).map_err(|error| failed(format!("{name}: {error}")))?;
        if facts.len() > LARGEST_BYTES {
            return Err(failed(format!("{name} is over 1 MiB")));
        }
        let bytes = fs::read(&path).map_err(|error| failed(format!("{name}: {error}")))?;
        let changed_ms =
            facts.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok()).map(|age| age.as_millis() as i64);
        let committed = committed_ms(&top, &name);
        for (place, text) in String::from_utf8_lossy(&bytes).lines().enumerate() {
            let since_ms = committed.get(place).copied().into_iter().chain(changed_ms).min();
            lines.push(InstructionLine { place: format!("{name}:{}", place + 1), text: text.to_owned(), since_ms });
        }
    }
    Ok(lines)
}

/// When each line was last changed. It is empty where git does not know the file.
fn committed_ms(folder: &Path, file: &str) -> Vec<i64> {
    let blame =
        Repository(folder).run(&["blame", "--line-porcelain", "--no-textconv", "--", file], "").unwrap_or_default();
    let seconds = blame.lines().filter_map(|line| line.strip_prefix("committer-time ")?.parse::<i64>().ok());
    seconds.map(|seconds| seconds.saturating_mul(1000)).collect()
}

/// The commits of the main branch that changed an instructions file.
pub struct History<'a> {
    git: Repository<'a>,
    /// Each commit's time and hash. The times never fall.
    changes: Vec<(i64, String)>,
}

impl<'a> History<'a> {
    pub fn read(folder: &'a Path, branch: Option<&str>) -> Result<Self> {
        let git = Repository(folder);
        let (_, tip) = git.main_branch(branch)?;
        let paths = FILES.map(|file| format!(":(top){file}"));
        let options = ["rev-list", "--first-parent", "--reverse", "--timestamp", tip.as_str(), "--"];
        let listed = git.run(&options.into_iter().chain(paths.iter().map(String::as_str)).collect_vec(), "")?;
        let (mut changes, mut latest_ms) = (Vec::new(), i64::MIN);
        for (seconds, commit) in listed.lines().filter_map(|line| line.split_once(' ')) {
            latest_ms = latest_ms.max(seconds.parse::<i64>().unwrap_or_default().saturating_mul(1000));
            changes.push((latest_ms, commit.to_owned()));
        }
        Ok(Self { git, changes })
    }

    /// The last change up to a time.
    pub fn commit_at(&self, ms: i64) -> Option<&str> {
        self.changes[..self.changes.partition_point(|(at, _)| *at <= ms)].last().map(|(_, commit)| commit.as_str())
    }

    pub fn file(&self, commit: &str, name: &str) -> Option<String> {
        self.git.run(&["cat-file", "blob", &format!("{commit}:{name}")], "").ok()
    }
}
