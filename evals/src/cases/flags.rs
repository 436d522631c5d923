//! The flags that a case can get. People may add their own.

pub(super) const UNFAIR_NAMES: &str = "unfair_names";
pub(super) const GIVES_SOLUTION: &str = "gives_solution";
pub(super) const MISSING_CONTEXT: &str = "missing_context";
pub(super) const INFERRED_START: &str = "inferred_start";
pub(super) const APPROXIMATE_START: &str = "approximate_start";
pub(super) const EDITED_PROMPT: &str = "edited_prompt";

/// The key in a case's `source` that says how its start was found.
pub(super) const START: &str = "start";
