//! Opens a view: its tables first, and then the metrics, which are checked against them.

use tracewheel_store::{Snapshot, Store};

use crate::metric::load_catalog;
use crate::tables::{self, FactsText};
use crate::{Result, Settings, Thresholds, View};

impl View {
    pub async fn open(store: &Store, snapshot: Snapshot, settings: Settings, thresholds: Thresholds) -> Result<Self> {
        store.check_present(&snapshot).await?;
        tables::forget_footers(&snapshot.manifest);
        let mut view = Self::without_metrics(store, snapshot, settings, thresholds, FactsText::Plain)?;
        view.catalog = load_catalog(&view).await?;
        Ok(view)
    }
}
