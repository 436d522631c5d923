//! Which projects and columns a scope may see.

use std::collections::BTreeSet;

/// The columns of text that hold names and fixed words. Any other, a new one included, counts as private.
const LABELS: &str = "agent agent_version call_id case_id cause chain_status channel check_result dataset detour \
    effort error_class format invalid_call_ids invalid_reason judge kind logged_model mcp_server mcp_servers model \
    model_call_id name next_kind operation origin parent_session_id project prompt_parts retry_call_id retry_status role \
    root_session_id run_id session_id session_ids shown_call_ids source spawned_session_id status \
    tags task_type tool trial turn_id user_id waste";

pub(super) fn is_label(column: &str) -> bool {
    LABELS.split_whitespace().any(|label| label == column)
}

/// Whom a view is for. The default may see everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// With any, every table holds only the sessions of these projects.
    pub projects: BTreeSet<String>,
    /// The user's own metrics are left out where they read paths, commands or text.
    pub is_metrics_only: bool,
}

impl Scope {
    pub fn is_limited(&self) -> bool {
        !self.projects.is_empty()
    }

    /// Whether it may be shown the values of a column of text.
    pub(crate) fn may_see(&self, column: &str) -> bool {
        !self.is_metrics_only || is_label(column)
    }
}
