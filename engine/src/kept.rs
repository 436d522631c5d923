//! What an engine keeps from one question to the next.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tracewheel_analytics::alerts::Limit;
use tracewheel_analytics::{Scan, ScanRequest, View, Week};
use tracewheel_store::Entry;

/// Pages ask with and without a filter, and scrapes and checks ask too.
const SCANS_KEPT: usize = 8;

pub(crate) struct KeptView {
    pub(crate) view: Arc<View>,
    /// The journal's entries that were listed for it, oldest first.
    pub(crate) entries: Vec<Entry>,
}

/// All that a scan depends on.
pub(crate) struct ScanKey {
    /// A kept scan does not keep an old view in memory.
    view: Weak<View>,
    /// Where this is equal, another view gives the same scan. So the week under way can be written to all the time.
    inputs: Option<u128>,
    request: ScanRequest,
    /// The week that it was then, which decides what the latest complete one is.
    now: Week,
}

impl ScanKey {
    pub(crate) fn new(view: &Arc<View>, request: &ScanRequest, limits: &[Limit]) -> Self {
        let now = Week::now(view.settings().timezone);
        let of_limits = limits.iter().flat_map(|limit| &limit.filters);
        let filters: Vec<String> = request.filters.iter().chain(of_limits).cloned().collect();
        let inputs = view.scan_inputs(request.week.unwrap_or(now.earlier(1)), &filters);
        Self { view: Arc::downgrade(view), inputs, request: request.clone(), now }
    }

    fn is_same(&self, other: &Self) -> bool {
        let reads_the_same = self.view.ptr_eq(&other.view) || (self.inputs.is_some() && self.inputs == other.inputs);
        reads_the_same && self.request == other.request && self.now == other.now
    }
}

#[derive(Default)]
pub(crate) struct KeptScans {
    /// The most recently used first.
    done: Mutex<VecDeque<(ScanKey, Arc<Scan>)>>,
    /// Whoever scans holds it. A scan uses every core and much memory, so one runs at a time.
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
}

impl KeptScans {
    pub(crate) fn find(&self, key: &ScanKey) -> Option<Arc<Scan>> {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let place = done.iter().position(|(known, _)| known.is_same(key))?;
        done.make_contiguous()[..=place].rotate_right(1);
        done.front().map(|(_, scan)| Arc::clone(scan))
    }

    /// A scan that could not read a metric is kept only until the next write, since the fault may pass.
    pub(crate) fn keep(&self, mut key: ScanKey, scan: &Arc<Scan>) {
        key.inputs = key.inputs.filter(|_| scan.is_complete);
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        done.push_front((key, Arc::clone(scan)));
        done.truncate(SCANS_KEPT);
    }
}
