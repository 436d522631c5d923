use std::fs;
use std::path::Path;
use std::time::Duration;

use object_store::ObjectStoreExt;
use tempfile::TempDir;

use crate::tables::ToolCall;
use crate::{
    Encoded, Error, ErrorClass, FORMAT_VERSION, Manifest, Result, Row, Segment, Snapshot, Status, Store, Time, layout,
};

fn new_store() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

/// Two rows that between them have a value and a null of each type of column.
fn calls(seq: i64) -> Vec<ToolCall> {
    let failed = ToolCall {
        seq,
        started_at: Some(Time(1_793_620_800_123)),
        tool: "编辑".to_owned(),
        targets: vec!["a.py".to_owned(), String::new()],
        status: Status::Failed,
        error_class: Some(ErrorClass::EditMismatch),
        exit_code: Some(0),
        is_native_error: Some(false),
        result_hash: Some(u64::MAX),
        ..ToolCall::default()
    };
    vec![failed, ToolCall { seq, ..ToolCall::default() }]
}

/// Commits `calls(seq)` in place of whatever `base` has, as one segment a row.
async fn replace(store: &Store, base: &Snapshot, seq: i64) -> Result<Snapshot> {
    let mut manifest = Manifest::default();
    for call in calls(seq) {
        let file = store.put(Encoded::from_rows(&[call])?).await?;
        let files = [(ToolCall::TABLE.to_owned(), file)].into();
        manifest.segments.push(Segment { rules_hash: "recipe".to_owned(), span: None, files });
    }
    store.commit(base, manifest).await
}

async fn commit(store: &Store, seq: i64) -> Snapshot {
    replace(store, &store.snapshot().await.unwrap(), seq).await.unwrap()
}

async fn read(store: &Store, snapshot: &Snapshot) -> Result<Vec<ToolCall>> {
    store.rows(snapshot.manifest.files_of(ToolCall::TABLE)).await
}

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: Result<T>, path: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Damaged { .. }) && error.to_string().contains(path), "{error}");
}

fn backdate(path: &Path) {
    fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
}

#[tokio::test]
async fn a_commit_is_there_after_reopening_and_an_uncommitted_file_is_not() {
    let (folder, store) = new_store();
    let committed = commit(&store, 1).await;
    store.put(Encoded::from_rows(&calls(2)).unwrap()).await.unwrap();

    let reopened = Store::open(folder.path()).unwrap();
    let snapshot = reopened.snapshot().await.unwrap();
    assert_eq!((snapshot.number, &snapshot.manifest), (1, &committed.manifest));
    assert_eq!(read(&reopened, &snapshot).await.unwrap(), calls(1));
}

#[tokio::test]
async fn of_two_writers_on_one_snapshot_the_second_conflicts_and_changes_nothing() {
    let (folder, first) = new_store();
    let second = Store::open(folder.path()).unwrap();
    let base = second.snapshot().await.unwrap();
    commit(&first, 1).await;

    assert!(matches!(replace(&second, &base, 2).await, Err(Error::Conflict)));
    assert_eq!(read(&second, &second.snapshot().await.unwrap()).await.unwrap(), calls(1));
    assert_eq!(commit(&second, 2).await.number, 2);
}

#[tokio::test]
async fn a_newer_format_is_refused_whatever_its_manifest_holds() {
    let (folder, store) = new_store();
    commit(&store, 1).await;
    let newer = serde_json::json!({"format_version": FORMAT_VERSION + 1, "manifest": ["another shape"]});
    fs::write(folder.path().join(layout::manifest(2).as_ref()), newer.to_string()).unwrap();

    assert!(matches!(store.snapshot().await, Err(Error::NewerFormat { found, .. }) if found == FORMAT_VERSION + 1));
    assert!(matches!(store.sweep().await, Err(Error::NewerFormat { .. })));
}

#[tokio::test]
async fn a_damaged_or_missing_file_is_named() {
    let (folder, store) = new_store();
    let snapshot = commit(&store, 1).await;
    let name = &snapshot.manifest.files().last().unwrap().path;
    let path = folder.path().join(name);
    let mut bytes = fs::read(&path).unwrap();

    bytes[10] ^= 1;
    fs::write(&path, &bytes).unwrap();
    assert_names(read(&store, &snapshot).await, name);

    fs::write(&path, &bytes[..10]).unwrap();
    assert_names(store.check_present(&snapshot).await, name);

    fs::remove_file(&path).unwrap();
    assert_names(store.check_present(&snapshot).await, name);
    assert_names(read(&store, &snapshot).await, name);
}

