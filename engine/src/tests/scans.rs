//! Which commits make a server scan again.

use std::sync::Arc;

use object_store::memory::InMemory;
use serde_json::json;
use tracewheel_analytics::Scan;
use tracewheel_store::Store;

use super::{Folder, ingest};
use crate::{Engine, ScanRequest, Settings};

const NEXT_WEEK: u32 = 7 * 24 * 60;

/// The scan of the first week after each of some sessions. Each is given as its user and its minute.
async fn scans(settings: Settings, filters: &[String], sessions: &[(&str, u32)]) -> Vec<Arc<Scan>> {
    let store = Store::over(Arc::new(InMemory::new()), "memory".to_owned());
    let (engine, folder, mut scans) = (Engine::over(store, settings).await.unwrap(), Folder::new(), Vec::new());
    for &(user, minute) in sessions {
        ingest(&engine, &folder.log(user, minute)).await.unwrap();
        let week = Some("2026-W10".parse().unwrap());
        scans.push(engine.scan(ScanRequest { week, window: 1, filters: filters.to_vec() }).await.unwrap());
    }
    scans
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scan_is_kept_until_work_of_its_own_weeks_arrives() {
    let scans = scans(Settings::default(), &[], &[("ann", 0), ("bob", NEXT_WEEK), ("cat", 1)]).await;
    assert!(scans[0].has_work && scans[0].is_complete);
    assert!(Arc::ptr_eq(&scans[0], &scans[1]));
    assert!(!Arc::ptr_eq(&scans[0], &scans[2]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scan_that_could_not_read_a_metric_is_made_again_after_any_write() {
    // The metrics of turns have no tool to be filtered by.
    let scans = scans(Settings::default(), &["tool=look".to_owned()], &[("ann", 0), ("bob", NEXT_WEEK)]).await;
    assert!(!scans[0].is_complete && !Arc::ptr_eq(&scans[0], &scans[1]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_on_pull_requests_is_tested_again_since_later_work_can_name_one() {
    let limit = json!({"metric": "tool_failure_rate", "above": 0.5, "where": ["pull_request="]});
    let settings = serde_json::from_value(json!({"alerts": {"limits": [limit]}})).unwrap();
    let scans = scans(settings, &[], &[("ann", 0), ("bob", NEXT_WEEK)]).await;
    assert!(scans[0].is_complete && !Arc::ptr_eq(&scans[0], &scans[1]));
}
