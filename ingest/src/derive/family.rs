//! One root session and its sub-agents as a single timeline, which is walked once to make their rows.

use std::collections::BTreeMap;
use std::hash::Hash;

use itertools::Itertools;
use tracewheel_store::tables::Event;
use tracewheel_store::{EventKind, SessionRole};

use super::calls::CallRows;
use super::derived::Derived;
use super::member::Member;
use super::project::project;
use super::rows::{model_call, outcome, session, turn};
use super::spot::{Id, Spot};
use super::timeline::{Entry, Family};
use super::turns::{self, Start};
use super::{output, pull_requests, pushback, subagents, totals, waits};
use crate::evidence::{Body, Head, PromptKind};
use crate::{HashMap, Rules};

pub(super) fn add_rows(members: &mut [Member], rules: &Rules, rows: &mut Derived) {
    let heads = heads(members);
    let root = members[0].root.clone();
    let Some(main) = heads.get(&root).or(heads.values().next()) else { return };
    let family = Family { root: &root, main, rules };

    let mut timeline: Vec<Entry> = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let Some(head) = heads.get(&member.log.head.id) else { continue };
        timeline.extend(member.counted().map(|(position, record)| Entry {
            origin: (index, position),
            head,
            record,
            seq: 0,
            turn: None,
        }));
    }
    timeline.sort_by_key(|entry| (entry.record.mark.clock, entry.record.mark.position));
    let starts = turns::starts(
        timeline.iter().map(|entry| entry.record).enumerate().filter(|(seq, _)| timeline[*seq].head.id == root),
    );
    assign_turns(&mut timeline, &starts, &family);

    let (first_event, first_call, first_response, first_turn) =
        (rows.events.len(), rows.tool_calls.len(), rows.model_calls.len(), rows.turns.len());
    // A row is large, so a list that doubles as it fills would copy much and hold more.
    rows.tool_calls.reserve(timeline.iter().filter(|entry| matches!(entry.record.body, Body::Call(_))).count());
    rows.model_calls.reserve(timeline.iter().filter(|entry| matches!(entry.record.body, Body::Response(_))).count());
    let mut calls = CallRows::new(&timeline, &family);
    let mut spots = Vec::with_capacity(timeline.len());
    for entry in &timeline {
        let mut spot = Spot { seq: entry.seq, turn: entry.turn, call: None };
        match &entry.record.body {
            Body::Call(call) => spot.call = Some(calls.add(entry, call, rows)),
            Body::Reply(_) => {
                (spot.call, spot.turn) =
                    calls.answered_by(entry).map_or((None, entry.turn), |(call, turn)| (Some(call), turn))
            }
            Body::Response(response) => rows.model_calls.push(model_call(entry, response, &family)),
            Body::Event(event) => rows.events.push(family.event(entry, event.kind, event.detail.clone(), event.bytes)),
            Body::Prompt(prompt)
                if prompt.kind == PromptKind::MidTurn
                    && starts.first().is_some_and(|first| (first.seq as i64) < entry.seq) =>
            {
                let detail = (prompt.is_correction == Some(true)).then(|| "correction".to_owned());
                rows.events.push(family.event(entry, EventKind::Steer, detail, None));
            }
            _ => {}
        }
        spots.push((entry.origin, spot));
    }
    let events = rows.events.split_off(first_event);
    rows.events.extend(load_skills_once(events));

    let by_turn = grouped(&timeline, |entry| entry.turn);
    for (index, start) in starts.iter().enumerate() {
        let entries = by_turn.get(&timeline[start.seq].turn).map_or(&[][..], Vec::as_slice);
        rows.turns.push(turn(start, index, entries, &family));
    }
    let calls = &mut rows.tool_calls[first_call..];
    waits::apply(&timeline, &family, calls, &mut rows.turns[first_turn..]);
    subagents::mark_absent(&timeline, &heads, calls);
    totals::mark(&timeline, &mut rows.model_calls[first_response..]);
    output::estimate(&timeline, &mut rows.model_calls[first_response..]);
    pull_requests::assign(&timeline, &family, &mut rows.turns[first_turn..]);
    pushback::mark(&starts, &timeline, &family, rows);
    let by_session = grouped(&timeline, |entry| entry.head.id.as_str());
    let project = project(&timeline, &family);
    for head in heads.values() {
        let entries = by_session.get(head.id.as_str()).map_or(&[][..], Vec::as_slice);
        // A log with no conversation is no session, unless it is a trial that left no trajectory.
        if head.verdict.is_some() || entries.iter().any(|entry| entry.record.is_countable()) {
            let mut row = session(head, entries, &family, project.clone());
            let opening = starts.first().filter(|_| head.id == root);
            row.prompt_parts = opening.and_then(|start| start.prompt.parts).map(|parts| parts.names());
            rows.sessions.push(row);
            rows.outcomes.extend(outcome(head, &family));
        }
    }
    for ((member, position), spot) in spots {
        members[member].spots[position] = Some(spot);
    }
}

