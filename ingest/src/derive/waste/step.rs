//! One call as the walk sees it, and the key of a file that it names.

use tracewheel_store::tables::ToolCall;

use crate::meaning::{Intent, Signals, is_windows};

/// One call, with what its row leaves out.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) call: &'a ToolCall,
    pub(crate) intent: &'a Intent,
    pub(crate) signals: Option<&'a Signals>,
    pub(crate) has_edited: bool,
}

/// Equal for every spelling of a file.
pub(super) fn file_key(path: &str) -> u64 {
    if is_windows(path) { crate::hash(&path.to_lowercase()) } else { crate::hash(path) }
}
