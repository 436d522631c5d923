//! The demo's store, which each demo begins afresh.

use tracewheel_analytics::ADVICE_LOG;
use tracewheel_writer::sections::ALERTS;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_new_demo_keeps_no_decision_on_the_last_ones_data() {
    let objects = Faulty::default();
    let engine = open(&objects).await;
    engine.reset_for_demo().await.unwrap();
    let fresh = plain(&objects).snapshot().await.unwrap();
    let mut used = fresh.manifest.clone();
    used.settings.extend([ALERTS, ADVICE_LOG].map(|section| (section.to_owned(), json!({}))));
    plain(&objects).commit(&fresh, used).await.unwrap();

    engine.reset_for_demo().await.unwrap();
    let settings = manifest(&objects).await.settings;
    assert_eq!([ALERTS, ADVICE_LOG].map(|section| settings.contains_key(section)), [false, false]);
}
