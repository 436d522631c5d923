//! A metric's rows as one query, for a person to read, change and run.
//!
//! An answer is added up from stored sums and outside SQL, which is quicker and gives its intervals. This says the
//! same in plain SQL, from the same selection, and `tests/metric_sql.rs` holds the two to each other.

use itertools::Itertools;

use super::{Metric, Shape, is_worst_first};
use crate::slice::{self, Dimension, Selection};
use crate::{Answer, Error, Result, Slice, View};

impl View {
    /// One row, whose `sql` gives the groups of [`View::metric`] in their order, each with its `value`, `numerator`
    /// and `denominator`.
    pub async fn metric_sql(&self, name: &str, by: &[String], slice: &Slice) -> Result<Answer> {
        let metric = self.catalog.find(name)?;
        let selection = Selection::new(self, &metric.sql, slice).await?;
        let shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        let dimensions = selection.dimensions(by)?;

        // With its header the text would begin with `--`, which a command line takes for an option.
        let own: String = metric.sql.split_inclusive('\n').skip(metric.query_line() - 1).collect();
        let mut steps = vec![("measured", own), ("grouped", grouped(metric, shape, &dimensions, selection))];
        let mut source = "from grouped";
        if let Some(sql) = shared(metric, shape, &dimensions) {
            steps.push(("shared", sql));
            // A class of failure, say, has a row only where it occurred.
            source = "from shared\nwhere numerator <> 0";
        }
        let steps = steps.iter().map(|(name, sql)| format!("{name} as (\n{}\n)", sql.trim_end())).join(",\n\n");
        let sql = format!("with {steps}\n\n{}", result(metric, shape, &dimensions, source));
        Ok(Answer::table(["sql"], [vec![sql.into()]]))
    }
}

/// Each group's keys and sums.
fn grouped(metric: &Metric, shape: Shape, dimensions: &[Dimension], mut selection: Selection) -> String {
    // A filter on a dimension that only the numerator has leaves the denominator whole.
    let is_counted = selection.take_conditions(&metric.splits);
    if dimensions.iter().any(Dimension::is_time) {
        selection.require("rows.started_at is not null".to_owned());
    }
    let keys = dimensions.iter().enumerate().map(|(index, by)| format!("{} as key{index}", selection.key(by)));
    let mut columns = keys.collect_vec();
    columns.extend(sums(shape, &is_counted));

    let mut lines = vec![select(&columns)];
    lines.extend(selection.lines_over("measured"));
    lines.extend((!dimensions.is_empty()).then(|| format!("group by {}", (1..=dimensions.len()).join(", "))));
    selection.with_values(&lines.join("\n"))
}

/// A row that lacks one of its two figures adds to neither.
fn sums(shape: Shape, is_counted: &str) -> [String; 2] {
    let sum = |column: &str, other: &str, condition: &str| {
        let more = if condition == "true" { String::new() } else { format!(" and {condition}") };
        format!("coalesce(sum(cast({column} as double)) filter (where {other} is not null{more}), 0)")
    };
    let (numerator, denominator) = match shape {
        Shape::Quotient => (sum("numerator", "denominator", is_counted), sum("denominator", "numerator", "true")),
        Shape::Size => (sum("value", "value", is_counted), "count(value)".to_owned()),
        Shape::PerSubject => (
            sum("numerator", "subject", is_counted),
            "count(distinct subject) filter (where numerator is not null)".to_owned(),
        ),
        Shape::Subjects => return ["count(distinct subject) as subjects", "count(*) as all_rows"].map(str::to_owned),
    };
    [format!("{numerator} as numerator"), format!("{denominator} as denominator")]
}

/// Groups that differ only in a dimension of the numerator share one denominator.
fn shared(metric: &Metric, shape: Shape, dimensions: &[Dimension]) -> Option<String> {
    let keys = (0..dimensions.len()).map(|index| format!("key{index}"));
    let wholes = keys.zip(dimensions).filter(|(_, by)| !metric.splits.contains(&by.name)).map(|(key, _)| key);
    let wholes = wholes.collect_vec();
    if wholes.len() == dimensions.len() || shape == Shape::Subjects {
        return None;
    }
    let partition = if wholes.is_empty() { String::new() } else { format!("partition by {}", wholes.join(", ")) };
    Some(format!("select * except (denominator), sum(denominator) over ({partition}) as denominator\nfrom grouped"))
}

fn result(metric: &Metric, shape: Shape, dimensions: &[Dimension], source: &str) -> String {
    // A tag's key is the user's text.
    let names = dimensions.iter().map(|by| format!("\"{}\"", by.name.replace('"', "\"\""))).collect_vec();
    let labels = dimensions.iter().enumerate().map(|(index, by)| slice::label(by, &format!("key{index}")));
    let mut columns = labels.zip(&names).map(|(label, name)| format!("{label} as {name}")).collect_vec();
    let figures = match shape {
        Shape::Subjects => [
            "case when subjects > 0 or all_rows = 0 then subjects end as value",
            "subjects as numerator",
            "null as denominator",
        ],
        _ => ["case when denominator > 0 then numerator / denominator end as value", "numerator", "denominator"],
    };
    columns.extend(figures.map(str::to_owned));

    let harm = match (metric.worse.as_deref(), &*metric.unit) {
        (Some("lower"), "rate") => "denominator - numerator desc",
        (Some("lower"), _) => "value nulls last",
        _ => "numerator desc",
    };
    let harm = (is_worst_first(dimensions) && shape != Shape::Subjects).then(|| harm.to_owned());
    let order = harm.into_iter().chain(names.iter().map(|name| format!("{name} nulls first"))).join(", ");
    let order = if order.is_empty() { order } else { format!("\norder by {order}") };
    format!("{}\n{source}{order}", select(&columns))
}

fn select(columns: &[String]) -> String {
    format!("select\n    {}", columns.join(",\n    "))
}
