//! The write path over a storage that fails, and beside other writers.

mod demo;
mod drafts;
mod faults;
mod faulty;
mod journal;
mod parts;
mod races;
mod scans;
mod upgrades;

use std::fmt::Debug;
use std::sync::Arc;

use futures::TryStreamExt;
use object_store::ObjectStore;
use serde_json::json;
use tempfile::TempDir;
use tracewheel_analytics::Facts;
use tracewheel_store::tables::{Evidence, Link, ModelCall, Outcome, Session, Source, Tombstone, ToolCall, Turn};
use tracewheel_store::{Manifest, Row, Store};
use tracewheel_writer::{Derivation, Writer};

use crate::{Encoding, Engine, Labels, Projects, Receiver, Request, Settings, Signal};
use faulty::Faulty;

type Done = Result<(), String>;

/// It derives no facts. They are stored like any other table, and would take nearly all of the time.
async fn open(objects: &Faulty) -> Arc<Engine> {
    let store = Store::over(Arc::new(objects.clone()), "faulty".to_owned());
    let engine = Engine::over(store, Settings::default()).await.unwrap();
    let derivation = Derivation { facts: Facts::default(), ..engine.writer.lock().await.derivation().clone() };
    *engine.writer.lock().await = Writer::new(engine.store.clone(), derivation);
    Arc::new(engine)
}

/// Logs in the event format.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A file with one turn of the user's one session.
    fn log(&self, user: &str, turn: u32) -> Request {
        let events = [
            json!({"kind": "prompt", "text": format!("Task {turn} of {user}")}),
            json!({"kind": "model_call", "input_tokens": 100, "output_tokens": 10}),
            json!({"kind": "tool_call", "tool": "look", "arguments": {}, "status": "ok", "output": "found"}),
        ];
        let lines = events.into_iter().zip(0..).map(|(mut event, second)| {
            (event["session_id"], event["user_id"], event["agent"]) = (json!(user), json!(user), json!("bot"));
            event["timestamp"] = json!(1_772_443_800 + 60 * turn + second);
            format!("{event}\n")
        });
        let path = self.0.path().join(format!("{user}-{turn}.jsonl"));
        std::fs::write(&path, lines.collect::<String>()).unwrap();
        Request { paths: vec![path], ..Request::default() }
    }
}

async fn ingest(engine: &Engine, request: &Request) -> Done {
    engine.ingest(request, Arc::new(|_, _| {})).await.map(drop).map_err(|error| error.to_string())
}

async fn derive_journal(engine: &Arc<Engine>) -> Done {
    engine.derive_journal().await.map_err(|error| error.to_string())
}

/// Receives a response, and commits it.
async fn receive(engine: &Arc<Engine>, number: u32) -> Done {
    acknowledge(engine, number).await?;
    derive_journal(engine).await
}

/// One response, in a trace of its own, which stays in the journal.
async fn acknowledge(engine: &Arc<Engine>, number: u32) -> Done {
    let text = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let span = json!({
        "traceId": format!("{number:032x}"), "spanId": format!("{number:016x}"), "name": "chat",
        "startTimeUnixNano": "1772443800000000000", "endTimeUnixNano": "1772443801000000000",
        "attributes": [
            text("gen_ai.operation.name", "chat"),
            text("gen_ai.request.model", "acme"),
            {"key": "gen_ai.usage.input_tokens", "value": {"intValue": "100"}},
        ],
    });
    let body = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string();
    let receiver = Receiver::new(Arc::clone(engine), Labels::default()).await;
    let outcome = receiver.receive(Signal::Traces, Encoding::Json, body.as_bytes(), Projects::default()).await;
    outcome.map(drop).map_err(|refusal| refusal.to_string())
}

/// The same files, read with no fault.
fn plain(objects: &Faulty) -> Store {
    Store::over(objects.inner.clone(), "plain".to_owned())
}

async fn manifest(objects: &Faulty) -> Manifest {
    plain(objects).snapshot().await.unwrap().manifest
}

async fn rows<R: Row>(objects: &Faulty) -> Vec<R> {
    plain(objects).rows(manifest(objects).await.files_of(R::TABLE)).await.unwrap()
}

/// The rows of the tables once they have the journal's entries, sorted.
async fn tables(objects: &Faulty) -> Vec<String> {
    async fn of<R: Row + Debug>(objects: &Faulty) -> Vec<String> {
        rows::<R>(objects).await.iter().map(|row| format!("{row:?}")).collect()
    }
    let objects = &objects.fork();
    if !plain(objects).entries().await.unwrap().is_empty() {
        derive_journal(&open(objects).await).await.unwrap();
    }
    let mut all = [
        of::<Session>(objects).await,
        of::<Turn>(objects).await,
        of::<ModelCall>(objects).await,
        of::<ToolCall>(objects).await,
        of::<Outcome>(objects).await,
        of::<Evidence>(objects).await,
        of::<Link>(objects).await,
        of::<Source>(objects).await,
        of::<Tombstone>(objects).await,
    ]
    .concat();
    all.sort();
    all
}

/// The data files that the latest commit does not list.
async fn unlisted(objects: &Faulty) -> Vec<String> {
    let manifest = manifest(objects).await;
    let files: Vec<_> = objects.inner.list(Some(&"data".into())).try_collect().await.unwrap();
    let paths = files.into_iter().map(|file| file.location.to_string());
    paths.filter(|path| manifest.files().all(|file| file.path != *path)).collect()
}