/// Falling back to the commit before would lose rows without a word.
#[tokio::test]
async fn a_damaged_manifest_is_named() {
    let (folder, store) = new_store();
    commit(&store, 1).await;
    let name = layout::manifest(commit(&store, 2).await.number).to_string();
    fs::write(folder.path().join(&name), "{\"format_version\":").unwrap();
    assert_names(store.snapshot().await, &name);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_reader_sees_whole_commits_while_a_writer_runs() {
    const COMMITS: i64 = 20;
    let (folder, reader) = new_store();
    let first = commit(&reader, 1).await;
    let writer = Store::open(folder.path()).unwrap();
    let writing = tokio::spawn(async move {
        for seq in 2..=COMMITS {
            commit(&writer, seq).await;
            writer.sweep().await.unwrap();
        }
    });
    while !writing.is_finished() {
        let snapshot = reader.snapshot().await.unwrap();
        assert_eq!(read(&reader, &snapshot).await.unwrap(), calls(snapshot.number as i64));
    }
    writing.await.unwrap();

    assert_eq!(read(&reader, &reader.snapshot().await.unwrap()).await.unwrap(), calls(COMMITS));
    assert_eq!(read(&reader, &first).await.unwrap(), calls(1), "a replaced file stays for its readers");
}

#[tokio::test]
async fn a_sweep_takes_only_the_stores_own_abandoned_files() {
    let (folder, store) = new_store();
    let replaced = commit(&store, 1).await;
    let current = commit(&store, 2).await;
    let abandoned = store.put(Encoded::from_rows(&calls(3)).unwrap()).await.unwrap();
    let foreign = folder.path().join(layout::DATA).join("sales-2026.parquet");
    fs::write(&foreign, "someone else's").unwrap();
    for name in [layout::DATA, layout::MANIFESTS] {
        fs::read_dir(folder.path().join(name)).unwrap().for_each(|entry| backdate(&entry.unwrap().path()));
    }
    let about_to_commit = store.put(Encoded::from_rows(&calls(4)).unwrap()).await.unwrap();

    store.sweep().await.unwrap();
    assert!(!folder.path().join(abandoned.path).exists());
    assert!(foreign.exists() && folder.path().join(about_to_commit.path).exists());
    assert_eq!(store.snapshot().await.unwrap().manifest, current.manifest);
    store.check_present(&current).await.unwrap();
    store.check_present(&replaced).await.unwrap();
}

#[tokio::test]
async fn a_manifest_that_is_changed_or_deleted_is_named() {
    let (folder, store) = new_store();
    commit(&store, 1).await;
    let name = layout::manifest(commit(&store, 2).await.number).to_string();
    let path = folder.path().join(&name);

    fs::write(&path, fs::read_to_string(&path).unwrap().replace("tool_calls\":", "tool_callr\":")).unwrap();
    assert_names(store.snapshot().await, &name);
    fs::remove_file(&path).unwrap();
    assert_names(store.snapshot().await, &name);
    fs::remove_dir_all(folder.path().join(layout::MANIFESTS)).unwrap();
    assert_names(store.snapshot().await, &name);
    fs::remove_dir_all(folder.path().join(layout::LATEST)).unwrap();
    assert_names(store.snapshot().await, layout::MANIFESTS);
}

#[tokio::test]
async fn a_first_writer_that_crashed_leaves_an_empty_store() {
    let (folder, store) = new_store();
    store.put(Encoded::from_rows(&calls(1)).unwrap()).await.unwrap();
    assert_eq!(Store::open(folder.path()).unwrap().snapshot().await.unwrap().number, 0);
}

#[tokio::test]
async fn a_read_of_part_of_a_file_fails_if_its_block_is_damaged() {
    let (folder, store) = new_store();
    let bytes: Vec<u8> = (0..200_000_u32).map(|index| (index % 251) as u8).collect();
    let file = store.put(Encoded { table: "any".to_owned(), rows: 1, bytes: bytes.clone().into() }).await.unwrap();
    let manifest = Manifest { tables: [("any".to_owned(), file.clone())].into(), ..Manifest::default() };
    let snapshot = store.commit(&store.snapshot().await.unwrap(), manifest).await.unwrap();
    store.check_present(&snapshot).await.unwrap();
    let (objects, path) = (store.objects(), file.location());

    let ranges = [199_990..200_000, 5..10, 65_530..65_540, 7..8, 196_608..196_609];
    for (range, read) in ranges.iter().zip(objects.get_ranges(&path, &ranges).await.unwrap()) {
        assert_eq!(read, bytes[range.start as usize..range.end as usize]);
        assert_eq!(objects.get_range(&path, range.clone()).await.unwrap(), read);
    }

    let mut damaged = bytes;
    damaged[140_000] ^= 1;
    fs::write(folder.path().join(&file.path), damaged).unwrap();
    objects.get_ranges(&path, &ranges).await.unwrap();
    let errors = [
        objects.get_range(&path, 131_072..131_073).await.unwrap_err(),
        objects.get_ranges(&path, &[0..1, 140_000..140_001]).await.unwrap_err(),
        objects.get(&path).await.unwrap_err(),
        // As a cluster's executor reads.
        Store::open(folder.path()).unwrap().objects().get(&path).await.unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains(&file.path)), "{errors:?}");

    fs::remove_file(folder.path().join(&file.path)).unwrap();
    assert!(matches!(objects.head(&path).await, Err(object_store::Error::Generic { .. })));
}

