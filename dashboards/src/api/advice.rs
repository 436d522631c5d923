//! The routes of advice. None reads a folder of the server or asks a model.

use std::sync::Arc;

use serde::Deserialize;
use tracewheel_engine::{ADVICE_LISTED, AdviceDecision, AdviceOptions, EXAMPLES_LISTED, Engine, with_advice_block};

use super::asked::Kind::{Flag, Number, Text, Texts};
use super::asked::{Asked, Parameter, Reply, SLICE};
use super::route::Route;

const CHOICE: &[Parameter] = &[
    Parameter("kind", Texts, "The kinds to list: `correction`, `failure`, `permission` or `context`."),
    Parameter("all", Flag, "List every lint rule, wrong path and the like, not only the most widespread."),
];
const EACH: Parameter = Parameter("each", Number, "How many to give for each task type.");
const IDS: Parameter = Parameter("ids", Texts, "The ids of the advice.");
const NOTE: Parameter = Parameter("note", Text, "Why.");
const ADOPTION: &[Parameter] = &[
    IDS,
    Parameter("at", Text, "The day, week or time of the change; now unless given."),
    Parameter("change", Text, "What was changed, if not the proposal as it stands."),
    NOTE,
];

pub(super) fn all() -> Vec<Route> {
    vec![
        Route::rows("/advice", "What to tell the agents, the dearest first.", &[CHOICE, SLICE], list).by_project(),
        Route::rows("/advice/prompts", "How sessions differ by their prompt's parts.", &[SLICE], async |asked| {
            Ok(asked.view().await?.task_prompts(&asked.slice()).await?)
        })
        .for_readers(),
        Route::rows("/advice/examples", "Turns that went well, by task type.", &[&[EACH], SLICE], examples)
            .by_project(),
        Route::post("/advice/adopt", "Records that advice was followed.", ADOPTION, adopt),
        Route::post("/advice/dismiss", "Hides advice.", &[IDS, NOTE], dismiss),
        Route::post(
            "/advice/reopen",
            "Takes a decision back.",
            &[Parameter("id", Text, "The id of the advice.")],
            reopen,
        ),
    ]
}

async fn list(asked: Asked) -> Reply {
    let is_all = asked.flag("all")?;
    let limit = asked.rows_needed(ADVICE_LISTED)?;
    let options = AdviceOptions { kinds: asked.all("kind"), limit, is_all, ..AdviceOptions::default() };
    Ok(with_advice_block(asked.view().await?.advice(&asked.slice(), &options).await?))
}

async fn examples(asked: Asked) -> Reply {
    let each = asked.number("each")?.unwrap_or(EXAMPLES_LISTED);
    Ok(asked.view().await?.example_turns(&asked.slice(), each).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adoption {
    ids: Vec<String>,
    at: Option<String>,
    change: Option<String>,
    note: Option<String>,
}

async fn adopt(engine: Arc<Engine>, Adoption { ids, at, change, note }: Adoption) -> Reply {
    Ok(engine.decide_advice(AdviceDecision { ids, is_adopted: true, at, change, note }).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Dismissal {
    ids: Vec<String>,
    note: Option<String>,
}

async fn dismiss(engine: Arc<Engine>, Dismissal { ids, note }: Dismissal) -> Reply {
    Ok(engine.decide_advice(AdviceDecision { ids, note, ..AdviceDecision::default() }).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reopening {
    id: String,
}

async fn reopen(engine: Arc<Engine>, Reopening { id }: Reopening) -> Reply {
    Ok(engine.reopen_advice(&id).await?)
}
