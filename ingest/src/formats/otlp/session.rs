//! The session that a span or a log record is stated to.

use super::item::Item;
use crate::evidence::Head;
use crate::read::{Collector, Thread};

/// Opens a session, or adds to its head by the rule that joins the heads of separate requests.
pub(super) fn open(item: &Item, head: Head, out: &mut Collector) -> Thread {
    let resource = |names| item.resource.word(names).map(str::to_owned);
    let head = Head {
        repository: resource(&["vcs.repository.url.full", "vcs.repository.name"]),
        branch: resource(&["vcs.ref.head.name"]),
        ..head
    };
    let thread = out.thread(Head { id: head.id.clone(), ..Head::default() });
    out.head(thread).merge(head);
    thread
}
