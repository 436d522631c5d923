//! The routes of bad cases and the eval set. The set is the server's: no request names a file.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::block_in_place;
use tracewheel_engine::cases::{self, CASES_LISTED, CaseLabels, Choice, Clones, ExportOptions, Target};
use tracewheel_engine::set::{EvalSet, RemovedLine};
use tracewheel_engine::{ByRules, Engine, Record};

use super::asked::Kind::{Flag, Number, Text, Texts};
use super::asked::{Asked, Parameter, Reply, SLICE, download};
use super::route::Route;
use crate::error::Failure;

const MOST_IDS: usize = 200;
/// A case with its patches can be larger than any other request, and what was removed must fit.
const LINE_BYTES: usize = 32 << 20;
const FORMATS: &str = "`inspect`, `promptfoo`, `langfuse` or `csv`";
const JSON_LINES: &str = "application/x-ndjson";

pub(super) const BLIND: Parameter = Parameter("blind", Flag, "Include the blind cases.");
const CAUSE: Parameter = Parameter("cause", Text, "A cause, such as `bad_arguments`.");
const TO: Parameter = Parameter("to", Text, FORMATS);
const REMOVED: &[Parameter] = &[Parameter("ids", Texts, "Cases, or their turns.")];
const RESTORED: &[Parameter] = &[
    Parameter("number", Number, "The line's place in the file, as `/cases/remove` gave it in `summary.lines`."),
    Parameter("line", Text, "Its text, from there too."),
];
const LABELS: &[Parameter] = &[
    Parameter("ids", Texts, "Turns or sessions to add; cases, or their turns, to label."),
    CAUSE,
    Parameter("difficulty", Text, "`easy`, `medium`, `hard` or `adversarial`."),
    Parameter("task_type", Text, "The kind of work, such as `fix`."),
    Parameter("repository", Text, "A remote address or a folder."),
    Parameter("commit", Text, "Where the work starts."),
    Parameter("check", Text, "A command that exits with 0 when the work is right."),
    Parameter("expected", Text, "What a good result is."),
    Parameter("pitfalls", Texts, "Added to those that the case has."),
    Parameter("prompt", Text, "What the agent is asked."),
    Parameter("earlier_prompts", Texts, "What was said before it, oldest first."),
    Parameter("interface", Texts, "Signatures that the hidden tests need."),
    Parameter("split", Text, "`open` or `blind`, for a case that is in the set."),
    Parameter("start_patch", Text, "A git patch to apply on the commit first."),
    Parameter("reference_commit", Text, "The commit that holds the right result."),
    Parameter("reference_patch", Text, "A git patch from the start to the right result."),
    Parameter("tests", Texts, "The hidden test files."),
    Parameter("modules", Texts, "The parts of the code that the task is about."),
    Parameter("setup", Text, "A command that installs what the check needs."),
    Parameter("rubric", Text, "What the judge holds a trial to."),
    Parameter("flags", Texts, "Added to those that the case has."),
    Parameter("clear", Texts, "Fields to empty first."),
];

pub(super) fn all() -> Vec<Route> {
    let restoring = Route::post("/cases/restore", "Puts a removed case back, as it was.", RESTORED, restore);
    vec![
        Route::rows("/cases", "The turns most worth keeping.", &[&[CAUSE], SLICE], async |asked| {
            let cause = asked.parsed("cause", "a cause, such as `bad_arguments`")?;
            Ok(asked.engine.list_cases(&asked.slice(), cause, asked.rows_needed(CASES_LISTED)?).await?)
        }),
        Route::post("/cases", "Puts turns into the eval set.", LABELS, add),
        Route::rows("/cases/status", "The set's mix, coverage, age and passes.", &[&[BLIND]], async |asked| {
            Ok(asked.engine.set_status(asked.flag("blind")?).await?)
        }),
        Route::rows("/cases/set", "The set's cases, whole.", &[&[BLIND]], async |asked| {
            Ok(cases::contents(&EvalSet::read(asked.engine.eval_set())?, asked.flag("blind")?))
        }),
        Route::post("/cases/label", "Sets fields of cases.", LABELS, label),
        Route::post("/cases/remove", "Takes cases out of the eval set.", REMOVED, remove),
        Route { handler: restoring.handler.layer(DefaultBodyLimit::max(LINE_BYTES)), ..restoring },
        Route::get("/cases/export", "The set as a file in another tool's format.", &[TO, BLIND], export),
    ]
}

#[derive(Deserialize)]
struct Request {
    ids: Vec<String>,
    /// Read in a second step, since serde lets unknown names through a flattened struct.
    #[serde(flatten)]
    labels: Record,
}

fn labels_in(fields: Record) -> Reply<CaseLabels> {
    serde_json::from_value(Value::Object(fields)).map_err(Failure::bad_request)
}

async fn add(engine: Arc<Engine>, Request { ids, labels }: Request) -> Reply {
    if ids.len() > MOST_IDS {
        return Err(Failure::bad_request(format!("a request adds at most {MOST_IDS} cases")));
    }
    Ok(engine.add_cases(Choice::Ids(ids), &labels_in(labels)?, Clones::default()).await?)
}

async fn label(engine: Arc<Engine>, Request { ids, labels }: Request) -> Reply {
    let labels = labels_in(labels)?;
    Ok(block_in_place(|| cases::label(engine.eval_set(), &ids, &labels, &ByRules::default()))?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Removal {
    ids: Vec<String>,
}

async fn remove(engine: Arc<Engine>, Removal { ids }: Removal) -> Reply {
    Ok(block_in_place(|| cases::remove(engine.eval_set(), &ids))?)
}

async fn restore(engine: Arc<Engine>, removed: RemovedLine) -> Reply {
    Ok(block_in_place(|| cases::restore(engine.eval_set(), &removed))?)
}

async fn export(asked: Asked) -> Reply<Response> {
    let target = asked.parsed("to", FORMATS)?.ok_or_else(|| Failure::bad_request(format!("give `to`: {FORMATS}")))?;
    let options = ExportOptions { with_blind: asked.flag("blind")?, ..ExportOptions::default() };
    let set = EvalSet::read(asked.engine.eval_set())?;
    let export = cases::export(&set, target, options, &ByRules::default())?;
    let text = export.text()?.to_owned();
    if export.answer.rows.is_empty() {
        return Err(Failure::bad_request("every case is blind; `blind=true` exports those too"));
    }
    // Three formats are JSON lines, and only the name tells their files apart.
    Ok(match target {
        Target::Inspect => download(JSON_LINES, "attachment; filename=cases-inspect.jsonl", text),
        Target::Promptfoo => download(JSON_LINES, "attachment; filename=cases-promptfoo.jsonl", text),
        Target::Langfuse => download(JSON_LINES, "attachment; filename=cases-langfuse.jsonl", text),
        _ => download("text/csv; charset=utf-8", "attachment; filename=cases.csv", text),
    })
}
