//! Only a draft that belongs with nothing else may go the short way.

use tokio::runtime::Handle;
use tracewheel_ingest::{Reader, discover};
use tracewheel_writer::{Accounts, Change, Draft, Limits};

use super::*;
use crate::Subject;

/// Offers one draft for each file.
async fn add(engine: &Engine, files: &[&Request]) -> Vec<bool> {
    let limits = engine.journal.limits().await.unwrap();
    add_under(engine, files, limits).await
}

async fn add_under(engine: &Engine, files: &[&Request], limits: Limits) -> Vec<bool> {
    let writer = engine.writer.lock().await;
    let draft = |request: &&Request| {
        let read = Reader::default().read(&discover(&request.paths).unwrap().files[0]);
        let accounts = Accounts { sources: vec![read.source], skips: read.skips };
        let change = Change::new(read.logs, &accounts, &engine.naming, &limits).unwrap();
        Draft::new(change, writer.derivation(), &Handle::current()).unwrap()
    };
    writer.add(&files.iter().map(draft).collect::<Vec<_>>()).await.unwrap()
}

/// A Claude Code session whose one response has this id.
fn transcript(logs: &Folder, session: &str, response: &str) -> Request {
    let row = json!({
        "type": "assistant", "sessionId": session, "uuid": response, "timestamp": "2026-03-02T09:30:00Z",
        "message": {"id": response, "model": "acme", "content": "Done.", "usage": {"input_tokens": 5}},
    });
    let path = logs.0.path().join(format!("{session}.jsonl"));
    std::fs::write(&path, format!("{row}\n")).unwrap();
    Request { paths: vec![path], ..Request::default() }
}

#[tokio::test(flavor = "multi_thread")]
async fn drafts_that_share_a_session_or_a_record_are_left_to_be_merged() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    let [ana_1, ana_2, bob_1, bob_2, eve] =
        [("ana", 1), ("ana", 2), ("bob", 1), ("bob", 2), ("eve", 1)].map(|(user, turn)| logs.log(user, turn));
    let [a, fork_of_a, b, fork_of_b] =
        [("a", "m1"), ("a2", "m1"), ("b", "m2"), ("b2", "m2")].map(|(session, id)| transcript(&logs, session, id));

    let among_themselves = add(&engine, &[&ana_1, &bob_1, &ana_2, &a, &b, &fork_of_a]).await;
    assert_eq!(among_themselves, [false, true, false, false, true, false]);
    assert_eq!(add(&engine, &[&bob_2, &eve, &fork_of_b]).await, [false, true, false]);
    assert_eq!(rows::<Source>(&objects).await.len(), 3);

    let all = Request { paths: vec![logs.0.path().to_owned()], ..Request::default() };
    let at_once = Faulty::default();
    ingest(&engine, &all).await.unwrap();
    ingest(&*open(&at_once).await, &all).await.unwrap();
    assert_eq!(tables(&objects).await, tables(&at_once).await);
    assert_eq!(rows::<ModelCall>(&objects).await.len(), 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_does_not_bring_back_a_forgotten_user() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    ingest(&engine, &logs.log("ana", 1)).await.unwrap();
    let earlier = engine.journal.limits().await.unwrap();
    engine.forget(Subject::User("ana".to_owned()), false).await.unwrap();
    assert_eq!(add_under(&engine, &[&logs.log("ana", 2)], earlier).await, [false]);
    assert_eq!(add(&engine, &[&logs.log("ana", 2)]).await, [true]);
    assert!(tables(&objects).await.iter().all(|row| !row.contains("ana-") && !row.contains("\"ana")));
    assert_eq!(rows::<Session>(&objects).await, []);
}
