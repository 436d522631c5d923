//! Searches a history for each session's work: first for the commits that hold it, then for its lines on the
//! main branch.

use std::collections::HashSet;

use itertools::Itertools;

use super::belonging::{Signs, belonging};
use super::files::Files;
use super::history::{History, Id};
use super::matching::{Credit, Matcher};
use super::places::Placement;
use super::versions::Versions;
use super::written::Piece;
use crate::outcomes::sessions::Root;

/// A session, and the commits that are known to be its own.
pub(super) struct Lead<'a> {
    pub(super) root: &'a Root,
    pub(super) placement: Placement<'a>,
    pub(super) printed: Vec<Id>,
    pub(super) named: Vec<Id>,
}

/// The commits that hold one session's work.
#[derive(Default)]
pub(super) struct Work {
    pub(super) is_here: bool,
    /// In order.
    pub(super) made: Vec<Id>,
    pub(super) traced_by: Option<&'static str>,
}

/// Each slice that it is given or returns has an item for each lead.
pub(super) struct Search<'a> {
    pub(super) files: &'a Files,
    pub(super) versions: &'a Versions<'a>,
    pub(super) leads: &'a [Lead<'a>],
}

impl<'a> Search<'a> {
    /// `names` are those of the clone's folder and remotes.
    pub(super) fn commits(
        &self,
        history: &History,
        pieces: &[Vec<Piece>],
        names: &[String],
        horizon: i64,
    ) -> Vec<Work> {
        let leads = self.leads;
        let steps = self.files.steps.iter().filter(|step| !step.is_merge).sorted_by_key(|step| step.at);
        let is_tied = |lead: usize, id: Id| leads[lead].printed.contains(&id) || leads[lead].named.contains(&id);
        let found = Matcher::new(pieces, self.versions).credits(steps, is_tied);

        let signs = leads.iter().zip(pieces).zip(&found).map(|((lead, pieces), credits)| {
            let (session, is_tied) = (&lead.root.session, !(lead.printed.is_empty() && lead.named.is_empty()));
            Signs {
                session,
                is_witness: !lead.root.edits.is_empty() && session.started_at.is_some_and(|at| at.0 / 1000 <= horizon),
                fits: lead.placement.fits,
                is_tied,
                written: pieces.iter().map(Piece::written).sum(),
                found: credits.iter().map(Credit::written).sum(),
                has_commit: is_tied || !credits.is_empty(),
            }
        });
        let are_here = belonging(&signs.collect_vec(), names);

        let work = leads.iter().zip(&found).zip(are_here).map(|((lead, credits), is_here)| {
            if !is_here {
                return Work::default();
            }
            let by_content = credits.iter().map(|credit| credit.commit);
            let mut made = lead.printed.iter().copied().chain(by_content).unique().collect_vec();
            // A trailer also names a session that was only open at the time, so it counts only where nothing else does.
            if made.is_empty() {
                made.clone_from(&lead.named);
            }
            made.sort_by_key(|&id| history.commits[id].committed);
            let is_named = made.iter().any(|id| lead.named.contains(id));
            let ways = [("hash", !lead.printed.is_empty()), ("trailer", is_named), ("content", !made.is_empty())];
            Work { is_here, made, traced_by: ways.into_iter().find_map(|(way, holds)| holds.then_some(way)) }
        });
        work.collect()
    }

    /// What the main branch's own line gained of each session's pieces. A line that was replaced before a merge
    /// never got there, just as before a squash.
    pub(super) fn lines(&self, history: &History, pieces: &'a [Vec<Piece<'a>>], work: &[Work]) -> Vec<Vec<Credit<'a>>> {
        let entries: Vec<HashSet<Id>> = (self.leads.iter().zip(work))
            .map(|(lead, work)| {
                work.made.iter().chain(&lead.named).filter_map(|&id| history.commits[id].entry).collect()
            })
            .collect();
        let steps = self.files.steps.iter().filter(|step| step.is_on_line);
        Matcher::new(pieces, self.versions).credits(steps, |lead, id| entries[lead].contains(&id))
    }
}
