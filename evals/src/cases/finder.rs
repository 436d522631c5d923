//! Where cases are looked for.

use tracewheel_analytics::View;

use super::Reading;

/// A store's turns, as a source of cases.
pub struct Finder<'a> {
    pub view: &'a View,
    /// The turns behind regressions: each turn's id, and a sentence that says what got worse.
    pub examples: &'a [(String, String)],
    pub reading: &'a dyn Reading,
}
