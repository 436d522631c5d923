//! What bad cases are found from, and what an eval set is held against.

use itertools::Itertools;
use tracewheel_queries::views;

use crate::slice::{Dimension, Selection, label};
use crate::view::Parameters;
use crate::{Answer, Result, Slice, View};

impl View {
    /// The turns that were interrupted, corrected or judged bad, and those in `also`, each with its `week`
    /// and the pattern that explains it, if one does.
    pub async fn troubles(&self, slice: &Slice, also: &[&str]) -> Result<Answer> {
        let mut selection = Selection::new(self, views::TROUBLES, slice).await?;
        let week = Dimension::parse("week", &selection.columns)?;
        let week = label(&week, &selection.key(&week));
        let is_named = is_among("rows.turn_id", also, &mut selection.parameters);
        let sql = format!(
            "select rows.*, {week} as week {} and (is_interrupted or is_corrected or has_bad_verdict or {is_named})",
            selection.clauses()
        );
        let mut answer = self.answer(&sql, &selection.parameters).await?;
        self.add_causes(&mut answer.rows).await?;
        Ok(answer)
    }

    pub async fn prompts(&self, turns: &[&str]) -> Result<Answer> {
        self.rows_with(views::PROMPTS, "turn_id", turns).await
    }

    /// How these cases fared in each run, the latest first.
    pub async fn case_results(&self, cases: &[&str]) -> Result<Answer> {
        let mut answer = self.rows_with(views::CASE_RESULTS, "case_id", cases).await?;
        // Times without their `Z` sort as text, with or without a fraction.
        let text = |row: &crate::Record, name| Some(row.get(name)?.as_str()?.trim_end_matches('Z').to_owned());
        answer.rows.sort_by_cached_key(|row| std::cmp::Reverse((text(row, "started_at"), text(row, "run_id"))));
        Ok(answer)
    }

    pub async fn workload(&self) -> Result<Answer> {
        self.answer(views::WORKLOAD, &Parameters::default()).await
    }

    async fn rows_with(&self, body: &str, column: &str, values: &[&str]) -> Result<Answer> {
        let mut parameters = Parameters::default();
        let condition = is_among(column, values, &mut parameters);
        self.answer(&format!("select * from (\n{body}\n) as rows where {condition}"), &parameters).await
    }
}

fn is_among(column: &str, values: &[&str], parameters: &mut Parameters) -> String {
    if values.is_empty() {
        return "false".to_owned();
    }
    format!("{column} in ({})", values.iter().map(|value| parameters.bind(*value)).join(", "))
}
