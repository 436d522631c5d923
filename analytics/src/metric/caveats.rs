//! What speaks against a metric's values. Its rows can say so themselves, in a column of sentences, one a line.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Metric;
use crate::divided::Divided;
use crate::slice::{Dimension, Selection};
use crate::{Result, words};

const COLUMN: &str = "warnings";
/// The part of a row's `value` that is estimated.
const ESTIMATED: &str = "estimated";

/// The built-in costs are of whole turns and sessions, in which several models can answer. By model, they are easily
/// taken for what each model cost.
pub(super) fn is_by_leading_model(metric: &Metric, dimensions: &[Dimension], selection: &Selection) -> bool {
    let names_model = dimensions.iter().chain(selection.tested()).any(|dimension| dimension.name == "model");
    names_model && metric.unit == "usd" && metric.file.is_none()
}

pub(super) fn no_models_spend(Metric { name, counts, .. }: &Metric) -> String {
    format!(
        "{name} is of the {counts} that a model led, with every model's responses in them. \
        `spend` gives what a model's own responses cost."
    )
}

impl Divided {
    /// Each sentence once, with the number of rows that give it, and the share of the values' sum that is estimated.
    /// They share a query, since pricing the rows is most of its time.
    pub(super) async fn caveats(
        &self,
        metric: &Metric,
        selection: &Selection<'_>,
    ) -> Result<(Vec<String>, Option<f64>)> {
        let has = |name: &str| selection.columns.iter().any(|column| column == name);
        let (has_sentences, has_estimates) = (has(COLUMN), has(ESTIMATED) && has("value"));
        if !has_sentences && !has_estimates {
            return Ok((Vec::new(), None));
        }
        let mut columns = "count(*) as times".to_owned();
        if has_estimates {
            columns += &format!(
                ", sum(case when rows.value is not null then cast(rows.{ESTIMATED} as double) end) as estimated_sum,
                sum(cast(rows.value as double)) as value_sum"
            );
        }
        let sql = match has_sentences {
            true => format!("select rows.{COLUMN} as sentences, {columns} {} group by 1", selection.clauses()),
            false => format!("select {columns} {}", selection.clauses()),
        };
        let rows = self.rows(&sql, &selection.parameters, usize::from(has_sentences)).await?;
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        for row in &rows {
            for sentence in row.get("sentences").and_then(Value::as_str).unwrap_or_default().lines() {
                *counts.entry(sentence).or_default() += row["times"].as_u64().unwrap_or(0);
            }
        }
        let sentences = counts
            .iter()
            .map(|(sentence, times)| format!("{sentence} ({}: {}).", metric.counts, words::whole(*times as f64)));
        let sum = |name: &str| rows.iter().filter_map(|row| row.get(name)?.as_f64()).reduce(|a, b| a + b);
        let share =
            sum("estimated_sum").zip(sum("value_sum").filter(|whole| *whole != 0.0)).map(|(part, whole)| part / whole);
        Ok((sentences.collect(), share))
    }
}
