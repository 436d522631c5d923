//! Gives the weekly scan its ledger and its limits, and makes each scan once.

use std::sync::Arc;

use tracewheel_analytics::{Answer, Scan, ScanRequest, Week};

use crate::kept::ScanKey;
use crate::{Engine, Error, Result};

impl Engine {
    /// What changed in a week, with the accepted levels, the fixed limits and the notes of acknowledgements.
    pub async fn scan(&self, request: ScanRequest) -> Result<Arc<Scan>> {
        let view = self.view().await?;
        let filters = view.alert_filter(&request.filters).await?.terms().to_vec();
        // A page asks both by default and by name, and one scan serves the two.
        let complete = Week::now(view.settings().timezone).earlier(1);
        let is_complete = request.week.is_none() && view.latest_complete_week().await? == complete;
        let request = ScanRequest { filters, week: request.week.or(is_complete.then_some(complete)), ..request };
        let asked = ScanKey::new(&view, &request, &self.settings.alerts.limits);
        drop(view);
        if let Some(scan) = self.scans.find(&asked) {
            return Ok(scan);
        }

        let turn = Arc::clone(&self.scans.turn).lock_owned().await;
        // The scan that had the turn may have been this one, and the store may have changed meanwhile.
        let view = self.view().await?;
        let key = ScanKey::new(&view, &request, &self.settings.alerts.limits);
        if let Some(scan) = self.scans.find(&asked).or_else(|| self.scans.find(&key)) {
            return Ok(scan);
        }
        // The store may have a later ledger by now, which the key would not stand for.
        let ledger = self.ledger_in(&view.snapshot().manifest)?;
        let (limits, scans) = (self.settings.alerts.limits.clone(), Arc::clone(&self.scans));
        // In a task of its own, so that a page that is loaded again finds the scan under way or done.
        let scanned = tokio::spawn(async move {
            let _turn = turn;
            let scan = Arc::new(view.noted_scan(&request, &ledger, &limits).await?);
            scans.keep(key, &scan);
            Ok::<_, Error>(scan)
        });
        scanned.await.map_err(std::io::Error::other)?
    }

    pub async fn regressions(&self, request: ScanRequest) -> Result<Answer> {
        Ok(self.scan(request).await?.told()?)
    }
}
