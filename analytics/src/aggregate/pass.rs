//! The query for one pass. Its rows have a label for each dimension, the session, the agent, and then each
//! metric's figures. A group and session can have several rows.

use itertools::Itertools;

use super::formula::{self, Figure, Formula};
use super::rollup;
use crate::metric::{Metric, Shape};
use crate::slice::{Detail, Dimension, Grouping, Selection};
use crate::view::Parameters;
use crate::{Error, Result, Thresholds};

/// Rows that have one of these columns are calls or responses, of which a session has many.
const OF_STEPS: [&str; 2] = ["tool", "model_call_id"];

pub(super) struct Pass {
    pub(super) sql: String,
    pub(super) parameters: Parameters,
    pub(super) members: Vec<Member>,
}

/// One metric of a pass.
pub(super) struct Member {
    /// Among the metrics that were asked for.
    pub(super) place: usize,
    pub(super) figures: Vec<Figure>,
    formula: Formula,
    /// What the names of its columns begin with.
    name: String,
}

/// Metrics share a pass where this is equal.
#[derive(PartialEq, Eq, Hash)]
struct Route {
    table: String,
    is_rollup: bool,
    /// Whether a session may have so many rows that adding them up in SQL saves more than it costs.
    is_grouped: bool,
    /// The dimensions whose filters leave the denominator whole.
    splits: Vec<String>,
}

impl Pass {
    /// Each metric is read from its stored sums, where those can tell the groups and filters apart.
    pub(super) fn all(
        metrics: &[&Metric],
        selection: &Selection,
        dimensions: &[Dimension],
        thresholds: &Thresholds,
    ) -> Result<Vec<Self>> {
        let needed =
            dimensions.iter().chain(selection.tested()).map(|dimension| dimension.source.needs()).collect_vec();
        let is_of_steps = selection.columns.iter().any(|column| OF_STEPS.contains(&column.as_str()));
        let mut members = Vec::new();
        for (place, metric) in metrics.iter().enumerate() {
            let formula = match &metric.formula {
                Some(formula) => formula.clone(),
                None => {
                    Formula::of_rows(&metric.sql, &metric.unit, Shape::of(&selection.columns).map_err(Error::Usage)?)
                }
            };
            let stored = rollup::find(&formula, &needed, thresholds).filter(|_| selection.is_of_whole_quarters);
            let [table, name] = match stored {
                Some(names) => names.map(str::to_owned),
                None => [formula.table.clone(), format!("metric{place}")],
            };
            // Nothing tells how many rows a user's query has, unless it only picks those of a table.
            let has_many_rows = is_of_steps || (metric.file.is_some() && metric.formula.is_none());
            let is_grouped = formula.shape().has_subjects() || (stored.is_none() && has_many_rows);
            let is_tested = |split: &&String| selection.tested().any(|tested| tested.name == **split);
            let splits = metric.splits.iter().filter(is_tested).cloned().collect();
            let route = Route { table, is_rollup: stored.is_some(), is_grouped, splits };
            let is_spared = selection.detail == Detail::Counted && !formula.shape().has_subjects();
            let figures = formula.figures().filter(|figure| !(is_spared && *figure == Figure::LeftOut)).collect();
            members.push((route, Member { place, figures, formula, name }));
        }
        let routes = members.into_iter().into_group_map().into_iter();
        Ok(routes.map(|(route, members)| Self::new(&route, members, selection, dimensions)).collect())
    }

    fn new(route: &Route, members: Vec<Member>, selection: &Selection, dimensions: &[Dimension]) -> Self {
        let body = if route.is_rollup {
            format!("select * from {}", route.table)
        } else {
            formula::rows(&members.iter().map(|member| (member.name.as_str(), &member.formula)).collect_vec())
        };
        let mut selection = selection.over(&body);
        if let (true, [only]) = (route.is_rollup, &members[..]) {
            selection.require(format!("rows.{}_left_out is not null", only.name));
        }
        let is_counted = selection.take_conditions(&route.splits);
        let column = |name: &str, figure| match figure {
            Figure::Numerator | Figure::AgentsOwn if is_counted != "true" => {
                format!("case when {is_counted} then rows.{name}_{figure} end")
            }
            _ => format!("rows.{name}_{figure}"),
        };
        let figures = members.iter().flat_map(|one| one.figures.iter().map(|figure| column(&one.name, *figure)));
        let figures = figures.enumerate().map(|(index, figure)| format!("{figure} as figure{index}")).collect_vec();
        let has_subjects = members.iter().any(|member| member.formula.shape().has_subjects());
        let session = match selection.detail {
            _ if has_subjects => "cast(rows.subject as varchar)",
            Detail::Totals => "''",
            Detail::Sessions | Detail::Counted => "rows.root_session_id",
        };
        let rest = format!("{session} as session, rows.agent, {}", figures.join(", "));

        let sql = if route.is_grouped {
            let Grouping { keys, names, labels } = selection.group_by(dimensions, label);
            // A subject counts once, however many rows and agents it has.
            let (totals, by) = if has_subjects {
                ("min(agent), sum(figure0), max(figure1), sum(figure2)".to_owned(), "session")
            } else {
                let sums = (0..figures.len()).map(|index| format!("sum(figure{index})")).join(", ");
                (format!("agent, {sums}"), "session, agent")
            };
            let clauses = selection.clauses();
            format!("select {labels} session, {totals} from (select {keys} {rest} {clauses}) group by {names} {by}")
        } else {
            let mut labels = String::new();
            for (index, by) in dimensions.iter().enumerate() {
                let key = if by.is_time() { "rows.started_at".to_owned() } else { selection.key(by) };
                labels += &format!("{} as label{index}, ", label(by, &key));
            }
            format!("select {labels} {rest} {}", selection.clauses())
        };
        Self { sql, parameters: selection.parameters, members }
    }
}

/// A key stays as it is, since naming a time or copying a text costs far less once it is coded.
fn label(dimension: &Dimension, key: &str) -> String {
    if dimension.is_time() {
        return format!("arrow_cast({key}, 'Timestamp(Millisecond, None)')");
    }
    key.to_owned()
}
