//! Searches a history for each session's work: first for the commits that hold it, then for its lines on the
//! main branch.

use std::collections::HashSet;

use itertools::Itertools;

use super::belonging::{Signs, belonging};
use super::files::Files;
use super::history::{History, Id};
use super::matching::{Credit, Matcher};
use super::places::Placement;
use super::trailers::Naming;
use super::versions::{FEW_LINES, Versions};
use super::written::Piece;
use crate::outcomes::sessions::Root;

/// A session, the commits whose hash it printed, and those that name it.
pub(super) struct Lead<'a> {
    pub(super) root: &'a Root,
    pub(super) placement: Placement<'a>,
    pub(super) printed: Vec<Id>,
    pub(super) named: Vec<Naming>,
}

impl Lead<'_> {
    fn is_named_by(&self, id: Id) -> bool {
        self.named.iter().any(|naming| naming.commit == id)
    }

    /// For a session whose lines no commit has. A record also lists sessions whose work was thrown away before the
    /// commit, so its word holds only where there are too few lines to go by.
    fn by_name_alone(&self, pieces: &[Piece]) -> Vec<Id> {
        let has_lines = pieces.iter().map(|piece| piece.standing.len()).sum::<usize>() >= FEW_LINES;
        self.named.iter().filter(|naming| !(naming.is_by_record && has_lines)).map(|naming| naming.commit).collect()
    }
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
        let is_tied = |lead: usize, id: Id| leads[lead].printed.contains(&id) || leads[lead].is_named_by(id);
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

        let work = leads.iter().zip(pieces).zip(&found).zip(are_here).map(|(((lead, pieces), credits), is_here)| {
            if !is_here {
                return Work::default();
            }
            let by_content = credits.iter().map(|credit| credit.commit);
            let mut made = lead.printed.iter().copied().chain(by_content).unique().collect_vec();
            // A trailer also names a session that was only open at the time, so it counts only where nothing else does.
            if made.is_empty() {
                made = lead.by_name_alone(pieces);
            }
            made.sort_by_key(|&id| history.commits[id].committed);
            let is_named = made.iter().any(|&id| lead.is_named_by(id));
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
                let named = lead.named.iter().map(|naming| naming.commit);
                work.made.iter().copied().chain(named).filter_map(|id| history.commits[id].entry).collect()
            })
            .collect();
        let steps = self.files.steps.iter().filter(|step| step.is_on_line);
        Matcher::new(pieces, self.versions).credits(steps, |lead, id| entries[lead].contains(&id))
    }
}
