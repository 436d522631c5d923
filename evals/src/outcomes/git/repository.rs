//! Runs git. On a user's repository only plumbing that reads is used, and hashes reach it on standard input.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use itertools::Itertools;

use crate::outcomes::sessions::is_hash;
use crate::{Error, Result};

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
/// A hook or an alias sets these, and they would outrank the folder that was named.
pub(crate) const OTHER_REPOSITORY: [&str; 5] =
    ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
/// With no context a patch survives a rebase, and with no prefixes it equals its revert's reverse.
const PATCHES: [&str; 9] =
    ["diff-tree", "--stdin", "--root", "-p", "-U0", "--no-prefix", "--full-index", "--no-ext-diff", "--no-textconv"];
/// Nobody writes a larger file by hand.
const LARGEST_BLOB: u64 = 16 << 20;

pub(crate) struct Repository<'a>(pub(crate) &'a Path);

impl Repository<'_> {
    fn failure(&self, reason: impl ToString) -> Error {
        Error::Git { place: self.0.display().to_string(), reason: reason.to_string() }
    }

    fn start(&self, arguments: &[&str], input: Stdio) -> Result<Child> {
        let mut git = Command::new("git");
        git.arg("-C").arg(self.0).args(arguments).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A partial clone would otherwise fetch what it lacks.
        git.env("GIT_NO_LAZY_FETCH", "1");
        for name in OTHER_REPOSITORY {
            git.env_remove(name);
        }
        git.spawn().map_err(|error| self.failure(format!("cannot run git: {error}")))
    }

    fn finish(&self, mut git: Child, input: &str) -> Result<String> {
        let pipe = git.stdin.take();
        let output = thread::scope(|scope| {
            // Git answers while it reads, so one thread would leave both pipes full. Its status tells of a failure.
            scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input.as_bytes())));
            git.wait_with_output()
        });
        match output.map_err(|error| self.failure(error))? {
            output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            output => Err(self.failure(String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    pub(crate) fn run(&self, arguments: &[&str], input: &str) -> Result<String> {
        self.finish(self.start(arguments, Stdio::piped())?, input)
    }

    pub(super) fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"], "")?.trim() == "true")
    }

    /// The top of the working tree, where paths are as commits have them. A bare clone has only its own folder.
    pub(super) fn top(&self) -> PathBuf {
        let top = self.run(&["rev-parse", "--show-toplevel"], "").unwrap_or_default();
        let top = Path::new(top.trim_end_matches(['\r', '\n']));
        if top.is_dir() { top.to_owned() } else { self.0.canonicalize().unwrap_or_else(|_| self.0.to_owned()) }
    }

    /// The address of the remote `origin`.
    pub(crate) fn origin(&self) -> Option<String> {
        Some(self.run(&["config", "--get", "remote.origin.url"], "").ok()?.trim().to_owned())
    }

    /// Its folder, and the addresses of its remotes.
    pub(super) fn addresses(&self) -> Vec<String> {
        // Git fails where it has none.
        let remotes = self.run(&["config", "--get-regexp", r"^remote\..*\.url$"], "").unwrap_or_default();
        let remotes = remotes.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned()));
        remotes.chain([self.0.display().to_string()]).collect()
    }

    /// The paths that cannot be committed, since the working tree's rules ignore them or they lie behind a link.
    pub(crate) fn ignored(&self, paths: &[&str]) -> HashSet<String> {
        let arguments = ["-c", "core.fsmonitor=false", "check-ignore", "--no-index", "-z", "--stdin"];
        // One path behind a link would make git refuse them all.
        let is_linked = |path: &&str| path.match_indices('/').any(|(end, _)| self.0.join(&path[..end]).is_symlink());
        let (linked, plain): (Vec<&str>, Vec<&str>) = paths.iter().copied().partition(is_linked);
        let input = plain.iter().map(|path| format!("./{path}\0")).join("");
        // Git fails where it ignores none of them, and in a bare clone.
        let found = self.run(&arguments, &input).unwrap_or_default();
        found.split('\0').filter_map(|path| path.strip_prefix("./")).chain(linked).map(str::to_owned).collect()
    }

    /// Hands over the name and text of each blob as it arrives, unless the clone lacks it or it is too large.
    /// Git adds a line end to each text.
    pub(crate) fn read_blobs(&self, names: &[&str], take: impl FnMut(&str, &str)) -> Result<()> {
        let input: String = names.iter().flat_map(|&name| [name, "\n"]).collect();
        let mut git = self.start(&["cat-file", "--batch", "--buffer"], Stdio::piped())?;
        let pipe = git.stdout.take().ok_or_else(|| self.failure(io::ErrorKind::BrokenPipe))?;
        thread::scope(|scope| {
            let written = scope.spawn(|| self.finish(git, &input));
            let read = each_blob(BufReader::new(pipe), take).map_err(|error| self.failure(error));
            written.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
        })
    }

    /// The whole hash of each name that stands for one commit.
    pub(crate) fn resolve<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<Option<String>>> {
        let input: String = names.map(|name| format!("{name}^{{commit}}\n")).collect();
        let output = self.run(&["cat-file", "--batch-check=%(objectname) %(objecttype)"], &input)?;
        Ok(output.lines().map(|line| line.strip_suffix(" commit").map(str::to_owned)).collect())
    }

    /// Each hash from a log that the clone has, with the whole hash. A ref of the same name does not count.
    pub(crate) fn resolve_logged<'a>(&self, logged: impl Iterator<Item = &'a str>) -> Result<Vec<(&'a str, String)>> {
        let logged = logged.filter(|hash| is_hash(hash)).unique().collect_vec();
        let resolved = logged.iter().zip(self.resolve(logged.iter().copied())?);
        Ok(resolved.filter_map(|(&short, whole)| Some((short, whole.filter(|it| it.starts_with(short))?))).collect())
    }

    /// The main branch's name and its tip. Of a local branch and its copy from `origin`, the local one counts
    /// only if it holds all of the other.
    pub(crate) fn main_branch(&self, given: Option<&str>) -> Result<(String, String)> {
        let default = self.run(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"], "").unwrap_or_default();
        let usual = default.trim().strip_prefix("refs/remotes/origin/").into_iter().chain(USUAL_BRANCHES);
        let names: Vec<&str> = given.map_or_else(|| usual.collect(), |name| vec![name]);
        for name in &names {
            let remote = format!("origin/{name}");
            match &self.resolve([*name, &remote].into_iter())?[..] {
                [Some(local), Some(tip)] if self.run(&["merge-base", "--is-ancestor", tip, local], "").is_err() => {
                    return Ok((remote, tip.clone()));
                }
                [Some(tip), _] => return Ok(((*name).to_owned(), tip.clone())),
                [None, Some(tip)] => return Ok((remote, tip.clone())),
                _ => {}
            }
        }
        Err(self.failure(format!("it has no branch named {}; name the main one with --branch", names.join(" or "))))
    }

    /// Pairs of a patch's id and its commit. An input line is a commit, or a commit and the base to
    /// compare it with. Patches stream from one process to the next, and are never held.
    pub(super) fn patch_ids(&self, input: &str, is_reversed: bool) -> Result<Vec<(String, String)>> {
        let arguments: Vec<&str> = PATCHES.into_iter().chain(is_reversed.then_some("-R")).collect();
        let mut patches = self.start(&arguments, Stdio::piped())?;
        let pipe = patches.stdout.take().ok_or_else(|| self.failure(io::ErrorKind::BrokenPipe))?;
        let ids = self.start(&["patch-id", "--stable"], pipe.into())?;
        let output = thread::scope(|scope| {
            let written = scope.spawn(|| self.finish(patches, input));
            let output = self.finish(ids, "");
            written.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(output)
        })?;
        let pairs = output.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(id, commit)| (id.to_owned(), commit.to_owned())).collect())
    }
}

/// A repository's name, which is the end of its address or folder.
pub(crate) fn name_in(address: &str) -> &str {
    address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', '\\', ':']).next().unwrap_or_default()
}

/// Reads what `git cat-file --batch` prints: a line with the name, type and size, then the content and a line end.
fn each_blob(mut output: impl BufRead, mut take: impl FnMut(&str, &str)) -> io::Result<()> {
    let (mut header, mut content) = (String::new(), Vec::new());
    while output.read_line(&mut header)? > 0 {
        let mut words = header.split_whitespace();
        if let (Some(name), Some(Ok(size))) = (words.next(), words.nth(1).map(str::parse::<u64>)) {
            let mut blob = output.by_ref().take(size.saturating_add(1));
            if size > LARGEST_BLOB {
                io::copy(&mut blob, &mut io::sink())?;
            } else {
                content.clear();
                blob.read_to_end(&mut content)?;
                take(name, &String::from_utf8_lossy(&content));
            }
        }
        header.clear();
    }
    Ok(())
}
