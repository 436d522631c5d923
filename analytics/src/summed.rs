//! Adds up the rows that one grouped query gives for different sessions.
//!
//! A row begins with its labels. Of its other columns, a time that is named `first_…` or `last_…` gives the earliest or
//! the latest, a flag holds where it holds in all, and a number is summed. As in SQL, null adds nothing.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use chrono::{DateTime, Utc};
use futures::FutureExt;
use serde_json::{Value, json};

use crate::divided::{Divided, Division, Total};
use crate::slice::Selection;
use crate::view::Parameters;
use crate::{Record, Result, View};

/// About what a column of a row takes in memory, with its name.
const FIELD_BYTES: usize = 160;

/// For each label, whether it is unknown, and its text.
type Labels = Vec<(bool, String)>;

#[derive(Clone, Default)]
struct Rows(BTreeMap<Labels, Record>);

impl Rows {
    fn of(rows: Vec<Record>, labels: usize) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut all = Self::default();
        for row in rows {
            let labels = row.values().take(labels).map(|value| (value.is_null(), text(value))).collect();
            all.add(labels, row);
        }
        all
    }

    fn add(&mut self, labels: Labels, row: Record) {
        let width = labels.len();
        match self.0.entry(labels) {
            Entry::Vacant(place) => {
                place.insert(row);
            }
            Entry::Occupied(place) => {
                for (own, (name, other)) in place.into_mut().values_mut().zip(row).skip(width) {
                    *own = together(&name, own.take(), other);
                }
            }
        }
    }
}

impl Total for Rows {
    fn plus(mut self, other: Self) -> Self {
        for (labels, row) in other.0 {
            self.add(labels, row);
        }
        self
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|(labels, row)| FIELD_BYTES * (labels.len() + row.len())).sum()
    }
}

fn together(name: &str, a: Value, b: Value) -> Value {
    match (a, b) {
        (Value::Null, only) | (only, Value::Null) => only,
        (Value::Bool(a), Value::Bool(b)) => Value::Bool(a && b),
        (a, b) if name.starts_with("first_") => std::cmp::min_by_key(a, b, milliseconds),
        (a, b) if name.starts_with("last_") => std::cmp::max_by_key(a, b, milliseconds),
        (a, b) => match a.as_i64().zip(b.as_i64()) {
            Some((a, b)) => json!(a.saturating_add(b)),
            None => json!(a.as_f64().zip(b.as_f64()).map(|(a, b)| a + b)),
        },
    }
}

/// Those of a time in a row. Its text does not sort, since a fraction of a second may be left out.
pub(crate) fn milliseconds(time: &Value) -> Option<i64> {
    time.as_i64().or_else(|| Some(time.as_str()?.parse::<DateTime<Utc>>().ok()?.timestamp_millis()))
}

impl Divided {
    /// The rows of a query whose first columns are so many labels. They come in the order of those, the unknown last.
    pub(crate) async fn rows(&self, sql: &str, parameters: &Parameters, labels: usize) -> Result<Vec<Record>> {
        let question = format!("{:?}", (sql, parameters.spelled(), labels));
        let (sql, parameters) = (sql.to_owned(), parameters.clone());
        let rows = self.total::<Rows>(&question, move |view| {
            let (sql, parameters) = (sql.clone(), parameters.clone());
            async move { Ok(Rows::of(view.answer(&sql, &parameters).await?.rows, labels)) }.boxed()
        });
        Ok(rows.await?.0.into_values().collect())
    }
}

impl View {
    /// As [`Divided::rows`], for a query of a selection whose labels are the rows' own columns.
    pub(crate) async fn summed(&self, selection: &Selection<'_>, sql: &str, labels: usize) -> Result<Vec<Record>> {
        let divided = self.divided(selection, &[], Division::Portions)?;
        divided.rows(sql, &selection.parameters, labels).await
    }

    /// The same for a query of all segments.
    pub(crate) async fn summed_in_all(&self, sql: &str, labels: usize) -> Result<Vec<Record>> {
        let (divided, none) = (Divided::new(self.clone(), Division::Portions)?, Parameters::default());
        divided.rows(sql, &none, labels).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record;

    #[test]
    fn each_column_adds_up_as_its_aggregate_does() {
        let (whole, later) = ("2026-01-05T10:00:00Z", "2026-01-05T10:00:00.500Z");
        let row = |model: Option<&str>, turns: i64, usd: Option<f64>, at: &str, is_kept: bool| {
            record! {"model": model, "turns": turns, "usd": usd, "first_at": at, "last_ms": turns, "is_kept": is_kept}
        };
        let one = Rows::of(vec![row(None, 1, Some(0.5), later, true), row(Some("z"), 2, None, whole, true)], 1);
        let other = Rows::of(vec![row(Some("z"), 3, Some(2.0), later, true), row(None, 4, Some(1.5), whole, false)], 1);
        let expected = [
            record! {"model": "z", "turns": 5, "usd": 2.0, "first_at": whole, "last_ms": 3, "is_kept": true},
            record! {"model": Value::Null, "turns": 5, "usd": 2.0, "first_at": whole, "last_ms": 4, "is_kept": false},
        ];
        assert_eq!(one.plus(other).0.into_values().collect::<Vec<_>>(), expected);
    }
}
