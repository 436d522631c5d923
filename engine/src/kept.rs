//! What an engine keeps from one question to the next.

use std::sync::Arc;

use tracewheel_analytics::{Answer, View, Week};
use tracewheel_store::Entry;

pub(crate) struct KeptView {
    pub(crate) view: Arc<View>,
    /// The journal's entries that were listed for it, oldest first.
    pub(crate) entries: Vec<Entry>,
}

/// A scan, and what it was made from.
pub(crate) struct Scan {
    pub(crate) view: Arc<View>,
    /// The week and the window that were asked for, and the week that it was then.
    pub(crate) asked: (Option<Week>, u32, Week),
    pub(crate) answer: Answer,
}
