//! Any metric's sums by session.

use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::Row as _;
use tracewheel_store::tables::{Judgement, Outcome};

use super::row::Row;
use crate::aggregate::{Aggregate, Cell, Label, SLICED};
use crate::detector::{Measure, Scale};
use crate::metric::{Metric, Shape};
use crate::slice::{Detail, Selection};
use crate::{Error, Result, Slice, View};

/// The labels that tell like work.
pub(super) const WORK: [&str; 4] = ["model", "user", "project", "task_type"];
pub(super) const BY_WEEK: [&str; 5] = ["week", "model", "user", "project", "task_type"];
/// It reads every call, and counts none until there are judgements.
const JUDGED: &str = "judged_invalid_call_share";
/// They read every turn or its cost, and count none until outcomes have been added.
const OF_OUTCOMES: [&str; 3] = ["code_survival_rate", "code_retention_rate", "cost_per_landed_change_usd"];

pub(super) struct Sums {
    pub(super) aggregate: Aggregate,
    /// The names of the aggregate's labels.
    labels: Vec<String>,
    pub(super) measure: Measure,
    pub(super) is_of_calls: bool,
    /// False where the unit of evidence is something else, such as a user.
    pub(super) is_of_sessions: bool,
}

impl Sums {
    /// By week, then session.
    pub(super) fn cells(&self) -> Vec<Cell> {
        let mut cells = self.aggregate.cells();
        cells.retain(|cell| (cell.numerator + cell.logs + cell.denominator + cell.left_out).is_finite());
        cells
    }

    /// Whether the two came from one query, so that their groups have the same numbers.
    pub(super) fn has_groups_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.aggregate.groups, &other.aggregate.groups)
    }

    pub(super) fn label(&self, name: &str) -> Known<'_> {
        Known(self.labels.iter().position(|label| label == name).map(|index| &self.aggregate.groups.labels[index]))
    }

    pub(super) fn sessions(&self) -> Known<'_> {
        Known(Some(&self.aggregate.groups.sessions))
    }

    /// Its codes are of rows, so it has only names.
    pub(super) fn agents(&self) -> Known<'_> {
        Known(Some(&self.aggregate.groups.agents))
    }

    pub(super) fn is_tested_by_logs(&self) -> bool {
        self.measure.scale == Scale::Size
    }

    /// What the detector takes as the numerator.
    pub(super) fn tested(&self, cell: &Cell) -> f64 {
        if self.is_tested_by_logs() { cell.logs } else { cell.numerator }
    }

    pub(super) fn rows(&self) -> Vec<Row<'_>> {
        self.cells().iter().map(self.reader()).collect()
    }

    /// Gives a cell its names.
    pub(super) fn reader<'a>(&'a self) -> impl Fn(&Cell) -> Row<'a> {
        let work = WORK.map(|name| self.label(name));
        let details = ["day", "turn", "agent_version", "effort", "kind", "tool", "error_class"];
        let (details, groups) = (details.map(|name| self.label(name)), &self.aggregate.groups);
        move |cell| {
            let [model, user, project, task_type] = work.map(|label| label.name(cell));
            let [day, turn, agent_version, effort, kind, tool, error_class] = details.map(|label| label.name(cell));
            Row {
                session: self.sessions().name(cell),
                model,
                user,
                project,
                task_type,
                agent: groups.agents.name(cell.agent),
                day,
                turn,
                agent_version,
                effort,
                kind,
                tool,
                error_class,
                numerator: cell.numerator,
                tested: self.tested(cell),
                denominator: cell.denominator,
                left_out: cell.left_out,
            }
        }
    }
}

/// A label that is unknown throughout where it was not asked for, or the metric lacks it.
#[derive(Clone, Copy)]
pub(super) struct Known<'a>(Option<&'a Label>);

impl<'a> Known<'a> {
    pub(super) fn code(self, group: u32) -> u32 {
        self.0.map_or(0, |label| label.codes[group as usize])
    }

    pub(super) fn name(self, cell: &Cell) -> Option<&'a str> {
        self.0?.name(self.code(cell.group))
    }

    /// The name of each code.
    pub(super) fn names(self) -> impl Iterator<Item = Option<&'a str>> {
        (0..self.0.map_or(1, Label::count)).map(move |code| self.0?.name(code as u32))
    }
}