/// Neighbours mostly have the same key, so it is looked up once for each run of them.
fn grouped<'t, 'a, K: Hash + Eq>(
    timeline: &'t [Entry<'a>],
    key: impl Fn(&Entry<'a>) -> K,
) -> HashMap<K, Vec<&'t Entry<'a>>> {
    let mut groups: HashMap<K, Vec<&'t Entry<'a>>> = HashMap::default();
    for run in timeline.chunk_by(|a, b| key(a) == key(b)) {
        groups.entry(key(&run[0])).or_default().extend(run);
    }
    groups
}

/// One head a session: that of its best channel, with the labels and the user of the others.
fn heads(members: &[Member]) -> BTreeMap<String, Head> {
    let mut heads: BTreeMap<String, Head> = BTreeMap::new();
    for member in members.iter().sorted_by_key(|member| (member.counted().next().is_none(), member.log.head.channel)) {
        let other = &member.log.head;
        let head = heads.entry(other.id.clone()).or_insert_with(|| other.clone());
        let has_work = || member.counted().any(|(_, record)| matches!(record.body, Body::Response(_) | Body::Call(_)));
        head.hides_invalid_calls |= other.hides_invalid_calls && has_work();
        head.omits_results |= other.omits_results && has_work();
        head.user = head.user.take().or_else(|| other.user.clone());
        head.labels.user = head.labels.user.take().or_else(|| other.labels.user.clone());
    }
    heads
}

/// A sub-agent belongs to the turn of the call that spawned it, else to the one running when it began.
fn assign_turns(timeline: &mut [Entry], starts: &[Start], family: &Family) {
    let turn_at = |seq: usize| {
        let start = starts[..starts.partition_point(|start| start.seq <= seq)].last()?;
        Some(Id::of(family.main, "prompt", &start.record.key))
    };
    let mut calls: HashMap<&str, usize> = HashMap::default();
    let mut spawners: HashMap<&str, &str> = HashMap::default();
    for (seq, entry) in timeline.iter().enumerate().filter(|(_, entry)| entry.head.id == family.root) {
        match &entry.record.body {
            Body::Call(_) => drop(calls.insert(&entry.record.key, seq)),
            Body::Reply(reply) => {
                reply.spawned.iter().for_each(|child| _ = spawners.entry(child).or_insert(&entry.record.key))
            }
            _ => {}
        }
    }
    let mut subagent_turns: HashMap<&str, Option<Id>> = HashMap::default();
    for (seq, entry) in timeline.iter_mut().enumerate() {
        let head = entry.head;
        entry.seq = seq as i64;
        entry.turn = match head.role {
            _ if entry.record.body.spans_turns() => None,
            _ if head.id == family.root => turn_at(seq),
            SessionRole::Warmup => None,
            _ => {
                let of_parent = head.parent.as_deref().and_then(|parent| subagent_turns.get(parent).copied());
                *subagent_turns.entry(&head.id).or_insert_with(|| {
                    let spawner =
                        spawners.get(&*head.id).copied().or(head.spawned_by.as_deref()).and_then(|key| calls.get(key));
                    of_parent
                        .unwrap_or_else(|| turn_at(spawner.copied().unwrap_or(seq)).or(turn_at(starts.first()?.seq)))
                })
            }
        };
    }
}

/// An agent can log one load as a call, as a read of the skill's file and as the text that it injects.
fn load_skills_once(events: Vec<Event>) -> Vec<Event> {
    let mut kept: Vec<Event> = Vec::new();
    let mut loads: HashMap<_, usize> = HashMap::default();
    for event in events {
        let name = event.detail.as_deref().and_then(|name| name.rsplit(':').next()).map(str::to_owned);
        let first = match event.kind {
            EventKind::SkillLoad => {
                *loads.entry((event.session_id.clone(), event.turn_id.clone(), name)).or_insert(kept.len())
            }
            _ => kept.len(),
        };
        match kept.get_mut(first) {
            Some(first) => first.size_bytes = first.size_bytes.max(event.size_bytes),
            None => kept.push(event),
        }
    }
    kept
}
