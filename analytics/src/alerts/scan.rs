//! The weekly scan with what the ledger and the settings add: accepted levels, fixed limits and notes.

use super::alert::Alert;
use super::filter::Filter;
use super::ledger::Ledger;
use super::limit::Limit;
use crate::detector::Verdict;
use crate::{Error, Result, Scan, ScanRequest, Slice, View};

impl View {
    /// The request's filters are the terms of an [`alert_filter`](Self::alert_filter).
    pub async fn noted_scan(&self, request: &ScanRequest, ledger: &Ledger, limits: &[Limit]) -> Result<Scan> {
        let filter = Filter::new(request.filters.iter().cloned());
        let mut scan = self.scan(request, &ledger.accepted(&filter)).await?;
        let week = scan.week;
        let weeks = Slice::weeks(week.earlier(u64::from(scan.window) - 1), week);
        for limit in limits {
            match limit.test(self, &weeks, &filter).await {
                Err(Error::NoMetric(fault) | Error::Usage(fault)) => {
                    scan.warnings.push(format!("A limit in `[alerts]` is not tested: {fault}."))
                }
                tested => scan.limits.extend(tested?),
            }
        }

        for finding in scan.findings.iter_mut().filter(|finding| finding.figures.verdict == Verdict::Regressed) {
            finding.note = ledger.note_of(&Alert::of_finding(finding, week, &filter));
        }
        for limit in scan.limits.iter_mut().filter(|limit| limit.is_broken) {
            limit.note = ledger.note_of(&Alert::of_limit(limit, week, &filter));
        }
        self.remember_ids(&scan, &filter);
        Ok(scan)
    }
}
