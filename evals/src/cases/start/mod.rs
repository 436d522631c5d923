//! Finds in a clone where a turn began, and what its work should have come to.
//!
//! ```text
//! touches ─▶ followed ─▶ search, over hints ─▶ the commit and the starting patch ─▶ reference
//! ```

mod file;
mod followed;
mod graph;
mod hints;
mod mirror;
mod patches;
mod reference;
mod search;
mod touches;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Reading;
use super::candidate::Candidate;
use super::replay::{Episode, Replay};
use crate::Result;
use crate::outcomes::name_in;
use crate::set::Case;
use mirror::Mirror;

/// Where to look for the commits that turns began at. A clone is only read.
#[derive(Clone, Debug, Default)]
pub struct Clones {
    /// Each is tried for every turn.
    pub given: Vec<PathBuf>,
    pub by_project: BTreeMap<String, PathBuf>,
    /// Whether a session's own working folder is tried. Its log names that, so a server must not.
    pub tries_working_folders: bool,
}

/// The clones of one command, each opened once.
pub(super) struct Starts<'a> {
    clones: &'a Clones,
    logged: Vec<&'a str>,
    /// None for a working folder that is no repository.
    mirrors: HashMap<PathBuf, Option<Mirror>>,
}

impl<'a> Starts<'a> {
    pub(super) fn new(clones: &'a Clones, replays: impl Iterator<Item = &'a Replay>) -> Result<Self> {
        let logged = replays.flat_map(Replay::commits).unique().collect_vec();
        let mut mirrors = HashMap::new();
        for folder in &clones.given {
            mirrors.insert(folder.clone(), Some(Mirror::open(folder, &logged)?));
        }
        Ok(Self { clones, logged, mirrors })
    }

    /// The case from the first clone that bears a start out. The inner error says why none did, if any was tried.
    pub(super) fn case(
        &mut self,
        episode: &Episode,
        candidate: Option<&Candidate>,
        reading: &dyn Reading,
    ) -> Result<Result<Case, Option<&'static str>>> {
        let (clones, project) = (self.clones, episode.replay.about("project"));
        let named = project.and_then(|project| clones.by_project.get(project)).map(PathBuf::as_path);
        let own = working_folder(episode.replay).filter(|_| clones.tries_working_folders);
        let folders = clones.given.iter().map(PathBuf::as_path).chain(named).chain(own).unique().collect_vec();
        let touches = if folders.is_empty() { Vec::new() } else { touches::touches(episode, reading) };
        let mut reason = None;
        for folder in folders {
            if !self.mirrors.contains_key(folder) {
                let opened = Mirror::open(folder, &self.logged);
                // A home folder kept in git is not the project of everything below it.
                let is_project = |mirror: &Mirror| Some(&mirror.folder) != std::env::home_dir().as_ref();
                let mirror = if Some(folder) == named { Some(opened?) } else { opened.ok().filter(is_project) };
                self.mirrors.insert(folder.to_owned(), mirror);
            }
            let Some(mirror) = &self.mirrors[folder] else { continue };
            let is_projects = [named, own].contains(&Some(folder)) || project.is_some_and(|it| is_named(mirror, it));
            let case = match search::search(episode, &touches, mirror, is_projects)? {
                Ok(found) => patches::case(episode, candidate, &found, mirror, reading)?,
                Err(why) => Err(why),
            };
            match case {
                Ok(case) => return Ok(Ok(case)),
                Err(why) => reason = reason.or(Some(why)),
            }
        }
        Ok(Err(reason))
    }
}

fn working_folder(replay: &Replay) -> Option<&Path> {
    // A log must not make this machine open a network share.
    let folder = Path::new(replay.about("cwd").filter(|cwd| !cwd.starts_with("//"))?);
    (replay.about("repository").is_some() && folder.is_absolute() && folder.is_dir()).then_some(folder)
}

fn is_named(mirror: &Mirror, project: &str) -> bool {
    let mut places = mirror.origin.as_deref().into_iter().chain(mirror.folder.to_str());
    places.any(|place| name_in(place).eq_ignore_ascii_case(project))
}
