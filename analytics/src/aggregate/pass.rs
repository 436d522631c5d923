//! The query for one pass. Its rows have a label for each dimension, the session, the agent, and then each
//! metric's `numerator`, `denominator`, `left_out` and, for a size, `logs`: the sum of log(1 + x).
//! A group and session can have several rows.

use itertools::Itertools;

use super::formula::{self, Formula};
use super::rollup::{ROLLUPS, is_large};
use crate::metric::{Metric, Shape};
use crate::slice::{self, Dimension, Grouping, Selection};
use crate::view::Parameters;

pub(super) struct Pass {
    pub(super) sql: String,
    pub(super) parameters: Parameters,
    /// One for each metric.
    pub(super) shapes: Vec<Shape>,
}

impl Pass {
    /// For any one metric.
    pub(super) fn of_query(metric: &Metric, shape: Shape, selection: &Selection, dimensions: &[Dimension]) -> Self {
        let mut selection = selection.over(&metric.sql);
        let Grouping { keys, names, labels } = selection.group_by(dimensions, label);
        let [session, numerator, denominator] = shape.expressions();
        let total = if matches!(shape, Shape::PerSubject | Shape::Subjects) { "max" } else { "sum" };
        let is_counted = selection.take_conditions(&metric.splits);
        let logs = match shape {
            Shape::Size => format!(", sum(ln(1 + {} * greatest(numerator, 0))) as logs", formula::steps(&metric.unit)),
            _ => String::new(),
        };
        let sql = format!(
            "select
                {labels} session, min(agent) as agent,
                sum(case when is_counted and denominator is not null then coalesce(numerator, 0) else 0 end) as numerator,
                {total}(case when numerator is null then 0 else coalesce(denominator, 0) end) as denominator,
                sum(case when numerator + denominator is null then coalesce(denominator, 0) else 0 end) as left_out{logs}
            from (
                select
                    {keys} cast({session} as varchar) as session, rows.agent, {is_counted} as is_counted,
                    cast({numerator} as double) as numerator, cast({denominator} as double) as denominator
                {}
            )
            group by {names} session",
            selection.clauses()
        );
        Self { sql, parameters: selection.parameters, shapes: vec![shape] }
    }

    /// For metrics of one table. It reads their stored sums where those can tell the groups and filters apart.
    pub(super) fn of_formulas(metrics: &[&Formula], selection: &Selection, dimensions: &[Dimension]) -> Self {
        let needed =
            dimensions.iter().chain(selection.tested()).map(|dimension| dimension.source.needs()).collect_vec();
        let mut rollups = ROLLUPS.iter().filter(|_| selection.is_of_whole_quarters);
        let stored = rollups.find_map(|rollup| Some((rollup.name, rollup.names_of(metrics, &needed)?)));
        // Where a session has few rows, grouping them in SQL costs more than it saves.
        let is_grouped = stored.is_none() && metrics.iter().any(|formula| is_large(&formula.table));
        let (body, names) = match stored {
            Some((table, names)) => (format!("select * from {table}"), names),
            None => {
                let names = (0..metrics.len()).map(|index| format!("metric{index}")).collect_vec();
                (formula::rows(&names.iter().map(String::as_str).zip(metrics.iter().copied()).collect_vec()), names)
            }
        };
        let columns = names.iter().zip(metrics).flat_map(|(name, formula)| formula.columns(name)).collect_vec();

        let mut selection = selection.over(&body);
        if let [name] = &names[..] {
            selection.require(format!("rows.{name}_left_out is not null"));
        }
        let rest = format!("rows.root_session_id as session, rows.agent, {}", columns.join(", "));
        let sql = if is_grouped {
            let Grouping { keys, names, labels } = selection.group_by(dimensions, label);
            format!(
                "select {labels} session, agent, {} from (select {keys} {rest} {}) group by {names} session, agent",
                columns.iter().map(|column| format!("sum({column}) as {column}")).join(", "),
                selection.clauses()
            )
        } else {
            let mut labels = String::new();
            for (index, by) in dimensions.iter().enumerate() {
                let key = if by.is_time() { "rows.started_at".to_owned() } else { selection.key(by) };
                labels += &format!("{} as label{index}, ", label(by, &key));
            }
            format!("select {labels} {rest} {}", selection.clauses())
        };
        Self { sql, parameters: selection.parameters, shapes: metrics.iter().map(|formula| formula.shape()).collect() }
    }
}

/// A time stays a time, since naming it costs far less once it is coded.
fn label(dimension: &Dimension, key: &str) -> String {
    if dimension.is_time() {
        return format!("arrow_cast({key}, 'Timestamp(Millisecond, None)')");
    }
    slice::label(dimension, key)
}
