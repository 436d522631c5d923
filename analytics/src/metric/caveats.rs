//! What speaks against a metric's values. Its rows can say so themselves, in a column of sentences, one a line.

use std::collections::BTreeMap;

use super::Metric;
use crate::slice::{Dimension, Selection};
use crate::{Result, View};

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

impl View {
    /// The share of the values' sum that is estimated, for a metric that says.
    pub(super) async fn estimated_share(&self, selection: &Selection<'_>) -> Result<Option<f64>> {
        if ![ESTIMATED, "value"].iter().all(|name| selection.columns.iter().any(|column| column == name)) {
            return Ok(None);
        }
        let sql = format!(
            "select sum(case when rows.value is not null then cast(rows.{ESTIMATED} as double) end)
                / nullif(sum(cast(rows.value as double)), 0) as share {}",
            selection.clauses()
        );
        Ok(self.answer(&sql, &selection.parameters).await?.rows.first().and_then(|row| row["share"].as_f64()))
    }

    /// Each sentence once, with the number of rows that give it.
    pub(super) async fn caveats(&self, metric: &Metric, selection: &Selection<'_>) -> Result<Vec<String>> {
        if !selection.columns.iter().any(|column| column == COLUMN) {
            return Ok(Vec::new());
        }
        let sql = format!("select rows.{COLUMN} as sentences, count(*) as times {} group by 1", selection.clauses());
        let rows = self.answer(&sql, &selection.parameters).await?.rows;
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        for row in &rows {
            for sentence in row["sentences"].as_str().unwrap_or_default().lines() {
                *counts.entry(sentence).or_default() += row["times"].as_u64().unwrap_or(0);
            }
        }
        Ok(counts.iter().map(|(sentence, times)| format!("{sentence} ({}: {times}).", metric.counts)).collect())
    }
}
