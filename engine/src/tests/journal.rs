//! What waits in the journal is seen by every reader, counts once, and keeps to the store's limits.

use object_store::ObjectStoreExt;
use tokio::task::JoinSet;
use tracewheel_ingest::{EntryLabel, Reader, discover};
use tracewheel_store::Entry;
use tracewheel_writer::Accounts;

use super::faulty::{Call, Fault};
use super::races::beside;
use super::*;
use crate::{Age, Ingested, Subject, TextMode};

async fn entries(objects: &Faulty) -> Vec<Entry> {
    plain(objects).entries().await.unwrap()
}

/// The responses that a reader sees.
async fn seen(engine: &Engine) -> u64 {
    engine.present().await.unwrap().snapshot.manifest.rows_in(ModelCall::TABLE)
}

/// Puts a whole log into the journal.
async fn append(engine: &Engine, request: &Request) {
    let read = Reader::default().read(&discover(&request.paths).unwrap().files[0]);
    engine.append(read.logs, &Accounts { sources: vec![read.source], skips: read.skips }).await.unwrap();
}

async fn has_text(objects: &Faulty, text: &str) -> bool {
    let waiting = plain(objects).read_entries(&entries(objects).await).await.unwrap();
    waiting.iter().any(|entry| EntryLabel::decode(entry).unwrap().1.has_text())
        || rows::<Evidence>(objects).await.iter().any(|row| row.text.as_deref() == Some(text))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_is_one_file_and_a_reader_sees_it_without_writing() {
    let objects = Faulty::default();
    let (server, reader) = (open(&objects).await, open(&objects).await);
    for number in 1..=3 {
        objects.plan(None);
        acknowledge(&server, number).await.unwrap();
        assert_eq!(seen(&reader).await, u64::from(number));
        assert_eq!(objects.plan(None).into_iter().filter(|call| *call != Call::Read).collect::<Vec<_>>(), [Call::Put]);
    }
    assert_eq!(rows::<ModelCall>(&objects).await, []);
    derive_journal(&server).await.unwrap();
    assert_eq!((seen(&reader).await, entries(&objects).await.len()), (3, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_entry_that_outlives_its_commit_counts_once() {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    acknowledge(&engine, 1).await.unwrap();
    let entry = entries(&objects).await;
    let bytes = plain(&objects).read_entries(&entry).await.unwrap().remove(0);
    derive_journal(&engine).await.unwrap();
    objects.inner.put(&entry[0].path.as_str().into(), bytes.into()).await.unwrap();

    receive(&engine, 2).await.unwrap();
    assert_eq!(rows::<Source>(&objects).await.iter().map(|row| row.records).collect::<Vec<_>>(), [2]);
    assert_eq!(entries(&objects).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_entry_is_named_and_stays() {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    acknowledge(&engine, 1).await.unwrap();
    let entry = entries(&objects).await;
    let mut bytes = plain(&objects).read_entries(&entry).await.unwrap()[0].to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    objects.inner.put(&entry[0].path.as_str().into(), bytes.into()).await.unwrap();

    assert!(derive_journal(&engine).await.unwrap_err().contains(&entry[0].path));
    assert!(engine.present().await.err().unwrap().to_string().contains(&entry[0].path));
    assert_eq!(entries(&objects).await, entry);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_whose_listing_is_out_of_date_counts_each_write_once() {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    acknowledge(&engine, 1).await.unwrap();
    let listed = entries(&objects).await;
    for number in [2, 3] {
        receive(&engine, number).await.unwrap();
        let present = engine.present_after(Some(listed.clone())).await.unwrap();
        assert_eq!(present.snapshot.manifest.rows_in(ModelCall::TABLE), u64::from(number));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_follower_fetches_each_entry_once_and_forgets_it_when_it_is_derived() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    acknowledge(&engine, 1).await.unwrap();
    append(&engine, &logs.log("ana", 1)).await;
    let mut calls = Vec::new();
    for _pass in 0..2 {
        objects.plan(None);
        assert_eq!(engine.journal.latest_accounts().await.unwrap().1.sources.len(), 2);
        calls.push(objects.plan(None).len());
    }
    assert_eq!(calls[0], calls[1] + 2);
    // A request's account adds to the stored one, so it would be there twice.
    derive_journal(&engine).await.unwrap();
    assert_eq!(engine.journal.latest_accounts().await.unwrap().1.sources.len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panic_while_deriving_or_following_is_told_and_loses_nothing() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let (engine, request) = (open(&objects).await, logs.log("ana", 1));
    acknowledge(&engine, 1).await.unwrap();
    let (sender, mut told) = tokio::sync::mpsc::unbounded_channel::<String>();
    let (mut loops, expected) = (JoinSet::<()>::new(), "a bug in Tracewheel stopped it: an injected panic");

    objects.plan(Some((0, Fault::Panic)));
    let (deriver, its_sender) = (Arc::clone(&engine), sender.clone());
    let tell = move |error: crate::Error| its_sender.send(error.to_string()).unwrap();
    loops.spawn(async move { deriver.keep_deriving(tell).await });
    assert_eq!(told.recv().await.unwrap(), expected);

    objects.plan(Some((0, Fault::Panic)));
    let (follower, followed) = (Arc::clone(&engine), request.clone());
    let tell = move |pass: crate::Result<Ingested>| {
        _ = sender.send(pass.err().map(|error| error.to_string()).unwrap_or_default());
    };
    loops.spawn(async move { follower.follow(&followed, tell).await });
    assert_eq!(told.recv().await.unwrap(), expected);

    assert!(loops.try_join_next().is_none(), "a loop has ended");
    loops.shutdown().await;
    ingest(&engine, &request).await.unwrap();
    assert_eq!(rows::<ModelCall>(&objects).await.len(), 2);
}

/// Each way to keep a text off the disk.
async fn tighten(engine: &Engine, way: &str) {
    match way {
        "forget" => drop(engine.forget(Subject::User("ana".into()), false).await.unwrap()),
        "prune" => drop(engine.prune(&Age::Days(1)).await.unwrap()),
        _ => {
            engine.choose_text(Some(TextMode::None)).await.unwrap();
            engine.prune(&Age::All).await.unwrap();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_journal_keeps_no_text_that_the_store_may_not_whenever_it_came() {
    for way in ["forget", "prune", "no text"] {
        let (objects, logs) = (Faulty::default(), Folder::new());
        let engine = open(&objects).await;
        append(&engine, &logs.log("ana", 1)).await;
        assert!(has_text(&objects, "Task 1 of ana").await);

        // The second turn has passed the old limits, and lands once the new ones are in force.
        let (paused, second) = (objects.pause_at("journal"), logs.log("ana", 2));
        let owner = async {
            let resume = paused.await.unwrap();
            tighten(&*beside(&objects).await, way).await;
            assert!(!has_text(&objects, "Task 1 of ana").await, "{way}");
            resume.send(()).unwrap();
        };
        tokio::join!(append(&engine, &second), owner);
        assert!(!has_text(&objects, "Task 2 of ana").await, "{way}");

        append(&engine, &logs.log("ana", 3)).await;
        assert!(!has_text(&objects, "Task 3 of ana").await, "{way}");
        assert_eq!(seen(&engine).await, if way == "forget" { 0 } else { 3 });
    }
}
