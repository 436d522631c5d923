//! What a log's path says. No record of Kimi's names its session.

use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use serde::Deserialize;
use tracewheel_store::SessionRole;

use crate::evidence::Head;
use crate::formats::ids::is_uuid;
use crate::formats::side_sessions::below;
use crate::read::{Collector, read_partner};

pub(super) const CLI_AGENT: &str = "kimi-cli";

#[derive(Clone)]
pub(super) struct Place {
    session: String,
    pub(super) subagent: Option<String>,
    /// The number that a context file got when a compaction or a rewind replaced it.
    pub(super) rotation: Option<u32>,
    /// The session's folder, or in Kimi CLI's first layout its file.
    home: PathBuf,
}

/// What is read of `kimi.json`.
#[derive(Deserialize)]
struct Projects {
    #[serde(default)]
    work_dirs: Vec<Project>,
}

#[derive(Deserialize)]
struct Project {
    path: String,
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

impl Place {
    /// A file is named `<wire, context or the id>[_<kind of sub-agent>_<n>][_<rotation>].jsonl`.
    pub(super) fn of(path: &Path) -> Self {
        let stem = name(path).split('.').next().unwrap_or_default();
        let parts: Vec<&str> = stem.split('_').collect();
        let (base, added) = parts.split_first().map_or((stem, &[][..]), |(base, added)| (*base, added));
        let (mut subagent, rotation) = match added {
            [rotation] => (None, rotation.parse().ok()),
            [kind, number, rest @ ..] => (Some(format!("{kind}_{number}")), rest.first().and_then(|n| n.parse().ok())),
            [] => (None, None),
        };
        if is_uuid(base) {
            return Self { session: base.to_owned(), subagent, rotation, home: path.to_owned() };
        }
        let Some(mut home) = path.parent().filter(|_| matches!(base, "wire" | "context")) else {
            return Self { session: stem.to_owned(), subagent: None, rotation: None, home: path.to_owned() };
        };
        if let Some(all) = home.parent().filter(|all| matches!(name(all), "agents" | "subagents")) {
            subagent = (name(home) != "main").then(|| name(home).to_owned());
            home = all.parent().unwrap_or(all);
        }
        Self { session: own_id(name(home)).to_owned(), subagent, rotation, home: home.to_owned() }
    }

    /// The head of the main session, or of its sub-agent with this name.
    pub(super) fn head(&self, agent: &str, subagent: Option<&str>) -> Head {
        let main = Head::new(agent, &self.session);
        match subagent {
            Some(name) => Head { root: Some(main.id.clone()), ..below(&main, name, SessionRole::Subagent) },
            None => main,
        }
    }

    pub(super) fn state_file(&self) -> PathBuf {
        self.home.join("state.json")
    }

    /// Kimi CLI names a project's folder of sessions by a hash of its path, and lists the paths in `kimi.json`.
    /// That is no partner, as it changes with every session and would have them all read again.
    pub(super) fn listed_folder(&self, out: &mut Collector) -> Option<String> {
        let project = self.home.parent()?;
        let list = project.parent().filter(|all| name(all) == "sessions")?.with_file_name("kimi.json");
        let listed = read_partner(&list, |text| Ok(serde_json::from_str::<Projects>(text)?));
        let listed = listed.map_err(|unreadable| out.skip_unreadable(&unreadable)).ok().flatten()?;
        let mut paths = listed.work_dirs.into_iter().map(|listed| listed.path);
        paths.find(|path| name(project).ends_with(hex::encode(Md5::digest(path.as_bytes())).as_str()))
    }
}

/// Kimi Code's id without its prefix, as a UUID is what people search for.
pub(super) fn own_id(id: &str) -> &str {
    id.strip_prefix("session_").unwrap_or(id)
}