/// The labels that tell like work, after those given.
pub(super) fn with_work<'a>(metric: &Metric, labels: &[&'a str]) -> Vec<&'a str> {
    let kind = (metric.name == SLICED).then_some("kind");
    labels.iter().copied().chain(WORK).chain(kind).collect()
}

fn measure(metric: &Metric, shape: Shape) -> Measure {
    let scale = match (shape, &*metric.unit) {
        // A count is often zero or one, where its logarithm says little.
        (_, "count") => Scale::Count,
        (Shape::Size, _) => Scale::Size,
        (_, "rate") => Scale::Rate,
        _ => Scale::Ratio,
    };
    Measure { scale, is_higher_worse: metric.worse.as_deref() != Some("lower") }
}

impl View {
    /// The metrics that have a worse direction.
    pub(super) fn tested_metrics(&self) -> Vec<&Metric> {
        self.metrics().iter().filter(|metric| metric.worse.is_some()).collect()
    }

    pub(super) async fn measure(&self, metric: &Metric) -> Result<Measure> {
        let shape = match &metric.formula {
            Some(formula) => formula.shape(),
            None => Shape::of(&self.columns(&metric.sql).await?).map_err(Error::Usage)?,
        };
        Ok(measure(metric, shape))
    }

    /// Grouped by those of the labels that the metric has.
    pub(super) async fn sums(&self, metric: &Metric, slice: &Slice, labels: &[&str]) -> Result<Sums> {
        Ok(self.sums_of(&[metric], slice, labels).await?.remove(0))
    }

    /// The sums of each metric of one of the [passes](super::passes::passes).
    pub(super) async fn sums_of(&self, metrics: &[&Metric], slice: &Slice, labels: &[&str]) -> Result<Vec<Sums>> {
        self.sums_in(Detail::Sessions, metrics, slice, labels).await
    }

    pub(super) async fn sums_in(
        &self,
        detail: Detail,
        metrics: &[&Metric],
        slice: &Slice,
        labels: &[&str],
    ) -> Result<Vec<Sums>> {
        let mut selection = Selection::new(self, &metrics[0].sql, slice).await?;
        selection.detail = detail;
        let first_shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        if first_shape == Shape::Subjects {
            return Err(Error::Usage("a count of distinct values has no spread".to_owned()));
        }
        if metrics.iter().all(|metric| self.counts_nothing(metric)) {
            selection.require("false".to_owned());
        }
        // That work landed is known at once, and that it was abandoned only later, so recent work looks too good.
        if metrics[0].file.is_none() && selection.columns.iter().any(|column| column == "is_recent") {
            selection.require("rows.is_recent is not true".to_owned());
        }
        let is_of_sessions = first_shape != Shape::PerSubject;
        // A subject would count once more for each kind of work that it did.
        let wanted = labels.iter().filter(|name| is_of_sessions || ["week", "model"].contains(name));
        let dimensions = wanted.filter_map(|name| selection.dimension(name).ok()).collect_vec();
        let is_leading = dimensions.iter().map(|dimension| dimension.name == "week").collect_vec();
        let aggregates = self.aggregate(&self.passes(metrics, &selection, &dimensions, &is_leading)?).await?;

        let sums = |(metric, aggregate): (&&Metric, Aggregate)| Sums {
            aggregate,
            labels: dimensions.iter().map(|dimension| dimension.name.clone()).collect(),
            measure: measure(metric, metric.formula.as_ref().map_or(first_shape, |formula| formula.shape())),
            is_of_calls: selection.columns.iter().any(|column| column == "call_id"),
            is_of_sessions,
        };
        Ok(metrics.iter().zip(aggregates).map(sums).collect())
    }

    /// Whether it is known, without reading them, that all of a metric's rows are left out.
    fn counts_nothing(&self, metric: &Metric) -> bool {
        let is_unjudged = metric.name == JUDGED && self.snapshot.manifest.rows_in(Judgement::TABLE) == 0;
        let lacks_outcomes =
            OF_OUTCOMES.contains(&metric.name.as_str()) && !self.snapshot.manifest.tables.contains_key(Outcome::TABLE);
        metric.file.is_none() && (metric.lacks.is_some() || is_unjudged || lacks_outcomes)
    }
}
