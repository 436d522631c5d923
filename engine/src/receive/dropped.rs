//! What a sender is told of a request that was stored only in part.

use itertools::Itertools;
use tracewheel_store::tables::Skip;

/// The spans or log records that were left out. Sending them again will not help.
#[derive(Clone, Debug)]
pub struct Dropped {
    pub count: i64,
    pub causes: String,
}

impl Dropped {
    pub(super) fn of(skips: &[Skip]) -> Option<Self> {
        let count: i64 = skips.iter().map(|skip| skip.count).sum();
        let causes = skips.iter().map(|skip| format!("{} ({})", skip.detail, skip.count)).join("; ");
        (count > 0).then_some(Self { count, causes })
    }
}
