//! Events that are not calls of their own: a poll of a running command, and a script around other calls.

use itertools::Itertools;

use super::stand_in::{StandIn, in_order};
use crate::HashMap;
use crate::evidence::{Ending, Part, Piece};

pub(super) fn unwrap(stand_ins: Vec<StandIn>) -> Vec<StandIn> {
    let part = |stand_in: &StandIn| Piece::of(&stand_in.record.key).map(|piece| piece.part);
    let (scripts, others): (Vec<StandIn>, Vec<StandIn>) =
        stand_ins.into_iter().partition(|stand_in| part(stand_in) == Some(Part::Script));
    let others = in_order(others);
    let ends: Vec<_> =
        others.iter().filter_map(|stand_in| Some((stand_in.record.mark.clock, stand_in.reply()?.ending))).collect();

    let mut kept = Vec::new();
    for mut script in scripts.into_iter().into_group_map_by(|stand_in| stand_in.record.key.clone()).into_values() {
        let start = script.iter().map(|stand_in| stand_in.record.mark.at).min().flatten();
        let end = script[0].record.mark.clock;
        let inner = &ends[ends.partition_point(|(at, _)| *at < start)..];
        let mut inner = inner.iter().take_while(|(at, _)| *at <= end);
        // A script counts if it called nothing, or failed although none of its calls did.
        let has_thrown = script.iter().filter_map(StandIn::reply).any(|reply| reply.ending == Ending::Error);
        if !inner.any(|(_, ending)| !has_thrown || *ending == Ending::Error) {
            let id = Piece::of(&script[0].record.key).map(|piece| piece.id.to_owned()).unwrap_or_default();
            script.iter_mut().for_each(|stand_in| stand_in.record.key.clone_from(&id));
            kept.append(&mut script);
        }
    }

    let mut commands: HashMap<String, String> = HashMap::default();
    let mut replies: HashMap<String, StandIn> = HashMap::default();
    for mut stand_in in others {
        let key = stand_in.record.key.clone();
        match Piece::of(&key) {
            Some(Piece { part: Part::Running, span, id, .. }) => drop(commands.insert(id.to_owned(), span.to_owned())),
            Some(Piece { part: Part::Polled, id, .. }) => {
                let has_ended = stand_in.reply().is_some_and(|reply| reply.exit_code.is_some());
                if has_ended && let Some(command) = commands.remove(id) {
                    stand_in.record.key.clone_from(&command);
                    replies.insert(command, stand_in);
                }
            }
            _ if stand_in.reply().is_some() => drop(replies.insert(key, stand_in)),
            _ => kept.push(stand_in),
        }
    }
    kept.extend(replies.into_values());
    kept
}
