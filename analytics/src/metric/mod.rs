//! Any metric, by any grouping, with its interval and what it left out.

mod catalog;
mod caveats;
mod definition;
mod groups;
pub(crate) mod interval;
mod list;
mod load;
mod own;
mod query;
mod shape;
mod worst;

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::{Value, json};

pub(crate) use catalog::Catalog;
pub(crate) use definition::BUILT_IN;
pub use definition::Metric;
use groups::{Group, Key};
pub(crate) use interval::WIDEST_FACTOR;
pub use interval::rate_interval;
pub(crate) use load::load_catalog;
pub(crate) use shape::Shape;

use crate::slice::{self, Dimension, Grouping, Selection};
use crate::{Answer, Error, Record, Result, Slice, View, words};

const FIGURES: [&str; 7] = ["value", "low", "high", "numerator", "denominator", "sessions", "left_out"];
/// Past this share left out, a figure may stand for an odd part of its group.
pub(crate) const MOST_LEFT_OUT: f64 = 0.2;

/// A column of this prefix is a named part of a size, and its mean is shown beside it.
const PART: &str = "part_";

impl View {
    pub async fn metric(&self, name: &str, by: &[String], slice: &Slice) -> Result<Answer> {
        let metric = self.catalog.find(name)?;
        let mut selection = Selection::new(self, &metric.sql, slice).await?;
        let shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        let dimensions = selection.dimensions(by)?;

        let divided = self.segments_of(metric, &selection, &dimensions)?;
        let (mut groups, mut wholes) = divided.groups(metric, &selection, &dimensions).await?;
        let is_timeless = |key: &Key| key.iter().zip(&dimensions).any(|(value, by)| value.is_none() && by.is_time());
        let has_timeless = wholes.extract_if(.., |key, _| is_timeless(key)).count() > 0;
        groups.retain(|key, _| !is_timeless(key));
        if dimensions.is_empty() {
            groups.entry(Vec::new()).or_default();
        }

        let mut sorted = groups.iter().collect_vec();
        if is_worst_first(&dimensions) {
            sorted.sort_by(|(_, a), (_, b)| harm(metric, b).total_cmp(&harm(metric, a)));
        }
        let columns = dimensions.iter().map(|dimension| &*dimension.name).chain(FIGURES);
        let mut answer = Answer::table(columns, sorted.iter().map(|(key, group)| row(metric, shape, key, group)));
        let grouping = selection.group_by(&dimensions, slice::label);
        selection.take_conditions(&metric.splits);
        if let Some(sql) = further_figures(shape, &grouping, &selection) {
            add_figures(&mut answer, divided.view.answer(&sql, &selection.parameters).await?, dimensions.len());
        }
        answer.summary = metric.describe(&selection.columns)?;
        answer.warnings = warnings(metric, shape, &wholes.values().collect_vec());
        if caveats::is_by_leading_model(metric, &dimensions, &selection) {
            answer.summary.insert("is_by_leading_model".to_owned(), true.into());
            answer.warnings.insert(0, caveats::no_models_spend(metric));
        }
        let (caveats, estimated_share) = divided.caveats(metric, &selection).await?;
        answer.warnings.extend(caveats);
        if let Some(share) = estimated_share {
            answer.summary.insert("estimated_share".to_owned(), share.into());
            let sentence = format!("{:.1}% of the total of these {} is estimated.", 100.0 * share, metric.counts);
            answer.warnings.extend((share > 0.0).then_some(sentence));
        }
        if has_timeless {
            answer.warnings.push("Logs without times are left out of days, weeks and months.".to_owned());
        }
        Ok(answer)
    }

    /// The figures of [`View::metric`] with no grouping, less the percentiles and the caveats, which each take a query.
    pub(crate) async fn metric_figures(&self, name: &str, slice: &Slice) -> Result<Record> {
        let metric = self.catalog.find(name)?;
        let selection = Selection::new(self, &metric.sql, slice).await?;
        let shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        let divided = self.segments_of(metric, &selection, &[])?;
        let (mut groups, _) = divided.groups(metric, &selection, &[]).await?;
        let (key, group) = groups.pop_first().unwrap_or_default();
        Ok(FIGURES.map(str::to_owned).into_iter().zip(row(metric, shape, &key, &group)).collect())
    }
}

