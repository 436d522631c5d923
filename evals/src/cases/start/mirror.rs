//! A scratch copy of a clone that shares its objects. Commits are made here, so the clone is only read.
//!
//! Paths from logs reach git on its standard input only, and no file is ever written under such a name.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tempfile::TempDir;

use super::graph::{Graph, Id};
use crate::outcomes::Repository;
use crate::{Error, Result};

const LARGEST_FILE_BYTES: usize = 2 << 20;
const PLAIN_MODE: &str = "100644";
const FILE_MODES: [&str; 2] = [PLAIN_MODE, "100755"];
const COMMIT: &str = "commit refs/tracewheel/scratch\nmark :1\ncommitter Tracewheel <> 0 +0000\ndata 0\n";

pub(super) struct Mirror {
    /// The clone.
    pub(super) folder: PathBuf,
    pub(super) origin: Option<String>,
    pub(super) graph: Graph,
    scratch: TempDir,
}

/// A commit's paths, each with its mode.
pub(super) struct Tree(BTreeMap<String, String>);

/// Some files as some commits have them.
pub(super) struct Versions {
    /// For each commit in turn, the hash of each file.
    hashes: Vec<Option<String>>,
    files: usize,
    texts: HashMap<String, String>,
}

impl Mirror {
    pub(super) fn open(folder: &Path, logged: &[&str]) -> Result<Self> {
        let clone = Repository(folder);
        let source = clone.run(&["rev-parse", "--path-format=absolute", "--git-common-dir"], "")?;
        let top = clone.run(&["rev-parse", "--show-toplevel"], "").unwrap_or_else(|_| source.clone());
        let main = match clone.main_branch(None) {
            Ok((_, tip)) => tip,
            Err(_) => clone.run(&["rev-parse", "--verify", "HEAD"], "")?.trim().to_owned(),
        };
        let scratch = TempDir::with_prefix("tracewheel-mirror-")?;
        let git = Repository(scratch.path());
        git.run(&["clone", "--quiet", "--mirror", "--shared", "--template=", "--", source.trim_end(), "."], "")?;
        let empty = || Error::Git { place: folder.display().to_string(), reason: "it has no commits".to_owned() };
        let graph = Graph::read(&git, &main, logged)?.ok_or_else(empty)?;
        Ok(Self { folder: top.trim_end().into(), origin: clone.origin(), graph, scratch })
    }

    pub(super) fn git(&self) -> Repository<'_> {
        Repository(self.scratch.path())
    }

    pub(super) fn hash(&self, commit: Id) -> &str {
        &self.graph.commits[commit].hash
    }

    pub(super) fn tree(&self, commit: &str) -> Result<Tree> {
        let listed = self.git().run(&["ls-tree", "-r", "-z", commit], "")?;
        let entries = listed.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            Some((path.to_owned(), about.split(' ').next()?.to_owned()))
        });
        Ok(Tree(entries.collect()))
    }

    /// The paths must be such that a tree can hold them.
    pub(super) fn versions(&self, commits: &[Id], paths: &[&str]) -> Result<Versions> {
        let names = commits.iter().cartesian_product(paths).map(|(id, path)| format!("{}:{path}\n", self.hash(*id)));
        let format = "--batch-check=%(objecttype) %(objectsize) %(objectname)";
        let found = self.git().run(&["cat-file", format], &names.collect::<String>())?;
        let blobs = found.lines().map(|line| line.strip_prefix("blob ")?.split_once(' ')).collect_vec();
        let is_small = |size: &str| size.parse().is_ok_and(|size: usize| size <= LARGEST_FILE_BYTES);
        let wanted = blobs.iter().flatten().filter(|(size, _)| is_small(size)).map(|(_, hash)| *hash);
        let mut texts = HashMap::new();
        self.git().read_blobs(&wanted.unique().collect_vec(), |hash, text| {
            if !text.contains(['\0', '\u{fffd}']) {
                texts.insert(hash.to_owned(), text.strip_suffix('\n').unwrap_or(text).to_owned());
            }
        })?;
        let hashes = blobs.iter().map(|blob| blob.map(|(_, hash)| hash.to_owned())).collect();
        Ok(Versions { hashes, files: paths.len(), texts })
    }

    /// The hash of a new commit that is `base` with these files written, or removed where they have no text.
    pub(super) fn commit(&self, base: &str, files: &[(&str, Option<String>)]) -> Result<String> {
        if files.is_empty() {
            return Ok(base.to_owned());
        }
        let tree = self.tree(base)?;
        let mut changes = files.iter().filter(|(path, _)| tree.can_hold(path)).map(|(path, text)| {
            let mode = tree.0.get(*path).map_or(PLAIN_MODE, String::as_str);
            match text {
                Some(text) => format!("M {mode} inline \"{path}\"\ndata {}\n{text}\n", text.len()),
                None => format!("D \"{path}\"\n"),
            }
        });
        let stream = format!("{COMMIT}from {base}\n{}\nget-mark :1\n", changes.join(""));
        Ok(self.git().run(&["fast-import", "--quiet", "--force"], &stream)?.trim().to_owned())
    }
}

impl Tree {
    pub(super) fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub(super) fn has_folder(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        self.0.range(folder.clone()..).next().is_some_and(|(first, _)| first.starts_with(&folder))
    }

    /// Whether a plain file can stand at a path: inside the checkout, outside `.git`, and behind no link.
    pub(super) fn can_hold(&self, path: &str) -> bool {
        let is_odd = |letter: char| letter.is_control() || "\"\\:".contains(letter);
        let is_name =
            |name: &str| !matches!(name.trim_end_matches(['.', ' ']).to_lowercase().as_str(), "" | ".git" | "git~1");
        !path.contains(is_odd)
            && path.split('/').all(is_name)
            && !path.match_indices('/').any(|(end, _)| self.has(&path[..end]))
            && !self.has_folder(path)
            && self.0.get(path).is_none_or(|mode| FILE_MODES.contains(&mode.as_str()))
    }
}

impl Versions {
    /// A commit and a file are given by their places in the lists that were asked for.
    pub(super) fn hash(&self, commit: usize, file: usize) -> Option<&str> {
        self.hashes.get(commit * self.files + file)?.as_deref()
    }

    /// None also for a file that is large or no text.
    pub(super) fn text(&self, commit: usize, file: usize) -> Option<&str> {
        self.texts.get(self.hash(commit, file)?).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_from_a_log_stays_inside_the_checkout() {
        let entries = [("src/a.py", PLAIN_MODE), ("link", "120000"), ("vendor", "160000")];
        let tree = Tree(entries.map(|(path, mode)| (path.to_owned(), mode.to_owned())).into());
        assert!(["src/a.py", "src/new file.py", ".github/ci.yml"].into_iter().all(|path| tree.can_hold(path)));
        for path in ["../a", "/a", "a/../b", "./a", ".Git/config", "a\nD b", "a\"", "src", "link", "link/a", "vendor/a"]
        {
            assert!(!tree.can_hold(path), "{path}");
        }
    }
}
