//! Traces sessions' work to a repository's main branch, by printed hashes, trailers and the lines themselves.

mod answer;
mod belonging;
mod fate;
mod files;
mod history;
mod lines;
mod matching;
mod places;
mod repository;
mod search;
#[cfg(test)]
mod tests;
mod ties;
mod trailers;
mod verdict;
mod versions;
mod written;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use chrono::Utc;
use itertools::Itertools;
use tracewheel_store::tables::TurnKept;

use super::sessions::{Root, last_part};
use super::{Found, Sessions};
use crate::Result;
use answer::{Basis, Entry, answer};
use fate::Fates;
use files::Files;
use history::{CLOCK_SLACK, History};
pub(crate) use repository::{OTHER_REPOSITORY, Repository, name_in};
use search::{Lead, Search};
use verdict::{DAY, Trace, Verdicts};
use versions::Versions;

/// The answer has a row for each session that edited a file or has a commit. One that did not work on this
/// repository gets no verdict, so what another repository said of it stands.
pub fn from_git(
    folder: &Path,
    branch: Option<&str>,
    wait_days: u32,
    sessions: &Sessions,
) -> Result<(Found, Vec<TurnKept>)> {
    let given = Repository(folder);
    let is_shallow = given.is_shallow()?;
    let (branch, tip) = given.main_branch(branch)?;
    let top = given.top();
    let git = Repository(&top);
    let logged = sessions.roots.iter().flat_map(|root| &root.commits).map(|made| made.hash.as_str());
    let hashes: HashMap<&str, String> = git.resolve_logged(logged)?.into_iter().collect();
    let mut history = History::read(&git, &tip, hashes.values().map(String::as_str).sorted())?;

    // Other branches do not count: their going on while the main one is stale says nothing of what has landed.
    let (begins, horizon) = history.main_span(Utc::now().timestamp());
    // Before the first commit a history can have been squashed, and before a shallow one's it is cut off.
    let covered_from = if is_shallow { begins } else { begins.saturating_sub(CLOCK_SLACK) };
    let is_covered = |root: &Root| root.session.started_at.is_none_or(|at| at.0 / 1000 >= covered_from);
    // A trial's work is not meant to land.
    let is_searched = |root: &Root| root.session.case_id.is_none() && (!is_shallow || is_covered(root));
    let (files, leads) = read_leads(&git, &mut history, &tip, &hashes, sessions, is_searched)?;

    let placed = leads.iter().flat_map(|lead| &lead.placement.edits);
    let edited: HashSet<&str> = placed.clone().map(|placed| placed.path).collect();
    let wanted: HashSet<u32> = placed.flat_map(|one| one.edit.added.iter().chain(&one.edit.removed)).copied().collect();
    let versions = Versions::read(&git, &files, &edited, &wanted)?;
    let mut pieces = written::pieces(&leads.iter().map(|lead| &lead.placement).collect_vec(), &versions);

    let search = Search { files: &files, versions: &versions, leads: &leads };
    let names = git.addresses().iter().map(|address| last_part(address)).collect_vec();
    let work = search.commits(&history, &pieces, &names, horizon);
    pieces.iter_mut().zip(&work).filter(|(_, work)| !work.is_here).for_each(|(pieces, _)| pieces.clear());
    let landed = search.lines(&history, &pieces, &work);
    let made = work.iter().flat_map(|work| work.made.iter().copied());
    history
        .read_patches(&git, &made.chain(landed.iter().flatten().map(|credit| credit.commit)).unique().collect_vec())?;

    let wait = i64::from(wait_days) * DAY;
    let verdicts = Verdicts { history: &history, fates: Fates::new(&history), versions: &versions, horizon, wait };
    let entries = leads.iter().enumerate().map(|(at, Lead { root, printed, .. })| {
        let (session, made, landed) = (&root.session, &work[at].made, &landed[at]);
        let is_covered = is_covered(root) && session.case_id.is_none();
        let trace = Trace { root: &session.session_id, pieces: &pieces[at], made, printed, landed, is_covered };
        let traced_by = work[at].traced_by.or((!landed.is_empty()).then_some("content"));
        Entry { session, commits: made.len(), traced_by, verdict: verdicts.of(&trace) }
    });
    let (mut found, turns) = answer(entries.collect(), &history, &Basis { branch, horizon, wait_days });

    let warnings = &mut found.answer.warnings;
    if is_shallow {
        warnings.push("The clone is shallow, so older work may be missed; run `git fetch --unshallow` in it.".into());
    }
    if let Some(path) = versions.unread.iter().min() {
        let files = versions.unread.len();
        warnings.push(format!(
            "The clone lacks a version of {path}, or it is too large, so it is left out (files: {files})."
        ));
    }
    Ok((found, turns))
}

/// The sessions that edited a file or have a commit, with the changes of the history since the first of them.
fn read_leads<'a>(
    git: &Repository,
    history: &mut History,
    tip: &str,
    hashes: &HashMap<&str, String>,
    sessions: &'a Sessions,
    is_searched: impl Fn(&Root) -> bool,
) -> Result<(Files, Vec<Lead<'a>>)> {
    let roots = &sessions.roots;
    let printed = roots.iter().map(|root| ties::printed(history, hashes, &root.commits)).collect_vec();
    let searched = roots
        .iter()
        .map(|root| (&root.session, if is_searched(root) { &root.edits[..] } else { &[][..] }))
        .collect_vec();
    let starts = searched.iter().filter(|(_, edits)| !edits.is_empty()).filter_map(|(session, _)| session.started_at);
    let commits = printed.iter().flatten().map(|&id| history.commits[id].authored.min(history.commits[id].committed));
    let since = starts.map(|at| at.0 / 1000).chain(commits).min().unwrap_or(i64::MAX);
    let files = Files::read(git, history, tip, since)?;

    let mut namings = trailers::namings(history, sessions);
    let placements = places::place(git, &files, &searched);
    let leads = roots.iter().zip(printed).zip(placements).enumerate().map(|(at, ((root, printed), placement))| {
        let namings = namings.remove(&at).filter(|_| is_searched(root)).unwrap_or_default();
        Lead { root, named: ties::named(history, &namings, &placement), placement, printed }
    });
    let leads =
        leads.filter(|lead| !(lead.root.edits.is_empty() && lead.root.commits.is_empty() && lead.named.is_empty()));
    Ok((files, leads.collect()))
}