/// The labels, then the figures that sums by session cannot give.
fn further_figures(shape: Shape, Grouping { keys, names, labels }: &Grouping, selection: &Selection) -> Option<String> {
    let figures = match shape {
        Shape::Quotient => return None,
        Shape::PerSubject | Shape::Subjects => "count(distinct root_session_id) as sessions".to_owned(),
        Shape::Size => {
            let is_plain = |name: &&String| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            let parts = selection.columns.iter().filter(is_plain).filter(|name| name.starts_with(PART));
            let percentiles = [("median", 0.5), ("p95", 0.95)].map(|(name, share)| {
                format!("percentile_cont({share}) within group (order by cast(value as double)) as {name}")
            });
            percentiles.into_iter().chain(parts.map(|name| format!("avg(cast({name} as double)) as {name}"))).join(", ")
        }
    };
    let known = if shape == Shape::Size { "value" } else { "subject" };
    let grouped = names.strip_suffix(", ").map(|names| format!("group by {names}")).unwrap_or_default();
    Some(format!(
        "select {labels} {figures} from (select {keys} rows.* {}) where {known} is not null {grouped}",
        selection.clauses()
    ))
}

/// Both answers start with `width` labels.
fn add_figures(answer: &mut Answer, further: Answer, width: usize) {
    let key = |row: &Record| row.values().take(width).cloned().collect_vec();
    let by_key: HashMap<_, _> = further.rows.iter().map(|row| (key(row), row)).collect();
    for row in &mut answer.rows {
        let found = by_key.get(&key(row));
        for name in &further.columns[width..] {
            let figure = row.entry(name).or_insert(Value::Null);
            found.inspect(|found| figure.clone_from(&found[name]));
        }
    }
    answer.columns.extend(further.columns.into_iter().skip(width).filter(|name| !FIGURES.contains(&&**name)));
}

/// Whether the groups are so many that they are ordered by their [`harm`], and not by name.
fn is_worst_first(dimensions: &[Dimension]) -> bool {
    dimensions.iter().any(|dimension| ["session", "turn"].contains(&&*dimension.name))
}

/// Higher for a group that did more to make the figure worse.
fn harm(metric: &Metric, Group { moments, .. }: &Group) -> f64 {
    match (metric.worse.as_deref(), &*metric.unit) {
        (Some("lower"), "rate") => moments.denominator - moments.numerator,
        (Some("lower"), _) => moments.value().map_or(f64::MIN, |value| -value),
        _ => moments.numerator,
    }
}

fn row(metric: &Metric, shape: Shape, key: &Key, Group { moments, left_out, .. }: &Group) -> Vec<Value> {
    let count = |sum: f64| if sum.fract() == 0.0 { json!(sum as i64) } else { json!(sum) };
    let (low, high) = moments.interval(&metric.unit).unzip();
    let [value, numerator, denominator] = match shape {
        Shape::Subjects if moments.sessions == 0 && *left_out > 0.0 => [Value::Null, json!(0), Value::Null],
        Shape::Subjects => [count(moments.denominator), count(moments.denominator), Value::Null],
        _ => [json!(moments.value()), count(moments.numerator), count(moments.denominator)],
    };
    let figures = [value, json!(low), json!(high), numerator, denominator, json!(moments.sessions), count(*left_out)];
    key.iter().map(|value| json!(value)).chain(figures).collect()
}

fn warnings(metric: &Metric, shape: Shape, wholes: &[&Group]) -> Vec<String> {
    let Metric { name, counts, .. } = metric;
    let all = |group: &Group| group.left_out + group.moments.denominator;
    let (left_out, total) =
        wholes.iter().fold((0.0, 0.0), |sums, group| (sums.0 + group.left_out, sums.1 + all(group)));
    let agents = wholes.iter().flat_map(|group| &group.agents).sorted().dedup().collect_vec();

    if let Some(settings) = metric.lacks {
        return vec![crate::guardrails::advice(name, settings)];
    }
    let mut warnings = Vec::new();
    if total == 0.0 {
        warnings.push(format!("{name} has nothing to count here."));
    }
    // A user's own denominator need not be whole.
    let [some, of] = [left_out, total].map(|sum: f64| match sum {
        1.0.. if sum.fract() == 0.0 => words::whole(sum),
        _ => sum.to_string(),
    });
    if left_out > 0.0 && shape.has_subjects() {
        warnings.push(format!("{name} leaves out {some} rows whose logs do not show whose they are."));
    } else if left_out > 0.0 {
        let mut warning = format!("{name} leaves out {some} of {of} {counts}, whose result is not known.");
        if wholes.iter().any(|group| group.left_out > MOST_LEFT_OUT * all(group)) {
            warning += " Do not compare a figure that leaves out over 20%.";
        }
        warnings.push(warning);
    }
    if agents.len() > 1 && !metric.across_agents {
        warnings.push(format!(
            "{name} compares models within one agent only, and these rows come from {}.",
            agents.iter().join(", ")
        ));
    } else if !wholes.iter().map(|group| &group.agents).filter(|agents| !agents.is_empty()).all_equal() {
        warnings.push(format!(
            "The agent differs between these rows ({}), and can cause a difference too.",
            agents.iter().join(", ")
        ));
    }
    warnings
}
