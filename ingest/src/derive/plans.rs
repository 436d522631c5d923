//! Plans that were approved with "clear context". The planning session logs that as a refusal and an
//! interrupt, and only the prompt that then holds the plan, mostly in a new session, shows what happened.

use itertools::Itertools;
use tracewheel_store::{EventKind, Time};

use super::member::Member;
use crate::evidence::{Body, Reply};
use crate::meaning::{Signals, submits_plan};

/// The plan is handed over within a second, unless hooks are slow.
pub(crate) const PLAN_HANDOVER_MS: i64 = 10_000;

pub(super) fn approve(members: &mut [Member]) {
    for began in members.iter().flat_map(|member| &member.log.head.plan_starts).copied().collect_vec() {
        members.iter_mut().for_each(|member| _ = approve_at(member, began));
    }
}

/// The evidence keeps the mended result, and reading the log again only leads here again.
fn approve_at(member: &mut Member, began: Time) -> Option<()> {
    let records = &mut member.log.records;
    let plan = records.iter().rfind(|record| {
        record.mark.at <= Some(began) && matches!(&record.body, Body::Call(call) if submits_plan(&call.tool))
    })?;
    let place = records.iter().position(|record| record.identity() == ("reply", &plan.key))?;
    records[place].mark.at.filter(|answered| (began.0 - answered.0).abs() <= PLAN_HANDOVER_MS)?;
    if let Body::Reply(reply) = &mut records[place].body {
        let signals = reply.signals.take().map(|Signals { hash, bytes, lines, .. }| Signals {
            hash,
            bytes,
            lines,
            ..Signals::default()
        });
        **reply = Reply { signals, is_native_error: reply.is_native_error, ..Reply::flagged(false) };
    }
    if matches!(&records.get(place + 1)?.body, Body::Event(event) if event.kind == EventKind::Interrupt) {
        member.counts[place + 1] = false;
    }
    Some(())
}