#[tokio::test]
async fn many_commits_leave_few_and_small_manifests_and_every_replaced_file() {
    let store = Store::in_memory();
    let first = commit(&store, 0).await;
    for seq in 1..250 {
        commit(&store, seq).await;
    }
    store.sweep().await.unwrap();

    let manifests = store.list(layout::MANIFESTS).await.unwrap();
    assert_eq!(manifests.len(), 32);
    // All 498 replaced files would take about 37,000 bytes.
    assert!(manifests.iter().all(|manifest| manifest.size < 20_000));
    assert_eq!(read(&store, &first).await.unwrap(), calls(0));

    let lists = store.list(layout::RETIRED).await.unwrap();
    assert_eq!(lists.len(), 2);
    for list in lists {
        store.objects.rename(&list.location, &layout::new_retired_list(Time(0))).await.unwrap();
    }
    store.sweep().await.unwrap();
    let latest = store.snapshot().await.unwrap();
    assert_eq!(store.list(layout::DATA).await.unwrap().len(), 2 + latest.manifest.retired.len());
    assert!(store.list(layout::RETIRED).await.unwrap().is_empty());
    assert_eq!(read(&store, &latest).await.unwrap(), calls(249));
}

#[tokio::test]
async fn a_purge_leaves_only_the_latest_commit_and_stops_a_writer_whose_files_it_took() {
    let store = Store::in_memory();
    commit(&store, 1).await;
    let base = commit(&store, 2).await;
    let mut doomed = base.manifest.clone();
    doomed.tables.insert("more".to_owned(), store.put(Encoded::from_rows(&calls(3)).unwrap()).await.unwrap());

    store.purge(&base).await.unwrap();
    assert!(matches!(store.commit(&base, doomed).await, Err(Error::Conflict)));
    assert_eq!(store.list(layout::DATA).await.unwrap().len(), 2);
    assert_eq!(store.list(layout::MANIFESTS).await.unwrap().len(), 1);
    assert_eq!(read(&store, &store.snapshot().await.unwrap()).await.unwrap(), calls(2));
}

#[tokio::test]
async fn a_claim_holds_up_later_writers_until_it_is_released_or_lapses() {
    let (store, minute) = (Store::in_memory(), Duration::from_secs(60));
    store.claim(Duration::ZERO, None).await.unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    assert!(!store.is_claimed(None).await.unwrap());

    let first = store.claim(minute, None).await.unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    let second = store.claim(minute, None).await.unwrap();
    let first = store.claim(minute, Some(first)).await.unwrap();
    assert!(store.is_claimed(None).await.unwrap() && store.is_claimed(Some(&second)).await.unwrap());
    assert!(!store.is_claimed(Some(&first)).await.unwrap());
    store.release(Some(first)).await;
    assert!(!store.is_claimed(Some(&second)).await.unwrap());
}
