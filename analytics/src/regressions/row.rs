//! A session's sums with their names, and their way into the detector's numbers.

use std::hash::Hash;

use foldhash::HashMap;
use itertools::Itertools;

use crate::detector::Observation;
use crate::metric::Metric;

/// One root session's sums for one group. A label is `None` where it is unknown or was not asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row<'a> {
    pub(super) session: Option<&'a str>,
    pub(super) model: Option<&'a str>,
    pub(super) user: Option<&'a str>,
    pub(super) project: Option<&'a str>,
    pub(super) task_type: Option<&'a str>,
    pub(super) agent: Option<&'a str>,
    pub(super) day: Option<&'a str>,
    pub(super) turn: Option<&'a str>,
    pub(super) agent_version: Option<&'a str>,
    pub(super) effort: Option<&'a str>,
    pub(super) kind: Option<&'a str>,
    pub(super) tool: Option<&'a str>,
    pub(super) error_class: Option<&'a str>,
    pub(super) numerator: f64,
    /// What the detector takes as the numerator.
    pub(super) tested: f64,
    pub(super) denominator: f64,
    /// The part of the denominator whose logs cannot show the metric, and which is not in `denominator`.
    pub(super) left_out: f64,
}

/// Rows are like work where this is equal.
pub(super) type Work<'a> = [Option<&'a str>; 4];

impl<'a> Row<'a> {
    pub(super) fn work(&self, metric: &Metric) -> Work<'a> {
        [self.user, self.project, self.task_type, self.agent.filter(|_| !metric.across_agents)]
    }

    pub(super) fn is_counted(&self) -> bool {
        is_counted(self.numerator, self.denominator)
    }
}

pub(super) fn is_counted(numerator: f64, denominator: f64) -> bool {
    denominator > 0.0 || numerator != 0.0
}

/// The summed `tested` and `denominator`.
pub(super) fn totals<'a, 'b: 'a>(rows: impl IntoIterator<Item = &'a Row<'b>>) -> [f64; 2] {
    rows.into_iter().fold([0.0; 2], |sums, row| [sums[0] + row.tested, sums[1] + row.denominator])
}

/// The rows of one kind, or all of them.
pub(super) fn of_kind<'a>(rows: &[Row<'a>], kind: Option<&str>) -> Vec<Row<'a>> {
    rows.iter().filter(|row| kind.is_none() || row.kind == kind).copied().collect()
}

/// `None` for the whole, then each kind that the rows were split by.
pub(super) fn kinds<'a, 'b: 'a>(rows: impl IntoIterator<Item = &'a Row<'b>>) -> Vec<Option<&'b str>> {
    rows.into_iter().map(|row| row.kind).chain([None]).unique().sorted().collect()
}

/// Numbers the sessions and strata of rows that will be compared with each other.
#[derive(Default)]
pub(super) struct Numbering<'a> {
    sessions: HashMap<Option<&'a str>, u32>,
    works: HashMap<(Work<'a>, Option<&'a str>), u32>,
    strata: HashMap<(u32, Option<&'a str>), u32>,
}

pub(super) fn number<K: Hash + Eq>(numbers: &mut HashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

impl<'a> Numbering<'a> {
    /// Its period and model are left at 0. Work is alike only where `further` is equal too.
    pub(super) fn observe(&mut self, row: &Row<'a>, work: Work<'a>, further: Option<&'a str>) -> Observation {
        let work = number(&mut self.works, (work, further));
        Observation {
            session: number(&mut self.sessions, row.session),
            work,
            stratum: number(&mut self.strata, (work, row.model)),
            numerator: row.tested,
            denominator: row.denominator,
            plain: row.numerator,
            ..Observation::default()
        }
    }
}
