//! The rows that did most to make a metric worse, such as the calls that failed. They tell where a replay should open.

use super::shape::Shape;
use crate::slice::Selection;
use crate::{Answer, Error, Result, Slice, View};

const MOST_ROWS: usize = 100;

impl View {
    /// Each has all the columns of the metric's query. Of rows that did equal harm, the earliest comes first.
    pub async fn worst_rows(&self, name: &str, slice: &Slice) -> Result<Answer> {
        let metric = self.catalog.find(name)?;
        let mut selection = Selection::new(self, &metric.sql, slice).await?;
        let shape = Shape::of(&selection.columns).map_err(Error::Usage)?;
        let harm = match (shape, metric.worse.as_deref() == Some("lower")) {
            (Shape::Quotient, false) => "cast(rows.numerator as double)",
            (Shape::Quotient, true) => "cast(rows.denominator as double) - cast(rows.numerator as double)",
            (Shape::Size, false) => "cast(rows.value as double)",
            (Shape::Size, true) => "-cast(rows.value as double)",
            _ => return Err(Error::Usage(format!("{} counts distinct values, so it has no worst rows", metric.name))),
        };
        selection.require(format!("{harm} {}", if shape == Shape::Quotient { "> 0" } else { "is not null" }));
        // A user's own metric may have neither column.
        let has = |column: &str| selection.columns.iter().any(|name| name == column);
        let then = ["seq", "started_at"].into_iter().find(|column| has(column));
        let then = then.map(|column| format!(", rows.{column}")).unwrap_or_default();
        let sql = format!("select rows.* {} order by {harm} desc{then} limit {MOST_ROWS}", selection.clauses());
        self.answer(&sql, &selection.parameters).await.map_err(|error| self.blame_file(metric, error))
    }
}
