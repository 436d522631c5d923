//! Evidence that fills several files stays whole and in order through everything that rewrites it.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_128;

use super::races::{beside, start_ingest};
use super::*;
use crate::{Age, Subject};

/// Their outputs fill two files of 8 MiB and part of a third, and compress to over 8 MiB.
const CALLS: usize = 600;

/// A second turn of ana's, whose outputs hardly compress.
fn long_log(logs: &Folder) -> Request {
    let request = logs.log("ana", 2);
    let mut text = std::fs::read_to_string(&request.paths[0]).unwrap();
    for call in 0..CALLS {
        let output: String =
            (0..1000).map(|word| format!("{:x} ", xxh3_128(&(call * 1000 + word).to_le_bytes()))).collect();
        let event = json!({
            "session_id": "ana", "user_id": "ana", "agent": "bot", "timestamp": 1_772_444_000 + call,
            "kind": "tool_call", "tool": "look", "arguments": {}, "status": "ok", "output": output,
        });
        writeln!(text, "{event}").unwrap();
    }
    std::fs::write(&request.paths[0], text).unwrap();
    request
}

async fn counts(objects: &Faulty) -> (usize, usize) {
    let texts = rows::<Evidence>(objects).await.into_iter().filter_map(|row| row.text);
    (rows::<ToolCall>(objects).await.len(), texts.filter(|text| text.len() > 30_000).count())
}

/// The paths of the evidence files, in the order of their rows.
async fn parts(objects: &Faulty) -> Vec<String> {
    manifest(objects).await.files_of(Evidence::TABLE).map(|file| file.path.clone()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_that_grows_keeps_its_full_files_until_their_text_must_go() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    let paths = [logs.log("abe", 1).paths, long_log(&logs).paths].concat();
    ingest(&engine, &Request { paths, ..Request::default() }).await.unwrap();
    let first = parts(&objects).await;
    assert_eq!(first.len(), 4, "abe has one file, and ana three");

    // The session before hers grows too, and the first attempt at the commit is lost.
    let paths = [logs.log("abe", 100).paths, logs.log("ana", 100).paths].concat();
    let paused = objects.pause_at("manifests");
    let writing = start_ingest(&engine, &Request { paths, ..Request::default() });
    let resume = paused.await.unwrap();
    ingest(&*beside(&objects).await, &logs.log("cyd", 1)).await.unwrap();
    resume.send(()).unwrap();
    writing.await.unwrap().unwrap();
    let grown = parts(&objects).await;
    assert_eq!(first.iter().map(|path| grown.contains(path)).collect::<Vec<_>>(), [false, true, true, false]);

    engine.forget(Subject::User("abe".to_owned()), false).await.unwrap();
    assert_eq!(parts(&objects).await, [&grown[..1], &grown[2..]].concat(), "only abe's file goes");
    assert_eq!(counts(&objects).await, (CALLS + 3, CALLS));

    engine.prune(&Age::All).await.unwrap();
    assert!(parts(&objects).await.iter().all(|path| !grown.contains(path)));
    assert_eq!((counts(&objects).await, unlisted(&objects).await), ((CALLS + 3, 0), Vec::new()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_session_is_continued_left_alone_pruned_and_merged() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    let both = |turn| Request {
        paths: [logs.log("ana", turn).paths, logs.log("bob", turn).paths].concat(),
        ..Request::default()
    };
    ingest(&engine, &both(1)).await.unwrap();
    let paths = [long_log(&logs).paths, logs.log("bob", 2).paths].concat();
    ingest(&engine, &Request { paths, ..Request::default() }).await.unwrap();
    assert_eq!(parts(&objects).await.len(), 3);

    engine.forget(Subject::User("bob".to_owned()), false).await.unwrap();
    assert_eq!(counts(&objects).await, (CALLS + 2, CALLS));
    engine.prune(&Age::Days(1)).await.unwrap();
    assert_eq!(counts(&objects).await, (CALLS + 2, 0));

    ingest(&engine, &logs.log("cyd", 1)).await.unwrap();
    engine.compact(false).await.unwrap();
    assert_eq!(parts(&objects).await.len(), 1);
    ingest(&engine, &logs.log("ana", 3)).await.unwrap();
    assert_eq!(counts(&objects).await, (CALLS + 4, 0));
}
