//! A Harbor job's layout, `<job>/<trial>/result.json`, and the result of one trial.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::Channel;

use crate::evidence::{Head, Trial, Verdict};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::json::rfc3339;
use crate::formats::loose::owned;
use crate::formats::paths::{folder, name, stem};
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::Collector;

pub(crate) static HARBOR_RESULT: Format = Format {
    name: "Harbor trial result",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        tokens: Tokens::Never,
        times: Times::Partly,
        ..Holds::real("Anything but the trial and its outcome; the rest is in its trajectory")
    },
    recognises: |shape, _| !shape.is_array && shape.has("trial_name") && shape.has("task_name"),
    adapter: Adapter::Document(read),
};

/// The length of the random ending that Harbor gives a trial's name, after `__`.
const RANDOM_LETTERS: usize = 7;

#[derive(Default, Deserialize)]
#[serde(default)]
struct TrialResult {
    task_name: String,
    trial_name: String,
    /// The dataset. Null for tasks from a local folder.
    source: Option<String>,
    config: Value,
    agent_info: Value,
    verifier_result: Option<Verified>,
    exception_info: Value,
    started_at: Option<String>,
    finished_at: Option<String>,
}

#[derive(Deserialize)]
struct Verified {
    rewards: Option<BTreeMap<String, Value>>,
}

/// What the folder of a trial says of it. The run is named after the job's folder, since a job's id
/// is not in its trajectories.
pub(super) fn trial_head(trial: &Path) -> Head {
    let (job, trial) = (name(folder(trial)), name(trial));
    let is_random = |ending: &str| {
        ending.len() == RANDOM_LETTERS
            && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && ending.bytes().any(|byte| byte.is_ascii_uppercase())
    };
    // A name that Harbor gave is unique by itself, so the trial stays the same if its job is renamed.
    let is_unique = trial.rsplit_once("__").is_some_and(|(_, ending)| is_random(ending));
    Head {
        id: if is_unique { format!("harbor:{trial}") } else { format!("harbor:{job}/{trial}") },
        trial: Trial { run: Some(job.into_owned()).filter(|job| !job.is_empty()), ..Trial::default() },
        ..Head::default()
    }
}

/// The trial that a folder such as `agent` belongs to, and the step in a trial of several steps.
pub(super) fn trial_above(inner: &Path) -> (&Path, Option<String>) {
    let above = folder(inner);
    if name(folder(above)) == "steps" { (folder(folder(above)), Some(name(above).into_owned())) } else { (above, None) }
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let result: TrialResult = serde_json::from_str(text)?;
    // Results that were gathered into one folder are still a trial each.
    let head = match &*stem(path) {
        "result" => trial_head(folder(path)),
        _ => trial_head(&folder(path).join(&result.trial_name)),
    };
    let (dataset, case) = match (result.task_name.split_once('/'), result.source.as_deref()) {
        (Some((prefix, case)), source) if source.is_none_or(|source| source == prefix) => (Some(prefix), case),
        (_, source) => (source, &*result.task_name),
    };
    let (info, configured) = (&result.agent_info, &result.config["agent"]);
    let tags = [
        ("effort", &configured["kwargs"]["reasoning_effort"]),
        ("exception", &result.exception_info["exception_type"]),
    ];
    out.thread(Head {
        agent: owned(&info["name"]),
        agent_version: owned(&info["version"]),
        model: owned(&info["model_info"]["name"]).or_else(|| owned(&configured["model_name"])),
        started_at: result.started_at.as_deref().and_then(rfc3339),
        tags: tags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), owned(value)?))).collect(),
        trial: Trial {
            dataset: dataset.map(str::to_owned),
            case: Some(case.to_owned()),
            name: Some(result.trial_name.clone()),
            ..head.trial
        },
        verdict: Some(result.verdict()),
        ..head
    });
    Ok(())
}

impl TrialResult {
    /// Only the reward decides: a trial can raise an exception, such as a timeout, and still pass.
    fn verdict(&self) -> Verdict {
        let rewards = self.verifier_result.as_ref().and_then(|verified| verified.rewards.as_ref());
        let rewards = rewards.filter(|rewards| !rewards.is_empty());
        let reward = rewards.and_then(|all| all.get("reward").or(all.values().next().filter(|_| all.len() == 1)));
        let score = reward.and_then(Value::as_f64);
        // Harbor's own mean counts a trial that ended without a reward as 0.
        let was_due = self.finished_at.is_some() && self.config["verifier"]["disable"] != true;
        let passed = score.map(|score| score >= 1.0).or((rewards.is_none() && was_due).then_some(false));
        Verdict { at: self.finished_at.as_deref().and_then(rfc3339), passed, score }
    }
}
