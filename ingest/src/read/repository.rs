//! Asks git which repository a working folder belongs to, and which commit it stood at, for logs that do not say.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use tracewheel_store::Time;

use super::reflog::Reflog;
use crate::HashMap;
use crate::evidence::{Body, Record};

const LARGEST_REFLOG_BYTES: u64 = 64 << 20;

/// What is known of each working folder. None for one that is no checkout on this machine.
#[derive(Default)]
pub(super) struct Repositories(Mutex<HashMap<String, Option<Checkout>>>);

struct Checkout {
    repository: String,
    reflog_file: PathBuf,
    /// The reflog is kept with the size and time that its file had, since a watcher outlives many commits.
    reflog: Option<((u64, SystemTime), Reflog)>,
}

impl Repositories {
    fn with<T>(&self, cwd: &str, ask: impl FnOnce(&mut Checkout) -> Option<T>) -> Option<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(cwd.to_owned()).or_insert_with(|| Checkout::find(cwd)).as_mut().and_then(ask)
    }

    /// The remote's address, else the main checkout's folder. None unless the folder is on this machine.
    pub(super) fn of(&self, cwd: &str) -> Option<String> {
        self.with(cwd, |checkout| Some(checkout.repository.clone()))
    }

    /// For each prompt at whose time the reflog shows a commit: that time, since when HEAD stood there, and the commit.
    pub(super) fn standings(&self, cwd: &str, records: &[Record]) -> BTreeSet<(Time, Time, String)> {
        let standings = self.with(cwd, |checkout| {
            let reflog = checkout.reflog(cwd)?;
            let prompts = records.iter().filter(|record| matches!(record.body, Body::Prompt(_)));
            let standing = |at| reflog.standing(at).map(|(since, commit)| (at, since, commit.to_owned()));
            Some(prompts.filter_map(|prompt| prompt.mark.at).filter_map(standing).collect())
        });
        standings.unwrap_or_default()
    }
}

impl Checkout {
    fn find(cwd: &str) -> Option<Self> {
        // A log must not make this machine open a network share.
        if cwd.starts_with("//") || !Path::new(cwd).is_absolute() || !Path::new(cwd).is_dir() {
            return None;
        }
        let places = git(cwd, &["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "logs/HEAD"])?;
        let (git_folder, reflog_file) = places.split_once('\n')?;
        let repository = git(cwd, &["config", "--local", "--get", "remote.origin.url"])
            .unwrap_or_else(|| git_folder.trim_end_matches("/.git").to_owned());
        Some(Self { repository, reflog_file: reflog_file.into(), reflog: None })
    }

    /// The file itself is read, since `git reflog` leaves out where each move began.
    fn reflog(&mut self, cwd: &str) -> Option<&Reflog> {
        let file = self.reflog_file.metadata().ok();
        let file = file.filter(|file| file.is_file() && file.len() <= LARGEST_REFLOG_BYTES)?;
        let version = (file.len(), file.modified().ok()?);
        if self.reflog.as_ref().is_none_or(|(read, _)| *read != version) {
            let bytes = fs::read(&self.reflog_file).ok()?;
            let head = git(cwd, &["rev-parse", "--quiet", "--verify", "HEAD"]).unwrap_or_default();
            self.reflog = Some((version, Reflog::parse(&String::from_utf8_lossy(&bytes), head)));
        }
        self.reflog.as_ref().map(|(_, reflog)| reflog)
    }
}

fn git(cwd: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command.args(["-C", cwd]).args(arguments).env_remove("GIT_DIR").env_remove("GIT_COMMON_DIR").stdin(Stdio::null());
    // A home folder kept in git is not the project of everything below it.
    command.envs(dirs::home_dir().map(|home| ("GIT_CEILING_DIRECTORIES", home)));
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
