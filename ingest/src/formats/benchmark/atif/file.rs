//! One trajectory's file, and the sessions that it leads to.

use std::path::Path;

use tracewheel_store::SessionRole;

use super::place::Place;
use super::wire::Reference;
use crate::evidence::Head;
use crate::formats::paths::folder;
use crate::read::{Collector, Thread};

pub(super) struct File<'a> {
    pub(super) path: &'a Path,
    pub(super) session: Option<&'a str>,
    pub(super) place: Place,
}

impl File<'_> {
    /// The session that a reference from the session `parent` leads to.
    pub(super) fn referred(&self, reference: &Reference, parent: &str) -> Option<Head> {
        let session = reference.session_id.as_deref().or(self.session);
        match (&reference.trajectory_path, &reference.trajectory_id) {
            (Some(path), _) => Some(Place::of(&folder(self.path).join(path), session).head),
            (None, embedded) => embedded.as_deref().map(|name| child(parent, name)),
        }
    }
}

pub(super) fn child(parent: &str, name: &str) -> Head {
    Head { id: format!("{parent}/{name}"), ..Head::default() }
}

/// Makes a session the child of another, unless they are the same.
pub(super) fn adopt(parent: Thread, child: Head, role: SessionRole, call: Option<&str>, out: &mut Collector) -> Thread {
    let (thread, parent_id) = (out.thread(child), out.head(parent).id.clone());
    if thread != parent {
        let head = out.head(thread);
        head.parent = Some(parent_id);
        head.role = head.role.max(role);
        head.spawned_by = head.spawned_by.take().or(call.map(str::to_owned));
    }
    thread
}
