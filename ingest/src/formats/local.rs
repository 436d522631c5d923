//! Which agents have logs on this machine, and what decides where they are sought.

use std::path::PathBuf;

use itertools::Itertools;

use super::agent::Agent;
use super::{AGENTS, editors};
use crate::{LogFile, discover};

pub struct LocalAgent {
    /// Agents that share an adapter are named together.
    pub name: String,
    /// Those that exist.
    pub folders: Vec<PathBuf>,
    /// The files that an ingest would open. None has been opened.
    pub files: usize,
    pub bytes: u64,
}

/// The agents whose folders hold any file to read, the largest first.
pub fn local_agents() -> Vec<LocalAgent> {
    let found = AGENTS.iter().copied().filter_map(local_agent);
    found.sorted_by_key(|agent| std::cmp::Reverse(agent.bytes)).collect()
}

fn local_agent(agent: &Agent) -> Option<LocalAgent> {
    let folders = (agent.folders)().into_iter().filter(|folder| folder.exists()).collect_vec();
    let files = discover(&folders).ok()?.files;
    let name = agent.places.iter().map(|place| place.agent).join(" or ");
    (!files.is_empty()).then(|| LocalAgent { name, folders, files: files.len(), bytes: LogFile::bytes_of(&files) })
}

/// The environment variables that move an agent's folders.
pub fn agent_variables() -> Vec<&'static str> {
    let declared = AGENTS.iter().flat_map(|agent| agent.places).flat_map(|place| place.variables);
    declared.copied().chain(editors::VARIABLES).sorted().dedup().collect()
}
