//! What counts as like work between two slices.

use std::collections::HashSet;
use std::hash::Hash;

use itertools::Itertools;

use super::arrivals::Sessions;
use super::row::{Numbering, Row, Work};
use crate::detector::{Matching, Observation, Scale};
use crate::metric::Metric;

/// Slices are matched on a label if this share of one of them has a value that the other has too.
const LEAST_OVERLAP: f64 = 0.5;

/// One metric's rows that count: those of the slice to compare with, then those of the one that is judged.
pub(super) type Pair<'r, 'a> = [&'r [Row<'a>]; 2];

pub(super) struct Likeness {
    pub(super) by_case: bool,
    by_model: bool,
    pub(super) by_user: bool,
    by_project: bool,
    by_task_type: bool,
    has_one_user: bool,
}

/// The larger share, of either side, that has a match on the other. A `None` matches nothing.
fn overlap<'a, K: Hash + Eq>(sides: Pair<'_, 'a>, key: impl Fn(&Row<'a>) -> Option<K>) -> f64 {
    let share = |[own, other]: [usize; 2]| {
        let others: HashSet<K> = sides[other].iter().filter_map(&key).collect();
        let shared = sides[own].iter().filter(|row| key(row).is_some_and(|key| others.contains(&key)));
        let size = |rows: &mut dyn Iterator<Item = &Row>| rows.map(|row| row.denominator).sum::<f64>();
        size(&mut { shared }) / size(&mut sides[own].iter())
    };
    share([0, 1]).max(share([1, 0]))
}

impl Likeness {
    /// `named` are the dimensions that the slices were chosen by.
    pub(super) fn of(sides: Pair, named: &[String], sessions: &Sessions) -> Self {
        let is_named = |name: &str| named.iter().any(|named| named == name);
        let case = |row: &Row| sessions.of(row).and_then(|one| Some((&one.dataset, one.case_id.as_ref()?)));
        let (all, shared_cases) = (|| sides.into_iter().flatten(), overlap(sides, case));
        Self {
            by_case: shared_cases >= LEAST_OVERLAP || (shared_cases > 0.0 && all().all(|row| case(row).is_some())),
            by_model: overlap(sides, |row| Some(row.model)) >= LEAST_OVERLAP,
            by_user: overlap(sides, |row| Some(row.user)) >= LEAST_OVERLAP,
            by_project: !is_named("project"),
            by_task_type: !is_named("task_type"),
            has_one_user: all().map(|row| row.user).all_equal(),
        }
    }

    /// Whole sentences, on what differs beside the thing that was named.
    pub(super) fn warnings(&self, sides: Pair, named: &[String]) -> Vec<String> {
        let is_named = |name: &str| named.iter().any(|named| named == name);
        let differs = |name: &str, overlap: f64| overlap < LEAST_OVERLAP && !is_named(name);
        let has_versions = sides.iter().all(|side| side.iter().any(|row| row.agent_version.is_some()));
        let agent_differs = differs("agent", overlap(sides, |row| Some(row.agent)));
        let version_differs = differs("agent_version", overlap(sides, |row| Some(row.agent_version)));
        let others = [
            ("model", !self.by_model && !is_named("model")),
            ("agent", agent_differs),
            ("agent version", has_versions && !agent_differs && !is_named("agent") && version_differs),
            ("user", !self.by_case && !self.by_user && !is_named("team") && !is_named("user")),
        ];
        let warn =
            |(name, _)| format!("The {name} differs between the slices too, and the data cannot tell the two apart.");
        others.into_iter().filter(|(_, differs)| *differs).map(warn).collect()
    }

    pub(super) fn matching(&self, scale: Scale) -> Matching {
        match scale {
            Scale::Size if self.by_case => Matching::Case,
            _ if self.by_model => Matching::WorkAndModel,
            _ => Matching::Work,
        }
    }

    fn work<'a>(&self, metric: &Metric, row: &Row<'a>, sessions: &'a Sessions) -> Work<'a> {
        let [user, project, task_type, agent] = row.work(metric);
        match sessions.of(row).filter(|session| self.by_case && session.case_id.is_some()) {
            Some(session) => [session.dataset.as_deref(), session.case_id.as_deref(), Some("case"), agent],
            None => {
                let kept = |value: Option<&'a str>, is_matched: bool| value.filter(|_| is_matched);
                [kept(user, self.by_user), kept(project, self.by_project), kept(task_type, self.by_task_type), agent]
            }
        }
    }

    /// The rows as the detector takes them. Work is alike only where `further` is equal too.
    pub(super) fn observe<'a>(
        &self,
        metric: &Metric,
        sides: Pair<'_, 'a>,
        sessions: &'a Sessions,
        further: impl Fn(&Row<'a>) -> Option<&'a str>,
    ) -> [Vec<Observation>; 2] {
        let mut numbering = Numbering::default();
        sides.map(|side| {
            side.iter().map(|row| numbering.observe(row, self.work(metric, row, sessions), further(row))).collect()
        })
    }

    pub(super) fn matched_on(&self) -> Vec<&'static str> {
        let work = [("user", self.by_user), ("project", self.by_project), ("task_type", self.by_task_type)];
        let work = work.map(|(name, is_matched)| (name, is_matched && !self.by_case));
        let all = [("case", self.by_case), ("model", self.by_model)].into_iter().chain(work);
        all.filter(|(_, is_matched)| *is_matched).map(|(name, _)| name).collect_vec()
    }

    /// What work is matched on, in words, without what never varies.
    pub(super) fn paired_by(&self) -> &'static str {
        match self {
            Self { by_case: true, .. } => "case",
            Self { by_user: true, has_one_user: false, .. } => "user, project and task type",
            _ => "project and task type",
        }
    }
}
