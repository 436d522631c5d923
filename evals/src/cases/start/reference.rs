//! What the work should have come to: the commit that it landed in, or the files once the person was content.

use std::collections::HashSet;

use itertools::Itertools;
use tracewheel_store::FileText;

use super::file::{File, Fit};
use super::graph::Id;
use super::mirror::Mirror;
use super::search::{Found, Started};
use super::touches::{Touch, moves_tree};
use crate::Result;
use crate::cases::candidate::Candidate;
use crate::cases::fields::text;
use crate::cases::files::Diff;
use crate::cases::replay::{Episode, is_event, starts_turn};
use crate::cases::strings::squeezed;

const MOST_SEARCHED: usize = 200;
/// The share of the work's last lines that a commit must hold.
const LANDED_SHARE: f64 = 0.7;
/// A commit that changes more files beside the work's own holds other work too.
const MOST_OTHER_FILES: usize = 3;
const SHORTEST_LINE: usize = 4;

pub(super) enum Reference<'f> {
    Landed(Id),
    /// The edited files, each with its last text.
    Session(Vec<(&'f Started<'f>, Option<String>)>),
}

/// `start` is the hash of a commit that has the starting files. None unless the episode ended well.
pub(super) fn reference<'f>(
    episode: &Episode,
    candidate: Option<&Candidate>,
    found: &'f Found<'f>,
    start: &str,
    mirror: &Mirror,
) -> Result<Option<Reference<'f>>> {
    let edits = |started: &'f Started<'f>| started.followed.later.iter().copied().filter(|touch| !touch.is_read());
    let edited = found.files.iter().filter(|started| edits(started).next().is_some()).collect_vec();
    let Some(last_edit) = edited.iter().flat_map(|started| edits(started)).max_by_key(|touch| touch.step) else {
        return Ok(None);
    };
    let end = episode.corrections.end;
    let last_turn = episode.steps[..end].iter().rposition(starts_turn).unwrap_or(0)..end;
    // Without an edit after the last objection, the files are still those that were objected to.
    let is_mended = last_turn.contains(&last_edit.step)
        && !episode.steps[last_edit.step..last_turn.end].iter().any(|step| is_event(step, "interrupt"));
    if !is_mended || (episode.corrections.is_empty() && candidate.is_some_and(Candidate::has_bad_result)) {
        return Ok(None);
    }

    let last_edits =
        edited.iter().map(|started| edits(started).filter(|it| last_turn.contains(&it.step)).collect_vec());
    let paths = edited.iter().map(|started| started.followed.path).collect_vec();
    if let Some(landed) = landed(&paths, &last_edits.collect_vec(), last_edit.time, start, mirror)? {
        return Ok(Some(Reference::Landed(landed)));
    }
    let last_check = episode.steps[last_edit.step..last_turn.end].iter().rev().find_map(|it| text(it, "check_result"));
    if last_check == Some("failed") || episode.steps[episode.own.start..last_edit.step].iter().any(moves_tree) {
        return Ok(None);
    }
    let files: Option<Vec<_>> = edited.into_iter().map(|started| Some((started, last_text(started)?))).collect();
    Ok(files.map(Reference::Session))
}

/// The outer None is for a file with an edit that cannot be made again.
fn last_text(started: &Started) -> Option<Option<String>> {
    let (mut file, mut is_lost) = (started.file.clone(), false);
    for touch in &started.followed.later {
        file = File { fit: Fit::Unseen, ..file }.step(touch.text.as_ref());
        is_lost = match &touch.text {
            // A formatter may have moved the lines.
            Some(FileText::Lines { .. }) => is_lost,
            Some(FileText::Whole(_)) => is_lost && file.fit == Fit::Differs,
            Some(FileText::Write(_) | FileText::Delete) => false,
            Some(FileText::Replace { .. }) | None => is_lost || file.fit == Fit::Differs,
        };
    }
    (!is_lost).then_some(file.text)
}

/// The first commit of the main branch's history that has what these edits of each file wrote, and little else.
fn landed(
    paths: &[&str],
    edits: &[Vec<&Touch>],
    time: Option<i64>,
    start: &str,
    mirror: &Mirror,
) -> Result<Option<Id>> {
    let (graph, written) = (&mirror.graph, edits.iter().map(|edits| written_lines(edits)).collect_vec());
    let total: usize = written.iter().map(HashSet::len).sum();
    let Some(time) = time.filter(|_| total > 0) else { return Ok(None) };
    let later = graph.landed.iter().copied().filter(|id| graph.commits[*id].time >= time);
    let commits = later.sorted_by_key(|id| (graph.commits[*id].time, *id)).take(MOST_SEARCHED).collect_vec();
    let versions = mirror.versions(&commits, paths)?;
    let holds_work = |at: &usize| {
        let held = written.iter().enumerate().map(|(file, lines)| {
            let own: HashSet<String> = versions.text(*at, file).unwrap_or_default().lines().map(squeezed).collect();
            lines.intersection(&own).count()
        });
        held.sum::<usize>() as f64 >= LANDED_SHARE * total as f64
    };
    let mut distinct =
        (0..commits.len()).unique_by(|at| (0..paths.len()).map(|it| versions.hash(*at, it)).collect_vec());
    let Some(commit) = distinct.find(holds_work).map(|at| commits[at]) else { return Ok(None) };
    let changed = Diff { git: &mirror.git(), from: start, to: mirror.hash(commit) }.run(&["--name-only", "-z"])?;
    let (own, others): (Vec<&str>, Vec<&str>) = changed.split_terminator('\0').partition(|path| paths.contains(path));
    Ok((!own.is_empty() && others.len() <= MOST_OTHER_FILES).then_some(commit))
}

/// The lines that some edits added and did not take out again.
fn written_lines(edits: &[&Touch]) -> HashSet<String> {
    let lines = |text: &str| text.lines().map(squeezed).filter(|it| it.len() >= SHORTEST_LINE).collect::<HashSet<_>>();
    edits.iter().fold(HashSet::new(), |written, edit| match &edit.text {
        Some(FileText::Replace { old, new, .. }) => {
            let (old, new) = (lines(old), lines(new));
            &(&written - &(&old - &new)) | &(&new - &old)
        }
        Some(FileText::Write(text)) => lines(text),
        _ => written,
    })
}
