//! Metrics' sums by group and root session, which every interval and test is made from.
//!
//! SQL picks the rows and works out what each adds. They are sorted and added up here, as numbers,
//! so that several metrics can share the work.

mod bands;
mod formula;
mod label;
mod pass;
mod rollup;

use std::sync::Arc;

use arrow::array::{Array, AsArray, Float64Array};
use arrow::datatypes::Float64Type;
use futures::TryStreamExt;
use itertools::{Itertools, izip};
use rayon::prelude::*;

pub(crate) use bands::{cost_sums, input_band};
pub(crate) use formula::{ERROR_CLASS, Figure, Formula, NOT_READ, steps};
use label::Coder;
pub(crate) use label::Label;
use pass::{Member, Pass};
pub(crate) use rollup::{QUARTER_MS, ROLLUPS, SLICED, UNKNOWN_CALLS};

use crate::metric::Metric;
use crate::slice::{Dimension, Selection};
use crate::{Result, View};

/// One metric's sums.
pub(crate) struct Aggregate {
    pub(crate) groups: Arc<Groups>,
    /// Each figure that it has, with its column of each batch.
    figures: Vec<(Figure, Vec<Float64Array>)>,
}

/// The combinations of labels and session that the rows of a pass have, in order.
pub(crate) struct Groups {
    /// One for each dimension. Like `sessions`, each has a code for every group.
    pub(crate) labels: Vec<Label>,
    pub(crate) sessions: Label,
    /// It has a code for every row.
    pub(crate) agents: Label,
    of_rows: Vec<u32>,
}

/// The sums of one group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) group: u32,
    /// The first by name, where a session has several.
    pub(crate) agent: u32,
    pub(crate) numerator: f64,
    pub(crate) denominator: f64,
    pub(crate) left_out: f64,
    /// Zero, except for a size.
    pub(crate) logs: f64,
}

impl Aggregate {
    /// The sums of each group in which the metric has rows, in order.
    pub(crate) fn cells(&self) -> Vec<Cell> {
        const ABSENT: u32 = u32::MAX;
        let Groups { sessions, agents, of_rows, .. } = &*self.groups;
        let empty = Cell { group: ABSENT, agent: 0, numerator: 0.0, denominator: 0.0, left_out: 0.0, logs: 0.0 };
        let mut cells = vec![empty; sessions.codes.len()];
        let mut rows = of_rows.iter().zip(&agents.codes);
        let [numerators, denominators, left_out, logs] =
            [Figure::Numerator, Figure::Denominator, Figure::LeftOut, Figure::Logs].map(|figure| self.columns(figure));
        for (batch, (numerators, denominators, left_out)) in izip!(numerators, denominators, left_out).enumerate() {
            let logs = logs.get(batch);
            for (row, (&group, &agent)) in (0..left_out.len()).zip(&mut rows).filter(|(row, _)| left_out.is_valid(*row))
            {
                let value = |column: &Float64Array| if column.is_valid(row) { column.value(row) } else { 0.0 };
                let cell = &mut cells[group as usize];
                cell.group = group;
                cell.agent = first_known(cell.agent, agent);
                cell.numerator += value(numerators);
                cell.denominator += value(denominators);
                cell.left_out += left_out.value(row);
                cell.logs += logs.map_or(0.0, value);
            }
        }
        cells.retain(|cell| cell.group != ABSENT);
        cells
    }

    /// One figure's sum in every group, if the metric has that figure and any rows.
    pub(crate) fn totals(&self, figure: Figure) -> Option<Vec<f64>> {
        let columns = Some(self.columns(figure)).filter(|columns| !columns.is_empty())?;
        let (mut totals, mut groups) = (vec![0.0; self.groups.sessions.codes.len()], &self.groups.of_rows[..]);
        for column in columns {
            let (values, own) = (column.values(), groups.split_off(..column.len())?);
            let add = |row: usize| totals[own[row] as usize] += values[row];
            match column.nulls() {
                Some(nulls) => nulls.valid_indices().for_each(add),
                None => (0..column.len()).for_each(add),
            }
        }
        Some(totals)
    }

    fn columns(&self, figure: Figure) -> &[Float64Array] {
        self.figures.iter().find(|(own, _)| *own == figure).map_or(&[], |(_, columns)| columns)
    }

    /// With its groups, which others may share.
    pub(crate) fn bytes(&self) -> usize {
        let Groups { labels, sessions, agents, of_rows } = &*self.groups;
        let figures = self.figures.iter().flat_map(|(_, columns)| columns).map(Array::get_array_memory_size);
        labels.iter().chain([sessions, agents]).map(Label::bytes).chain(figures).sum::<usize>()
            + size_of_val(&**of_rows)
    }
}

