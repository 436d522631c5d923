//! Marks the turns whose prompt pushes back, and the turns that drew it.

use tracewheel_store::{EventKind, Pushback, Status};

use super::derived::Derived;
use super::spot::Id;
use super::timeline::{Entry, Family};
use super::turns::Start;
use crate::evidence::{Body, Prompt, PromptKind};
use crate::meaning::Context;
use crate::{HashMap, HashSet};

/// What one turn did, with its sub-agents.
#[derive(Default)]
struct Work<'a> {
    has_calls: bool,
    was_denied: bool,
    was_interrupted: bool,
    edited: HashSet<&'a str>,
}

/// The family's rows must be the last of `rows`, with one turn for each of `starts`.
pub(super) fn mark(starts: &[Start], timeline: &[Entry], family: &Family, rows: &mut Derived) {
    let first_turn = rows.turns.len() - starts.len();
    let said = said(starts, first_turn, family.root, rows);
    let objections = timeline.iter().filter(|entry| objects_within_turn(entry, starts, family));
    let objected_to: HashSet<Option<Id>> = objections.map(|entry| entry.turn).collect();

    for (index, (turn, start)) in rows.turns[first_turn..].iter_mut().zip(starts).enumerate() {
        turn.pushback = said[index];
        turn.is_correction = start.prompt.is_correction.map(|_| said[index].is_some());
        // A last turn counts as one that drew none. Left out, every session that ended well would be
        // left out with it, and a model that needs one turn would be judged on its failures alone.
        let can_show = starts.get(index + 1).unwrap_or(start).prompt.scores.is_some();
        let by_next = said.get(index + 1).is_some_and(Option::is_some);
        turn.drew_pushback = can_show.then(|| by_next || objected_to.contains(&timeline[start.seq].turn));
    }
}

/// What each turn's own prompt says. A first prompt has no work to push back on.
fn said(starts: &[Start], first_turn: usize, root: &str, rows: &Derived) -> Vec<Option<Pushback>> {
    if starts.len() < 2 {
        return vec![None; starts.len()];
    }
    let mut by_turn: HashMap<Option<&str>, Work> = HashMap::default();
    for call in rows.tool_calls.iter().rev().take_while(|call| call.root_session_id == root) {
        let work = by_turn.entry(call.turn_id.as_deref()).or_default();
        work.has_calls = true;
        work.was_denied |= call.status == Status::Denied;
    }
    for edit in rows.file_edits.iter().rev().take_while(|edit| edit.root_session_id == root) {
        by_turn.entry(edit.turn_id.as_deref()).or_default().edited.insert(edit.path.as_str());
    }
    for event in rows.events.iter().rev().take_while(|event| event.root_session_id == root) {
        by_turn.entry(event.turn_id.as_deref()).or_default().was_interrupted |= event.kind == EventKind::Interrupt;
    }
    let turns = rows.turns[first_turn..].iter();
    let works: Vec<Work> = turns.map(|turn| by_turn.remove(&Some(turn.turn_id.as_str())).unwrap_or_default()).collect();
    let later = works.windows(2).zip(&starts[1..]).map(|(pair, start)| in_reply(start.prompt, &pair[0], &pair[1]));
    [None].into_iter().chain(later).collect()
}

fn in_reply<'a>(prompt: &Prompt, before: &Work<'a>, own: &Work<'a>) -> Option<Pushback> {
    let Some(scores) = prompt.scores else {
        return (prompt.is_correction == Some(true)).then_some(Pushback::Correction);
    };
    scores.pushback(Context {
        was_interrupted: before.was_interrupted,
        was_denied: before.was_denied,
        only_talked: !before.has_calls,
        has_edited: !before.edited.is_empty(),
        is_edited_again: !before.edited.is_disjoint(&own.edited),
    })
}

/// A refusal with a reason, or pushback in a prompt that starts no turn: one typed mid-turn or never answered.
fn objects_within_turn(entry: &Entry, starts: &[Start], family: &Family) -> bool {
    match &entry.record.body {
        Body::Reply(reply) => reply.signals.as_ref().is_some_and(|signals| signals.is_refused_with_reason),
        Body::Prompt(prompt) => {
            prompt.is_correction == Some(true)
                && prompt.kind != PromptKind::Command
                && entry.head.id == family.root
                && starts.binary_search_by_key(&entry.seq, |start| start.seq as i64).is_err()
        }
        _ => false,
    }
}
