//! A store that was written by another version of Tracewheel.

use tracewheel_ingest::RULES_VERSION;
use tracewheel_writer::text_mode;

use super::faulty::Fault;
use super::*;
use crate::{Error, TextMode};

/// Commits a change that no writer of this version would make.
async fn tamper(objects: &Faulty, change: impl FnOnce(&mut Manifest)) {
    let base = plain(objects).snapshot().await.unwrap();
    let mut manifest = base.manifest.clone();
    change(&mut manifest);
    plain(objects).commit(&base, manifest).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_newer_binarys_store_is_neither_derived_again_nor_written_to() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let running = open(&objects).await;
    ingest(&running, &logs.log("ana", 1)).await.unwrap();
    tamper(&objects, |manifest| {
        manifest.settings.insert("rules_version".to_owned(), json!(RULES_VERSION + 1));
        manifest.segments[0].rules_hash = "newer".to_owned();
    })
    .await;
    let before = manifest(&objects).await;
    assert!(matches!(
        Engine::over(plain(&objects), Settings::default()).await,
        Err(Error::Write(tracewheel_writer::Error::NewerRules { .. }))
    ));
    assert!(ingest(&running, &logs.log("ana", 2)).await.unwrap_err().contains("upgrade Tracewheel"));
    assert_eq!(manifest(&objects).await, before);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_of_format_1_that_took_no_text_goes_on_so() {
    for mode in [TextMode::None, TextMode::Full] {
        let (objects, logs) = (Faulty::default(), Folder::new());
        let engine = open(&objects).await;
        engine.choose_text(Some(mode)).await.unwrap();
        ingest(&engine, &logs.log("ana", 1)).await.unwrap();
        tamper(&objects, |manifest| manifest.settings.clear()).await;
        open(&objects).await;
        assert_eq!(text_mode(&manifest(&objects).await).unwrap(), mode);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn replaced_files_are_deleted_on_a_full_disk() {
    let (objects, logs) = (Faulty::default(), Folder::new());
    let engine = open(&objects).await;
    for turn in [1, 2] {
        ingest(&engine, &logs.log("ana", turn)).await.unwrap();
    }
    let before = tables(&objects).await;
    assert!(!unlisted(&objects).await.is_empty());
    objects.plan(Some((0, Fault::FullDisk)));
    engine.store.delete_replaced().await.unwrap();
    assert_eq!((unlisted(&objects).await, tables(&objects).await), (Vec::new(), before));
}
