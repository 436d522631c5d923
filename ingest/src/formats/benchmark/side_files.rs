//! The files that a benchmark harness keeps beside results and trajectories.
//!
//! Among them are the agent's own logs, from which a trial's trajectory is made. They are read where
//! there is no trajectory, as after a crash, and tied to the trial in case one comes later.

use std::io::Read;
use std::path::Path;

use memchr::memmem;
use tracewheel_store::Channel;

use super::harbor::{trial_above, trial_head};
use super::{ATIF, HARBOR_RESULT};
use crate::Logs;
use crate::formats::paths::{entries, folder, is_database, name, stem};
use crate::mask::mask_in_place;
use crate::read::open;

const OF_SWE_BENCH: [&str; 9] = [
    "all_preds.jsonl",
    "eval.sh",
    "minisweagent.log",
    "patch.diff",
    "preds.json",
    "results_summary.csv",
    "results_summary.json",
    "run_instance.log",
    "test_output.txt",
];
/// In the folder of a Harbor job, or of a trial.
const OF_HARBOR: [&str; 6] = ["config.json", "exception.txt", "job.log", "lock.json", "result.json", "trial.log"];
const TRIAL_FOLDERS: [&str; 3] = ["agent", "artifacts", "verifier"];
const ATIF_VERSION: &str = "\"ATIF-v";
const GLANCE_BYTES: u64 = 4 << 10;

/// `root` is the path that was given. A side file, or a folder of them, is read if it is asked for itself.
pub(crate) fn is_side_file(path: &Path, root: &Path) -> bool {
    let (file, here) = (name(path), folder(path));
    let is_of_swe_bench =
        OF_SWE_BENCH.contains(&&*file) || (file.starts_with("exit_statuses") && file.ends_with(".yaml"));
    // Harbor's names are common ones, so they count only near a trial. The disk is read only after a name fits.
    let is_beside_trial = || match &*file {
        "result.json" => !is_trial(here) && is_job(here),
        file => OF_HARBOR.contains(&file) && (is_trial(here) || is_job(here)),
    };
    let is_repeated = |inner: &Path| name(inner) != "agent" || !may_be_own_log(path) || has_trajectory(inner);
    let is_inside_trial = || trial_folders(path).any(|inner| inner.starts_with(root) && is_repeated(inner));
    let is_trajectory = || file.contains(".json") && (stem(path) == "trajectory" || shows_early(path, ATIF_VERSION));
    path != root && (is_of_swe_bench || is_beside_trial() || (is_inside_trial() && !is_trajectory()))
}

/// Whether this is the `config.json` of a trial that has not written its result.
pub(crate) fn is_unfinished_trial(path: &Path) -> bool {
    let has_result = || entries(folder(path)).any(|file| name(&file).starts_with("result.json"));
    path.ends_with("config.json") && is_trial(folder(path)) && !has_result()
}

/// Notes on an agent's own logs which trial they are of.
pub(crate) fn tie_to_trial(path: &Path, logs: &mut Logs) {
    let Some(inner) = trial_folders(path).find(|inner| name(inner) == "agent") else { return };
    let place = trial_above(inner).0;
    let trial = trial_head(place);
    // Other folders have such names too, and their sessions are in no run.
    let mut run = trial.trial.run.filter(|_| is_trial(place));
    mask_in_place(&mut run);
    for head in logs.by_session.values_mut().map(|log| &mut log.head) {
        let is_harbors = [ATIF.name, HARBOR_RESULT.name].iter().any(|format| head.format.as_deref() == Some(*format));
        if !is_harbors && head.channel != Channel::Otlp {
            head.ties.insert(trial.id.clone());
            head.trial.run = run.clone().or(head.trial.run.take());
        }
    }
}

/// The folders above a file that are directly in a trial, or in one of its steps.
fn trial_folders(path: &Path) -> impl Iterator<Item = &Path> {
    let named = folder(path).ancestors().filter(|above| TRIAL_FOLDERS.contains(&&*name(above)));
    named.filter(|inner| is_named_as_trial(trial_above(inner).0) || is_trial(trial_above(inner).0))
}

/// The folder is also the agent's home, with its settings and credentials.
fn may_be_own_log(path: &Path) -> bool {
    let file = name(path);
    let is_document = file.contains(".json") && (file.contains("traj") || name(folder(path)) == "chats");
    is_document
        || file.contains(".jsonl")
        || file == "claude-code.txt"
        || (file.starts_with("opencode") && is_database(&file))
}

fn has_trajectory(agent: &Path) -> bool {
    let folders = [agent.to_owned(), agent.with_file_name("artifacts")];
    let mut files = folders.iter().flat_map(|inner| entries(inner));
    files.any(|file| name(&file).contains(".json") && shows_early(&file, ATIF_VERSION))
}

/// A trial has its `config.json` from the start, and its result at the end.
fn is_trial(folder: &Path) -> bool {
    ["result.json", "config.json"].iter().any(|file| shows_early(&folder.join(file), "\"trial_name\""))
}

/// Harbor ends the name with two underscores and seven random characters. While a job is being copied,
/// that can be all that shows an agent's own log to be a trial's, which its trajectory repeats.
fn is_named_as_trial(folder: &Path) -> bool {
    let is_random = |(_, end): (&str, &str)| end.len() == 7 && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name(folder).rsplit_once("__").is_some_and(is_random)
}

fn is_job(folder: &Path) -> bool {
    entries(folder).any(|entry| is_trial(&entry))
}

fn shows_early(path: &Path, words: &str) -> bool {
    let mut start = Vec::new();
    // Opening a pipe would wait for ever.
    path.is_file()
        && open(path).and_then(|file| file.take(GLANCE_BYTES).read_to_end(&mut start)).is_ok()
        && memmem::find(&start, words.as_bytes()).is_some()
}
