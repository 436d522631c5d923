//! Sessions that have no id of their own, and are named after the one that they work for.

use tracewheel_store::SessionRole;

use crate::evidence::{Head, Mark, Response};
use crate::read::{Collector, Thread};

pub(super) fn below(parent: &Head, name: &str, role: SessionRole) -> Head {
    Head {
        id: format!("{}/{name}", parent.id),
        native_id: Some(name.to_owned()),
        agent: parent.agent.clone(),
        role,
        parent: Some(parent.id.clone()),
        ..Head::default()
    }
}

/// A request that the agent made for itself. Among the session's own it would look like a loss of the cache.
pub(super) fn side_request(
    parent: Thread,
    is_compaction: bool,
    mark: Mark,
    key: String,
    response: Response,
    out: &mut Collector,
) {
    // A helper belongs to one turn, so each compaction has its own.
    let head = if is_compaction {
        below(out.head(parent), &format!("compaction-{key}"), SessionRole::Compaction)
    } else {
        below(out.head(parent), "side-requests", SessionRole::Warmup)
    };
    let thread = out.thread(head);
    out.response(thread, mark, key, response);
}
