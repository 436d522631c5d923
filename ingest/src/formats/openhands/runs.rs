//! A benchmark's `output.jsonl`, which has a whole conversation on each line. The run is named after its folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::MessageRole;

use super::conversation::Conversation;
use super::events;
use super::spending::Spending;
use super::wire::{AGENT, Event, owned};
use crate::evidence::{Head, LOCAL_KEY, Trial, Verdict};
use crate::formats::benchmark::Resolved;
use crate::formats::field::Field;
use crate::formats::paths::{folder, name};
use crate::formats::{LineAdapter, Unreadable};
use crate::read::{Collector, read_partner};

pub(super) const OUTPUT: &str = "output.jsonl";
/// How the names start of the files that repeat its runs, or their patches.
pub(super) const REPEATS: [&str; 2] = ["output.critic_attempt_", "output.swebench"];
/// What else a run's folder holds. The folders repeat its conversations and verdicts in other formats.
#[rustfmt::skip]
const BESIDE_OUTPUT: &[&str] = &[
    "conversations", "eval_outputs", "infer_logs", "llm_completions", "logs", "cost_report.jsonl", "ERROR_LOGS.txt",
    "metadata.json",
];

/// These are common names, so they count only where the harness's own settings lie beside them.
pub(super) fn is_side_entry(path: &Path, file: &str) -> bool {
    let names_run =
        || read_partner(&path.with_file_name("metadata.json"), |text| Ok(text.contains("\"eval_output_dir\"")));
    BESIDE_OUTPUT.contains(&file) && path.with_file_name(OUTPUT).is_file() && matches!(names_run(), Ok(Some(true)))
}

pub(super) fn reports(output: &Path) -> Vec<PathBuf> {
    vec![output.with_file_name("output.report.json"), output.with_file_name("report.json")]
}

pub(super) struct Output {
    run: Option<String>,
    /// The reports that have not been read yet.
    reports: Vec<PathBuf>,
    resolved: Option<Resolved>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Run<'a> {
    instance_id: Value,
    attempt: Value,
    instruction: Value,
    history: Option<Vec<&'a RawValue>>,
    metadata: Value,
    metrics: Value,
    test_result: Value,
    report: Value,
    error: Value,
    instance: Value,
}

impl Output {
    pub(super) fn at(path: &Path) -> Self {
        let run = Some(name(folder(path)).into_owned()).filter(|run| !run.is_empty());
        Self { run, reports: if name(path) == OUTPUT { reports(path) } else { Vec::new() }, resolved: None }
    }

    fn head(&self, run: &Run, case: String, first: Option<&Event>) -> Head {
        let (about, instance) = (&run.metadata, &run.instance);
        let passed = || self.resolved.as_ref()?.has_passed(&case).map(f64::from);
        let score = run.score().or_else(passed);
        // An instance can be run again in the same folder, and one that crashed has no events.
        let origin = first.map(Event::key).or_else(|| self.run.clone()).unwrap_or_default();
        let head = Head::new(AGENT, &format!("{:016x}", crate::hash_all([case.as_str(), origin.as_str()])));
        Head {
            native_id: Some(case.clone()),
            model: owned(&about["llm"]["model"]).or_else(|| owned(&about["llm_config"]["model"])),
            agent_version: owned(&about["openhands_sdk_version"]),
            repository: owned(&instance["repo"]),
            commit: owned(&instance["base_commit"]),
            trial: Trial {
                run: self.run.clone(),
                dataset: owned(&about["dataset"]),
                case: Some(case),
                name: Some(run.attempt.as_u64().unwrap_or(1).to_string()),
            },
            verdict: Some(Verdict { at: None, passed: score.map(|score| score >= 1.0), score }),
            ..head
        }
    }
}

impl LineAdapter for Output {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        if !self.reports.is_empty() {
            self.resolved = Resolved::read(&std::mem::take(&mut self.reports), out);
        }
        let run: Run = serde_json::from_str(line)?;
        let case = String::from_json(run.instance_id.clone());
        let case = case.ok_or_else(|| Unreadable::Bad("the run has no `instance_id`".into()))?;
        let all = run.events(out);
        let mut conversation = Conversation::new(out.thread(self.head(&run, case, all.first())));
        conversation.task = owned(&run.instruction);
        // The events of 0.x have their own tokens.
        if all.iter().any(|event| event.kind.is_some()) {
            conversation.spending = Spending::of(run.metrics["token_usages"].as_array().into_iter().flatten(), &all);
        }

        out.restart_marks(0);
        for event in &all {
            events::state(event, &mut conversation, out).unwrap_or_else(|unreadable| out.skip_unreadable(&unreadable));
        }
        conversation.unnamed_responses(usize::MAX, None, out);
        let (mark, error) = (out.mark(None), run.error.as_str().unwrap_or_default());
        out.message(conversation.thread, mark, format!("{LOCAL_KEY}error"), MessageRole::System, error);
        Ok(())
    }
}

impl Run<'_> {
    /// The oldest versions list pairs of an action and its observation.
    fn events(&self, out: &mut Collector) -> Vec<Event> {
        let parsed = self.history.iter().flatten().map(|raw| match raw.get() {
            pair if pair.starts_with('[') => serde_json::from_str::<Vec<Event>>(pair),
            one => serde_json::from_str::<Event>(one).map(|event| vec![event]),
        });
        parsed.filter_map(|events| events.map_err(|error| out.skip_unreadable(&error.into())).ok()).flatten().collect()
    }

    /// Each benchmark has a field of its own for it, and most runs have only a patch.
    fn score(&self) -> Option<f64> {
        let result = &self.test_result;
        let flags = [&self.report["resolved"], &result["report"]["resolved"], &result["resolved"], &result["score"]];
        flags.into_iter().find_map(Value::as_bool).map(f64::from).or_else(|| {
            let points = &result["final_score"];
            Some(points["result"].as_f64()? / points["total"].as_f64().filter(|total| *total > 0.0)?)
                .filter(|share| share.is_finite())
        })
    }
}