/// The lower of two codes, unless that stands for unknown.
fn first_known(a: u32, b: u32) -> u32 {
    if a == 0 || b == 0 { a.max(b) } else { a.min(b) }
}

impl Groups {
    /// The code of each group's agent: the first by name, where it has several.
    pub(crate) fn first_agents(&self) -> Vec<u32> {
        let mut firsts = vec![0; self.sessions.codes.len()];
        for (&group, &agent) in self.of_rows.iter().zip(&self.agents.codes) {
            firsts[group as usize] = first_known(firsts[group as usize], agent);
        }
        firsts
    }

    /// The labels come with a code for every row.
    fn new(mut labels: Vec<Label>, mut sessions: Label, agents: Label, is_leading: &[bool]) -> Self {
        let those = |leading: bool| labels.iter().zip(is_leading).filter(move |(_, is)| **is == leading);
        let keys = those(true).map(|key| key.0).chain([&sessions]).chain(those(false).map(|key| key.0)).collect_vec();
        let rows = (0..sessions.codes.len() as u32).collect();
        let sorted = keys.iter().rev().fold(rows, |rows, key| key.sort(rows));

        let (mut of_rows, mut firsts) = (vec![0; sorted.len()], Vec::new());
        let is_same = |a: &u32, b: &u32| keys.iter().all(|key| key.codes[*a as usize] == key.codes[*b as usize]);
        for rows in sorted.chunk_by(is_same) {
            rows.iter().for_each(|row| of_rows[*row as usize] = firsts.len() as u32);
            firsts.push(rows[0] as usize);
        }
        for label in labels.iter_mut().chain([&mut sessions]) {
            label.codes = firsts.iter().map(|row| label.codes[*row]).collect();
        }
        Self { labels, sessions, agents, of_rows }
    }
}

/// The queries that give some metrics' sums. Any view of the same store can run them.
pub(crate) struct Passes {
    all: Vec<Pass>,
    dimensions: Vec<Dimension>,
    /// Groups are in the order of the dimensions that are leading, then of the session, then of the others.
    pub(crate) is_leading: Vec<bool>,
}

impl View {
    /// `metrics` is one metric, or several whose [`Formula`] are of one table, and `selection` is of the first.
    pub(crate) fn passes(
        &self,
        metrics: &[&Metric],
        selection: &Selection<'_>,
        dimensions: &[Dimension],
        is_leading: &[bool],
    ) -> Result<Passes> {
        let all = Pass::all(metrics, selection, dimensions, &self.thresholds)?;
        Ok(Passes { all, dimensions: dimensions.to_vec(), is_leading: is_leading.to_vec() })
    }

    pub(crate) async fn aggregate(&self, Passes { all, dimensions, is_leading }: &Passes) -> Result<Vec<Aggregate>> {
        let mut found = Vec::new();
        for pass in all {
            let aggregates = self.add_up(pass, dimensions, is_leading).await?;
            found.extend(pass.members.iter().map(|member| member.place).zip(aggregates));
        }
        Ok(found.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, aggregate)| aggregate).collect())
    }

    async fn add_up(&self, pass: &Pass, dimensions: &[Dimension], is_leading: &[bool]) -> Result<Vec<Aggregate>> {
        let mut coders = dimensions.iter().map(|_| Coder::default()).collect_vec();
        let (mut sessions, mut agents) = (Coder::default(), Coder::default());
        let none = |member: &Member| member.figures.iter().map(|figure| (*figure, Vec::new())).collect_vec();
        let mut figures = pass.members.iter().map(none).collect_vec();
        let mut batches = self.stream(&pass.sql, &pass.parameters).await?;
        while let Some(batch) = batches.try_next().await? {
            let (labels, numbers) = batch.columns().split_at(dimensions.len() + 2);
            for (index, coder) in coders.iter_mut().chain([&mut sessions, &mut agents]).enumerate() {
                let period = dimensions.get(index).and_then(Dimension::period);
                coder.add(&labels[index], period, self.settings.timezone)?;
            }
            for ((_, columns), column) in figures.iter_mut().flatten().zip(numbers) {
                columns.push(column.as_primitive::<Float64Type>().clone());
            }
        }
        let others = || (coders.into_par_iter().map(Coder::finish).collect(), agents.finish());
        let (sessions, (labels, agents)) = rayon::join(|| sessions.finish(), others);
        let groups = Arc::new(Groups::new(labels, sessions, agents, is_leading));
        Ok(figures.into_iter().map(|figures| Aggregate { groups: Arc::clone(&groups), figures }).collect())
    }
}
