//! Plans that were approved with "clear context". The planning session logs that as a refusal and an
//! interrupt, and only the prompt that then holds the plan, mostly in a new session, shows what happened.

use std::collections::HashMap;

use itertools::Itertools;
use tracewheel_store::tables::Session;
use tracewheel_store::{EventKind, Time};

use super::member::Member;
use crate::evidence::{Body, Reply};
use crate::meaning::{Signals, submits_plan};

/// The plan is handed over within a second, unless hooks are slow.
pub(crate) const PLAN_HANDOVER_MS: i64 = 10_000;

/// The root session that made the plan which each other root session began with.
pub(super) struct Planners(HashMap<String, String>);

pub(super) fn approve(members: &mut [Member]) -> Planners {
    let starts =
        members.iter().flat_map(|member| member.log.head.plan_starts.iter().map(|at| (*at, member.root.clone())));
    let mut planners = HashMap::new();
    for (began, root) in starts.sorted().collect_vec() {
        for member in members.iter_mut() {
            if approve_at(member, began).is_some() && member.root != root {
                // Plans come in the order of time, so the planner's own planner is known, and no chain is a circle.
                let first = planners.get(&member.root).unwrap_or(&member.root).clone();
                planners.entry(root.clone()).or_insert(first);
            }
        }
    }
    Planners(planners)
}

impl Planners {
    pub(super) fn join_tasks(&self, sessions: &mut [Session]) {
        let is_own_task =
            |root: &String| !self.0.contains_key(root) && sessions.iter().any(|one| one.session_id == *root);
        let tasks: HashMap<_, _> = self.0.iter().filter(|(_, first)| is_own_task(first)).collect();
        for session in sessions {
            tasks.get(&session.root_session_id).inspect(|first| session.task_id.clone_from(first));
        }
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
    if matches!(records.get(place + 1).map(|next| &next.body), Some(Body::Event(event)) if event.kind == EventKind::Interrupt)
    {
        member.counts[place + 1] = false;
    }
    Some(())
}
