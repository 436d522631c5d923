//! A SWE-bench run's layout, and the `report.json` of one instance.
//!
//! ```text
//! <run>/[trajs/]<instance>/<instance>.traj.json
//! <run>/[logs/]<instance>/report.json
//! logs/run_evaluation/<run>/<model>/<instance>/report.json
//! ```

use std::path::Path;

use tracewheel_store::Channel;

use crate::evidence::{Head, Trial, Verdict};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::json::Shape;
use crate::formats::paths::{folder, name, stem};
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::read::Collector;

pub(crate) static SWE_BENCH_REPORT: Format = Format {
    name: "SWE-bench report",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        tokens: Tokens::Never,
        model: false,
        times: Times::Never,
        ..Holds::real("Anything but the trial and its outcome; the rest is in its trajectory")
    },
    recognises: |shape, path| resolved(shape, path).is_some(),
    adapter: Adapter::Document(read),
};

/// No file says which of SWE-bench's sets was run, and an instance is the same in all of them.
const DATASET: &str = "swe-bench";
/// Folders that sort the files of a run.
const INSIDE_A_RUN: [&str; 3] = ["trajs", "trajectories", "logs"];

/// What the place of one of an instance's files says of the trial.
pub(crate) fn instance_head(instance: &str, file: &Path) -> Head {
    let folders: Vec<_> = file.ancestors().skip(1).map(name).skip_while(|name| name == instance).collect();
    let run = match &folders[..] {
        [_model, run, harness, ..] if harness == "run_evaluation" => Some(run),
        _ => folders.iter().find(|name| !INSIDE_A_RUN.contains(&&***name)),
    };
    let run = run.map(|run| run.to_string()).filter(|run| !run.is_empty());
    // <owner>__<repository>-<pull request>
    let repository = instance.rsplit_once('-').and_then(|(repository, _)| repository.split_once("__"));
    Head {
        id: format!("{DATASET}:{}/{instance}", run.as_deref().unwrap_or_default()),
        native_id: Some(instance.to_owned()),
        repository: repository.map(|(owner, name)| format!("{owner}/{name}")),
        trial: Trial { run, dataset: Some(DATASET.into()), case: Some(instance.to_owned()), name: Some("1".into()) },
        ..Head::default()
    }
}

/// The harness wraps a report in its instance's id. Published runs often do not.
fn resolved(shape: &Shape, path: &Path) -> Option<bool> {
    let wrapped = shape.get::<Shape>(&name(folder(path)));
    let report = wrapped.as_ref().unwrap_or(shape);
    report.get("resolved").filter(|_| !shape.is_array && (report.has("patch_exists") || report.has("tests_status")))
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    if stem(path) != "report" {
        return Err(Unreadable::Bad("a SWE-bench report must be at `<instance>/report.json`".into()));
    }
    let passed = resolved(&serde_json::from_str(text)?, path);
    let verdict = Verdict { at: None, passed, score: passed.map(f64::from) };
    out.thread(Head { verdict: Some(verdict), ..instance_head(&name(folder(path)), path) });
    Ok(())
}
