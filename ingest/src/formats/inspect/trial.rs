//! A sample's place in its run, its task and its verdict.

use serde_json::Value;
use tracewheel_store::Time;

use super::transcript::Transcript;
use super::wire::{Message, Sample};
use crate::evidence::{Head, LOCAL_KEY, PromptKind, Trial, Verdict};
use crate::formats::Unreadable;
use crate::formats::field::Field;
use crate::formats::json::{Shape, Str, parse, rfc3339};
use crate::formats::loose::{list, owned};
use crate::read::Collector;

const AGENT: &str = "inspect";
const KNOWN_VERSION: u64 = 2;
/// How much of a task's random id is in the name of its run.
const ID_LETTERS: usize = 8;
/// The scores that are words, as Inspect's own metrics count them.
#[rustfmt::skip]
const GRADES: [(&str, f64); 8] = [
    ("c", 1.0), ("p", 0.5), ("i", 0.0), ("n", 0.0), ("yes", 1.0), ("no", 0.0), ("true", 1.0), ("false", 0.0),
];

/// What a log's header says of all its samples.
pub(super) struct Eval {
    /// A retry writes a new log under the same id.
    task_id: String,
    run: String,
    dataset: String,
    model: Option<String>,
    version: Option<String>,
    /// Their names, in the task's order. Older logs list none.
    scorers: Vec<String>,
}

impl Eval {
    pub(super) fn of(version: Option<u64>, eval: &Value) -> Result<Self, Unreadable> {
        Unreadable::if_newer(version, KNOWN_VERSION)?;
        let task = owned(&eval["task"]).ok_or_else(|| Unreadable::Bad("the header names no `eval.task`".into()))?;
        let (task_id, model) = (owned(&eval["task_id"]).or_else(|| owned(&eval["run_id"])), owned(&eval["model"]));
        let task_id = task_id.unwrap_or_default();
        let names = [Some(task.as_str()), model.as_deref(), Some(&task_id[..task_id.floor_char_boundary(ID_LETTERS)])];
        let run = names.into_iter().flatten().filter_map(|name| name.rsplit('/').next()).collect::<Vec<_>>().join("-");
        let dataset = owned(&eval["dataset"]["name"]).unwrap_or(task);
        let scorers = list(&eval["scorers"]).iter().filter_map(|scorer| owned(&scorer["name"])).collect();
        Ok(Self { task_id, run, dataset, model, version: owned(&eval["packages"]["inspect_ai"]), scorers })
    }

    pub(super) fn state_sample(&self, text: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let sample: Sample = serde_json::from_str(text)?;
        let case = String::from_json(sample.id.clone());
        let case = case.ok_or_else(|| Unreadable::Bad("the sample has no `id`".into()))?;
        let first = parse::<Shape>(sample.events.first().copied()).unwrap_or_default();
        let started_at = first.get::<Str>("timestamp").as_deref().and_then(rfc3339);
        let thread = out.thread(self.head(&sample, case, started_at));

        // Samples run side by side.
        out.restart_marks(0);
        let mark = out.mark(started_at);
        out.prompt(thread, mark, format!("{LOCAL_KEY}task"), PromptKind::Typed, task(&sample).as_deref());
        let scored_at = Transcript::state(&sample, thread, out);
        let verdict = Some(verdict(&sample, &self.scorers, scored_at));
        if verdict > out.head(thread).verdict {
            out.head(thread).verdict = verdict;
        }
        Ok(())
    }

    fn head(&self, sample: &Sample, case: String, started_at: Option<Time>) -> Head {
        let epoch = String::from_json(sample.epoch.clone()).unwrap_or_else(|| "1".to_owned());
        // A retry copies the samples that were done, and starts the others anew under their old names.
        let start = started_at.map(|at| at.0.to_string()).unwrap_or_default();
        let hash = crate::hash_all([&self.task_id, &case, &epoch, &start].map(String::as_str));
        let head = Head::new(AGENT, &format!("{hash:016x}"));
        let about = |names: [&str; 2]| names.iter().find_map(|name| sample.metadata.as_ref()?.get::<String>(name));
        let stop = sample.limit["type"].as_str().map(|kind| format!("{kind}_limit"));
        let stop = stop.or_else(|| sample.error.map(|_| "error".to_owned()));
        Head {
            native_id: sample.uuid.clone().or_else(|| head.native_id.clone()),
            model: self.model.clone(),
            agent_version: self.version.clone(),
            // The first names are those of an exported eval set, and the second are SWE-bench's.
            repository: about(["repository", "repo"]),
            commit: about(["commit", "base_commit"]),
            started_at,
            tags: stop.map(|why| ("exit_status".to_owned(), why)).into_iter().collect(),
            trial: Trial {
                run: Some(self.run.clone()),
                dataset: Some(self.dataset.clone()),
                case: Some(case),
                name: Some(epoch),
            },
            ..head
        }
    }
}

/// A solver can rewrite the input, so the message that the model got comes first.
fn task(sample: &Sample) -> Option<String> {
    let given = sample.messages.iter().filter_map(|raw| parse::<Message>(Some(*raw))).filter(Message::is_input);
    let mut all = parse::<Vec<Message>>(sample.input).into_iter().flatten().chain(given);
    let last = all.rfind(|message| &*message.role == "user");
    last.map(|message| sample.text(&message.content)).or_else(|| parse(sample.input))
}

/// The first scorer decides, as it gives the figure that Inspect reports first.
fn verdict(sample: &Sample, scorers: &[String], scored_at: Option<Time>) -> Verdict {
    if let Some(at) = sample.invalidation["timestamp"].as_str() {
        return Verdict { at: rfc3339(at), ..Verdict::default() };
    }
    // A scorer can pass over a sample, and the next one must not decide in its place.
    let first = sample.scores.as_object().and_then(|scores| match scorers.first() {
        Some(first) if scorers.iter().any(|name| scores.contains_key(name)) => scores.get(first),
        _ => scores.values().next(),
    });
    let score = first.and_then(|score| number(&score["value"]));
    Verdict { at: scored_at, passed: score.map(|score| score >= 1.0), score }
}

/// On any other scale than 0 to 1, the log does not say what passes, and a 1 can be the worst score of all.
pub(super) fn drop_verdicts_of_other_scales(out: &mut Collector) {
    let verdicts: Vec<&mut Verdict> = out.heads().filter_map(|head| head.verdict.as_mut()).collect();
    if verdicts.iter().filter_map(|verdict| verdict.score).any(|score| !(0.0..=1.0).contains(&score)) {
        for verdict in verdicts {
            verdict.passed = None;
        }
    }
}

fn number(score: &Value) -> Option<f64> {
    let grade = GRADES.iter().find(|(word, _)| score.as_str().is_some_and(|said| said.eq_ignore_ascii_case(word)));
    match score {
        Value::Bool(has_passed) => Some(f64::from(*has_passed)),
        Value::Object(parts) if parts.len() == 1 => number(parts.values().next()?),
        _ => grade.map(|(_, worth)| *worth).or_else(|| f64::from_json(score.clone())),
    }
}
