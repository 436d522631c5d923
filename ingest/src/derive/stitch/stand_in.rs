//! A copy of a stored record, which stitching may change.

use crate::evidence::{Body, Call, Record, Reply};

/// A stored record: the `index` of its member, and its place in that log.
pub(super) type Origin = (usize, usize);

/// A record on its way to standing in for the stored one.
pub(super) struct StandIn {
    pub(super) origin: Origin,
    pub(super) record: Record,
}

impl StandIn {
    pub(super) fn call(&self) -> Option<&Call> {
        if let Body::Call(call) = &self.record.body { Some(call) } else { None }
    }

    pub(super) fn reply(&self) -> Option<&Reply> {
        if let Body::Reply(reply) = &self.record.body { Some(reply) } else { None }
    }
}

pub(super) fn in_order(mut stand_ins: Vec<StandIn>) -> Vec<StandIn> {
    fn order(StandIn { record, origin }: &StandIn) -> impl Ord {
        (record.mark.clock, record.mark.position, &record.body, &record.key, origin)
    }
    stand_ins.sort_by(|a, b| order(a).cmp(&order(b)));
    stand_ins
}
