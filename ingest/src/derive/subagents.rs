//! What is missing of the sub-agents that calls started. An absent one did not do nothing.

use std::collections::BTreeMap;

use tracewheel_store::tables::ToolCall;
use tracewheel_store::{Kind, SessionRole};

use super::timeline::Entry;
use crate::evidence::{Body, Ending, Head};
use crate::{HashMap, HashSet};

/// `calls` are the rows of the timeline's calls, in its order.
pub(super) fn mark_absent(timeline: &[Entry], heads: &BTreeMap<String, Head>, calls: &mut [ToolCall]) {
    calls.iter_mut().for_each(|call| call.unlogged_calls = Some(0));
    if !calls.iter().any(|call| call.kind == Kind::Subagent) {
        return;
    }
    // By sub-agent: the logged calls that no report has accounted for yet.
    let mut logged: HashMap<&str, i64> = HashMap::default();
    let mut by_spawner: HashMap<&str, &str> = HashMap::default();
    let mut reported: HashMap<(&str, &str), i64> = HashMap::default();
    let mut left_running: HashSet<(&str, &str)> = HashSet::default();
    let mut named: HashSet<&str> = HashSet::default();
    for Entry { head, record, .. } in timeline {
        if head.role == SessionRole::Subagent && matches!(record.body, Body::Response(_) | Body::Call(_)) {
            *logged.entry(&head.id).or_default() += i64::from(matches!(record.body, Body::Call(_)));
            by_spawner.extend(head.spawned_by.as_deref().map(|call| (call, &*head.id)));
        }
        if let Body::Reply(reply) = &record.body {
            reported.extend(reply.spawned_calls.map(|count| ((&*head.id, &*record.key), count.into())));
            left_running.extend((reply.ending == Ending::Background).then_some((&*head.id, &*record.key)));
            named.extend(reply.spawned.as_deref());
        }
    }
    named.extend(by_spawner.values().copied());
    let has_unnamed_log = logged.keys().any(|session| !named.contains(session));
    let entries = timeline.iter().filter(|entry| matches!(entry.record.body, Body::Call(_)));
    for (entry, call) in entries.zip(calls).filter(|(_, call)| call.kind == Kind::Subagent) {
        let key = (&*entry.head.id, &*entry.record.key);
        let count = reported.get(&key).copied();
        let session = by_spawner.get(&*entry.record.key).copied().or(call.spawned_session_id.as_deref());
        match session.map(|session| logged.get_mut(session)) {
            Some(Some(left)) => {
                let matched = count.unwrap_or(0).min(*left);
                *left -= matched;
                call.unlogged_calls = Some(count.unwrap_or(0) - matched);
            }
            Some(None) => {
                let told_later = session.and_then(|session| heads.get(session)?.reported_calls).map(i64::from);
                (call.is_subagent_absent, call.unlogged_calls) = (true, count.or(told_later));
            }
            // Old versions and teams do not name the sub-agent, so any log that no call names can be its own.
            None => {
                if (count.is_some() || left_running.contains(&key)) && !has_unnamed_log {
                    (call.is_subagent_absent, call.unlogged_calls) = (true, count);
                }
            }
        }
    }
}
