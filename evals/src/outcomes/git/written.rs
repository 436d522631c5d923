//! What a session's edits come to: the lines that are new, less those that it took back.

use std::collections::HashMap;

use itertools::Itertools;
use tracewheel_store::Operation;

use super::lines::Lines;
use super::places::{Placed, Placement};
use super::versions::Versions;

/// What is left of one edit. A line that the same turn replaced was a draft, and is in none of these.
#[derive(Clone)]
pub(super) struct Piece<'a> {
    pub(super) path: &'a str,
    /// Whether some commit has the file.
    pub(super) is_known: bool,
    pub(super) turn: Option<&'a str>,
    pub(super) at: i64,
    /// The new lines that the session left in the file.
    pub(super) standing: Lines,
    /// The new lines that a later turn took out.
    pub(super) replaced: Lines,
    /// The lines of others that it took out, and did not put back.
    pub(super) removed: Lines,
}

impl Piece<'_> {
    pub(super) fn written(&self) -> usize {
        self.standing.len() + self.replaced.len()
    }
}

/// The pieces of each session, in the order of time.
pub(super) fn pieces<'a>(placements: &[&Placement<'a>], versions: &Versions) -> Vec<Vec<Piece<'a>>> {
    let mut sessions: Vec<Vec<Piece<'a>>> = vec![Vec::new(); placements.len()];
    // One session can write over what another left uncommitted in the same checkout.
    let mut on_disk: HashMap<&'a str, Lines> = HashMap::new();
    let edits = placements.iter().enumerate().flat_map(|(at, all)| all.edits.iter().map(move |placed| (at, placed)));
    let edits = edits.filter(|(_, placed)| !versions.unread.contains(placed.path));
    for (session, placed) in edits.sorted_by_key(|(_, placed)| placed.at) {
        let Placed { edit, path, at, is_known } = *placed;
        let (earlier, turn) = (&mut sessions[session], edit.turn_id.as_deref());
        let own: Lines =
            earlier.iter().filter(|piece| piece.path == path).flat_map(|piece| piece.standing.iter()).collect();
        let (mut added, mut removed) = difference(placed, &own, on_disk.entry(&edit.path).or_default(), versions);
        for piece in earlier.iter_mut().rev().filter(|piece| piece.path == path) {
            let replaced = piece.standing.pair_off(&mut removed);
            if piece.turn != turn {
                piece.replaced = piece.replaced.and(&replaced);
            }
            piece.removed.pair_off(&mut added);
        }
        earlier.push(Piece { path, is_known, turn, at, standing: added, replaced: Lines::default(), removed });
    }
    sessions
}

/// The lines that an edit added and removed. `own` are the session's in that file, and `on_disk` all sessions'.
fn difference(placed: &Placed, own: &Lines, on_disk: &mut Lines, versions: &Versions) -> (Lines, Lines) {
    let edit = placed.edit;
    let mut added: Lines = edit.added.iter().copied().collect();
    if edit.is_whole {
        // The call does not show what the file held, so a line is new only if no likely version had it.
        let left = std::mem::replace(on_disk, added.clone());
        let mut before = vec![own, versions.on_main(placed.path, placed.at)];
        if edit.operation != Operation::Create {
            before.extend([versions.last_committed(placed.path, placed.at), &left]);
        }
        let new = before.into_iter().map(|lines| added.without(lines)).reduce(|a, b| a.common(&b));
        return (new.unwrap_or_default(), own.without(&added));
    }

    let mut removed: Lines = edit.removed.iter().copied().collect();
    // A line that was only indented anew is on both sides.
    added.pair_off(&mut removed);
    // An edit within a line shows only a part of it, which no file has as a line, before or after.
    let is_line = |line: u32| versions.is_seen(line) || own.has(line) || on_disk.has(line);
    if added.len() <= removed.len() && !added.iter().chain(removed.iter()).any(is_line) {
        return (Lines::default(), Lines::default());
    }
    *on_disk = on_disk.without(&removed).and(&added);
    (added, removed)
}
