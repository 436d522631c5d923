//! Which commits make a server scan again.

use std::sync::Arc;

use object_store::memory::InMemory;
use tracewheel_store::Store;

use super::{Folder, ingest};
use crate::{Engine, ScanRequest, Settings};

#[tokio::test(flavor = "multi_thread")]
async fn a_scan_is_kept_until_work_of_its_own_weeks_arrives() {
    const MINUTES_A_WEEK: u32 = 7 * 24 * 60;
    let store = Store::over(Arc::new(InMemory::new()), "memory".to_owned());
    let (engine, folder) = (Engine::over(store, Settings::default()).await.unwrap(), Folder::new());
    let scan_after = async |user, minute| {
        ingest(&engine, &folder.log(user, minute)).await.unwrap();
        let week = Some("2026-W10".parse().unwrap());
        engine.scan(ScanRequest { week, window: 1, filters: Vec::new() }).await.unwrap()
    };
    let first = scan_after("ann", 0).await;
    assert!(first.has_work);
    assert!(Arc::ptr_eq(&first, &scan_after("bob", MINUTES_A_WEEK).await));
    assert!(!Arc::ptr_eq(&first, &scan_after("cat", 1).await));
}
