//! Marks the responses whose tokens the log gives only in a total. Nothing is shared out among them.

use itertools::Itertools;
use tracewheel_store::tables::ModelCall;

use super::timeline::Entry;
use crate::HashSet;
use crate::evidence::{Body, Covers};

/// `responses` are the rows of the timeline's responses, in its order.
pub(super) fn mark(timeline: &[Entry], responses: &mut [ModelCall]) {
    if !responses.iter().any(|row| row.is_total) {
        return;
    }
    let logged = timeline.iter().filter_map(|entry| match &entry.record.body {
        Body::Response(response) => Some((entry, response.covers)),
        _ => None,
    });
    let (mut turns, mut sessions, mut stretches) = (HashSet::default(), HashSet::default(), Vec::new());
    let logged = logged.collect_vec();
    for (entry, covers) in &logged {
        match covers {
            Some(Covers::Turn) => _ = turns.insert((entry.head.id.as_str(), entry.turn)),
            Some(Covers::Session) => _ = sessions.insert(entry.head.id.as_str()),
            Some(Covers::Since(start)) => stretches.push((*start, entry.seq)),
            None => {}
        }
    }
    for ((entry, _), row) in logged.iter().zip(responses).filter(|(_, row)| !row.is_total) {
        let (session, at) = (entry.head.id.as_str(), entry.record.time());
        let is_covered = sessions.contains(session)
            || turns.contains(&(session, entry.turn))
            || stretches.iter().any(|(start, end)| at >= Some(*start) && entry.seq < *end);
        row.is_in_total = is_covered && (row.input_tokens.is_none() || row.output_tokens.is_none());
        // The total has whatever this count falls short by, so an estimate would count that twice.
        row.is_output_final |= row.is_in_total;
    }
}
