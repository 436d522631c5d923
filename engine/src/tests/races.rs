//! One writer is stopped in the middle of a change while another commits.

use super::faulty::Call;
use super::*;
use crate::{Age, Subject, TextMode};

/// Another handle on the same files, which does not pause.
pub(super) async fn beside(objects: &Faulty) -> Arc<Engine> {
    let mut other = Faulty::default();
    other.inner = Arc::clone(&objects.inner);
    open(&other).await
}

/// In a task of its own, since a writer blocks its task while it stores evidence.
pub(super) fn start_ingest(engine: &Arc<Engine>, request: &Request) -> tokio::task::JoinHandle<Done> {
    let (engine, request) = (Arc::clone(engine), request.clone());
    tokio::spawn(async move { ingest(&engine, &request).await })
}

/// Runs `meanwhile` when an ingest of the second turn of ana and of bob is about to put a file into a folder.
async fn interrupted(folder: &'static str, meanwhile: impl AsyncFnOnce(Arc<Engine>)) -> Faulty {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    let turn = |turn| {
        let paths = [logs.log("ana", turn).paths, logs.log("bob", turn).paths].concat();
        Request { paths, ..Request::default() }
    };
    ingest(&engine, &turn(1)).await.unwrap();
    let (paused, more) = (objects.pause_at(folder), turn(2));
    let other = async {
        let resume = paused.await.unwrap();
        meanwhile(beside(&objects).await).await;
        resume.send(()).unwrap();
    };
    let writing = start_ingest(&engine, &more);
    other.await;
    writing.await.unwrap().unwrap();
    objects
}

async fn prompts(objects: &Faulty) -> Vec<String> {
    let texts = rows::<Evidence>(objects).await.into_iter().filter_map(|row| row.text);
    texts.filter(|text| text.starts_with("Task")).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_does_not_bring_back_what_was_forgotten_while_it_held_it() {
    for folder in ["data", "manifests"] {
        let forget = async |other: Arc<Engine>| drop(other.forget(Subject::User("ana".into()), false).await.unwrap());
        let objects = interrupted(folder, forget).await;
        assert_eq!(prompts(&objects).await, ["Task 1 of bob", "Task 2 of bob"]);
        assert!(tables(&objects).await.iter().all(|row| !row.contains("ana-") && !row.contains("\"ana")));
        // The files of the attempt that it lost held her text.
        for path in unlisted(&objects).await.into_iter().filter(|path| path.starts_with("data/evidence")) {
            let bytes = objects.inner.get_opts(&path.into(), Default::default()).await.unwrap().bytes().await.unwrap();
            let mut rows =
                tracewheel_store::decode(bytes).unwrap().flat_map(|batch| Evidence::from_batch(&batch.unwrap()));
            assert!(rows.all(|row| row.session_id.ends_with("bob")));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_that_lost_keeps_the_labels_of_the_one_that_won() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    let first_turn_of = |user: &str| {
        let mut request = logs.log("ana", 1);
        request.labels.user = Some(user.to_owned());
        request
    };
    ingest(&engine, &first_turn_of("wrong")).await.unwrap();
    let (paused, more) = (objects.pause_at("data"), logs.log("ana", 2));
    let other = async {
        let resume = paused.await.unwrap();
        ingest(&*beside(&objects).await, &first_turn_of("right")).await.unwrap();
        resume.send(()).unwrap();
    };
    let writing = start_ingest(&engine, &more);
    other.await;
    writing.await.unwrap().unwrap();
    let sessions = rows::<tracewheel_store::tables::Session>(&objects).await;
    assert_eq!(sessions.iter().map(|session| session.user_id.as_deref()).collect::<Vec<_>>(), [Some("right")]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_does_not_bring_back_text_that_was_pruned() {
    let prune =
        async |other: Arc<Engine>| drop(other.prune(&Age::Before("2026-03-02T09:32:00Z".into())).await.unwrap());
    assert_eq!(prompts(&interrupted("data", prune).await).await, ["Task 2 of ana", "Task 2 of bob"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_that_lost_to_the_choice_of_no_text_drops_only_the_new_text() {
    let choose = async |other: Arc<Engine>| _ = other.choose_text(Some(TextMode::None)).await.unwrap();
    let objects = interrupted("data", choose).await;
    assert_eq!(prompts(&objects).await, ["Task 1 of ana", "Task 1 of bob"]);
    assert_eq!(rows::<Turn>(&objects).await.len(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_commit_under_the_number_of_a_deleted_manifest_is_made_again() {
    let commit_often = async |other: Arc<Engine>| {
        for count in 0..40 {
            let change = |manifest: &mut Manifest| {
                manifest.settings.insert("count".to_owned(), json!(count));
                Ok(())
            };
            other.writer.lock().await.amend(change).await.unwrap();
        }
    };
    let objects = interrupted("manifests", commit_often).await;
    assert_eq!(prompts(&objects).await.len(), 4);
    assert_eq!(manifest(&objects).await.settings["count"], 39);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_run_of_requests_keeps_few_segments_and_reads_each_once() {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    let mut reads = Vec::new();
    for number in 1..=30 {
        receive(&engine, number).await.unwrap();
        reads.push(objects.plan(None).into_iter().filter(|call| *call == Call::Read).count());
        assert!(manifest(&objects).await.segments.len() <= 12);
    }
    assert_eq!(rows::<ModelCall>(&objects).await.len(), 30);
    assert_eq!(reads[3], reads[11], "a commit reads more as segments are added: {reads:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_does_not_bring_back_text_without_a_time_once_all_was_dropped() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let (engine, chat) = (open(&objects).await, logs.log("ana", 1));
    let prompt = |number: u32| {
        let message = json!({"role": "user", "content": format!("Task {number}")});
        format!("{}\n", json!({"type": "user", "sessionId": "s", "uuid": format!("u{number}"), "message": message}))
    };
    std::fs::write(&chat.paths[0], prompt(1)).unwrap();
    ingest(&engine, &chat).await.unwrap();
    assert_eq!(prompts(&objects).await, ["Task 1"]);
    std::fs::write(&chat.paths[0], prompt(22)).unwrap();
    let paused = objects.pause_at("manifests");
    let other = async {
        let resume = paused.await.unwrap();
        beside(&objects).await.prune(&Age::All).await.unwrap();
        resume.send(()).unwrap();
    };
    let writing = start_ingest(&engine, &chat);
    other.await;
    writing.await.unwrap().unwrap();
    // The new prompt came after the pruning, and so keeps its text.
    assert_eq!(prompts(&objects).await, ["Task 22"]);
}
