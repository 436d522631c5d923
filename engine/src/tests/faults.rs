//! A fault at each storage call of a change loses nothing that was acknowledged, and doubles nothing.

use super::faulty::{Call, Fault};
use super::*;
use crate::Subject;

/// Three segments, and a verdict.
async fn seeded(logs: &Folder) -> Faulty {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    let paths = [logs.log("ana", 1).paths, logs.log("bob", 1).paths].concat();
    ingest(&engine, &Request { paths, ..Request::default() }).await.unwrap();
    ingest(&engine, &logs.log("cyd", 1)).await.unwrap();
    receive(&engine, 1).await.unwrap();
    let sessions = rows::<Session>(&objects).await;
    let id = &sessions.iter().find(|session| session.user_id.as_deref() == Some("ana")).unwrap().session_id;
    let verdict = Outcome { session_id: id.clone(), root_session_id: id.clone(), ..Outcome::default() };
    engine.writer.lock().await.add_outcomes(&[verdict], tracewheel_evals::outcomes::merge).await.unwrap();
    objects
}

/// Returns the store after a run with no fault. `purges` says that the change leaves no replaced file.
async fn at_every_call(seed: &Faulty, purges: bool, change: impl AsyncFn(&Arc<Engine>) -> Done) -> Faulty {
    let clean = seed.fork();
    let engine = open(&clean).await;
    clean.plan(None);
    change(&engine).await.unwrap();
    let calls = clean.plan(None);
    let (before, after) = (tables(seed).await, tables(&clean).await);

    let mut failures = 0;
    for (number, call) in calls.iter().enumerate() {
        let faults: &[Fault] = match call {
            Call::Read => &[Fault::Before],
            Call::Delete => &[Fault::Before, Fault::After],
            Call::Put => &[Fault::Before, Fault::After, Fault::Repeated, Fault::FullDisk],
        };
        for &fault in faults {
            let case = format!("{fault:?} at call {number} of {calls:?}");
            let objects = seed.fork();
            let engine = open(&objects).await;
            objects.plan(Some((number, fault)));
            let outcome = change(&engine).await;
            assert!(objects.plan(None).len() > number, "{case} was not reached");
            if let Err(error) = outcome {
                // A sender is not told the cause.
                assert!(error.contains("an injected fault") || error.contains("the store failed"), "{case}: {error}");
                let found = tables(&objects).await;
                assert!(found == before || found == after, "{case} left half a change");
                change(&engine).await.unwrap_or_else(|error| panic!("after {case}: {error}"));
                failures += 1;
            }
            assert_eq!(tables(&objects).await, after, "{case}");
            if purges {
                assert_eq!(unlisted(&objects).await, [""; 0], "{case}");
            }
        }
    }
    assert!(failures > calls.len() / 2, "only {failures} faults were noticed");
    clean
}

#[tokio::test(flavor = "multi_thread")]
async fn in_an_ingest() {
    let logs = Folder::new();
    let (seed, more) = (seeded(&logs).await, logs.log("ana", 2));
    let clean = at_every_call(&seed, false, async |engine| ingest(engine, &more).await).await;
    assert_eq!((rows::<Session>(&clean).await.len(), rows::<ToolCall>(&clean).await.len()), (4, 4));
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_receive_and_in_deriving_the_journal() {
    let seed = seeded(&Folder::new()).await;
    let clean = at_every_call(&seed, false, async |engine| acknowledge(engine, 2).await).await;
    assert_eq!(rows::<ModelCall>(&clean).await.len(), 4);
    acknowledge(&open(&clean).await, 3).await.unwrap();
    let clean = at_every_call(&clean, false, derive_journal).await;
    assert_eq!(plain(&clean).entries().await.unwrap(), []);
    assert_eq!(rows::<ModelCall>(&clean).await.len(), 6);
    let sources = rows::<Source>(&clean).await;
    assert_eq!(sources.iter().filter(|row| row.path == "otlp:traces").map(|row| row.records).sum::<i64>(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_compaction() {
    let seed = seeded(&Folder::new()).await;
    let compact = async |engine: &Arc<Engine>| engine.compact(false).await.map(drop).map_err(|error| error.to_string());
    let clean = at_every_call(&seed, false, compact).await;
    assert_eq!((manifest(&seed).await.segments.len(), manifest(&clean).await.segments.len()), (3, 1));
    assert_eq!(tables(&clean).await, tables(&seed).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_forget() {
    let seed = seeded(&Folder::new()).await;
    let forget = async |engine: &Arc<Engine>| {
        engine.forget(Subject::User("ana".to_owned()), false).await.map(drop).map_err(|error| error.to_string())
    };
    let clean = at_every_call(&seed, true, forget).await;
    assert_eq!((rows::<Session>(&clean).await.len(), rows::<Outcome>(&clean).await.len()), (3, 0));
}
