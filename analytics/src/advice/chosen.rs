//! The turns that a filter chooses, and how many sessions and weeks they are in each project.

use std::collections::{HashMap, HashSet};

use tracewheel_store::Time;

use super::item::Item;
use super::part::cell;
use super::pattern::{Hit, Pattern};
use crate::slice::Selection;
use crate::{Result, Slice, View};

const WEEK_MS: f64 = 7.0 * 24.0 * 3_600_000.0;
/// From so many sessions on, two that share a mistake are chance and no habit.
const LARGE_PROJECT: usize = 100;

#[derive(Default)]
struct Project {
    sessions: HashSet<String>,
    /// The starts of its first and last turn.
    span: Option<(i64, i64)>,
}

pub(super) struct Chosen {
    /// None where there is no filter.
    turns: Option<HashSet<String>>,
    projects: HashMap<Option<String>, Project>,
}

impl Chosen {
    pub(super) async fn of(view: &View, slice: &Slice) -> Result<Self> {
        let selection = Selection::new(view, "select * from turn_facts", slice).await?;
        let sql =
            format!("select rows.turn_id, rows.root_session_id, rows.project, rows.started_at {}", selection.clauses());
        let is_filtered = !slice.filters.is_empty() || slice.since.is_some() || slice.until.is_some();
        let mut chosen = Self { turns: is_filtered.then(HashSet::new), projects: HashMap::new() };
        for batch in view.batches(&sql, &selection.parameters).await? {
            for row in 0..batch.num_rows() {
                if let Some(turns) = &mut chosen.turns {
                    turns.extend(cell::<String>(&batch, "turn_id", row));
                }
                let project = chosen.projects.entry(cell(&batch, "project", row)).or_default();
                project.sessions.extend(cell::<String>(&batch, "root_session_id", row));
                if let Some(Time(at)) = cell::<Time>(&batch, "started_at", row) {
                    project.span = Some(project.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
                }
            }
        }
        Ok(chosen)
    }

    pub(super) fn has_project(&self, project: &Option<String>) -> bool {
        self.projects.contains_key(project)
    }

    pub(super) fn has_session(&self, project: &Option<String>, session: &str) -> bool {
        self.projects.get(project).is_some_and(|project| project.sessions.contains(session))
    }

    fn has(&self, hit: &Hit) -> bool {
        self.turns.as_ref().is_none_or(|turns| hit.turn_id.as_ref().is_some_and(|turn| turns.contains(turn)))
    }

    /// None unless the pattern has a proposal, and recurs among these turns.
    pub(super) fn item<'a>(&self, pattern: &'a Pattern) -> Option<Item<'a>> {
        let (proposal, project) = (pattern.proposal.as_ref()?, self.projects.get(&pattern.project)?);
        let weeks = project.span.map_or(0.0, |(first, last)| (last - first) as f64 / WEEK_MS).max(1.0);
        let item = Item::new(pattern, proposal, pattern.hits.iter().filter(|hit| self.has(hit)).collect(), weeks);
        let least_sessions = if project.sessions.len() < LARGE_PROJECT { 2 } else { 3 };
        (item.sessions() >= least_sessions).then_some(item)
    }
}
