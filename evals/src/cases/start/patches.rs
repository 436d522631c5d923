//! Writes a start that was found into a case: its commit, its patches, and how sure it is.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::json;

use super::file::Fit;
use super::followed::below;
use super::hints::Way;
use super::mirror::Mirror;
use super::reference::{Reference, reference};
use super::search::{Found, Started};
use super::touches::moves_tree;
use crate::Result;
use crate::cases::candidate::Candidate;
use crate::cases::fields::{is, text};
use crate::cases::files::Diff;
use crate::cases::flags::{APPROXIMATE_START, INFERRED_START, MISSING_CONTEXT, START};
use crate::cases::redact::Redactor;
use crate::cases::replay::{Episode, time_of};
use crate::cases::{Reading, fairness};
use crate::set::Case;

const LARGEST_PATCH_BYTES: usize = 1 << 20;
/// With fewer lines of context, a secret near a change may be left out.
const CONTEXTS: [&str; 2] = ["-U3", "-U1"];

/// The inner error says why the start cannot be written down.
pub(super) fn case(
    episode: &Episode,
    candidate: Option<&Candidate>,
    found: &Found,
    mirror: &Mirror,
    reading: &dyn Reading,
) -> Result<Result<Case, &'static str>> {
    let (git, redactor) = (mirror.git(), Redactor::new(reading, None));
    let commit = mirror.hash(found.hint.commit);
    let changed = found.files.iter().filter(|started| started.file.text != started.committed);
    let files = changed.map(|started| redacted(started, started.file.text.as_deref(), &redactor)).collect_vec();
    let start = mirror.commit(commit, &files)?;
    let Some(start_patch) = patch(&Diff { git: &git, from: commit, to: &start }, reading)? else {
        return Ok(Err("its earlier edits are too large, or lie too close to a secret, to be kept as a patch"));
    };
    let mut case = episode.draft(candidate, Some(found.root.as_str()), reading);
    let mut is_pushed = mirror.graph.pushed.contains(&found.hint.commit);

    let end = match reference(episode, candidate, found, &start, mirror)? {
        Some(Reference::Landed(id)) => {
            let landed = mirror.hash(id).to_owned();
            let diff = Diff { git: &git, from: &start, to: &landed }.run(&["-p"])?;
            case.reference_diff = (diff.len() <= LARGEST_PATCH_BYTES).then(|| redactor.text(&diff));
            case.source.commit = Some(landed.clone());
            is_pushed &= mirror.graph.pushed.contains(&id);
            Some(landed)
        }
        Some(Reference::Session(files)) => {
            let files = files.iter().map(|(started, text)| redacted(started, text.as_deref(), &redactor));
            let end = mirror.commit(&start, &files.collect_vec())?;
            let patch = patch(&Diff { git: &git, from: &start, to: &end }, reading)?;
            case.reference_patch = patch.filter(|patch| !patch.is_empty());
            case.reference_patch.is_some().then_some(end)
        }
        None => None,
    };
    if let Some(end) = &end {
        let diff = Diff { git: &git, from: &start, to: end };
        case.tests = diff.tests()?;
        fairness::assess(&mut case, &diff, &redactor)?;
    }

    let [confirmed, restored, differing] = [Fit::Confirmed, Fit::Restored, Fit::Differs].map(|fit| found.count(fit));
    let is_moved = !start_patch.is_empty() && has_moved(episode, mirror.graph.commits[found.hint.commit].time);
    let flags = [
        (MISSING_CONTEXT, lacks_named_file(episode, found, mirror, &start)?),
        (INFERRED_START, found.hint.way == Way::Contents || (found.hint.way == Way::Branch && confirmed == 0)),
        (APPROXIMATE_START, restored + differing > 0 || is_moved),
    ];
    case.flags.extend(flags.into_iter().filter(|(_, holds)| *holds).map(|(flag, _)| flag.to_owned()));
    let how = json!({
        "found_by": <&str>::from(found.hint.way), "before": "prompt",
        "files_confirmed": confirmed, "files_restored": restored, "files_differing": differing,
    });
    case.source.other.insert(START.to_owned(), how);
    // A run must get the commits from there, so the remote will not do for those that it lacks.
    let origin = mirror.origin.as_deref().filter(|_| is_pushed).and_then(|address| redactor.intact(address));
    case.repository = origin.or_else(|| Some(redactor.text(mirror.folder.to_str()?)));
    case.commit = Some(commit.to_owned());
    case.start_patch = (!start_patch.is_empty()).then_some(start_patch);
    Ok(Ok(case))
}

/// The commit's own lines stay as they are, or the patch would not apply.
fn redacted<'t>(started: &Started<'t>, text: Option<&str>, redactor: &Redactor) -> (&'t str, Option<String>) {
    let committed: HashSet<&str> = started.committed.as_deref().unwrap_or_default().split_inclusive('\n').collect();
    let line = |line: &str| if committed.contains(line) { line.to_owned() } else { redactor.text(line) };
    (started.followed.path, text.map(|text| text.split_inclusive('\n').map(line).collect()))
}

/// None for a patch that is too large, or that masking would break.
fn patch(diff: &Diff, reading: &dyn Reading) -> Result<Option<String>> {
    for context in CONTEXTS {
        let patch = diff.run(&["-p", context])?;
        if patch.len() <= LARGEST_PATCH_BYTES && reading.mask_secrets(&patch) == patch {
            return Ok(Some(patch));
        }
    }
    Ok(None)
}

/// Whether git may have taken back edits that the starting patch holds, as a stash does.
fn has_moved(episode: &Episode, committed_at: i64) -> bool {
    let before = episode.steps[..episode.own.start].iter();
    before.filter(|step| time_of(step).is_none_or(|time| time >= committed_at)).any(moves_tree)
}

/// Whether the prompt points to a file, such as an attachment, that the turn read and the start lacks.
fn lacks_named_file(episode: &Episode, found: &Found, mirror: &Mirror, start: &str) -> Result<bool> {
    let (prompt, tree) = (text(episode.prompt(), "text").unwrap_or_default(), mirror.tree(start)?);
    let steps = episode.own_steps().iter().take_while(|step| !is(step, "kind", "write"));
    let mut read = steps.filter(|step| is(step, "kind", "read") && is(step, "status", "ok"));
    Ok(read.any(|step| {
        let path = text(step, "target").unwrap_or_default();
        let is_named = path.rsplit('/').next().is_some_and(|name| name.contains('.') && prompt.contains(name));
        is_named && !below(&found.root, path).is_some_and(|path| tree.has(path))
    }))
}
