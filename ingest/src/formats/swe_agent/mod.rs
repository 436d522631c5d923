//! SWE-agent's `.traj`, which has no times, no exit codes, and tokens only as a total.
//!
//! ```text
//! <run>/[trajs/][<instance>/]<instance>.traj
//! <run>/[results/]results.json
//! ```

mod commands;
mod endings;
mod steps;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use tracewheel_store::{Channel, SessionRole};

use self::steps::Attempt;
use super::agent::Agent;
use super::benchmark::{Resolved, instance_head};
use super::holds::{Holds, Times, Tokens};
use super::json::Shape;
use super::loose::{owned, structure_of};
use super::paths::{folder, name};
use super::{Adapter, Format, Shows, Unreadable};
use crate::evidence::{Head, Verdict};
use crate::read::Collector;

const AGENT: &str = "swe-agent";
const ENDINGS: [&str; 3] = [".traj", ".traj.gz", ".traj.zst"];
/// How the other files in an instance's folder end.
const SIDE_ENDINGS: [&str; 6] = [".pred", ".patch", ".config.yaml", ".info.log", ".debug.log", ".trace.log"];
const OF_A_RUN: [&str; 3] = ["run_batch.log", "run_batch.config.yaml", "run_batch_exit_statuses.yaml"];

pub(super) static DECLARED: Agent = Agent {
    partners: |path, [file, ..]| instance_of(file).map(|instance| result_files(instance, path)).unwrap_or_default(),
    is_companion: |file, instance| {
        OF_A_RUN.contains(&file) || file.strip_prefix(instance).is_some_and(|ending| SIDE_ENDINGS.contains(&ending))
    },
    ..Agent::of(&[&TRAJECTORY])
};

static TRAJECTORY: Format = Format {
    name: "SWE-agent trajectory",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        tokens: Tokens::Totals,
        times: Times::Never,
        ..Holds::real(
            "Exit codes, so the failure rate is a lower bound; cache counts. 0.x has no model and no malformed \
            replies, and the tokens of 1.x are its own estimates",
        )
    },
    recognises: |shape, _| {
        let first_attempt = || Shape::of(shape.get::<&RawValue>("attempts")?.get());
        !shape.is_array && (is_attempt(shape) || first_attempt().is_some_and(|attempt| is_attempt(&attempt)))
    },
    adapter: Adapter::Document(read),
};

fn is_attempt(shape: &Shape) -> bool {
    ["trajectory", "history", "info"].iter().all(|field| shape.has(field))
}

fn instance_of(file: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| file.strip_suffix(ending))
}

fn result_files(instance: &str, path: &Path) -> Vec<PathBuf> {
    let mut run = folder(path);
    for inner in [instance, "trajs"] {
        if name(run) == inner {
            run = folder(run);
        }
    }
    vec![run.join("results.json"), run.join("results").join("results.json")]
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let whole: Attempt = serde_json::from_str(text)?;
    // An agent that tries several times repeats its best attempt at the top.
    let attempts = if whole.attempts.is_empty() { std::slice::from_ref(&whole) } else { whole.attempts.as_slice() };
    let file = name(path);
    let mut main = match instance_of(&file) {
        Some(instance) => trial_head(instance, path, out),
        // Under another name, only its task and first response tell it from others.
        None => Head::new(AGENT, &format!("{:016x}", attempts[0].opening_hash())),
    };
    let exit = whole.info["exit_status"].as_str().filter(|status| *status != "submitted");
    main.tags.extend(exit.map(|status| ("exit_status".to_owned(), status.to_owned())));

    for (number, attempt) in attempts.iter().enumerate() {
        // Each attempt starts from a fresh checkout, so its edits are no rework of those before.
        let head = if number == 0 {
            main.clone()
        } else {
            let (id, parent) = (format!("{}/{}", main.id, number + 1), Some(main.id.clone()));
            Head { id, parent, role: SessionRole::Subagent, ..Head::default() }
        };
        let config = structure_of(&attempt.replay_config);
        let thread = out.thread(Head {
            agent: Some(AGENT.to_owned()),
            agent_version: owned(&attempt.info["swe_agent_version"]),
            model: owned(&config["agent"]["model"]["name"]),
            commit: owned(&config["env"]["repo"]["base_commit"]).filter(|commit| commit != "HEAD"),
            ..head
        });
        attempt.state(thread, out);
    }
    // The file is written anew after each step.
    out.set_extent(attempts.iter().map(|attempt| attempt.trajectory.len() as u64).sum());
    Ok(())
}

fn trial_head(instance: &str, path: &Path, out: &mut Collector) -> Head {
    let mut head = instance_head(instance, path);
    // The agent also works on tasks of no benchmark, whose names do not end in a pull request's number.
    let is_numbered = instance.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u64>().is_ok());
    if !is_numbered || head.repository.is_none() {
        (head.trial.dataset, head.repository) = (None, None);
    }
    let passed = Resolved::read(&result_files(instance, path), out).and_then(|run| run.has_passed(instance));
    head.verdict = Some(Verdict { at: None, passed, score: passed.map(f64::from) });
    head
}
